package quarantine_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/testkit/testenv"
	"github.com/phishgate/phishgate/internal/testkit/testpostgres"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func count(t *testing.T, db *store.Store, state quarantine.State) int {
	t.Helper()
	n, err := db.Quarantine.Count(t.Context(), state)
	Must(t, err)
	return n
}

func TestAnotherProcessReadsBackEveryField(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		m := Message("nul \x00 and \xff", "odd \xfe name@example.com")
		m.Received = time.Date(2026, 3, 3, 9, 0, 0, 123000, time.UTC)
		m.Raw = []byte("Subject: \xcf\xf0\xe8\xe2\xe5\xf2\r\n\r\n\x00\r\n.\r\n")
		m.Sender = envelope.Sender{Address: "\xe9@sender.test", Size: 40, Body: "8BITMIME", UTF8: true, Return: "HDRS", EnvelopeID: "a b"}
		m.Recipients[0].Notify, m.Recipients[0].Original = "SUCCESS,FAILURE", "rfc822;first name@example.com"
		m.Arrival.Authentication = filter.Authentication{Forged: true}
		m.Thresholds.Page = policy.Never
		got := Get(t, Open(t, options), Hold(t, Open(t, options), m))

		Equal(t, "bytes", [][]byte{got.Raw, got.Trace}, [][]byte{m.Raw, m.Trace})
		Equal(t, "sender", got.Sender, m.Sender)
		Equal(t, "recipient", got.Recipients[0].Recipient, m.Recipients[0].Recipient)
		Equal(t, "arrival", got.Arrival, m.Arrival)
		Equal(t, "time", got.Received, m.Received)
		Equal(t, "reasons", got.Verdict.Reasons, m.Verdict.Reasons)
		Equal(t, "thresholds", got.Thresholds, m.Thresholds)
		Equal(t, "findings", got.Verdict.Findings, m.Verdict.Findings)
		Equal(t, "models", got.ModelVersion, "test")
	})
}

func TestLongMessagesAreKeptWhole(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		const part = 120 << 10
		db, random := Open(t, options), rand.NewChaCha8([32]byte{})
		for _, size := range []int{part, part + 1, 2 * part, 12*part + 7} {
			m := Message("long")
			m.Raw = make([]byte, size)
			_, _ = random.Read(m.Raw)
			id := Hold(t, db, m)
			Equal(t, "the retry's ID", Hold(t, db, m), id)
			stored, err := db.Quarantine.Size(t.Context(), id)
			Must(t, err)
			Equal(t, fmt.Sprint("whole at ", size), stored == int64(size) && bytes.Equal(Get(t, db, id).Raw, m.Raw), true)
			Must(t, db.Quarantine.Delete(t.Context(), id, "admin"))
		}
		left, err := database.One(t.Context(), raw(t, options), database.Column[int], "SELECT count(*) FROM content_parts")
		Must(t, err)
		Equal(t, "parts left", left, 0)
	})
}

func TestNullSenderAndEmptyMessageAreHeld(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db, m := Open(t, options), Message("")
		m.Sender, m.Raw, m.Trace, m.Verdict = envelope.Sender{}, nil, nil, &filter.Verdict{}
		got := Get(t, db, Hold(t, db, m))
		Equal(t, "sender and size", fmt.Sprint(got.Sender.Address, len(got.Raw)), "0")
	})
}

func TestRetriesMergeByContentAndEnvelope(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db := Open(t, options)
		first := Hold(t, db, Message("fee", "a@example.com", "b@example.com"))
		retry := Message("fee", "b@example.com", "a@example.com")
		retry.Trace = []byte("Received: later\r\n")
		Equal(t, "the retry's ID", Hold(t, Open(t, options), retry), first)
		Equal(t, "copies", Get(t, db, first).Copies, 2)

		otherSender := Message("fee", "a@example.com", "b@example.com")
		otherSender.Sender.Address = "other@sender.test"
		for _, different := range []*quarantine.Message{Message("fee", "a@example.com"), Message("fee 2", "a@example.com", "b@example.com"), otherSender} {
			Hold(t, db, different)
		}
		Equal(t, "held", count(t, db, quarantine.Held), 4)

		// Joining a released message would drop mail that was just acknowledged.
		Release(t, db, first)
		if Hold(t, db, retry) == first {
			t.Error("a message joined one that was already released")
		}
	})
}

