// Package search finds held messages and entries of the mail log by words, addresses, dates and scores.
package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// Conditions narrow a search by the own columns of a table, which they call m.
type Conditions struct {
	texts []string
	args  []any
	terms []string
}

// Require adds terms that a row must have, if they apply.
func (c *Conditions) Require(applies bool, terms ...string) {
	if applies {
		c.terms = slices.Concat(c.terms, terms)
	}
}

// Add adds a condition if it applies.
func (c *Conditions) Add(applies bool, condition string, args ...any) {
	if applies {
		c.texts, c.args = append(slices.Clip(c.texts), condition), append(slices.Clip(c.args), args...)
	}
}

// Find returns the IDs of the newest rows that match.
func (s *Index) Find(ctx context.Context, q Query, own Conditions, limit int) ([]record.ID, error) {
	terms := append(q.searchTerms(), own.terms...)
	if len(terms) == 0 {
		selection, args := q.selection(own, "m.id")
		return database.All(ctx, s.db, database.Column[record.ID], "SELECT m.id FROM "+s.table+" m WHERE "+selection, append(args, limit)...)
	}
	// In this order, a row that moves into the index meanwhile is found twice, and not missed.
	waiting, err := s.findWaiting(ctx, q, own, terms, limit)
	if err != nil {
		return nil, err
	}
	ids, err := s.findIndexed(ctx, q, own, terms, limit)
	ids = slices.Compact(slices.Sorted(slices.Values(append(ids, waiting...))))
	slices.Reverse(ids)
	return ids[:min(len(ids), limit)], err
}

func (s *Index) findWaiting(ctx context.Context, q Query, own Conditions, terms []string, limit int) (ids []record.ID, _ error) {
	selection, args := q.selection(own, "t.rowid")
	for row, err := range database.Rows(ctx, s.db, "SELECT m.id, "+s.db.Terms()+" FROM "+s.waitingTable+" t CROSS JOIN "+s.table+
		" m WHERE m.id = t.rowid AND "+selection, append(args, math.MaxInt32)...) {
		var found Row
		if err == nil {
			err = row.Scan(&found.ID, &found.Terms)
		}
		if err != nil || len(ids) >= limit {
			return ids, err
		}
		if database.Matches(found.Terms, terms) {
			ids = append(ids, found.ID)
		}
	}
	return ids, nil
}

// findIndexed goes by stages. The index of terms is quick for a rare term, slower for a common
// one, and slowest for a common prefix. So a search first reads some rows without it,
// which is enough if the terms are common or another filter is narrow. It goes
// on with the index for whole words, and only then with that for all terms.
// It stays at a stage as long as a quarter of the rows match.
func (s *Index) findIndexed(ctx context.Context, q Query, own Conditions, terms []string, limit int) ([]record.ID, error) {
	stages := [][]string{nil, terms}
	whole := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return strings.Contains(term, "*") })
	if len(whole) > 0 && len(whole) < len(terms) {
		stages = [][]string{nil, whole, terms}
	}
	var ids []record.ID
	for {
		indexed, rows, read, before := stages[0], s.Probe, 0, len(ids)
		if len(indexed) == len(terms) {
			rows = limit - len(ids)
		}
		statement, args := s.candidates(q, own, indexed)
		for row, err := range database.Rows(ctx, s.db, statement, append(args, rows)...) {
			var rowTerms string
			if err == nil {
				err = row.Scan(&q.Before, &rowTerms)
			}
			if err != nil || len(ids) >= limit {
				return ids, err
			}
			if read++; database.Matches(rowTerms, terms) {
				ids = append(ids, q.Before)
			}
		}
		if read < rows || len(ids) >= limit || len(stages) == 1 {
			return ids, nil
		}
		if 4*(len(ids)-before) <= read {
			stages = stages[1:]
		}
	}
}

// candidates returns a statement for the ID and the terms of rows that pass the
// query's other filters and have the indexed terms. Its limit still needs its argument.
func (s *Index) candidates(q Query, own Conditions, indexed []string) (string, []any) {
	if len(indexed) == 0 {
		selection, args := q.selection(own, "m.id")
		return "SELECT m.id, coalesce((SELECT " + s.db.Terms() + " FROM " + s.termsTable + " t WHERE t.rowid = m.id), '') FROM " + s.table + " m WHERE " + selection, args
	}
	// SQLite keeps the order of a cross join, and its index yields rows newest first.
	selection, args := q.selection(own, "t.rowid")
	match, argument := s.db.Match(s.termsTable, indexed)
	return "SELECT m.id, " + s.db.Terms() + " FROM " + s.termsTable + " t CROSS JOIN " + s.table + " m WHERE m.id = t.rowid AND " + match + " AND " + selection,
		append([]any{argument}, args...)
}

// selection returns the conditions other than terms on a table called m, then
// its order, then a limit that still needs its argument.
func (q Query) selection(c Conditions, key string) (string, []any) {
	c.Add(true, "1 = 1")
	// SQLite would seek to only one of two upper bounds, and step from there to the other.
	before := q.Before
	if until := record.FirstID(q.Until); !q.Until.IsZero() && (before == 0 || until < before) {
		before = max(until, 1)
	}
	c.Add(before != 0, key+" < ?", before)
	c.Add(!q.Since.IsZero(), key+" >= ?", record.FirstID(q.Since))
	c.Add(q.MinScore > 0, "m.score >= ?", q.MinScore)
	c.Add(q.MaxScore != nil, "m.score <= ?", q.MaxScore)
	return strings.Join(c.texts, " AND ") + " ORDER BY " + key + " DESC LIMIT ?", c.args
}
