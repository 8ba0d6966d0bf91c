package database

import (
	"context"
	"database/sql"
	"errors"
)

// sqliteSession keeps one connection and its parsed statements, of which writes have a fixed set.
// It does without sql.Tx and passes on no context, since each would start goroutines to
// watch for a cancellation. SQLite's only wait is for a lock, and its busy timeout bounds that.
type sqliteSession struct {
	pool     *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	open     bool
}

func (s *sqliteSession) begin(ctx context.Context) (err error) {
	if s.conn == nil {
		if s.conn, err = s.pool.Conn(ctx); err != nil {
			return err
		}
	}
	s.open = true
	_, err = s.exec(ctx, "BEGIN IMMEDIATE", nil)
	return err
}

func (s *sqliteSession) prepare(statement string) (prepared *sql.Stmt, err error) {
	if prepared = s.prepared[statement]; prepared == nil {
		if prepared, err = s.conn.PrepareContext(context.Background(), statement); err == nil {
			s.prepared[statement] = prepared
		}
	}
	return prepared, err
}

func (s *sqliteSession) exec(_ context.Context, statement string, args []any) (sql.Result, error) {
	prepared, err := s.prepare(statement)
	if err != nil {
		return nil, err
	}
	return prepared.Exec(args...)
}

func (s *sqliteSession) query(_ context.Context, statement string, args []any) (*sql.Rows, error) {
	prepared, err := s.prepare(statement)
	if err != nil {
		return nil, err
	}
	return prepared.Query(args...)
}

func (s *sqliteSession) commit() error {
	_, err := s.exec(context.Background(), "COMMIT", nil)
	s.open = err != nil
	return err
}

func (s *sqliteSession) rollback() {
	if s.open {
		_, _ = s.exec(context.Background(), "ROLLBACK", nil) // after some faults, SQLite has done it already
		s.open = false
	}
}

func (s *sqliteSession) close() (err error) {
	if s.conn == nil {
		return nil
	}
	for _, prepared := range s.prepared {
		err = errors.Join(err, prepared.Close())
	}
	return errors.Join(err, s.conn.Close())
}
