package site_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/cli/eval"
	"github.com/phishgate/phishgate/internal/reports"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/account"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/pulls"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/reported"
	"github.com/phishgate/phishgate/internal/testkit/testdns"
	"github.com/phishgate/phishgate/internal/testkit/testdovecot"
	"github.com/phishgate/phishgate/internal/testkit/testenv"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

// admin returns a visitor of the office's site.
func (o *office) admin() *host {
	jar, _ := cookiejar.New(nil)
	h := &host{t: o.t, url: o.url, store: o.gateway.Store, accounts: o.gateway.Store.Accounts, client: &http.Client{Jar: jar}}
	_, err := h.accounts.AddUser(o.t.Context(), account.User{Name: "root", Role: account.Admin}, password, "test")
	Must(o.t, err)
	h.csrf = h.post("/login", "name", "root", "password", password).find(`name="csrf" value="([^"]+)"`)
	return h
}

func inline(from, user string) testmail.Mail {
	return testmail.Mail{Subject: "FW: " + parcelSubject, Text: "Odd\n\nFrom: " + from + "\nSent: today\nSubject: " + parcelSubject + "\n\n" +
		parcelText + "https://fee.depot-pay.test/settle?u=" + user}
}

func TestReportsAreMergedTiedToTheLogAndLearnt(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		o := newOffice(t, options, "junk: Bait")
		h := o.admin()
		call := h.api()
		for _, user := range []string{"alice", "bob", "carol"} {
			o.receive(testdns.Sign(t, "parcel-desk.test", parcel("desk@parcel-desk.test", user, user)), user)
		}
		o.report("alice", inline("Parcel Desk <desk@parcel-desk.test>", "alice"))
		o.report("alice", inline("Parcel Desk <desk@parcel-desk.test>", "alice"))
		o.report("bob", inline("Parcel Desk", "bob"))
		header, text, _ := strings.Cut(o.Find(t, "carol", "customs")[0].Text, "\n\n")
		msg := testmail.Outlook{Name: "Parcel Desk", Address: "desk@parcel-desk.test", Subject: parcelSubject, Header: header, Text: text}.MSG()
		o.report("carol", testmail.Mail{Text: "See", Files: []testmail.File{{Name: "parcel.msg", Data: msg}}})
		o.report("carol", testmail.Mail{Subject: "A call", Text: "They sent me to https://" + secret + ".test/"})

		all := decode[list[reported.Summary]](call("GET", "/reports", "")).Results
		Equal(t, "rows", len(all), 2)
		note, r := all[0], all[1]
		Equal(t, "the note", fmt.Sprint(note.Form, note.From, note.LinkHosts), "note["+secret+".test]")
		Equal(t, "the lure", fmt.Sprintln(r.Form, r.From, len(r.Reporters), r.Entry != 0, r.Authentication.Aligned), "attached desk@parcel-desk.test 3 true true\n")
		raw := call("GET", "/reports/"+r.ID.String()+"/raw", "")
		Equal(t, "the download", raw.body == string(msg) && strings.HasSuffix(raw.header.Get("Content-Disposition"), `.msg"`), true)
		Equal(t, "copies", len(decode[reports.Spread](call("GET", "/reports/"+r.ID.String()+"/copies", "")).Groups[0].Copies), 3)
		Equal(t, "by link", len(decode[list[maillog.Entry]](call("GET", "/log?link=depot-pay.test", "")).Results), 3)

		viewer, look := h.as(account.Viewer), h.apiAs("viewer", account.Viewer)
		for _, path := range []string{"/reports", "/reports/" + note.ID.String() + "/copies", "/reports/" + r.ID.String() + "/copies", "/log"} {
			viewer.get(path).want(http.StatusOK).lacks(secret, "depot-pay", "Odd", `value="pull"`, `value="block"`)
			look("GET", path, "").want(http.StatusOK).lacks(secret, "depot-pay", "Odd")
		}

		learnt := func() (phishing int, remembered bool) {
			examples, err := eval.ScoreSite(t.Context(), eval.SiteMail{Store: h.store}, func(_ []byte, auth filter.Authentication, phish bool) bool { return phish && auth.Aligned })
			Must(t, err)
			history := decode[filter.Verdict](call("POST", "/scan", parcel("desk@parcel-desk.test", "next", "bob"))).History
			return strings.Count(fmt.Sprint(examples), "true") - strings.Count(fmt.Sprint(examples), "false"), strings.Contains(fmt.Sprint(history), "confirmed as phishing")
		}
		Equal(t, "before the decision", fmt.Sprint(learnt()), "0 false")
		call("POST", "/reports/"+note.ID.String()+"/confirm", "").want(http.StatusNoContent)
		call("POST", "/reports/"+r.ID.String()+"/confirm", "").want(http.StatusNoContent)
		Equal(t, "confirmed", fmt.Sprint(learnt()), "1 true")
		h.post("/reports/"+r.ID.String(), "state", "dismissed").want(http.StatusOK, "No report is waiting")
		Equal(t, "dismissed after all", fmt.Sprint(learnt()), "0 false")
		path := "/reports/" + r.ID.String() + "/copies"
		h.agree("Move 3 messages", path, "action", "pull", "group", h.get(path).find(`name="group" value="(\w+)" checked`))
		testenv.Eventually(t, "it is in a new folder", func() bool { return o.folders("customs") == "Bait|Bait|Bait" })
		h.get("/audit").want(http.StatusOK, "Confirm report", "Dismiss report")
		h.post("/reports/"+r.ID.String(), "state", "open").want(http.StatusBadRequest)
		call("GET", "/reports?state=new", "").want(http.StatusBadRequest)

		Must(t, h.store.Reports.Expire(t.Context(), r.Reporters[2].Time))
		call("GET", "/reports/"+r.ID.String(), "").want(http.StatusOK, `"comment":"Odd"`)
		Must(t, h.store.Reports.Expire(t.Context(), time.Now()))
		call("GET", "/reports/"+r.ID.String(), "").want(http.StatusNotFound)
	})
}

