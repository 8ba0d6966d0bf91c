package site

import (
	"fmt"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/policy/feeds"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/store/account"
)

type linksView struct {
	entriesView
	Feeds []feeds.Status
}

func (s *site) linksPage(v *visit) error {
	entries, err := s.BlockedLinks(v.ctx())
	if err != nil {
		return err
	}
	view := linksView{entriesView: entriesView{Input: v.field("pattern"), Icon: "link", None: "No link is blocked."}}
	// A URL also finds the entries that cover it.
	text := pasted.Refang(v.r.URL.Query().Get("q"))
	target, _ := link.ParseLoose(text)
	for _, e := range entries {
		covers := links.NewSet([]string{e.Pattern}).Match(target) != ""
		view.add(entryRow{e.Pattern, policy.Block, e.Actor, e.Created}, covers || strings.Contains(e.Pattern+" "+strings.ToLower(e.Actor), strings.ToLower(text)))
	}
	for _, feed := range s.Config().Control().Feeds {
		view.Feeds = append(view.Feeds, feed.Status())
	}
	return render(s, v, "links", "Links", view)
}

func (s *site) changeLinks(v *visit) error {
	back := localPath(v.field("back"), "/links")
	if v.field("rule") == "remove" {
		if err := v.role.Require(account.Admin); err != nil {
			return err
		}
		entry, err := s.UnblockLink(v.ctx(), v.field("pattern"), v.user)
		return v.finish(back, s.outcome(v, err, fmt.Sprintf("The entry for %.200s is removed.", entry)))
	}
	var lines []string
	for line := range strings.Lines(v.field("pattern")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, pasted.OnlyURL(line))
		}
	}
	patterns, err := s.BlockLinks(v.ctx(), lines, v.user)
	if err != nil && back == "/links" {
		s.complain(v, err)
		return s.linksPage(v)
	}
	what := "any of " + count(len(patterns), "entry")
	if len(patterns) == 1 {
		what = patterns[0]
	}
	return v.finish(back, s.outcome(v, err, fmt.Sprintf("Mail that links to %.200s will be held.", what)))
}
