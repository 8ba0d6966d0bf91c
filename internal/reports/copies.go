package reports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/reports/junk"
	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/pulls"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

// These bound a search: the entries with the same wording, the entries for each other
// search key, the hosts and the attachments that are looked for, and the groups of related mail.
const (
	maxSame    = 10_000
	maxRelated = 1000
	maxMarks   = 10
	maxGroups  = 100
)

// Spread is who received a message, or one like it.
type Spread struct {
	// Groups has the same message first, and then related mail, the closest first.
	Groups []Group `json:"groups"`
	// Cut is set if there was more than is listed.
	Cut bool `json:"cut"`
}

// A Group is the copies of one message from one sender.
type Group struct {
	Key string `json:"key"`
	// Same is set for the message itself. Related mail only has something in common with it, which Shared names.
	Same     bool     `json:"same"`
	Shared   []string `json:"shared"`
	Subject  string   `json:"subject"`
	From     string   `json:"from"`
	FromName string   `json:"from_name"`
	Sender   string   `json:"sender"`
	Copies   []Copy   `json:"copies"`
}

// A Copy is one message for one mailbox.
type Copy struct {
	Entry     record.ID `json:"entry"`
	Time      time.Time `json:"time"`
	Recipient string    `json:"recipient"`
	Mailbox   string    `json:"mailbox"`
	// State is delivered, tagged, released, or quarantined for a copy that never reached the mailbox.
	State string `json:"state"`
	// Held is the message in the quarantine, if it was held.
	Held record.ID   `json:"held,omitempty"`
	Pull *pulls.Pull `json:"pull,omitempty"`

	Subject string `json:"-"`
	From    string `json:"-"`
	// Stamp is the X-Phishgate-ID that the copy bears.
	Stamp record.ID `json:"-"`
}

// Delivered reports whether the copy was sent on to its mailbox.
func (c Copy) Delivered() bool { return c.State != string(maillog.Quarantined) }

// Pullable reports whether the copy may be in its mailbox, outside Junk.
func (c Copy) Pullable() bool {
	return c.Delivered() && (c.Pull == nil || c.Pull.Result != pulls.Moved)
}

// Restorable reports whether a pull of the copy can be undone.
func (c Copy) Restorable() bool { return c.Pull != nil && len(c.Pull.Folders) > 0 }

// Spread finds the mail that is the same as a message, or has its sender, wording, Message-ID, a rare link or an attachment.
func (d Desk) Spread(ctx context.Context, given maillog.Entry) (Spread, error) {
	spread := Spread{Groups: []Group{}}
	likeness, err := NewLikeness(d.Config)
	if err != nil {
		return spread, err
	}
	entries, cut, err := d.search(ctx, given, likeness.RareHosts(given.Marks))
	if err != nil {
		return spread, err
	}
	copies, err := d.Copies(ctx, entries)
	if err != nil {
		return spread, err
	}
	byEntry, places := map[record.ID][]Copy{}, map[string]int{}
	for _, c := range copies {
		byEntry[c.Entry] = append(byEntry[c.Entry], c)
	}
	for _, e := range entries {
		g := Group{
			Key: likeness.Kind(e), Same: likeness.Same(given, e), Shared: likeness.Shared(given, e),
			Subject: e.Subject, From: e.From, FromName: e.FromName, Sender: e.Sender,
		}
		if len(byEntry[e.ID]) == 0 || !g.Same && (len(g.Shared) == 0 || d.isReport(e)) {
			continue
		} else if g.Same {
			g.Key = fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.ToLower(e.From))))
		}
		if _, listed := places[g.Key]; !listed {
			places[g.Key], spread.Groups = len(spread.Groups), append(spread.Groups, g)
		}
		group := &spread.Groups[places[g.Key]]
		group.Copies = append(group.Copies, byEntry[e.ID]...)
	}
	same := 0
	closeness := func(g Group) int {
		if g.Same {
			return maxGroups
		}
		return len(g.Shared)
	}
	slices.SortStableFunc(spread.Groups, func(a, b Group) int { return closeness(b) - closeness(a) })
	for _, g := range spread.Groups {
		slices.SortStableFunc(g.Copies, func(a, b Copy) int { return cmp.Compare(a.Mailbox, b.Mailbox) })
		if g.Same {
			same++
		}
	}
	spread.Cut = cut || len(spread.Groups) > same+maxGroups
	spread.Groups = spread.Groups[:min(len(spread.Groups), same+maxGroups)]
	return spread, nil
}

// isReport recognises a user's report, which has the links and attachments of what it forwards.
func (d Desk) isReport(e maillog.Entry) bool {
	return len(e.Recipients) == 1 && d.Config.ReportPolicy().Names(e.Recipients[0]) && envelope.InDomains(e.From, d.Config.Domains)
}