func TestAnEqualDigestMakesNoRetry(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db := Open(t, options)
		for _, change := range []string{"raw = ?", "sha256 = ?"} {
			first := Hold(t, db, Message(change))
			_, err := raw(t, options).Exec(t.Context(), "UPDATE contents SET "+change+" WHERE id = ?", []byte("other"), first)
			Must(t, err)
			second := Hold(t, db, Message(change))
			Equal(t, change+" joins the first", second == first, false)
			Equal(t, "a true retry", Hold(t, db, Message(change)), second)
		}
	})
}

func TestUndoRemovesOnlyWhatNobodyWasPromised(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db := Open(t, options)
		staged := Hold(t, db, Message("staged"))
		Must(t, db.Quarantine.Undo(t.Context(), staged))
		if _, err := db.Quarantine.Get(t.Context(), staged); !errors.Is(err, quarantine.ErrNotFound) {
			t.Errorf("after Undo: %v", err)
		}

		twice := Hold(t, db, Message("offered on two connections"))
		Hold(t, db, Message("offered on two connections"))
		Must(t, db.Quarantine.Undo(t.Context(), twice))
		Equal(t, "copies", Get(t, db, twice).Copies, 1)
		Equal(t, "held", count(t, db, quarantine.Held), 1)
	})
}

// Holds that arrive together share a commit, and must not share a failure.
func TestHostsStartAndHoldAtOnce(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		var hosts sync.WaitGroup
		for range 3 {
			hosts.Go(func() {
				db, err := store.Open(t.Context(), options)
				if err != nil {
					t.Error(err)
					return
				}
				defer db.Close()
				var senders sync.WaitGroup
				for n := range 20 {
					senders.Go(func() {
						if _, err := db.Quarantine.Hold(t.Context(), Message(fmt.Sprint("message ", n))); err != nil {
							t.Error(err)
						}
					})
					senders.Go(func() {
						if err := db.Quarantine.Delete(t.Context(), 1, "admin"); !errors.Is(err, quarantine.ErrNotFound) {
							t.Errorf("deleting nothing: %v", err)
						}
					})
				}
				senders.Wait()
			})
		}
		hosts.Wait()
		Equal(t, "held", count(t, Open(t, options), quarantine.Held), 20)
	})
}

func TestOutageRefusesHoldsAndKeepsTheLog(t *testing.T) {
	url := testpostgres.URL(t)
	db := Open(t, store.Options{URL: url})
	Must(t, db.Senders.Set(t.Context(), "@bad.test", policy.Block, "admin"))
	end := testpostgres.Outage(t, url)
	if _, err := db.Quarantine.Hold(t.Context(), Message("during")); err == nil || db.Ping(t.Context()) == nil {
		t.Fatal("the outage went unnoticed")
	}
	Equal(t, "rule", db.Learnt().Senders.Rule("x@bad.test", "", false), policy.Block)
	db.Log.Add(maillog.Entry{Subject: "during", Outcome: maillog.Deferred})
	db.Log.Flush(t.Context())
	end()
	Hold(t, db, Message("after"))
	testenv.Eventually(t, "the entry from the outage", func() bool {
		entries, _ := db.Log.Entries(t.Context(), maillog.Query{}, 10)
		return len(entries) == 1
	})
}

func TestRetention(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db, cutoff := Open(t, options), time.Now().Add(-time.Hour)
		var old []record.ID
		for _, subject := range []string{"old held", "old released"} {
			m := Message(subject)
			m.Received = cutoff.Add(-time.Second)
			old = append(old, Hold(t, db, m))
			db.Log.Add(maillog.Entry{Time: cutoff.Add(-2 * time.Hour), Subject: subject, Outcome: maillog.Quarantined})
		}
		Release(t, db, old[1])
		Hold(t, db, Message("new"))
		db.Log.Add(maillog.Entry{Subject: "new", Outcome: maillog.Quarantined})
		db.Log.Flush(t.Context())

		due, err := db.Quarantine.CountUnreviewed(t.Context(), cutoff)
		Must(t, err)
		expired, err := db.Quarantine.Expire(t.Context(), cutoff)
		Must(t, errors.Join(err, db.Log.Expire(t.Context(), cutoff)))
		Equal(t, "due and expired", []int{due, expired}, []int{1, 1})
		Equal(t, "left", subjects(t, db, "state=all"), []string{"new"})
		Equal(t, "left in the log", logged(t, db, ""), []string{"new"})
		Equal(t, "audit", actions(t, db, old[0]), []string{"retention expire"})
		Must(t, db.Audit.Expire(t.Context(), time.Now().Add(time.Second)))
		Equal(t, "audit after its expiry", actions(t, db, 0), nil)
	})
}
