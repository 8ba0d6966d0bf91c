package database_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/search"
	"github.com/phishgate/phishgate/internal/testkit/testpostgres"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error that says %q", err, words)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		_, err := raw(t, options).Exec(t.Context(), "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)")
		Must(t, err)
		_, err = store.Open(t.Context(), options)
		wantError(t, err, "version 999, written by a newer Phishgate")
	})
}

func TestFilesArePrivateToTheOwnerOfTheirFolder(t *testing.T) {
	dir, owner := filepath.Join(t.TempDir(), "odd ?#% name"), os.Getuid()
	_, err := store.Open(t.Context(), store.Options{Dir: dir, KeepDir: true})
	wantError(t, err, "does not exist")
	Must(t, os.Mkdir(dir, 0o755))
	if owner == 0 {
		owner = 4242
		Must(t, os.Chown(dir, owner, owner))
	}
	Hold(t, Open(t, store.Options{Dir: dir, KeepDir: true}), Message("private"))
	files, err := os.ReadDir(dir)
	Must(t, err)
	Equal(t, "files", len(files), 3)
	for _, file := range files {
		info, err := file.Info()
		Must(t, err)
		Equal(t, file.Name(), []int{int(info.Mode()), int(info.Sys().(*syscall.Stat_t).Uid)}, []int{0o600, owner})
	}
}

func TestErrorsKeepThePasswordSecret(t *testing.T) {
	for _, url := range []string{testpostgres.URL(t) + "&dbname=missing&password=hunter2", "postgres://u:hunter2@[bad/x"} {
		if _, err := store.Open(t.Context(), store.Options{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestCopyToPostgresAndBack(t *testing.T) {
	ctx, quiet := t.Context(), func(int, int) {}
	original := store.Options{Dir: t.TempDir()}
	source := Open(t, original)
	m := Message("Überfällige Rechnung", "a@example.com", "b@example.com")
	m.Sender.Address, m.Trace = "", nil
	m.Raw = fmt.Append(m.Raw, rand.New(rand.NewPCG(1, 2)).Perm(50_000)) // three parts
	id := Hold(t, source, m)
	Release(t, source, id, "a@example.com")
	Must(t, source.Senders.Set(ctx, "@bad.test", policy.Block, "admin"))
	source.Log.Add(maillog.Entry{Subject: "Überfällig", Outcome: maillog.Tagged, Score: 1})
	source.Log.Flush(ctx)
	for _, index := range []*search.Index{search.NewIndex(nil, "messages", "message_terms"), search.NewIndex(nil, "verdicts", "verdict_terms")} {
		Must(t, raw(t, original).Write(ctx, index.Merge))
	}
	// The terms of these two are still waiting.
	Hold(t, source, Message("Überfall", "b@example.com"))
	source.Log.Add(maillog.Entry{Subject: "Überfall", Outcome: maillog.Tagged})
	source.Log.Flush(ctx)

	url, dir := testpostgres.URL(t), t.TempDir()
	file := filepath.Join(dir, store.FileName)
	_, err := source.CopyTo(ctx, url, quiet)
	Must(t, err)
	moved := Open(t, store.Options{URL: url})
	copied, err := moved.CopyTo(ctx, file, quiet)
	Must(t, err)
	Equal(t, "messages copied", copied, 2)

	for _, options := range []store.Options{{URL: url}, {Dir: dir}} {
		db, tables := Open(t, options), raw(t, options)
		Equal(t, "message", Get(t, db, id), Get(t, source, id))
		for _, table := range []string{"message_terms", "verdict_terms"} {
			match, argument := tables.Match(table, []string{"uberf*"})
			indexed, err := database.One(ctx, tables, database.Column[int], "SELECT count(*) FROM "+table+" WHERE "+match, argument)
			Must(t, err)
			Equal(t, table, indexed, 1)
		}
		found, err := db.Quarantine.IDs(ctx, quarantine.Query{Query: search.Query{Text: "überf", Recipient: "b@example.com"}}, 10)
		entries, logErr := db.Log.Entries(ctx, maillog.Query{Query: search.Query{Text: "überf"}}, 10)
		Must(t, errors.Join(err, logErr))
		Equal(t, "found and logged", []int{len(found), len(entries)}, []int{2, 2})
		Equal(t, "rule", db.Learnt().Senders.Rule("x@bad.test", "", false), policy.Block)
		Release(t, db, id)
	}

	_, err = source.CopyTo(ctx, url, quiet)
	wantError(t, err, "in use already")
	_, err = source.CopyTo(ctx, file, quiet)
	wantError(t, err, "exists already")
}

func TestCopyKnowsEveryTable(t *testing.T) {
	db := raw(t, store.Options{URL: testpostgres.URL(t)})
	tables, err := database.All(t.Context(), db, database.Column[string],
		"SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'schema_versions' ORDER BY 1")
	Must(t, err)
	Equal(t, "tables", slices.Sorted(slices.Values(database.Tables)), tables)
}

// raw opens the database under a store.
func raw(t *testing.T, options store.Options) *database.DB {
	db, err := database.Open(t.Context(), database.Options{Dir: options.Dir, URL: options.URL})
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db
}

func TestFullDatabaseRefusesAndRecovers(t *testing.T) {
	db, ctx := raw(t, store.Options{Dir: t.TempDir()}), t.Context()
	held := quarantine.New(db, slog.Default())
	limit := func(pages int) {
		_, err := db.Exec(ctx, fmt.Sprint("PRAGMA max_page_count = ", pages))
		Must(t, err)
	}
	large := Message("large")
	large.Raw = make([]byte, 1<<20)
	limit(100)
	if _, err := held.Hold(ctx, large); err == nil {
		t.Fatal("a message that does not fit was acknowledged")
	}
	count, countErr := held.Count(ctx, quarantine.Held)
	found, err := held.IDs(ctx, quarantine.Query{Query: search.Query{Text: "large"}}, 1)
	Must(t, errors.Join(countErr, err))
	Equal(t, "held and found", count+len(found), 0)
	limit(100000)
	id, err := held.Hold(ctx, large)
	Must(t, err)
	size, err := held.Size(ctx, id)
	Must(t, err)
	Equal(t, "size", size, 1<<20)
}

func TestNewFileHasLargePagesAndSyncsEachCommit(t *testing.T) {
	Must(t, raw(t, store.Options{Dir: t.TempDir()}).Write(t.Context(), func(ctx context.Context, tx *database.Tx) error {
		for pragma, want := range map[string]string{"page_size": "8192", "journal_mode": "wal", "synchronous": "2"} {
			got, err := database.One(ctx, tx, database.Column[string], "PRAGMA "+pragma)
			if err != nil {
				return err
			}
			Equal(t, pragma, got, want)
		}
		return nil
	}))
}

func TestWriterOutlivesAPanic(t *testing.T) {
	db := raw(t, store.Options{Dir: t.TempDir()})
	wantError(t, db.Write(t.Context(), func(context.Context, *database.Tx) error { panic("broken") }), "broken")
	_, err := db.Exec(t.Context(), "DELETE FROM audit")
	Must(t, err)
}
