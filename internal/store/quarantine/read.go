package quarantine

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

// Get returns a message with its bytes.
func (s *Store) Get(ctx context.Context, id record.ID) (*Message, error) {
	m, err := database.One(ctx, s.db, scanMessage, `
		SELECT m.id, m.state, m.copies, m.campaign, m.sender, m.from_name, c.reasons, c.findings, c.details, c.trace
		FROM messages m JOIN contents c ON c.id = m.id WHERE m.id = ?`, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	if m.Raw, err = readRaw(ctx, s.db, id); err != nil {
		return nil, err
	}
	if m.Recipients, err = s.recipients(ctx, s.db, id); err != nil {
		return nil, err
	}
	return &m, nil
}

func scanMessage(row database.Row, m *Message) error {
	var reasons, findings, encoded []byte
	var sender string
	if err := row.Scan(&m.ID, &m.State, &m.Copies, &m.Campaign, &sender, &m.FromName, &reasons, &findings, &encoded, &m.Trace); err != nil {
		return err
	}
	d := details{Verdict: &filter.Verdict{}}
	d.Thresholds.Reject = policy.Never // the first release had no such threshold
	err := errors.Join(json.Unmarshal(encoded, &d), json.Unmarshal(reasons, &d.Verdict.Reasons), json.Unmarshal(findings, &d.Verdict.Findings))
	m.Received, m.Arrival, m.Sender = m.ID.Time(), d.Arrival, d.Mail
	m.Sender.Address = sender // JSON would have changed one that is not UTF-8
	m.Verdict, m.Thresholds, m.ModelVersion = d.Verdict, d.Thresholds, d.ModelVersion
	return err
}

func (s *Store) recipients(ctx context.Context, q database.Querier, id record.ID) ([]Recipient, error) {
	all, err := database.All(ctx, q, scanRecipient, "SELECT "+s.recipientColumns()+" FROM recipients WHERE message = ? AND state <> ? ORDER BY position", id, discarded)
	if err == nil && len(all) == 0 {
		err = ErrNotFound
	}
	return all, err
}

func (s *Store) recipientColumns() string {
	return "message, position, address, notify, original, state, note, claim, claimed_until > " + s.db.Now() + ", doubts > 0, requested"
}

func scanRecipient(row database.Row, r *Recipient) error {
	err := row.Scan(&r.message, &r.position, &r.Address, &r.Notify, &r.Original, &r.State, &r.Note, &r.claim, &r.Releasing, &r.InDoubt, &r.requested)
	r.Requested = r.requested > 0
	if r.Releasing {
		r.Note, r.InDoubt = "", false
	}
	return err
}

// Count returns how many messages have the state.
func (s *Store) Count(ctx context.Context, state State) (int, error) {
	return database.One(ctx, s.db, database.Column[int], "SELECT coalesce(max(size), 0) FROM totals WHERE state = ?", state)
}

// CountRequests returns how many messages a recipient has asked for.
func (s *Store) CountRequests(ctx context.Context) (int, error) {
	return database.One(ctx, s.db, database.Column[int], "SELECT count(*) FROM messages WHERE requested > 0")
}

// A Decision is a message that an admin has released or confirmed as phishing.
type Decision struct {
	ID       record.ID
	Received time.Time
	Raw      []byte
	// Authentication is what the filter was told when the message arrived.
	Authentication filter.Authentication
	Phishing       bool
}

// Decisions yields the reviewed messages, oldest first, holding one at a time in memory.
func (s *Store) Decisions(ctx context.Context) iter.Seq2[Decision, error] {
	return func(yield func(Decision, error) bool) {
		scan := func(row database.Row, d *Decision) error { return row.Scan(&d.ID, &d.Phishing) }
		decisions, err := database.All(ctx, s.db, scan, "SELECT id, label = ? FROM messages WHERE decided > 0 ORDER BY id", Phishing)
		if err != nil {
			yield(Decision{}, err)
			return
		}
		for _, d := range decisions {
			m, err := s.Get(ctx, d.ID)
			if errors.Is(err, ErrNotFound) {
				continue
			} else if err != nil {
				yield(Decision{}, err)
				return
			}
			d.Received, d.Raw, d.Authentication = m.Received, m.Raw, m.Arrival.Authentication
			if !yield(d, nil) {
				return
			}
		}
	}
}

// An Offer is a message that was held for one recipient.
type Offer struct {
	Summary
	// Copy is what has become of it for that recipient.
	Copy Recipient
}

// HeldFor returns the newest messages that were held for one address, from an ID downwards.
func (s *Store) HeldFor(ctx context.Context, recipient string, before record.ID, limit int) ([]Offer, error) {
	theirs := func(r Recipient) bool { return record.Mailbox(r.Address) == record.Mailbox(recipient) }
	var offers []Offer
	for summary, err := range s.All(ctx, Query{Query: search.Query{Recipient: recipient, Before: before}}) {
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(summary.RecipientStates, theirs); i >= 0 {
			offers = append(offers, Offer{Summary: summary, Copy: summary.RecipientStates[i]})
		}
		if len(offers) == limit {
			break
		}
	}
	return offers, nil
}
