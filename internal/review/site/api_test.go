package site_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/store/account"
	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

// api returns a function that calls the API with a token made on the site.
func (h *host) api() func(method, path, body string) response {
	return h.apiAs("helpdesk", account.Admin)
}

func (h *host) apiAs(name string, role account.Role) func(method, path, body string) response {
	token := h.post("/account/tokens", "name", name, "role", string(role)).find(`id="token">([^<]+)`)
	return func(method, path, body string) response {
		h.t.Helper()
		return h.do(method, "/api/v1"+path, strings.NewReader(body), "Authorization", "Bearer "+token, "Content-Type", formType)
	}
}

func decode[T any](r response) (value T) {
	r.t.Helper()
	Must(r.t, json.Unmarshal([]byte(r.want(http.StatusOK).body), &value))
	return value
}

type list[T any] struct {
	Results []T
	Next    string
}

func TestAPIGivesTheFiltersOwnAnswers(t *testing.T) {
	h := newSite(t)
	call, urls := h.api(), []string{"http://secure-login.mailbox-upgrade.test/verify.php", "not a url"}
	want := h.filter.URLs(urls)
	Equal(t, "one URL", decode[filter.URLVerdict](call("POST", "/predict", `{"url": "`+urls[0]+`"}`)), want[0])
	Equal(t, "many", decode[list[filter.URLVerdict]](call("POST", "/predict", `{"urls": ["`+strings.Join(urls, `", "`)+`"]}`)).Results, want)
	raw := lure().Bytes()
	verdict := h.filter.Check(t.Context(), raw, filter.Authentication{})
	Equal(t, "after a byte order mark", decode[filter.URLVerdict](call("POST", "/predict", "\ufeff"+`{"url": "`+urls[0]+`"}`)), want[0])
	Equal(t, "lines that end in CR", decode[filter.Verdict](call("POST", "/scan", "From: a@b.test\rSubject: old\r\rHello\r")).Subject, "old")
	scanned := decode[filter.Verdict](call("POST", "/scan", string(raw)))
	Equal(t, "scan", fmt.Sprint(scanned.Score, scanned.Action, scanned.Reasons), fmt.Sprint(verdict.Score, verdict.Action, verdict.Reasons))

	for body, status := range map[string]int{
		"": 400, "url=x": 400, `{"url": 1}`: 400, `{"link": "x"}`: 400, `{"url": "a.test", "urls": []}`: 400, `{"url": "a.test"}{}`: 400,
		`{"url": "not a url"}`: 422, `{"urls": [` + strings.Repeat(`"a",`, 10_000) + `"a"]}`: 413,
	} {
		call("POST", "/predict", body).want(status, `{"error":"`)
	}
	call("GET", "/predict", "").want(http.StatusMethodNotAllowed, "use POST")

	h.post("/account/tokens", "revoke", "helpdesk")
	call("POST", "/scan", string(raw)).want(http.StatusUnauthorized)
}

