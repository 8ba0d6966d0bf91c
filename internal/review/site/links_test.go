package site_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/blockedlinks"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func TestBlockingLinks(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		h := newHost(t, options).loggedIn()
		call := h.api()
		action := func() filter.Action {
			return decode[filter.Verdict](call("POST", "/scan", "From: sam@sender.test\r\n\r\nThe minutes are at https://www.choir.example/minutes\r\n")).Action
		}
		h.post("/links", "pattern", "kept.example\r\nhttps://docs.google.com/").
			want(http.StatusBadRequest, "write docs.google.com/* to block all of it", "kept.example", "No link is blocked")
		call("POST", "/links", `{"pattern": "bit.ly"}`).want(http.StatusBadRequest, "link shortener")
		call("POST", "/links", `{"pattern": ""}`).want(http.StatusBadRequest, "want a host")

		h.post("/links", "pattern", " hxxps://Choir[.]example/Minutes\r\n\r\nchoir.example/minutes").want(http.StatusOK, "Mail that links to choir.example/minutes will be held.")
		Equal(t, "a second block", decode[blockedlinks.Entry](call("POST", "/links", `{"pattern": "choir.example/minutes"}`)).Pattern, "choir.example/minutes")
		Equal(t, "listed", len(decode[list[blockedlinks.Entry]](call("GET", "/links", "")).Results), 1)
		Equal(t, "blocked", action(), filter.Quarantine)
		h.get("/links?q=https://www.choir.example/minutes/2027").want(http.StatusOK, "1 of 1")
		h.post("/check", "urls", "no url\nwww.choir.example/minutes/2027,").want(http.StatusOK, ">Blocked<", "is on the block list as choir.example/minutes")
		h.post("/check", "urls", "https://choir.example/songs").want(http.StatusOK).lacks(">Blocked<")
		h.get("/links?q=other").want(http.StatusOK, "No entry matches")
		Equal(t, "seen by another process", len(Open(t, options).Learnt().Links), 1)

		path := "/links?pattern=" + url.QueryEscape("https://choir.example/minutes")
		call("DELETE", path, "").want(http.StatusNoContent)
		call("DELETE", path, "").want(http.StatusConflict)
		Equal(t, "held after the removal", action() == filter.Quarantine, false)
		h.get("/audit").want(http.StatusOK, "Block link", "Unblock link", "choir.example/minutes")

		h.post("/links", "pattern", "zip/*").want(http.StatusOK, "links to zip will be held")
		h.post("/links", "pattern", "zip", "rule", "remove").want(http.StatusOK, "No link is blocked")

		var err error
		h.cfg, err = config.Parse("", []byte("block_links: [file.test]"))
		Must(t, err)
		call("DELETE", "/links?pattern=file.test", "").want(http.StatusConflict, "is in the configuration file")
		Equal(t, "the file's entry", decode[list[blockedlinks.Entry]](call("GET", "/links", "")).Results, []blockedlinks.Entry{{Pattern: "file.test"}})
		h.get("/links").want(http.StatusOK, "In the configuration file").lacks(">Remove<")

		h.post("/links", "pattern", "a.test, b.test").want(http.StatusBadRequest, "one host or URL in each entry")
		h.post("/links", "pattern", "- https://a.test/x,\r\n\"b(dot)test\"\r\n<https://c.test/x>\r\nd.test/y\tphish\t0.98\r\n• e.test").want(http.StatusOK, "5 entries")
		call("POST", "/links", `{"pattern": "https://f.test/x,"}`).want(http.StatusOK)
		h.get("/links").want(http.StatusOK, ">a.test/x<", ">b.test<", ">c.test/x<", ">d.test/y<", ">e.test<", ">f.test/x<")
	})
}
