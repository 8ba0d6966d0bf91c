package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// tables lists all that a copy carries. A test holds it against the schema.
var tables = []string{
	"blocked_links", "reports", "report_contents", "reporters", "pulls",
	"messages", "contents", "content_parts", "recipients", "campaigns", "totals", "message_terms",
	"verdicts", "volume", "scores", "undoable", "verdict_terms", "sender_rules", "audit", "settings",
	"weighed", "digests", "users", "secrets", "login_attempts", "history", "new_message_terms", "new_verdict_terms",
}

// IsURL reports whether a place names a PostgreSQL database and not a file.
func IsURL(place string) bool {
	return strings.HasPrefix(place, "postgres://") || strings.HasPrefix(place, "postgresql://")
}

// CopyTo copies the database, as it is at one moment, to a new SQLite file or
// to an empty PostgreSQL database, and returns the number of messages. Others
// may write meanwhile. It copies all or nothing.
func (db *DB) CopyTo(ctx context.Context, place string, progress func(done, total int)) (messages int, err error) {
	if IsURL(place) {
		target, err := openPostgres(ctx, Options{URL: place})
		if err != nil {
			return 0, err
		}
		return db.copyAndClose(ctx, target, progress)
	}
	if strings.Contains(place, "://") {
		return 0, errors.New("the destination must be a file or a postgres:// URL")
	}
	if _, err := os.Lstat(place); err == nil {
		return 0, fmt.Errorf("%s exists already, and a backup replaces nothing", place)
	}
	// A copy that is killed must not look like a backup of an empty store.
	partial := place + ".partial"
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if errors.Is(err, fs.ErrExist) {
		return 0, fmt.Errorf("%s exists: another backup is running, or one was interrupted and the file can be removed", partial)
	} else if err != nil {
		return 0, err
	}
	target, err := openSQLiteFile(ctx, partial, false)
	if err == nil {
		messages, err = db.copyAndClose(ctx, target, progress)
	}
	if err != nil {
		return 0, errors.Join(err, os.Remove(partial))
	}
	return messages, os.Rename(partial, place)
}

func (db *DB) copyAndClose(ctx context.Context, target *DB, progress func(done, total int)) (messages int, err error) {
	defer func() { err = errors.Join(err, target.closePools()) }()
	snapshot, err := db.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return 0, err
	}
	defer func() { _ = snapshot.Rollback() }()
	sizes, total, done := map[string]int{}, 0, 0
	for _, table := range tables {
		var size int
		if err := snapshot.QueryRowContext(ctx, selectFrom("count(*)", table)).Scan(&size); err != nil {
			return 0, err
		}
		sizes[table] = size
		total += size
	}
	return sizes["messages"], target.transact(ctx, func(ctx context.Context, tx *Tx) error {
		for _, table := range tables {
			if size, err := One(ctx, tx, Column[int], selectFrom("count(*)", table)); err != nil {
				return err
			} else if size > 0 {
				return fmt.Errorf("the destination is in use already: its table %s is not empty", table)
			}
		}
		for _, table := range tables {
			if err := db.copyTable(ctx, snapshot, tx, table, func() { done++; progress(done, total) }); err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
		}
		return nil
	})
}

func selectFrom(columns, table string) string { return "SELECT " + columns + " FROM " + table }

func (db *DB) copyTable(ctx context.Context, snapshot *sql.Tx, tx *Tx, table string, copied func()) error {
	columns := "*"
	if strings.HasSuffix(table, "_terms") {
		columns = "rowid, " + db.Terms() + " AS terms"
	}
	rows, err := snapshot.QueryContext(ctx, selectFrom(columns, table))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	marks, values := In(names)
	insert := "INSERT INTO " + table + " (" + strings.Join(names, ", ") + ") VALUES " + marks
	pointers := make([]any, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return err
		}
		for i, value := range values {
			if data, ok := value.([]byte); ok {
				values[i] = Bytes(data)
			}
		}
		if err := tx.Exec(ctx, insert, values...); err != nil {
			return err
		}
		copied()
	}
	return rows.Err()
}
