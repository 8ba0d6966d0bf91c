package search

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// Each commit that adds to the index of terms writes a segment, which must later be merged.
// So the terms of a few rows wait in a plain table, which every search reads whole.
const (
	// maxWaiting is how many rows make that table move into the index.
	maxWaiting = 256
	// batch is how many rows are worth a segment of their own. The table is counted once for as many.
	batch = 32
)

// An Index is a table with the columns id and score, and the tables of its Terms.
type Index struct {
	db                              *database.DB
	table, termsTable, waitingTable string
	// added counts the rows that this process has left waiting.
	added atomic.Uint32
	// Probe is how many rows a search reads before it asks more of the index of terms.
	Probe int
}

// NewIndex returns the index of a table.
func NewIndex(db *database.DB, table, termsTable string) *Index {
	return &Index{db: db, table: table, termsTable: termsTable, waitingTable: "new_" + termsTable, Probe: 1000}
}

// A Row is the terms of one row of the table.
type Row struct {
	ID    record.ID
	Terms string
}

// Add lets a search find some new rows, which are best given in the order of their IDs.
func (s *Index) Add(ctx context.Context, tx *database.Tx, rows ...Row) (err error) {
	table, count := s.termsTable, false
	if len(rows) < batch {
		table = s.waitingTable
	}
	insert := "INSERT INTO " + table + " (rowid, terms) VALUES (?, ?)"
	for _, row := range rows {
		err = tx.Exec(ctx, insert, int64(row.ID), row.Terms) // a Tx repeats its first error
		// Each process counts at its first row, since it may not live to add many.
		count = table == s.waitingTable && s.added.Add(1)%batch == 1 || count
	}
	if err != nil || !count {
		return err
	}
	waiting, err := database.One(ctx, tx, database.Column[int], "SELECT count(*) FROM "+s.waitingTable)
	if err != nil || waiting < maxWaiting {
		return err
	}
	return s.Merge(ctx, tx)
}

// Merge moves the terms that wait into the index.
func (s *Index) Merge(ctx context.Context, tx *database.Tx) error {
	return errors.Join(
		tx.Exec(ctx, "INSERT INTO "+s.termsTable+" (rowid, terms) SELECT rowid, terms FROM "+s.waitingTable+" ORDER BY rowid"),
		tx.Exec(ctx, "DELETE FROM "+s.waitingTable))
}

// Replace gives a row other terms, if it still has any.
func (s *Index) Replace(ctx context.Context, tx *database.Tx, row Row) error {
	return s.whereItIs(ctx, tx, "UPDATE ", " SET terms = ? WHERE rowid = ?", row.Terms, row.ID)
}

// Remove removes the terms of a row.
func (s *Index) Remove(ctx context.Context, tx *database.Tx, id record.ID) error {
	return s.whereItIs(ctx, tx, "DELETE FROM ", " WHERE rowid = ?", id)
}

// whereItIs runs a statement on the table that has a row's terms.
func (s *Index) whereItIs(ctx context.Context, tx *database.Tx, verb, rest string, args ...any) error {
	changed, err := tx.Change(ctx, verb+s.waitingTable+rest, args...)
	if err != nil || changed > 0 {
		return err
	}
	return tx.Exec(ctx, verb+s.termsTable+rest, args...)
}

// Expire removes the terms of the rows below an ID.
func (s *Index) Expire(ctx context.Context, bound record.ID) error {
	// In this order, no row escapes by moving meanwhile.
	return errors.Join(s.db.DeleteBelow(ctx, s.waitingTable, "rowid", int64(bound)), s.db.DeleteBelow(ctx, s.termsTable, "rowid", int64(bound)))
}
