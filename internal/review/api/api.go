// Package api serves the JSON API under /api/v1, which openapi.yaml describes.
package api

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/review/web"
	"github.com/phishgate/phishgate/internal/store/account"
	"github.com/phishgate/phishgate/internal/store/reported"
)

// Prefix begins the path of every request.
const Prefix = "/api/v1"

const maxJSON = 8 << 20

//go:embed openapi.yaml
var description string

type api struct{ web.Front }

// A call is one request with a valid token.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// actor names the token in the audit log.
	actor string
	role  account.Role
}

// A route names the least role that may use it.
type route struct {
	method, path string
	least        account.Role
	handle       func(*call) error
}

// routes lists the whole API. What is open to a viewer must give no content of a message: see web.SeesContent.
func (a api) routes() []route {
	return []route{
		{http.MethodPost, "/predict", account.Reviewer, a.predict},
		{http.MethodPost, "/scan", account.Reviewer, a.scan},
		{http.MethodGet, "/quarantine", account.Viewer, a.list},
		{http.MethodPost, "/quarantine", account.Reviewer, a.decideMany},
		{http.MethodGet, "/quarantine/{id}", account.Reviewer, a.show},
		{http.MethodDelete, "/quarantine/{id}", account.Reviewer, a.delete},
		{http.MethodGet, "/quarantine/{id}/raw", account.Reviewer, func(c *call) error { return a.ServeRaw(c.w, c.r) }},
		{http.MethodGet, "/quarantine/{id}/scan", account.Reviewer, a.rescan},
		{http.MethodPost, "/quarantine/{id}/release", account.Reviewer, a.release},
		{http.MethodPost, "/quarantine/{id}/confirm", account.Reviewer, a.confirm},
		{http.MethodGet, "/log", account.Viewer, a.log},
		{http.MethodGet, "/log/{id}/copies", account.Viewer, a.copies},
		{http.MethodGet, "/reports", account.Viewer, a.listReports},
		{http.MethodGet, "/reports/{id}", account.Reviewer, a.showReport},
		{http.MethodGet, "/reports/{id}/raw", account.Reviewer, func(c *call) error { return a.ServeReported(c.w, c.r) }},
		{http.MethodGet, "/reports/{id}/copies", account.Viewer, a.copies},
		{http.MethodPost, "/reports/{id}/confirm", account.Reviewer, a.decideReport(reported.Confirmed)},
		{http.MethodPost, "/reports/{id}/dismiss", account.Reviewer, a.decideReport(reported.Dismissed)},
		{http.MethodPost, "/pulls", account.Reviewer, a.pull((*review.Reviewer).Pull)},
		{http.MethodPost, "/pulls/undo", account.Reviewer, a.pull((*review.Reviewer).PutBack)},
		{http.MethodGet, "/audit", account.Viewer, a.audit},
		{http.MethodGet, "/senders", account.Viewer, a.listSenders},
		{http.MethodPost, "/senders", account.Reviewer, a.setSender}, // to allow needs Admin
		{http.MethodDelete, "/senders", account.Admin, a.removeSender},
		{http.MethodGet, "/links", account.Viewer, a.listLinks},
		{http.MethodPost, "/links", account.Reviewer, a.blockLink},
		{http.MethodDelete, "/links", account.Admin, a.unblockLink},
	}
}

// Handler returns the API. It takes tokens and never cookies, so another site cannot make a browser use it.
func Handler(service *review.Service) http.Handler {
	a := api{web.Front{Service: service}}
	mux := http.NewServeMux()
	methods := map[string][]string{}
	for _, route := range a.routes() {
		mux.Handle(route.method+" "+Prefix+route.path, a.guard(route.least, route.handle))
		methods[route.path] = append(methods[route.path], route.method)
	}
	for path, allowed := range methods {
		mux.Handle(Prefix+path, a.guard(account.Viewer, func(c *call) error {
			c.w.Header().Set("Allow", strings.Join(allowed, ", "))
			return web.Errorf(http.StatusMethodNotAllowed, "use %s", strings.Join(allowed, " or "))
		}))
	}
	mux.Handle("/", a.guard(account.Viewer, func(*call) error {
		return web.Errorf(http.StatusNotFound, "no such path; see %s/openapi.yaml", Prefix)
	}))
	mux.HandleFunc("GET "+Prefix+"/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = io.WriteString(w, description)
	})
	return mux
}

type problem struct {
	Error string `json:"error"`
}

func (a api) guard(least account.Role, handle func(*call) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		owner, err := a.Store.Accounts.Owner(r.Context(), account.Token, strings.TrimSpace(token))
		if !strings.EqualFold(scheme, "Bearer") || errors.Is(err, account.ErrUnknown) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = web.Errorf(http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN, with a token from `phishgate review token create NAME`")
		}
		if err = cmp.Or(err, owner.Role.Require(least)); err == nil {
			err = handle(&call{w: w, r: r, actor: owner.Name + " (token)", role: owner.Role})
		}
		if err != nil {
			status, text := a.Explain(r, err)
			_ = send(w, status, problem{text}) // a string always encodes
		}
	})
}

func send[T any](w http.ResponseWriter, status int, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n')) // the client has gone
	return nil
}

// receive reads a JSON body; an empty one gives the zero value. An unknown
// field is an error, since a mistyped "recipients" would release to everybody.
func receive[T any](c *call) (value T, err error) {
	// Files that PowerShell writes begin with a byte order mark.
	decoder := json.NewDecoder(transform.NewReader(http.MaxBytesReader(c.w, c.r.Body, maxJSON), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
		return value, nil
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, web.Errorf(http.StatusBadRequest, "%s cannot be a JSON %s", cmp.Or(mismatch.Field, "the body"), mismatch.Value)
	} else if _, bad := errors.AsType[*json.SyntaxError](err); bad || errors.Is(err, io.ErrUnexpectedEOF) {
		return value, web.Errorf(http.StatusBadRequest, "the body is not JSON: %v", err)
	} else if err != nil {
		return value, web.BadRequest(err)
	}
	if decoder.More() {
		return value, web.Errorf(http.StatusBadRequest, "the body holds more than one JSON value")
	}
	return value, nil
}

// onlyParameters refuses a query parameter that would be ignored: a script
// that mistypes a filter must not go on to act on every message.
func (c *call) onlyParameters(names ...string) error {
	for name := range c.r.URL.Query() {
		if !slices.Contains(names, name) {
			return web.Errorf(http.StatusBadRequest, "unknown parameter %.40q", name)
		}
	}
	return nil
}
