package quarantine

import (
	"context"
	"time"

	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// CountUnreviewed returns how many messages that arrived before a time are still held.
func (s *Store) CountUnreviewed(ctx context.Context, before time.Time) (int, error) {
	return database.One(ctx, s.db, database.Column[int], "SELECT count(*) FROM messages WHERE state = ? AND id < ?", Held, record.FirstID(before))
}

// Expire removes the messages that arrived before a time, and returns
// how many of them were still held. The audit log names each of those.
// It also ends the time to undo old decisions, which makes a deletion final.
func (s *Store) Expire(ctx context.Context, before time.Time) (unreviewed int, err error) {
	if _, err := s.db.Exec(ctx, "DELETE FROM undoable WHERE batch < ?", undoBound()); err != nil {
		return 0, err
	}
	for {
		var heads []head
		err := s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
			heads, err = database.All(ctx, tx, scanHead, "SELECT "+headColumns+` FROM messages
				WHERE (id < ? OR state = 'discarded' AND NOT EXISTS (SELECT 1 FROM undoable WHERE message = id))
				AND NOT EXISTS (SELECT 1 FROM recipients WHERE message = id AND claimed_until > `+s.db.Now()+`)
				LIMIT ?`, record.FirstID(before), database.ExpiryBatch)
			for _, h := range heads {
				if err == nil && h.state == Held {
					err = audit.Record(ctx, tx, audit.Event{Actor: "retention", Action: "expire", Message: h.id, Detail: h.String()})
				}
				if err == nil {
					err = s.remove(ctx, tx, h)
				}
			}
			return err
		})
		if err != nil || len(heads) == 0 {
			return unreviewed, err
		}
		for _, h := range heads {
			if h.state == Held {
				unreviewed++
			}
		}
	}
}

// Notice returns how long before its expiry there is a warning about unreviewed mail.
func Notice(retention time.Duration) time.Duration { return min(3*24*time.Hour, retention/2) }
