package site

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/reports"
	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/review/web"
	"github.com/phishgate/phishgate/internal/safely"
	"github.com/phishgate/phishgate/internal/store/pulls"
)

// reach counts the mailboxes that a message was sent to, by where their copy is. Related counts groups.
type reach struct{ Delivered, Moved, Held, Related int }

func reachOf(spread reports.Spread) (r reach) {
	delivered, moved, held := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, g := range spread.Groups {
		if !g.Same {
			r.Related++
			continue
		}
		for _, c := range g.Copies {
			switch {
			case !c.Delivered():
				held[c.Mailbox] = true
			case c.Pullable():
				delivered[c.Mailbox] = true
			default:
				delivered[c.Mailbox], moved[c.Mailbox] = true, true
			}
		}
	}
	r.Delivered, r.Moved, r.Held = len(delivered), len(moved), len(held)
	return r
}

type copiesView struct {
	web.Subject
	reports.Spread
	Reach  reach
	Blocks []review.Block
	// CanPull is set if IMAP access is configured.
	CanPull, Pullable, Restorable, Blockable bool
}

func (s *site) copiesPage(v *visit) (err error) {
	view := copiesView{CanPull: s.Config().IMAP.Address != ""}
	if view.Subject, view.Spread, err = s.Spread(v.r); err != nil {
		return err
	}
	view.Reach = reachOf(view.Spread)
	for _, g := range view.Groups {
		view.Pullable = view.Pullable || slices.ContainsFunc(g.Copies, reports.Copy.Pullable)
		view.Restorable = view.Restorable || slices.ContainsFunc(g.Copies, reports.Copy.Restorable)
	}
	if web.SeesContent(v.role) {
		if view.Blocks, err = s.Blocks(v.ctx(), view.Entry, view.Links); err != nil {
			return err
		}
	}
	view.Blockable = slices.ContainsFunc(view.Blocks, func(b review.Block) bool { return !b.Blocked })
	return render(s, v, "copies", "Who received it", view)
}

func (s *site) actOnCopies(v *visit) error {
	subject, spread, err := s.Spread(v.r)
	if err != nil {
		return err
	}
	switch action := v.field("action"); action {
	case "pull", "undo":
		return s.pull(v, spread, action == "undo")
	case "block":
		return s.block(v, subject)
	}
	return web.Errorf(http.StatusBadRequest, "the form names no action")
}

func (s *site) pull(v *visit, spread reports.Spread, undo bool) error {
	here, reviewer := v.r.URL.Path, s.Reviewer(v.user)
	q, applies, do, done := question{Text: "Move %s in %s to Junk?", Button: "Move to Junk", Back: here}, reports.Copy.Pullable, reviewer.Pull, pulls.Moved
	if undo {
		q.Text, q.Button, applies, do, done = "Put %s in %s back?", "Put back", reports.Copy.Restorable, reviewer.PutBack, pulls.Restored
	}
	var copies []reports.Copy
	var reached []string
	subjects, senders, mailboxes, related := map[string]bool{}, map[string]bool{}, map[string]bool{}, 0
	for _, g := range spread.Groups {
		for _, c := range g.Copies {
			if !applies(c) || !slices.Contains(v.r.PostForm["group"], g.Key) {
				continue
			}
			copies, reached = append(copies, c), append(reached, c.Entry.String()+c.Mailbox)
			if subjects[c.Subject], senders[c.From], mailboxes[c.Mailbox] = true, true, true; !g.Same && !undo {
				related++
			}
		}
	}
	if len(copies) == 0 {
		return v.finish(here, notice{"Nothing was done: the ticked mail has no copy to move.", bad})
	}
	whose := slices.Sorted(maps.Keys(mailboxes))
	q.Text, q.Seal = fmt.Sprintf(q.Text, count(len(copies), "message"), oneOrCount(whose, "mailbox")), seal(reached)
	q.Lists = []namedList{newList("Subject", slices.Sorted(maps.Keys(subjects))), newList("From", slices.Sorted(maps.Keys(senders))), newList("Mailbox", whose)}
	if related > 0 {
		q.Warnings = []string{"This takes " + count(related, "related message") + ", which may be legitimate mail."}
	}
	if !q.agreed(v) {
		return s.ask(v, q)
	}

	var results []pulls.Pull
	ctx, finished := web.Lasting(v.r), make(chan error, 1)
	go func() {
		finished <- safely.Run(func() (err error) { results, err = do(ctx, copies); return err })
	}()
	select {
	case err := <-finished:
		if err != nil {
			return v.finish(here, s.outcome(v, err, ""))
		}
		return v.finish(here, pullNotice(results, done))
	case <-time.After(patience):
		err := v.finishEarly(here, notice{"This is taking long, and goes on in the background. Reload to see how far it has got.", warn})
		if failure := <-finished; failure != nil { // so that a stop of the gateway waits for it
			s.Logger.Error("moving mail over IMAP failed", "error", failure)
		}
		return err
	}
}

func pullNotice(results []pulls.Pull, done pulls.Result) notice {
	counts := map[pulls.Result]int{}
	for _, p := range results {
		counts[p.Result]++
	}
	n := notice{count(counts[done], "message") + map[pulls.Result]string{pulls.Moved: " moved to Junk.", pulls.Restored: " put back."}[done], good}
	if absent := counts[pulls.Absent]; absent > 0 {
		n = notice{n.Text + " " + number(absent) + " had nothing to move.", warn}
	}
	if failed := counts[pulls.Failed]; failed > 0 {
		n = notice{n.Text + " " + number(failed) + " failed: see each mailbox below.", bad}
	}
	return n
}

// block takes only what the page offers, so that the caveats are those that it showed.
func (s *site) block(v *visit, subject web.Subject) error {
	offered, err := s.Blocks(v.ctx(), subject.Entry, subject.Links)
	if err != nil {
		return err
	}
	q := question{Button: "Block", Back: v.r.URL.Path}
	var senders, links []string
	for _, b := range offered {
		if !slices.Contains(v.r.PostForm["entry"], b.Pattern) {
			continue
		} else if b.Link {
			links = append(links, b.Pattern)
		} else {
			senders = append(senders, b.Pattern)
		}
		if b.Caveat != "" {
			q.Warnings = append(q.Warnings, b.Pattern+": "+b.Caveat)
		}
	}
	all := slices.Concat(senders, links)
	if len(all) == 0 {
		return v.finish(q.Back, notice{"Nothing was done: tick what to block.", bad})
	}
	q.Text, q.Seal, q.Lists = "Block "+oneOrCount(all, "entry")+"?", seal(all), []namedList{newList("Entries", all)}
	if len(q.Warnings) > 0 && !q.agreed(v) {
		return s.ask(v, q)
	}
	if len(links) > 0 {
		_, err = s.BlockLinks(v.ctx(), links, v.user)
	}
	if err == nil && len(senders) > 0 {
		err = s.SetSenders(v.ctx(), review.SenderChange{Rule: policy.Block, Entries: senders}, v.user)
	}
	return v.finish(q.Back, s.outcome(v, err, fmt.Sprintf("Blocked %.250s. New mail with any of these will be held.", strings.Join(all, ", "))))
}
