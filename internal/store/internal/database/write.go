package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/phishgate/phishgate/internal/safely"
)

const (
	// maxGroup bounds how many writes share one commit, and so one disk sync.
	maxGroup = 128
	// crowd is the most writes that a commit waits for, and linger how long after the
	// one before. A commit costs as much as several held messages, whatever it holds.
	crowd  = 8
	linger = 10 * time.Millisecond
	// lockWait is how long a write waits for its turn, in this process and again among processes.
	lockWait = 10 * time.Second
	// groupTimeout bounds a commit, so that a hung server gives an error and not a hung sender.
	groupTimeout = 45 * time.Second
)

// A session runs one transaction after another. Only the writer uses it.
type session interface {
	// begin also waits for the writers of other processes and hosts.
	begin(ctx context.Context) error
	exec(ctx context.Context, statement string, args []any) (sql.Result, error)
	query(ctx context.Context, statement string, args []any) (*sql.Rows, error)
	commit() error
	// rollback does nothing if no transaction is open.
	rollback()
	close() error
}

// Tx is the transaction of a write. Once one statement has failed, no other
// runs and the write ends with that error, so a Change may check several at once.
type Tx struct {
	session session
	// failed matters most with a full disk, when SQLite may roll back by itself
	// and would commit each later statement on its own.
	failed error
}

func (t *Tx) fail(err error) error {
	t.failed = cmp.Or(t.failed, err)
	return t.failed
}

// A Change is the work of one write. It may be run again after a rollback, so
// it must not leave anything behind outside tx that a second run does not replace.
type Change func(ctx context.Context, tx *Tx) error

type write struct {
	change Change
	err    error
	done   chan struct{}
}

// Write runs change in a transaction and returns once that is synced to disk.
// Writes that wait at the same time share one commit. Once a write has begun,
// ctx no longer stops it, so the caller always learns how it ended.
func (db *DB) Write(ctx context.Context, change Change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{change: change, done: make(chan struct{})}
	select {
	case db.writes <- w:
		<-w.done
		return w.err
	case <-time.After(lockWait):
		return errors.New("the database is too busy to take a write")
	case <-db.closing:
		return errors.New("the database is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Exec is a write of one statement. It returns how many rows changed.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	err = db.Write(ctx, func(ctx context.Context, tx *Tx) (err error) {
		changed, err = tx.Change(ctx, statement, args...)
		return err
	})
	return changed, err
}

// commitLoop makes a commit wait for as many writers as are known to be at work: those that
// the last one served or kept waiting. So a lone writer never waits, nor do a few for one another.
func (db *DB) commitLoop() {
	var group []*write
	lingering := time.NewTimer(0)
	for expected := 0; ; {
		if len(group) == 0 {
			select {
			case first := <-db.writes:
				group = append(group, first)
			case <-db.closing:
				return
			}
		}
		for len(group) < expected {
			select {
			case next := <-db.writes:
				group = append(group, next)
			case <-lingering.C:
				expected = 0
			}
		}
		served := db.gather(group)
		db.commitGroup(served)
		group = db.gather(nil)
		for _, w := range served {
			close(w.done)
		}
		if expected = min(len(served)+len(group), crowd); expected > 1 {
			lingering.Reset(linger)
		}
	}
}

// gather adds the writes that are waiting now.
func (db *DB) gather(group []*write) []*write {
	for len(group) < maxGroup {
		select {
		case next := <-db.writes:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

// commitGroup commits the writes together. If one of them fails, each is run
// alone, so that the others do not share its fate.
func (db *DB) commitGroup(group []*write) {
	ctx, cancel := context.WithTimeout(context.Background(), groupTimeout)
	defer cancel()
	oneFailed := false
	err := db.transact(ctx, func(ctx context.Context, tx *Tx) error {
		for _, w := range group {
			if err := tx.fail(w.change(ctx, tx)); err != nil {
				oneFailed = true
				return err
			}
		}
		return nil
	})
	for _, w := range group {
		if w.err = err; oneFailed && len(group) > 1 {
			w.err = db.transact(ctx, w.change)
		}
	}
}

func (db *DB) transact(ctx context.Context, change Change) error {
	return safely.Run(func() error { return db.commit(ctx, change) })
}

func (db *DB) commit(ctx context.Context, change Change) error {
	defer db.session.rollback()
	if err := db.session.begin(ctx); err != nil {
		return fmt.Errorf("starting a write: %w", err)
	}
	t := &Tx{session: db.session}
	if err := t.fail(change(ctx, t)); err != nil {
		return err
	}
	return db.session.commit()
}

// Exec runs a statement.
func (t *Tx) Exec(ctx context.Context, statement string, args ...any) error {
	_, err := t.Change(ctx, statement, args...)
	return err
}

// Change runs a statement and returns how many rows it changed.
func (t *Tx) Change(ctx context.Context, statement string, args ...any) (int64, error) {
	if t.failed != nil {
		return 0, t.failed
	}
	result, err := t.session.exec(ctx, statement, args)
	if err != nil {
		return 0, t.fail(err)
	}
	return result.RowsAffected()
}

func (t *Tx) query(ctx context.Context, statement string, args []any) (*sql.Rows, error) {
	if t.failed != nil {
		return nil, t.failed
	}
	return t.session.query(ctx, statement, args)
}
