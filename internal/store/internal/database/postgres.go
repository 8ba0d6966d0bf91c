package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// writerLock is the advisory lock that makes PostgreSQL's writers take turns, as SQLite's do.
const writerLock = 0x7068697368 // "phish"

func openPostgres(ctx context.Context, options Options) (*DB, error) {
	settings, err := pgx.ParseConfig(options.URL)
	if err != nil {
		// The parser's error quotes the URL, and cannot always find the password to hide it.
		return nil, errors.New("the database URL is not a valid PostgreSQL URL, such as postgres://user:password@host/database, or names a file that cannot be read")
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = lockWait
	}
	db := &DB{
		dialect: &dialect{
			postgres: true,
			now:      "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)",
		},
		writers: stdlib.OpenDB(*settings),
	}
	db.session = &postgresSession{pool: db.writers, dialect: db.dialect}
	// A cached plan would serve a rare search word and a common one alike.
	reading := settings.Copy()
	reading.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	db.readers = stdlib.OpenDB(*reading)
	db.readers.SetMaxOpenConns(8)
	db.readers.SetMaxIdleConns(8)
	db.readers.SetConnMaxIdleTime(time.Minute)
	db.quick.open(stdlib.OpenDB(*settings), db.dialect)
	if err := db.migrate(ctx, options.AsItIs); err != nil {
		return nil, errors.Join(fmt.Errorf("PostgreSQL database %q on %s: %w", settings.Database, settings.Host, err), db.closePools())
	}
	return db, nil
}

// takeTurn starts each write. A host that dies in one loses the lock with its
// session. Commits are synced even on a server that is set up otherwise.
var takeTurn = fmt.Sprintf(`SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
	SET LOCAL lock_timeout = %[1]d; SET LOCAL idle_in_transaction_session_timeout = %[1]d;
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
	SELECT pg_advisory_xact_lock(%[2]d)`, lockWait.Milliseconds(), writerLock)

// postgresSession takes a connection from the pool for each transaction, so it outlives an outage.
type postgresSession struct {
	pool    *sql.DB
	dialect *dialect
	tx      *sql.Tx
}

func (s *postgresSession) begin(ctx context.Context) (err error) {
	if s.tx, err = s.pool.BeginTx(ctx, nil); err != nil {
		return err
	}
	if _, err := s.tx.ExecContext(ctx, takeTurn); err != nil {
		return fmt.Errorf("waiting for other writers: %w", err)
	}
	return nil
}

func (s *postgresSession) exec(ctx context.Context, statement string, args []any) (sql.Result, error) {
	return s.tx.ExecContext(ctx, s.dialect.bind(statement), args...)
}

func (s *postgresSession) query(ctx context.Context, statement string, args []any) (*sql.Rows, error) {
	return s.tx.QueryContext(ctx, s.dialect.bind(statement), args...)
}

func (s *postgresSession) commit() error { return s.tx.Commit() }

func (s *postgresSession) rollback() {
	if s.tx != nil {
		_ = s.tx.Rollback()
	}
}

func (*postgresSession) close() error { return nil }