func TestAPIReviewsTheQuarantine(t *testing.T) {
	h := newSite(t)
	call := h.api()
	var paths []string
	for n := range 3 {
		paths = append(paths, pathOf(Hold(t, h.store, Message(fmt.Sprint("m", n), "alice@example.com", "bob@example.com"))))
	}
	first := decode[list[quarantine.Summary]](call("GET", "/quarantine?limit=2", ""))
	second := decode[list[quarantine.Summary]](call("GET", "/quarantine?limit=2&before="+first.Next, ""))
	Equal(t, "pages", []string{first.Results[0].Subject, first.Results[1].Subject, second.Results[0].Subject, second.Next}, []string{"m2", "m1", "m0", ""})
	call("GET", "/quarantine?q=nothing", "").want(http.StatusOK, `{"results":[]}`)
	call("GET", "/quarantine?recipents=x", "").want(http.StatusBadRequest)
	call("GET", paths[0], "").want(http.StatusOK, `"helo":"out.parcel-desk.test"`, `"quarantine":0.9`)

	call("POST", paths[0]+"/release", "").want(http.StatusBadGateway, `"delivered":false`)
	postfix := h.withPostfix()
	for _, mistake := range []string{`{"recipient": "bob@example.com"}`, `{"recipients": []}`} {
		call("POST", paths[0]+"/release", mistake).want(http.StatusBadRequest)
	}
	call("POST", paths[0]+"/release", `{"recipients": ["bob@example.com"]}`).want(http.StatusOK, `"delivered":true`).lacks("alice")
	call("POST", paths[0]+"/release", `{"recipients": ["bob@example.com"]}`).want(http.StatusConflict)
	postfix.Await(t, "bob@example.com", "m0")

	call("POST", paths[1]+"/confirm", "").want(http.StatusNoContent)
	call("DELETE", paths[2], "").want(http.StatusNoContent)
	outcomes := decode[list[struct{ Error string }]](call("POST", "/quarantine", fmt.Sprintf(`{"decision": "delete", "ids": ["%s", "%s"]}`, first.Results[0].ID, first.Results[1].ID)))
	Equal(t, "outcomes", outcomes.Results, []struct{ Error string }{{quarantine.ErrNotFound.Error()}, {}})
	h.get("/audit").want(http.StatusOK, "helpdesk (token)")
}

func TestEveryDescribedOperationExistsAndNeedsItsRole(t *testing.T) {
	h := newSite(t)
	var description struct {
		Paths map[string]map[string]yaml.RawMessage
	}
	Must(t, yaml.Unmarshal([]byte(h.get("/api/v1/openapi.yaml").body), &description))
	for _, role := range account.Roles() {
		call := h.apiAs(string(role), role)
		for path, methods := range description.Paths {
			delete(methods, "parameters")
			for method, raw := range methods {
				var operation struct {
					Least account.Role `yaml:"x-role"`
				}
				Must(t, yaml.Unmarshal(raw, &operation))
				method, target := strings.ToUpper(method), withID(path, h.reportSecret(method+path+string(role)))
				h.do(method, "/api/v1"+target, nil).want(http.StatusUnauthorized)
				body := map[string]string{"/senders": `{"rule": "block"}`}[path]
				answer := call(method, target, body)
				if (answer.status == http.StatusForbidden) == role.Covers(operation.Least) || answer.status == http.StatusMethodNotAllowed || strings.Contains(answer.body, "no such path") {
					t.Errorf("%s %s as %s: %d", method, path, role, answer.status)
				}
				if role == account.Viewer {
					answer.lacks(secret)
				}
			}
		}
	}
}

func TestAPISearchesTheAuditLog(t *testing.T) {
	h := newSite(t)
	call, id := h.api(), Hold(t, h.store, Message("lure"))
	call("POST", pathOf(id)+"/confirm", "").want(http.StatusNoContent)
	actions := func(query string) (all []string, next string) {
		page := decode[list[audit.Event]](call("GET", "/audit?"+query, ""))
		for _, e := range page.Results {
			all = append(all, e.Action)
		}
		return all, page.Next
	}
	_, next := actions("limit=2")
	for query, want := range map[string]string{
		"limit=2": "confirm,create token", "before=" + next: "log in,add user", "message=" + id.String(): "confirm",
		"action=Log+in": "log in", "q=LURE": "confirm", "until=2001-01-01": "", "since=2999-01-01": "", "since=2001-01-01&limit=1": "confirm",
	} {
		got, _ := actions(query)
		Equal(t, query, strings.Join(got, ","), want)
	}
	call("GET", "/audit?limit=1", "").want(http.StatusOK, `"actor":"helpdesk (token)"`, `"time":"`, `"message":"`+id.String())
	for _, query := range []string{"actor=x", "message=x", "since=soon", "limit=0"} {
		call("GET", "/audit?"+query, "").want(http.StatusBadRequest)
	}
}
