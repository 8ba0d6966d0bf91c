package site_test

import (
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/review/site"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/account"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/reported"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

// secret stands wherever content can: in a message's text, reasons, links and file names.
const secret = "zanzibar"

func (h *host) holdSecret(subject string) record.ID {
	m, reason := Message(subject), "uses phishing keywords ("+secret+")"
	m.Raw = []byte("Subject: " + subject + "\r\nContent-Type: text/html\r\n\r\n<p>" + secret + "</p>\r\n")
	v := m.Verdict
	v.Text, v.Links = secret, []filter.LinkVerdict{{URL: "https://lure.test/" + secret, Text: secret}}
	v.Reasons, v.Findings = []string{reason}, []filter.Finding{{Code: "keywords", Weight: 1, Text: reason}}
	id := Hold(h.t, h.store, m)
	h.store.Log.Add(maillog.Entry{Subject: subject, From: v.From, Score: v.Score, Outcome: maillog.Quarantined, Held: id, Reasons: v.Reasons, Findings: v.Findings})
	h.store.Log.Flush(h.t.Context())
	return id
}

// reportSecret logs a delivered message and files a report of it. It returns their IDs by the start of their paths.
func (h *host) reportSecret(subject string) map[string]record.ID {
	raw := testmail.Mail{
		Subject: subject, Text: "Verify your password at https://" + secret + ".test/login",
		Files: []testmail.File{{Name: secret + ".pdf.js", Data: []byte("WScript.Echo(1)")}},
	}.Bytes()
	v, entry := h.filter.Score(h.t.Context(), raw, filter.Context{}), record.NewID(time.Time{})
	marks := maillog.NewMarks(v, filter.Context{})
	h.store.Log.Add(maillog.Entry{
		ID: entry, Subject: subject, From: v.From, Recipients: []string{"alice@example.com"}, Outcome: maillog.Delivered, Reasons: v.Reasons, Findings: v.Findings, Marks: marks,
	})
	h.store.Log.Flush(h.t.Context())
	r := &reported.Report{Details: reported.Details{Verdict: v}}
	r.Facts = reported.Facts{Form: "attached", Subject: subject, From: v.From, Action: v.Action, Reasons: v.Reasons, Findings: v.Findings, Entry: entry, Marks: marks}
	id, err := h.store.Reports.Add(h.t.Context(), subject, r, raw, reported.Reporter{Address: "alice@example.com", Time: time.Now(), Comment: secret})
	Must(h.t, err)
	return map[string]record.ID{"reports": id, "log": entry, "quarantine": h.holdSecret(subject)}
}

// withID puts into a route's pattern the ID of the kind that it asks for.
func withID(pattern string, ids map[string]record.ID) string {
	for kind, id := range ids {
		pattern = strings.Replace(pattern, kind+"/{id}", kind+"/"+id.String(), 1)
	}
	return strings.TrimSuffix(pattern, "{$}")
}

// as returns another visitor, whose login an admin has made on the site and named after its role.
func (h *host) as(role account.Role) *host {
	given := h.post("/account/users", "action", "add", "name", string(role), "role", string(role)).find(`id="new-password">([^<]+)`)
	other := h.stranger()
	other.csrf = other.post("/login", "name", string(role), "password", given).find(`name="csrf" value="([^"]+)"`)
	return other
}

// stranger returns another visitor, who has no login.
func (h *host) stranger() *host {
	other := *h
	jar, _ := cookiejar.New(nil)
	other.client, other.csrf = &http.Client{Jar: jar}, ""
	return &other
}

var offered = regexp.MustCompile(`(?:href|src)="(/[^"]*)"|method="post" action="([^"]+)"`)

func TestEveryRouteWithEveryRole(t *testing.T) {
	admin := newSite(t)
	ids := admin.reportSecret("parcel")
	admin.get(withID("/reports/{id}/copies", ids)).want(http.StatusOK, secret)
	admin.post("/senders", "pattern", "a.test", "rule", "block")
	admin.post("/links", "pattern", "a.test")
	Must(t, admin.store.Quarantine.Confirm(t.Context(), admin.holdSecret("decided"), "viewer"))
	routes := site.Routes()
	delete(routes, "POST /logout")
	for _, role := range account.Roles() {
		h, tried := admin.as(role), map[string]bool{}
		send := func(method, path string) response {
			if method == http.MethodPost {
				return h.post(path, "rule", "block")
			}
			return h.get(path)
		}
		for pattern, least := range routes {
			method, path, _ := strings.Cut(withID(pattern, ids), " ")
			if method == http.MethodPost && least == account.Viewer && path != "/account/password" {
				t.Errorf("a viewer may %s", pattern)
			}
			if pattern == "/" {
				method, path = http.MethodGet, "/no-such-page"
			}
			page := send(method, path)
			if (page.status == http.StatusForbidden) == role.Covers(least) {
				t.Errorf("%s as %s: %d", pattern, role, page.status)
			}
			if role == account.Viewer {
				page.lacks(secret)
			}
			if role != account.Admin {
				page.lacks(`value="allow"`, ">Remove<", "API tokens")
			}
			for _, match := range offered.FindAllStringSubmatch(page.body, -1) {
				method, path := http.MethodGet, html.UnescapeString(match[1])
				if path == "" {
					method, path = http.MethodPost, match[2]
				}
				if !tried[match[0]] && !slices.Contains([]string{"/logout", "/account/password"}, path) && send(method, path).status == http.StatusForbidden {
					t.Errorf("%s offers a %s %s %s", pattern, role, method, path)
				}
				tried[match[0]] = true
			}
		}
	}
}

func TestViewerCannotSearchTheTextOfHeldMail(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		admin := newHost(t, options).loggedIn()
		admin.holdSecret("parcel")
		for role, matches := range map[account.Role]int{account.Viewer: 0, account.Reviewer: 1} {
			h, call := admin.as(role), admin.apiAs(string(role), role)
			for q, want := range map[string]int{"parc": 1, secret: matches, "parcel+zan": matches, "%E2%80%A3" + secret: matches} {
				Equal(t, string(role)+" finds "+q, len(decode[list[quarantine.Summary]](call("GET", "/quarantine?q="+q, "")).Results), want)
				h.get("/quarantine?q="+q).want(http.StatusOK, []string{">0 matches<", ">1 match<"}[want])
			}
			h.get("/log").want(http.StatusOK, "keywords")
		}
	})
}