func TestPullMovesThatMessageAloneAndUndoes(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		o := newOffice(t, options, "aliases: {postmaster@example.com: [Carol@example.com, gone@example.com]}")
		h := o.admin()
		call := h.api()
		newest := func() maillog.Entry {
			h.store.Log.Flush(t.Context())
			return decode[list[maillog.Entry]](call("GET", "/log", "")).Results[0]
		}
		move := func(path string, id record.ID) (results string) {
			body, _ := json.Marshal(map[string][]record.ID{"entries": {id}})
			for _, p := range decode[list[pulls.Pull]](call("POST", path, string(body)).lacks(testdovecot.Password)).Results {
				results += fmt.Sprintf("%s %s: %.28s\n", strings.TrimSuffix(p.Mailbox, "@example.com"), p.Result, p.Detail)
			}
			return results
		}
		lure := parcel("desk@parcel-desk.test", "same", "all")
		o.receive(lure, "alice", "BOB", "postmaster", "abuse")
		e := newest()
		// A later message borrows all of its header, and a user has marked that one for deletion.
		o.receive("X-Phishgate-ID: "+e.ID.String()+"\r\n"+strings.Replace(lure, "customs fee", "twin", 1), "alice")
		o.Admin(t, "", "flags", "add", "-u", "alice@example.com", `\Deleted`, "body", "twin")
		o.Admin(t, "", "mailbox", "create", "-u", "bob@example.com", "Bücher.2027")
		o.Admin(t, "", "move", "-u", "bob@example.com", "Bücher.2027", "mailbox", "INBOX", "all")
		o.Admin(t, "", "mailbox", "create", "-u", "abuse@example.com", "Trash")
		o.Admin(t, "", "move", "-u", "abuse@example.com", "Trash", "mailbox", "INBOX", "all")
		before := o.folders("customs")

		Must(t, os.WriteFile(o.PasswordFile, []byte("wrong"), 0o600))
		Equal(t, "with a wrong password", strings.Count(move("/pulls", e.ID), " failed: "), 5)
		Must(t, os.WriteFile(o.PasswordFile, []byte(testdovecot.Password), 0o600))
		Equal(t, "pull", move("/pulls", e.ID), `abuse absent: already in Trash
alice moved: moved from INBOX to Spam
bob moved: moved from Bücher.2027 to Sp
carol moved: moved from INBOX to Spam
gone failed: the IMAP server has no such 
`)
		Equal(t, "folders", o.folders("customs")+" "+o.folders("twin"), "Spam|Spam|Spam INBOX||")
		Equal(t, "it is still unread", o.Find(t, "alice", "customs")[0].Flags, "")
		Equal(t, "a second pull tries only the rest", strings.Count(move("/pulls", e.ID), "\n"), 2)
		o.Admin(t, "", "expunge", "-u", "carol@example.com", "mailbox", "Spam", "all")
		Equal(t, "undo", move("/pulls/undo", e.ID), "alice restored: put back in INBOX\nbob restored: put back in Bücher.2027\ncarol absent: no longer in Spam\n")
		Equal(t, "folders again", o.folders("customs"), strings.TrimSuffix(before, "INBOX"))
		Equal(t, "a second undo", move("/pulls/undo", e.ID), "")

		h.post("/links", "pattern", "depot-pay.test")
		o.receive(strings.Replace(lure, "customs fee", "released fee", 1), "alice", "bob")
		held := newest()
		Equal(t, "held mail", move("/pulls", held.ID), "")
		call("POST", pathOf(held.Held)+"/release", `{"recipients": ["bob@example.com"]}`).want(http.StatusOK)
		o.postfix.Settle(t)
		Equal(t, "released mail", move("/pulls", held.ID), "bob moved: moved from INBOX to Spam\n")

		h.get("/audit").want(http.StatusOK, "Put back", "in bob@example.com")
		h.post("/log/"+e.ID.String()+"/copies", "action", "pull").want(http.StatusOK, "Nothing was done")
		call("POST", "/pulls", `{"entries": []}`).want(http.StatusBadRequest)
		call("POST", "/pulls", `{"entries": ["`+(e.ID-5000).String()+`"]}`).want(http.StatusNotFound)
	})
}

