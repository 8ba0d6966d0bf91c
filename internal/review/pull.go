package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/phishgate/phishgate/internal/reports"
	"github.com/phishgate/phishgate/internal/reports/junk"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/pulls"
	"github.com/phishgate/phishgate/internal/store/record"
)

const (
	// mailboxesAtOnce keeps a pull from crowding out the server's users.
	mailboxesAtOnce = 4
	// maxFailedLogins ends a pull in which no login has worked, before the server bans the gateway.
	maxFailedLogins = 4
)

// pulling lets one pull run at a time, so that a second click sees what the first has done.
var pulling sync.Mutex

// Pull moves the delivered copies to Junk, and returns a result for each.
func (r *Reviewer) Pull(ctx context.Context, copies []reports.Copy) ([]pulls.Pull, error) {
	return r.visit(ctx, "pull", copies, reports.Copy.Pullable, r.toJunk)
}

// PutBack undoes Pull, and returns a result for each copy that had been moved.
func (r *Reviewer) PutBack(ctx context.Context, copies []reports.Copy) ([]pulls.Pull, error) {
	return r.visit(ctx, "put back", copies, reports.Copy.Restorable, r.fromJunk)
}

// A step works on one copy, and writes in p how that went.
type step func(ctx context.Context, m *junk.Mailbox, stamp record.ID, p *pulls.Pull) error

func (r *Reviewer) visit(ctx context.Context, action string, copies []reports.Copy, applies func(reports.Copy) bool, do step) ([]pulls.Pull, error) {
	if r.cfg.IMAP.Address == "" {
		return nil, record.ConflictError("mail cannot be moved until imap.address is set")
	}
	server, err := junk.NewServer(r.cfg.IMAP)
	if err != nil {
		return nil, record.ConflictError(err.Error())
	}
	pulling.Lock()
	defer pulling.Unlock()
	byMailbox, err := r.byMailbox(ctx, copies, applies)
	if err != nil || len(byMailbox) == 0 {
		return nil, err
	}
	mailboxes := slices.Sorted(maps.Keys(byMailbox))
	first := byMailbox[mailboxes[0]][0]
	detail := fmt.Sprintf("%.200q from %s, in %s", first.Subject, first.From, safetext.Truncate(strings.Join(mailboxes, ", "), 2000))
	if err := r.store.Pulls.Audit(ctx, audit.Event{Actor: r.actor, Action: action, Detail: detail}); err != nil {
		return nil, err
	}
	var logins loginGuard
	errs := each(mailboxes, mailboxesAtOnce, func(mailbox string) error {
		todo, done := byMailbox[mailbox], 0
		failure := logins.try(func() error {
			return server.Visit(ctx, mailbox, func(m *junk.Mailbox) error {
				for ; done < len(todo); done++ {
					if err := do(ctx, m, todo[done].Stamp, todo[done].Pull); err != nil {
						return err
					}
				}
				return nil
			})
		})
		var errs []error
		for i, c := range todo {
			if i >= done {
				c.Pull.Result, c.Pull.Detail = pulls.Failed, safetext.Line(failure.Error())
			}
			errs = append(errs, r.store.Pulls.Save(context.WithoutCancel(ctx), *c.Pull))
		}
		return errors.Join(errs...)
	})
	var results []pulls.Pull
	for _, mailbox := range mailboxes {
		for _, c := range byMailbox[mailbox] {
			results = append(results, *c.Pull)
		}
	}
	return results, errors.Join(errs...)
}

// byMailbox returns the copies that an action applies to now, each with a new Pull that knows what earlier ones took.
func (r *Reviewer) byMailbox(ctx context.Context, copies []reports.Copy, applies func(reports.Copy) bool) (map[string][]reports.Copy, error) {
	var entries []record.ID
	for _, c := range copies {
		entries = append(entries, c.Entry)
	}
	earlier, err := r.store.Pulls.Of(ctx, entries)
	all := map[string][]reports.Copy{}
	for _, c := range copies {
		p := earlier[c.Entry][c.Mailbox]
		if c.Pull = &p; applies(c) {
			p = pulls.Pull{Entry: c.Entry, Mailbox: c.Mailbox, Folders: p.Folders, Actor: r.actor, Time: time.Now().UTC()}
			all[c.Mailbox] = append(all[c.Mailbox], c)
		}
	}
	return all, err
}

func (r *Reviewer) toJunk(ctx context.Context, m *junk.Mailbox, stamp record.ID, p *pulls.Pull) error {
	found, err := m.Find(stamp)
	if err != nil {
		return err
	}
	places := slices.DeleteFunc(slices.Clone(found), m.Discarded)
	inJunk := len(slices.DeleteFunc(slices.Clone(found), func(place junk.Place) bool { return place.Folder != m.Junk }))
	// An earlier attempt noted its folders before it moved anything.
	p.Folders = slices.Clone(p.Folders[:min(len(p.Folders), inJunk)])
	for _, place := range places {
		p.Folders = append(p.Folders, place.Folder)
	}
	if len(p.Folders) == 0 {
		if p.Result, p.Detail = pulls.Absent, "not found: it was deleted or forwarded, or has not arrived yet"; len(found) > 0 {
			p.Detail = "already in " + found[0].Folder
		}
		return nil
	}
	// Saved first, so that a move can be undone even if the gateway stops right after it.
	p.Result, p.Detail = pulls.Failed, "the move has not finished"
	if err := r.store.Pulls.Save(ctx, *p); err != nil {
		return errors.New("the store could not record the move, so nothing was moved")
	}
	for _, place := range places {
		if err := m.ToJunk(place); err != nil {
			return err
		}
	}
	p.Result, p.Detail = pulls.Moved, "moved from "+strings.Join(slices.Compact(slices.Clone(p.Folders)), ", ")+" to "+m.Junk
	return nil
}

func (r *Reviewer) fromJunk(_ context.Context, m *junk.Mailbox, stamp record.ID, p *pulls.Pull) error {
	places, err := m.Find(stamp)
	if err != nil {
		return err
	}
	places = slices.DeleteFunc(places, func(place junk.Place) bool { return place.Folder != m.Junk })
	// A copy that the user moved to Junk is older there than the one that we moved.
	places = places[max(len(places)-len(p.Folders), 0):]
	p.Result, p.Detail = pulls.Absent, "no longer in "+m.Junk
	for _, place := range places {
		folder, err := m.Restore(place, p.Folders[0])
		if err != nil {
			return err
		}
		p.Result, p.Detail, p.Folders = pulls.Restored, "put back in "+folder, p.Folders[1:]
	}
	p.Folders = nil
	return nil
}

// A loginGuard gives up on a server that is down, or that refuses every login of the master user.
type loginGuard struct {
	mu       sync.Mutex
	worked   bool
	failures int
	last     error
}

func (g *loginGuard) try(visit func() error) error {
	g.mu.Lock()
	hopeless, last := !g.worked && g.failures >= maxFailedLogins, g.last
	g.mu.Unlock()
	if hopeless {
		return fmt.Errorf("not tried, because %w", last)
	}
	err := visit()
	g.mu.Lock()
	defer g.mu.Unlock()
	if errors.Is(err, junk.ErrRefused) || errors.Is(err, junk.ErrUnreachable) {
		g.failures, g.last = g.failures+1, err
	} else {
		g.worked = true
	}
	return err
}