func TestReviewerBlocksButNeitherAllowsNorRemoves(t *testing.T) {
	admin := newSite(t)
	h, call := admin.as(account.Reviewer), admin.apiAs("script", account.Reviewer)
	h.post("/senders", "pattern", "x@a.test", "rule", "block").want(http.StatusOK, "Blocked x@a.test")
	h.post("/links", "pattern", "a.test").want(http.StatusOK, "will be held")
	call("POST", "/senders", `{"pattern": "x@b.test", "rule": "block"}`).want(http.StatusOK)
	for _, rule := range []string{"allow", "remove", ""} {
		h.post("/senders", "pattern", "x@a.test", "rule", rule).want(http.StatusForbidden, "This needs the role admin, and yours is reviewer.")
		call("POST", "/senders", `{"pattern": "x@b.test", "rule": "`+rule+`"}`).want(http.StatusForbidden)
	}
	h.post("/links", "pattern", "a.test", "rule", "remove").want(http.StatusForbidden)
	learnt := h.store.Learnt()
	Equal(t, "entries", []int{len(learnt.Senders), len(learnt.Links)}, []int{2, 1})
}

func TestChangedRoleActsOnOpenSessions(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		admin := newHost(t, options).loggedIn()
		h, path := admin.as(account.Reviewer), pathOf(admin.holdSecret("parcel"))
		h.get(path).want(http.StatusOK, secret)
		admin.post("/account/users", "action", "role", "name", "reviewer", "role", "viewer").want(http.StatusOK, "is now viewer")
		h.get(path).want(http.StatusForbidden)
		admin.post("/account/users", "action", "add", "name", "Reviewer", "role", "admin").want(http.StatusBadRequest, "already")
		admin.agree("Remove the login reviewer?", "/account/users", "action", "remove", "name", "reviewer")
		h.get("/log").want(http.StatusOK, "<h1>Log in</h1>")

		admin.post("/account/users", "action", "role", "name", "dana", "role", "viewer").want(http.StatusOK, "Ask another admin")
		admin.post("/account/users", "action", "role", "name", "Dana", "role", "viewer").want(http.StatusOK, "leave no admin")
		admin.get("/audit").want(http.StatusOK, "reviewer as reviewer", "reviewer from reviewer to viewer", "Remove user")
	})
}

func TestViewerCannotLiftTheLoginLimit(t *testing.T) {
	accounts, from := Open(t, store.Options{Dir: t.TempDir()}).Accounts, netip.IPv6Loopback()
	_, err := accounts.AddUser(t.Context(), account.User{Name: "vera", Role: account.Viewer}, password, "test")
	Must(t, err)
	file, err := accounts.EnsureAdmin(t.Context())
	Equal(t, "the first start makes an admin beside a viewer", err == nil && file != "", true)
	for n := range account.MaxAttempts {
		if n == account.MaxAttempts-1 {
			_, err = accounts.Login(t.Context(), "vera", password, from)
			Must(t, err)
			Must(t, accounts.ChangePassword(t.Context(), "vera", password, "vera"))
		}
		_, err = accounts.Login(t.Context(), "admin", "guess", from)
		Equal(t, "a guess", err, account.ErrWrongPassword)
	}
	_, err = accounts.Login(t.Context(), "admin", "guess", from)
	Equal(t, "one more", err, account.ErrTooManyAttempts)
}
