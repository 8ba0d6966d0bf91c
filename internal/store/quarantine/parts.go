package quarantine

import (
	"context"
	"database/sql"
	"errors"

	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// insertParts stores the bytes of a message that its row in contents has no room for.
func (s *Store) insertParts(ctx context.Context, tx *database.Tx, id record.ID, rest []byte) (err error) {
	for position := 1; len(rest) > 0 && err == nil; position++ {
		var part []byte
		part, rest = s.db.Cut(rest)
		err = tx.Exec(ctx, "INSERT INTO content_parts (message, position, raw) VALUES (?, ?, ?)", id, position, part)
	}
	return err
}

// readRaw returns the bytes of a message.
func readRaw(ctx context.Context, q database.Querier, id record.ID) ([]byte, error) {
	size, err := sizeOf(ctx, q, id)
	if err != nil {
		return nil, err
	}
	raw := make([]byte, 0, size)
	for _, statement := range []string{"SELECT raw FROM contents WHERE id = ?", "SELECT raw FROM content_parts WHERE message = ? ORDER BY position"} {
		for row, err := range database.Rows(ctx, q, statement, id) {
			var part sql.RawBytes
			if err == nil {
				err = row.Scan(&part)
			}
			if err != nil {
				return nil, err
			}
			raw = append(raw, part...)
		}
	}
	if int64(len(raw)) != size { // it was deleted meanwhile
		return nil, ErrNotFound
	}
	return raw, nil
}

// Size returns the length of a message without reading it.
func (s *Store) Size(ctx context.Context, id record.ID) (int64, error) { return sizeOf(ctx, s.db, id) }

func sizeOf(ctx context.Context, q database.Querier, id record.ID) (int64, error) {
	size, err := database.One(ctx, q, database.Column[int64],
		"SELECT length(c.raw) + (SELECT coalesce(sum(length(p.raw)), 0) FROM content_parts p WHERE p.message = c.id) FROM contents c WHERE c.id = ?", id)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return size, err
}
