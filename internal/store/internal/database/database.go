// Package database opens the gateway's SQLite file or PostgreSQL database,
// keeps its schema current, and lets one set of SQL statements serve both.
//
// Statements use ? for parameters. Both databases have one writer at a time,
// across processes and hosts, so a write may read, decide and update without
// further locking.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"
)

// Options say where the database is.
type Options struct {
	// Dir holds the SQLite file. It is not used if URL is set.
	Dir string
	// URL is a PostgreSQL connection URL.
	URL string
	// KeepDir refuses to create Dir. Commands other than serve set it, since
	// they may run as another user than the service.
	KeepDir bool
	// AsItIs creates and upgrades nothing. Without a database, the error is fs.ErrNotExist.
	AsItIs bool
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	dialect          *dialect
	readers, writers *sql.DB
	quick            quick
	session          session

	writes  chan *write
	closing chan struct{}
	writing sync.WaitGroup
	close   func() error
}

// dialect holds all that differs between the two databases, but for the schema.
type dialect struct {
	postgres bool
	// now is an expression for the database's clock, in Unix microseconds.
	now string
}

// Open opens the database, and creates or upgrades its tables.
func Open(ctx context.Context, options Options) (*DB, error) {
	open := openSQLite
	if options.URL != "" {
		open = openPostgres
	}
	db, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	db.writes, db.closing = make(chan *write), make(chan struct{})
	db.writing.Go(db.commitLoop)
	db.close = sync.OnceValue(func() error {
		close(db.closing)
		db.writing.Wait()
		return db.closePools()
	})
	return db, nil
}

// Close waits for the write in progress and closes the database.
func (db *DB) Close() error { return db.close() }

func (db *DB) closePools() error {
	return errors.Join(db.session.close(), db.quick.pool.Close(), db.readers.Close(), db.writers.Close())
}

// Now returns an SQL expression for the database's clock in Unix microseconds,
// which is the one clock that all hosts share.
func (db *DB) Now() string { return db.dialect.now }

// A Querier runs a query: a DB, or the Tx of a write.
type Querier interface {
	query(ctx context.Context, statement string, args []any) (*sql.Rows, error)
	// fail hears of the error of a statement, and returns it.
	fail(err error) error
}

func (*DB) fail(err error) error { return err }

func (db *DB) query(ctx context.Context, statement string, args []any) (*sql.Rows, error) {
	return db.readers.QueryContext(ctx, db.dialect.bind(statement), args...)
}

// A Row is the current row of a query.
type Row interface {
	Scan(into ...any) error
}

// Rows runs a query and yields its rows. An error is yielded last.
func Rows(ctx context.Context, q Querier, statement string, args ...any) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows, err := q.query(ctx, statement, args)
		if err != nil {
			yield(nil, q.fail(err))
			return
		}
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			if !yield(rows, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, q.fail(err))
		}
	}
}

// All runs a query and returns one value for each row, filled in by scan.
func All[T any](ctx context.Context, q Querier, scan func(Row, *T) error, statement string, args ...any) ([]T, error) {
	var all []T
	for row, err := range Rows(ctx, q, statement, args...) {
		var value T
		if err == nil {
			err = scan(row, &value)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// One is like All for the first row alone. Without a row it returns sql.ErrNoRows.
func One[T any](ctx context.Context, q Querier, scan func(Row, *T) error, statement string, args ...any) (T, error) {
	var value T
	for row, err := range Rows(ctx, q, statement, args...) {
		if err == nil {
			err = scan(row, &value)
		}
		return value, err
	}
	return value, sql.ErrNoRows
}

// Column scans a row of one column, for All and One.
func Column[T any](row Row, value *T) error { return row.Scan(value) }

// In returns "(?, ?, ...)" and its arguments for a list that is not empty.
func In[T any](values []T) (string, []any) {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return "(?" + strings.Repeat(", ?", len(values)-1) + ")", args
}

// Text makes a string from outside fit for a text column, since PostgreSQL
// refuses NUL and invalid UTF-8.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// Bytes makes data fit for a binary column, where the drivers would store a nil slice as NULL.
func Bytes(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// Cut returns as much of some data as one row should hold, fit for a binary column, and the rest.
// SQLite copies a value twice, and its allocator keeps the memory for that ever after.
func (db *DB) Cut(data []byte) (part, rest []byte) {
	const most = 120 << 10
	if db.dialect.postgres || len(data) <= most {
		return Bytes(data), nil
	}
	return data[:most], data[most:]
}

// bind numbers the parameters as PostgreSQL wants them.
func (d *dialect) bind(statement string) string {
	if !d.postgres {
		return statement
	}
	parts := strings.Split(statement, "?")
	for i := range len(parts) - 1 {
		parts[i] += "$" + strconv.Itoa(i+1)
	}
	return strings.Join(parts, "")
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	if _, err := One(ctx, db, Column[int], "SELECT count(*) FROM totals"); err != nil {
		return fmt.Errorf("the database does not answer: %w", err)
	}
	return nil
}
