package quarantine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

// retryWindow is how long senders retry a message (RFC 5321, 4.5.4.1).
const retryWindow = 5 * 24 * time.Hour

// Hold stores a message and returns once it is synced to disk.
//
// A message with the same bytes and envelope as one that still awaits review is
// a sender's retry, and gets the ID of the first.
//
// If other recipients are to get the message now, call Hold first, then deliver,
// and call Undo if Postfix refuses. A crash between leaves a held copy, which
// the sender's retry joins.
func (s *Store) Hold(ctx context.Context, m *Message) (record.ID, error) {
	if m.Verdict == nil || len(m.Recipients) == 0 {
		return 0, errors.New("a held message needs a verdict and a recipient")
	}
	details, err := m.details().stored()
	if err != nil {
		return 0, fmt.Errorf("holding a message: %w", err)
	}
	reasons, findings, terms, sums := record.List(m.Verdict.Reasons), record.List(m.Verdict.Findings), m.terms(), m.sums()
	start, rest := s.db.Cut(m.Raw)
	var id record.ID
	err = s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
		fresh := record.NewID(m.Received)
		if id, err = m.join(ctx, tx, sums, fresh.Time()); id != 0 || err != nil {
			return err
		}
		id = fresh
		return errors.Join(
			m.insert(ctx, tx, id, sums.digest),
			tx.Exec(ctx, "INSERT INTO contents (id, sha256, reasons, findings, details, trace, raw) VALUES (?, ?, ?, ?, ?, ?, ?)",
				id, sums.envelope, reasons, findings, details, database.Bytes(m.Trace), start),
			s.insertParts(ctx, tx, id, rest),
			s.index.Add(ctx, tx, search.Row{ID: id, Terms: terms}))
	})
	if err != nil {
		return 0, fmt.Errorf("holding a message: %w", err)
	}
	return id, nil
}

func (m *Message) insert(ctx context.Context, tx *database.Tx, id record.ID, digest int64) error {
	campaign := cmp.Or(record.Campaign(m.Verdict, m.Arrival.Authentication), int64(id))
	err := tx.Exec(ctx, `
		INSERT INTO messages (id, state, score, campaign, digest, sender, from_address, from_name, subject) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, Held, m.Verdict.Score, campaign, digest, []byte(m.Sender.Address), record.Clip(m.Verdict.From), record.Clip(m.FromName), record.Clip(m.Verdict.Subject))
	if err != nil {
		return err
	}
	for position, r := range m.Recipients {
		err := tx.Exec(ctx, "INSERT INTO recipients (message, position, address, mailbox, notify, original, state) VALUES (?, ?, ?, ?, ?, ?, ?)",
			id, position, []byte(r.Address), record.Mailbox(r.Address), r.Notify, []byte(r.Original), Held)
		if err != nil {
			return err
		}
	}
	return enter(ctx, tx, id, campaign, Held)
}

// sums tell a retry from another message.
type sums struct {
	// envelope is a SHA-256 hash of it and of the length, whatever the order of the recipients.
	envelope []byte
	// digest covers the content too. It is quick and a sender can forge it, so it only says where to look.
	digest int64
}

func (m *Message) sums() sums {
	quoted := strconv.AppendQuote(strconv.AppendInt(nil, int64(len(m.Raw)), 10), m.Sender.Address)
	for _, address := range slices.Sorted(slices.Values(m.Recipients.Addresses())) {
		quoted = strconv.AppendQuote(quoted, address)
	}
	sum := sha256.Sum256(quoted)
	return sums{sum[:], record.Number(sum[:]) ^ int64(xxhash.Sum64(m.Raw)>>1)}
}

// join counts a retry, and returns the ID of its first copy. For any other message it returns 0.
// Only the newest candidate is compared, and only one as long, so forged digests cannot make a hold slow.
func (m *Message) join(ctx context.Context, tx *database.Tx, s sums, now time.Time) (record.ID, error) {
	id, err := database.One(ctx, tx, database.Column[record.ID], `SELECT id FROM contents WHERE sha256 = ? AND id = (
		SELECT id FROM messages WHERE digest = ? AND id > ? AND decided = 0 AND state <> 'discarded' ORDER BY id DESC LIMIT 1)`,
		s.envelope, s.digest, record.FirstID(now.Add(-retryWindow)))
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if raw, err := readRaw(ctx, tx, id); err != nil || !bytes.Equal(raw, m.Raw) {
		return 0, err
	}
	return id, tx.Exec(ctx, "UPDATE messages SET copies = copies + 1 WHERE id = ?", id)
}

// Undo takes back one Hold whose sender was not told 250. The message stays if
// another copy of it was accepted, or if its review has begun.
func (s *Store) Undo(ctx context.Context, id record.ID) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		if err := tx.Exec(ctx, "UPDATE messages SET copies = copies - 1 WHERE id = ?", id); err != nil {
			return err
		}
		unwanted, err := database.All(ctx, tx, scanHead, "SELECT "+headColumns+` FROM messages
			WHERE id = ? AND copies <= 0 AND decided = 0
			AND NOT EXISTS (SELECT 1 FROM recipients WHERE message = id AND claim <> 0)`, id)
		if err != nil || len(unwanted) == 0 {
			return err
		}
		return s.remove(ctx, tx, unwanted[0])
	})
}
