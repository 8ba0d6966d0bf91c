package site_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/senders"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func TestEntriesAreReadAlikeEverywhere(t *testing.T) {
	h := newSite(t)
	call := h.api()
	for text, cause := range map[string]string{
		"192.0.2.7": "not IP addresses", "mailto:x@shop.test": "without mailto:", "*@shop.test": "wildcards", "x\u200b@shop.test": "invisible character",
		".Shop.test": "", "<Dana@shop.test>": "", "bücher.test": "",
	} {
		cfg, err := config.Parse("", []byte("block: ['"+text+"']"))
		page := h.post("/senders", "pattern", text, "rule", "block")
		answer := call("POST", "/senders", `{"rule": "block", "pattern": "`+text+`"}`)
		if cause != "" {
			Equal(t, "the file refuses "+text, strings.Contains(fmt.Sprint(err), cause), true)
			page.want(http.StatusBadRequest, cause)
			answer.want(http.StatusBadRequest, cause)
		} else {
			Must(t, err)
			page.want(http.StatusOK, "Blocked ", cfg.Block[0])
			Equal(t, "the API's entry", decode[senders.Entry](answer).Pattern, cfg.Block[0])
			call("GET", "/senders", "").want(http.StatusOK, `"pattern":"`+cfg.Block[0])
			call("DELETE", "/senders?pattern="+url.QueryEscape(text), "").want(http.StatusNoContent)
		}
		Equal(t, "entries left", len(h.store.Learnt().Senders), 0)
	}
	call("DELETE", "/senders?pattern=shop.test", "").want(http.StatusConflict)
	call("POST", "/senders", `{"pattern": "shop.test"}`).want(http.StatusBadRequest, "allow or block")
	call("POST", "/senders", `{"pattern": ".co.uk", "rule": "allow"}`).want(http.StatusBadRequest, "anybody can get an address")
	h.cfg.Authentication.Enabled = false
	call("POST", "/senders", `{"pattern": "shop.test", "rule": "allow"}`).want(http.StatusBadRequest, "authentication.enabled")
}

func TestReasonsShowTheirWeights(t *testing.T) {
	h := newSite(t)
	call, path := h.api(), pathOf(Hold(t, h.store, Message("weighed")))
	h.get(path).want(http.StatusOK, "parcel scam", "&#43;2.5</span>")
	for _, path := range []string{path, "/quarantine"} {
		call("GET", path, "").want(http.StatusOK, `"findings":[{"code":"text","weight":2.5,`)
	}
	bare := Message("from before there were codes")
	bare.Verdict.Findings = nil
	h.get(pathOf(Hold(t, h.store, bare))).want(http.StatusOK, "parcel scam")
}

func TestSendersWarnBeforeTheyDoHarm(t *testing.T) {
	h := newSite(t)
	rule := func(from string) policy.Rule { return h.store.Learnt().Senders.Rule(from, "", true) }
	h.post("/senders", "rule", "allow", "pattern", "Roy, Dana <dana@shop.test>; mall.test\r\n").want(http.StatusOK, `"notice info"`, "only to mail whose From domain")
	h.post("/senders", "rule", "block", "pattern", "crook.test, no*such").want(http.StatusBadRequest, "wildcards", ">crook.test, no*such</textarea>")
	Equal(t, "after a list with a fault", rule("x@crook.test"), policy.NoRule)
	h.post("/senders", "rule", "block", "pattern", "crook.test")
	Equal(t, "a subdomain", rule("x@mail.crook.test"), policy.Block)
	h.post("/senders", "rule", "allow", "pattern", "good.crook.test").want(http.StatusBadRequest, "would do nothing")
	h.post("/senders", "rule", "allow", "pattern", "gmail.com").want(http.StatusBadRequest, "allow single addresses")
	h.get("/senders?q=x@mail.crook.test").want(http.StatusOK, "1 of 4 entries", `value=".crook.test"`)

	for pattern, warning := range map[string]string{"dana@shop.test": "is allowed now", "gmail.com": "many legitimate senders", "example.com": "own domains"} {
		h.agree(warning, "/senders", "rule", "block", "pattern", pattern).want(http.StatusOK, "Blocked ")
	}
	h.post("/senders", "rule", "remove", "pattern", "dana@shop.test").want(http.StatusOK, "is removed")
	h.get("/audit?q=DANA+remove").want(http.StatusOK, "dana@shop.test").lacks("crook")

	m := Message("no From")
	m.Verdict.From = "Parcel Desk"
	h.get(pathOf(Hold(t, h.store, m))).want(http.StatusOK, `<option value="bounce@parcel-desk.test">`, `<option value="parcel-desk.test">`)
}

func TestAnEntryCanNameTheSigner(t *testing.T) {
	const entry = "hr@shop.test via mailer.test"
	h, m := newSite(t), Message("payslip")
	m.Verdict.From, m.Arrival.Path.Via = "HR@shop.test", []string{"mailer.test"}
	id := Hold(t, h.store, m)
	h.get(pathOf(id)).want(http.StatusOK, `<option value="`+entry+`">`)
	h.post("/senders", "rule", "allow", "pattern", entry, "message", id.String()).want(http.StatusOK, "New mail like this will be delivered")
	h.post("/senders", "rule", "allow", "pattern", "Dana <a@mall.test> VIA .bills.test, b.test via c.test\r\nd.test").want(http.StatusOK, "Allowed 3 entries")
	h.get("/senders?q=x@b.test").want(http.StatusOK, "1 of 4 entries", "@b.test via c.test")
	h.post("/senders", "rule", "allow", "pattern", "hr@shop.test via gmail.com").want(http.StatusBadRequest, "can send mail by way of gmail.com")
	h.post("/senders", "rule", "allow", "pattern", "hr@shop.test via\nmall.test").want(http.StatusBadRequest, "after via")
	call := h.api()
	call("DELETE", "/senders?pattern="+url.QueryEscape(entry), "").want(http.StatusNoContent)
	Equal(t, "the API's entry", decode[senders.Entry](call("POST", "/senders", `{"rule": "allow", "pattern": "HR@shop.test via Mailer.test"}`)).Pattern, entry)
}

func TestTheAPIListsTheFilesSenders(t *testing.T) {
	h := newHost(t, store.Options{Dir: t.TempDir()}).loggedIn()
	h.cfg.Block = []string{"@crook.test"}
	call := h.api()
	Equal(t, "listed", decode[list[senders.Entry]](call("GET", "/senders", "")).Results, []senders.Entry{{Pattern: "@crook.test", Rule: "block"}})
	call("DELETE", "/senders?pattern=crook.test", "").want(http.StatusConflict, "is in the configuration file")
}
