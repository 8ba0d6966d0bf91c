package history

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/store/internal/database"
)

// width is the most keys in one statement, which bounds how many statements are kept prepared.
const width = 24

// selects holds the query for each number of keys. With IN, SQLite would build a temporary index each time.
var selects = func() (all [width + 1]string) {
	for n := 1; n <= width; n++ {
		all[n] = "SELECT name, record FROM (VALUES (?)" + strings.Repeat(", (?)", n-1) + ") wanted CROSS JOIN history WHERE name = wanted.column1"
	}
	return all
}()

func name(key past.Key) string { return database.Text(string(key)) }

// scan reads a row. A damaged record counts as none, and the next lesson replaces it.
func scan(row database.Row) (key string, r past.Record, err error) {
	var data sql.RawBytes
	if err = row.Scan(&key, &data); err == nil {
		r, _ = past.Decode(data)
	}
	return key, r, err
}

// read calls found for each key that has a record, with the key's place.
func read(ctx context.Context, q database.Querier, keys []past.Key, found func(int, past.Record)) error {
	for start := 0; start < len(keys); start += width {
		names := make([]any, min(width, len(keys)-start))
		for i := range names {
			names[i] = name(keys[start+i])
		}
		for row, err := range database.Rows(ctx, q, selects[len(names)], names...) {
			if err != nil {
				return err
			}
			key, r, err := scan(row)
			if err != nil {
				return err
			}
			for i := range names {
				if names[i].(string) == key {
					found(start+i, r)
				}
			}
		}
	}
	return nil
}

// edit changes the records of distinct keys. It writes those that differ afterwards, and removes the empty ones.
func edit(ctx context.Context, tx *database.Tx, keys []past.Key, change func(past.Key, *past.Record)) error {
	records, stored := make([]past.Record, len(keys)), make([][]byte, len(keys))
	if err := read(ctx, tx, keys, func(i int, r past.Record) { records[i], stored[i] = r, r.Encode() }); err != nil {
		return err
	}
	var values []any
	for i, key := range keys {
		change(key, &records[i])
		if records[i].Empty() {
			if err := tx.Exec(ctx, "DELETE FROM history WHERE name = ?", name(key)); err != nil {
				return err
			}
		} else if data := records[i].Encode(); !bytes.Equal(data, stored[i]) {
			values = append(values, name(key), data)
		}
	}
	for rows := range slices.Chunk(values, 2*width) {
		err := tx.Exec(ctx, "INSERT INTO history (name, record) VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(rows)/2-1)+
			" ON CONFLICT (name) DO UPDATE SET record = excluded.record", rows...)
		if err != nil {
			return err
		}
	}
	return nil
}
