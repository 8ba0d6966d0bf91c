package quarantine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// head is the part of a message that a change of its state needs.
type head struct {
	id            record.ID
	state         State
	campaign      int64
	from, subject string
}

const headColumns = "id, state, campaign, from_address, subject"

func scanHead(row database.Row, h *head) error {
	return row.Scan(&h.id, &h.state, &h.campaign, &h.from, &h.subject)
}

func loadHead(ctx context.Context, q database.Querier, id record.ID) (head, error) {
	h, err := database.One(ctx, q, scanHead, "SELECT "+headColumns+" FROM messages WHERE id = ? AND state <> ?", id, discarded)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return h, err
}

// String names the message in the audit log, which outlives it.
func (h head) String() string { return fmt.Sprintf("“%s” from %s", h.subject, h.from) }

// enter counts a message that has just got the state.
func enter(ctx context.Context, tx *database.Tx, id record.ID, campaign int64, state State) error {
	return errors.Join(
		tx.Exec(ctx, `INSERT INTO campaigns (campaign, state, newest, size) VALUES (?, ?, ?, 1)
			ON CONFLICT (campaign, state) DO UPDATE SET size = campaigns.size + 1,
			newest = CASE WHEN excluded.newest > campaigns.newest THEN excluded.newest ELSE campaigns.newest END`, campaign, state, id),
		tx.Exec(ctx, "INSERT INTO totals (state, size) VALUES (?, 1) ON CONFLICT (state) DO UPDATE SET size = totals.size + 1", state))
}

// leave stops counting a message that has just lost the state.
func (h head) leave(ctx context.Context, tx *database.Tx) error {
	return errors.Join(
		tx.Exec(ctx, "DELETE FROM campaigns WHERE campaign = ? AND state = ? AND size = 1", h.campaign, h.state),
		tx.Exec(ctx, `UPDATE campaigns SET size = size - 1, newest = (SELECT max(id) FROM messages WHERE campaign = ? AND state = ?)
			WHERE campaign = ? AND state = ?`, h.campaign, h.state, h.campaign, h.state),
		tx.Exec(ctx, "UPDATE totals SET size = size - 1 WHERE state = ?", h.state))
}

func (s *Store) remove(ctx context.Context, tx *database.Tx, h head) error {
	return errors.Join(
		tx.Exec(ctx, "DELETE FROM messages WHERE id = ?", h.id),
		tx.Exec(ctx, "DELETE FROM contents WHERE id = ?", h.id),
		tx.Exec(ctx, "DELETE FROM content_parts WHERE message = ?", h.id),
		tx.Exec(ctx, "DELETE FROM recipients WHERE message = ?", h.id),
		s.index.Remove(ctx, tx, h.id),
		forget(ctx, tx, h.id),
		h.leave(ctx, tx))
}

// decide records a review decision, after the states of the recipients have changed.
func (s *Store) decide(ctx context.Context, tx *database.Tx, h head, label Label) error {
	otherwise := Released
	if label == Phishing {
		otherwise = Confirmed
	}
	if label != unlabelled {
		if err := tx.Exec(ctx, "UPDATE messages SET label = ?, decided = "+s.db.Now()+" WHERE id = ?", label, h.id); err != nil {
			return err
		}
	}
	state, err := database.One(ctx, tx, database.Column[State], `
		UPDATE messages SET
			state = coalesce((SELECT max(r.state) FROM recipients r WHERE r.message = id AND r.state = 'held'), ?),
			requested = (SELECT max(r.requested) FROM recipients r WHERE r.message = id)
		WHERE id = ? RETURNING state`, otherwise, h.id)
	if err = errors.Join(err, forget(ctx, tx, h.id)); err != nil || state == h.state {
		return err
	}
	return errors.Join(h.leave(ctx, tx), enter(ctx, tx, h.id, h.campaign, state))
}

// idle loads a message that no process is releasing.
func (s *Store) idle(ctx context.Context, tx *database.Tx, id record.ID) (head, error) {
	claims, err := database.One(ctx, tx, database.Column[int],
		"SELECT count(*) FROM recipients WHERE message = ? AND claimed_until > "+s.db.Now(), id)
	if err != nil {
		return head{}, err
	}
	if claims > 0 {
		return head{}, errReleasing
	}
	return loadHead(ctx, tx, id)
}

// Confirm records that a message is phishing. It stays, for tuning and training, until it expires.
// A recipient who has it already stays Released.
func (s *Store) Confirm(ctx context.Context, id record.ID, actor string) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		h, err := s.idle(ctx, tx, id)
		if err != nil || h.state == Confirmed {
			return err
		}
		return s.confirm(ctx, tx, h, actor)
	})
}

func (s *Store) confirm(ctx context.Context, tx *database.Tx, h head, actor string) error {
	return errors.Join(
		tx.Exec(ctx, "UPDATE recipients SET state = ?, requested = 0 WHERE message = ? AND state = ?", Confirmed, h.id, Held),
		s.decide(ctx, tx, h, Phishing),
		audit.Record(ctx, tx, audit.Event{Actor: actor, Action: "confirm", Message: h.id, Detail: h.String()}))
}

// Delete removes a message for good.
func (s *Store) Delete(ctx context.Context, id record.ID, actor string) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		h, err := s.idle(ctx, tx, id)
		if err != nil {
			return err
		}
		return errors.Join(s.remove(ctx, tx, h), audit.Record(ctx, tx, audit.Event{Actor: actor, Action: "delete", Message: id, Detail: h.String()}))
	})
}

// Request records that a recipient asks for the release of a message held for them.
func (s *Store) Request(ctx context.Context, id record.ID, recipient string) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		requests, err := database.All(ctx, tx, database.Column[int64],
			"SELECT requested FROM recipients WHERE message = ? AND mailbox = ? AND state = ?", id, record.Mailbox(recipient), Held)
		switch {
		case err != nil:
			return err
		case len(requests) == 0:
			return ErrNotFound
		case requests[0] != 0:
			return nil
		}
		h, err := loadHead(ctx, tx, id)
		if err != nil {
			return err
		}
		return errors.Join(
			tx.Exec(ctx, "UPDATE recipients SET requested = "+s.db.Now()+" WHERE message = ? AND mailbox = ? AND state = ?", id, record.Mailbox(recipient), Held),
			tx.Exec(ctx, "UPDATE messages SET requested = "+s.db.Now()+" WHERE id = ?", id),
			audit.Record(ctx, tx, audit.Event{Actor: recipient, Action: "request", Message: id, Detail: h.String()}))
	})
}
