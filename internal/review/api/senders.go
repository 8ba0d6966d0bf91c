package api

import (
	"cmp"
	"net/http"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/review"
)

func (a api) listSenders(c *call) error {
	entries, err := a.SenderEntries(c.r.Context())
	if err := cmp.Or(c.onlyParameters(), err); err != nil {
		return err
	}
	return sendResults(c, entries, 0)
}

func (a api) setSender(c *call) error {
	entry, err := receive[struct {
		Pattern string      `json:"pattern"`
		Rule    policy.Rule `json:"rule"`
	}](c)
	if err := cmp.Or(err, c.onlyParameters(), c.role.Require(review.RoleFor(entry.Rule))); err != nil {
		return err
	}
	change, err := a.PlanSenders([]string{entry.Pattern}, entry.Rule)
	if err == nil {
		err = a.SetSenders(c.r.Context(), change, c.actor)
	}
	if err != nil {
		return err
	}
	return send(c.w, http.StatusOK, struct {
		Rule     policy.Rule `json:"rule"`
		Pattern  string      `json:"pattern"`
		Patterns []string    `json:"patterns"`
		Warnings []string    `json:"warnings,omitempty"`
	}{change.Rule, change.Entries[len(change.Entries)-1], change.Entries, change.Warnings})
}

func (a api) removeSender(c *call) error {
	err := c.onlyParameters("pattern")
	if err == nil {
		_, err = a.RemoveSender(c.r.Context(), c.r.URL.Query().Get("pattern"), c.actor)
	}
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}