// An honest notice and a lure that was sent through the same service differ in little but their text.
func TestHonestMailIsNotTakenForTheLure(t *testing.T) {
	h := newSite(t)
	add := func(from, text string, aligned bool) string {
		known := filter.Context{Authentication: filter.Authentication{Aligned: aligned}}
		v := h.filter.Score(t.Context(), testmail.Mail{From: from, Subject: "Shared with you", Text: parcelText + text}.Bytes(), known)
		id := record.NewID(time.Time{})
		h.store.Log.Add(maillog.Entry{
			ID: id, From: v.From, Subject: v.Subject, MessageID: "borrowed@x", Outcome: maillog.Delivered, Recipients: []string{"alice@example.com"}, Marks: maillog.NewMarks(v, known),
		})
		return "/log/" + id.String() + "/copies"
	}
	call := h.api()
	for name, c := range map[string]struct{ from, lure, honest string }{
		"a shared host":  {"share@google.com", "https://docs.google.com/forms/d/bait", "https://docs.google.com/forms/d/survey"},
		"a signature":    {"pat@partner.test", "Pay to the new account. https://www.partner.test/", "Pay as before. https://www.partner.test/"},
		"a swapped link": {"news@shop.test", "https://shop.evil.test/offer", "https://shop.test/offer"},
	} {
		add(c.from, c.honest, true)
		add(c.from, c.lure, true)
		path := add(c.from, c.lure, true)
		groups := decode[reports.Spread](call("GET", path, "")).Groups
		Equal(t, name, fmt.Sprint(groups[0].Same, len(groups[0].Copies), groups[1].Same), "true 2 false")
		h.get(path).want(http.StatusOK, "set <code>imap.address</code>").lacks(`value="docs.google.com"`, `value="share@google.com" checked`)
	}

	// A look-alike sender copies a supplier's mail, signature and all.
	const invoice = "https://www.supplier.test/"
	h.store.Log.Add(maillog.Entry{Time: time.Now().AddDate(0, 0, -7), Outcome: maillog.Delivered, Marks: maillog.Marks{LinkHosts: []string{"www.supplier.test"}}})
	add("pat@supplier.test", invoice, true)
	path := add("pat@suppiler.test", invoice, true)
	groups := decode[reports.Spread](call("GET", path, "")).Groups
	Equal(t, "the supplier's own", fmt.Sprint(groups[1].From, groups[1].Same), "pat@supplier.testfalse")
	h.get(path).want(http.StatusOK, `value="pat@suppiler.test" checked`, `value="www.supplier.test">`)
	h.agree("may be a legitimate one", path, "action", "block", "entry", "www.supplier.test", "entry", "never.offered.test").want(http.StatusOK, "Blocked www.supplier.test.")
}

func TestAReportIsNoCopyAndCountsAsPhishingLetIn(t *testing.T) {
	h := newSite(t)
	h.cfg.Reports.Address = "phishing@example.com"
	h.cfg.Domains = []string{"example.com"}
	ids := h.reportSecret("parcel")
	for from, to := range map[string]string{"alice@example.com": "phishing@example.com", "bob@example.com": "carol@example.com"} {
		h.store.Log.Add(maillog.Entry{From: from, Recipients: []string{to}, Outcome: maillog.Delivered, Marks: maillog.Marks{LinkHosts: []string{secret + ".test"}}})
	}
	h.get(withID("/reports/{id}/copies", ids)).want(http.StatusOK, "carol@example.com").lacks("phishing@example.com")

	h.get("/thresholds").want(http.StatusOK, "<strong>0</strong><small>of 0 confirmed")
	h.post(withID("/reports/{id}", ids), "state", "confirmed").want(http.StatusOK)
	h.get("/thresholds").want(http.StatusOK, "<strong>1</strong><small>of 1 confirmed")
}

func TestHeldMailLeadsToEveryoneWhoReceivedIt(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		h := newHost(t, options).loggedIn()
		id := Hold(t, h.store, Message("wave two"))
		h.get(pathOf(id)).want(http.StatusOK).lacks("/copies")
		h.store.Log.Add(maillog.Entry{Time: id.Time(), Subject: "wave two", Recipients: []string{"alice@example.com"}, Outcome: maillog.Quarantined, Held: id})
		h.store.Log.Flush(t.Context())
		h.get(h.get(pathOf(id)).find(`href="(/log/\w+/copies)"`)).want(http.StatusOK, "wave two", "alice@example.com")
	})
}