// search returns the entries that have one of a message's marks, newest first.
func (d Desk) search(ctx context.Context, given maillog.Entry, hosts []string) (_ []maillog.Entry, cut bool, _ error) {
	d.Store.Log.FlushBriefly(ctx)
	limits := map[maillog.Query]int{{MessageID: given.MessageID}: maxRelated, {Campaign: given.Campaign}: maxSame}
	if strings.Contains(given.From, "@") {
		limits[maillog.Query{Query: search.Query{Sender: given.From}}] = maxRelated
		limits[maillog.Query{Query: search.Query{Sender: given.From, Text: given.Subject}}] = maxSame
	}
	for _, host := range hosts[:min(len(hosts), maxMarks)] {
		limits[maillog.Query{Link: host}] = maxRelated
	}
	for _, hash := range given.AttachmentHashes[:min(len(given.AttachmentHashes), maxMarks)] {
		limits[maillog.Query{Attachment: hash}] = maxRelated
	}
	delete(limits, maillog.Query{})
	found := map[record.ID]bool{given.ID: true}
	for q, limit := range limits {
		ids, err := d.Store.Log.IDs(ctx, q, limit+1)
		if err != nil {
			return nil, false, err
		}
		cut = cut || len(ids) > limit
		for _, id := range ids {
			found[id] = true
		}
	}
	entries, err := d.Entries(ctx, slices.Collect(maps.Keys(found)))
	return entries, cut, err
}

// Entries returns those of any number of entries that exist, newest first.
func (d Desk) Entries(ctx context.Context, ids []record.ID) (entries []maillog.Entry, _ error) {
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), func(a, b record.ID) int { return cmp.Compare(b, a) }))
	for some := range slices.Chunk(ids, 500) {
		page, err := d.Store.Log.Get(ctx, some)
		if err != nil {
			return nil, err
		}
		entries = append(entries, page...)
	}
	return entries, nil
}

// Copies returns the copies that some entries stand for. Refused mail has none.
func (d Desk) Copies(ctx context.Context, entries []maillog.Entry) (copies []Copy, _ error) {
	for some := range slices.Chunk(entries, 500) {
		var ids, heldIDs []record.ID
		for _, e := range some {
			ids, heldIDs = append(ids, e.ID), append(heldIDs, e.Held)
		}
		pulled, err := d.Store.Pulls.Of(ctx, ids)
		if err != nil {
			return nil, err
		}
		held, err := d.Store.Quarantine.Summaries(ctx, heldIDs)
		if err != nil {
			return nil, err
		}
		for _, e := range some {
			if e.Outcome == maillog.Rejected || e.Outcome == maillog.Deferred {
				continue
			}
			released, err := d.released(ctx, e, held)
			if err != nil {
				return nil, err
			}
			copies = append(copies, d.copiesOf(e, released, pulled[e.ID])...)
		}
	}
	return copies, nil
}

// released returns the recipients who may have got a held message.
func (d Desk) released(ctx context.Context, e maillog.Entry, held []quarantine.Summary) ([]string, error) {
	if e.Held == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(held, func(m quarantine.Summary) bool { return m.ID == e.Held }); i >= 0 {
		return slices.DeleteFunc(slices.Clone(held[i].RecipientStates), func(r quarantine.Recipient) bool {
			return r.State != quarantine.Released && !r.InDoubt
		}).Addresses(), nil
	}
	// Of a deleted message, only the audit log knows whether it was released.
	events, err := d.Store.Audit.Events(ctx, audit.Query{Message: e.Held, Action: "release"}, 1)
	if len(events) == 0 {
		return nil, err
	}
	return e.Recipients, nil
}

func (d Desk) copiesOf(e maillog.Entry, released []string, pulled map[string]pulls.Pull) (copies []Copy) {
	seen := map[string]bool{}
	for _, recipient := range e.Recipients {
		c := Copy{
			Entry: e.ID, Time: e.Time, Recipient: recipient, State: string(e.Outcome), Held: e.Held, Subject: e.Subject, From: cmp.Or(e.From, e.Sender),
			Stamp: cmp.Or(e.Held, e.ID),
		}
		if slices.Contains(released, recipient) {
			c.State = string(quarantine.Released)
		}
		for _, c.Mailbox = range junk.Mailboxes(d.Config.IMAP, recipient) {
			if c.Pull = nil; seen[c.Mailbox+" "+c.State] {
				continue
			} else if p, ok := pulled[c.Mailbox]; ok {
				c.Pull = &p
			}
			seen[c.Mailbox+" "+c.State], copies = true, append(copies, c)
		}
	}
	return copies
}
