package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/reports"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

// A Block is an entry that would hold further mail of a message's campaign.
type Block struct {
	Pattern string
	// Link is set for a link, and not for a sender.
	Link bool
	// Blocked is set if the entry, or a wider one, is in force.
	Blocked bool
	// Caveat says why honest mail might be held too.
	Caveat string
}

// Blocks returns the entries to offer for a message. The mail log has its links' hosts
// alone. With the links themselves, a single page on a shared host can be offered too.
func (s *Service) Blocks(ctx context.Context, e maillog.Entry, found []filter.LinkVerdict) (blocks []Block, _ error) {
	const most = 20
	likeness, err := reports.NewLikeness(s.Config())
	if err != nil {
		return nil, err
	}
	p := s.Policy()
	local, domain := envelope.Split(e.From)
	if change, err := s.PlanSenders([]string{e.From}, policy.Block); err == nil && local != "" && domain != "" {
		b := Block{Pattern: change.Entries[0], Blocked: p.RuleFor(e.From, "", false) == policy.Block}
		if len(change.Warnings) > 0 {
			b.Caveat = change.Warnings[0]
		} else if !likeness.Rare(domain) && !freeMail(domain) {
			b.Caveat = "legitimate mail comes from this domain too."
		} else if auth := e.Authentication; auth.Forged || auth.Failed {
			b.Caveat = "the address is probably forged, so this holds its real owner's mail."
		} else if before, err := s.seenBefore(ctx, e, maillog.Query{Query: search.Query{Sender: e.From}}); err != nil {
			return nil, err
		} else if before {
			b.Caveat = "mail came from this address days before, so it may be a legitimate sender's."
		}
		blocks = append(blocks, b)
	}
	offer := func(text, caveat string) {
		entry, err := links.ParseEntry(text)
		if err != nil || entry.Check(likeness.Hosts) != nil || len(blocks) == most || slices.ContainsFunc(blocks, func(b Block) bool { return b.Pattern == entry.Pattern }) {
			return
		}
		target, _ := link.ParseLoose(entry.Pattern)
		blocks = append(blocks, Block{entry.Pattern, true, p.Links.Match(target)+p.ReviewedLinks.Match(target) != "", caveat})
	}
	for _, host := range likeness.RareHosts(e.Marks) {
		if before, err := s.seenBefore(ctx, e, maillog.Query{Link: host}); err != nil {
			return nil, err
		} else if before {
			offer(host, "mail linked to this host days before, so it may be a legitimate one.")
		} else {
			offer(host, "")
		}
	}
	for _, l := range found {
		if target, ok := link.Parse(l.URL); ok && !likeness.Rare(target.Host) && len(blocks) < most {
			offer(l.URL, "this is a page on a host that legitimate mail links to. Block it only if it is the phishing page.")
		}
	}
	return blocks, nil
}

// seenBefore reports whether matching mail was delivered well before a message, and so is no part of its campaign.
func (s *Service) seenBefore(ctx context.Context, e maillog.Entry, q maillog.Query) (bool, error) {
	const wave = 48 * time.Hour
	q.Outcome, q.Until = maillog.Delivered, cmp.Or(e.ID, record.NewID(time.Time{})).Time().Add(-wave)
	ids, err := s.Store.Log.IDs(ctx, q, 1)
	return len(ids) > 0, err
}
