package api

import (
	"cmp"
	"net/http"
)

func (a api) listLinks(c *call) error {
	entries, err := a.BlockedLinks(c.r.Context())
	if err := cmp.Or(c.onlyParameters(), err); err != nil {
		return err
	}
	return sendResults(c, entries, 0)
}

func (a api) blockLink(c *call) error {
	entry, err := receive[struct {
		Pattern string `json:"pattern"`
	}](c)
	if err = cmp.Or(err, c.onlyParameters()); err == nil {
		entry.Pattern, err = a.BlockLink(c.r.Context(), entry.Pattern, c.actor)
	}
	if err != nil {
		return err
	}
	return send(c.w, http.StatusOK, entry)
}

func (a api) unblockLink(c *call) error {
	err := c.onlyParameters("pattern")
	if err == nil {
		_, err = a.UnblockLink(c.r.Context(), c.r.URL.Query().Get("pattern"), c.actor)
	}
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}
