package quarantine

import (
	"context"
	"errors"
	"strconv"

	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
	"github.com/phishgate/phishgate/internal/store/settings"
)

// unindexedSetting is the highest ID that may have the terms of an earlier release. A migration sets it.
const unindexedSetting = "unindexed"

func (m *Message) terms() string {
	var terms search.Terms
	terms.AddSenders(m.Sender.Address, m.Verdict.From)
	terms.AddRecipients(m.Recipients.Addresses()...)
	terms.AddWords(m.Verdict.Subject, m.FromName, m.MessageID, m.Arrival.ClientIP())
	terms.AddText(m.Verdict.Text)
	return terms.String()
}

// Unindexed returns the messages that Reindex has yet to get, in the order in which it must: newest first.
func (s *Store) Unindexed(ctx context.Context) ([]record.ID, error) {
	return database.All(ctx, s.db, database.Column[record.ID],
		"SELECT id FROM messages WHERE id <= (SELECT CAST(value AS BIGINT) FROM settings WHERE name = ?) ORDER BY id DESC", unindexedSetting)
}

// Reindex renews the terms of a message from Get, to which the caller has added FromName, MessageID and Verdict.Text.
func (s *Store) Reindex(ctx context.Context, m *Message) error {
	terms := m.terms()
	return s.db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return errors.Join(
			tx.Exec(ctx, "UPDATE messages SET from_name = ? WHERE id = ?", record.Clip(m.FromName), m.ID),
			s.index.Replace(ctx, tx, search.Row{ID: m.ID, Terms: terms}),
			settings.Set(ctx, tx, unindexedSetting, strconv.FormatInt(int64(m.ID)-1, 10)))
	})
}
