package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/phishgate/phishgate/internal/store/statedir"
)

// FileName is the name of the SQLite file.
const FileName = "phishgate.db"

var writerSettings = url.Values{
	"_pragma": {
		// FULL syncs the log at each commit; the usual NORMAL could lose acknowledged mail in a power cut.
		"synchronous(FULL)",
		"journal_size_limit(33554432)",
		// Each page costs four system calls on its way into the file, and each commit rewrites a
		// dozen that have hardly changed. This size costs least. An existing file keeps its own.
		"page_size(8192)",
		// Most pages are those of held mail, which the writer never reads again.
		"cache_size(-512)",
		// A commit may outgrow the cache by this many pages. Beyond that, SQLite writes some twice.
		"cache_spill(200)",
	},
	// The driver sets this after the pragmas. Before them, it would fix the size of a page.
	"_journal_mode": {"WAL"},
}

func openSQLite(ctx context.Context, options Options) (*DB, error) {
	path := filepath.Join(options.Dir, FileName)
	if options.AsItIs {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		return openSQLiteFile(ctx, path, true)
	}
	if !options.KeepDir {
		if err := os.MkdirAll(options.Dir, 0o700); err != nil {
			return nil, fmt.Errorf("state_dir: %w", err)
		}
	}
	dir, err := os.Open(options.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("state_dir %s does not exist: `phishgate serve` creates it on its first start", options.Dir)
	} else if err != nil {
		return nil, fmt.Errorf("state_dir: %w", err)
	}
	defer func() { _ = dir.Close() }()
	// Two processes that start together take turns to create and upgrade the file.
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("locking %s: %w", options.Dir, err)
	}
	// SQLite gives its -wal and -shm files the mode and the owner of this one.
	if err := statedir.Create(path, nil); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return openSQLiteFile(ctx, path, false)
}

func openSQLiteFile(ctx context.Context, path string, asItIs bool) (*DB, error) {
	// It is as durable as fsync, and does not wait for the file's times. Where there is none, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	db := &DB{dialect: &dialect{now: "CAST(unixepoch('subsec') * 1000000 AS INTEGER)"}}
	var err error
	if db.writers, err = sqlitePool(path, 1, writerSettings); err != nil {
		return nil, err
	}
	db.session = &sqliteSession{pool: db.writers, prepared: map[string]*sql.Stmt{}}
	if db.readers, err = sqlitePool(path, 4, nil); err != nil {
		return nil, errors.Join(err, db.writers.Close())
	}
	db.readers.SetConnMaxIdleTime(time.Minute)
	// Each commit empties these caches, so larger ones would seldom help.
	lookups, err := sqlitePool(path, quickConnections, url.Values{"_pragma": {"cache_size(-512)"}})
	if err != nil {
		return nil, errors.Join(err, db.readers.Close(), db.writers.Close())
	}
	db.quick.open(lookups, db.dialect)
	if err := db.migrate(ctx, asItIs); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, explain(path, err)), db.closePools())
	}
	return db, nil
}

// explain finds the cause of an I/O error by trying a write of its own, since
// SQLite reports a full disk as "disk I/O error (4874)" and keeps errno to itself.
func explain(path string, err error) error {
	const primaryCode, sharedMemory = 0xff, 32 << 10
	fault, ok := errors.AsType[*sqlite.Error](err)
	if !ok || !slices.Contains([]int{codes.SQLITE_IOERR, codes.SQLITE_FULL, codes.SQLITE_CANTOPEN}, fault.Code()&primaryCode) {
		return err
	}
	probe, cause := os.CreateTemp(filepath.Dir(path), "probe-")
	if cause == nil {
		_, cause = probe.Write(make([]byte, 2*sharedMemory))
		_, _ = probe.Close(), os.Remove(probe.Name())
	}
	errno, failed := errors.AsType[syscall.Errno](cause)
	switch {
	case !failed:
		return err
	case errno == syscall.ENOSPC, errno == syscall.EDQUOT, errno == syscall.EFBIG:
		return fmt.Errorf("the disk is full (%w): free some space for %s and start again", errno, filepath.Dir(path))
	}
	return fmt.Errorf("%w: its folder cannot be written: %w", err, errno)
}

func sqlitePool(path string, connections int, own url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	settings := url.Values{
		"mode":    {"rw"}, // only our own code creates the file, with the right owner and mode
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "temp_store(MEMORY)"},
	}
	for key, values := range own {
		settings[key] = append(settings[key], values...)
	}
	pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}
