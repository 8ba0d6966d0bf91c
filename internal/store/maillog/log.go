// Package maillog keeps what became of every message, and the sums for the dashboard.
package maillog

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

const (
	// logBuffer is how many entries may wait for the database before new ones are dropped.
	logBuffer = 8192
	// logBatch bounds how long one write of the log keeps a Hold waiting.
	logBatch = 200
	// logDelay is how long an entry waits for others to share its commit.
	logDelay = 500 * time.Millisecond
)

// Outcome is what the gateway did with a message.
type Outcome string

// The outcomes.
const (
	Delivered   Outcome = "delivered"
	Tagged      Outcome = "tagged"
	Quarantined Outcome = "quarantined"
	Rejected    Outcome = "rejected"
	Deferred    Outcome = "deferred"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome { return []Outcome{Delivered, Tagged, Quarantined, Rejected, Deferred} }

// An Entry of the mail log says what became of a message for some of its recipients.
type Entry struct {
	// ID is set by the store if it is zero, and Time too. A delivered copy bears it as X-Phishgate-ID.
	ID         record.ID `json:"id"`
	Time       time.Time `json:"time"`
	Client     string    `json:"client"`
	Sender     string    `json:"sender"`
	From       string    `json:"from"`
	FromName   string    `json:"from_name"`
	Subject    string    `json:"subject"`
	Recipients []string  `json:"recipients"`
	Score      float64   `json:"score"`
	Outcome    Outcome   `json:"outcome"`
	Reasons    []string  `json:"reasons"`
	// Findings is empty for an entry from before reasons had codes.
	Findings []filter.Finding `json:"findings"`
	// Reply is Postfix's answer, which names its queue ID, or the fault.
	Reply string `json:"reply"`
	// Held is the message in the quarantine, if there is one.
	Held record.ID `json:"held,omitempty"`

	// MessageID has no angle brackets.
	MessageID string `json:"message_id"`
	Marks

	// Extra marks all entries of a message but the last, which has its strictest outcome and alone is counted.
	Extra bool `json:"-"`
	// Basis is read back by Cases alone.
	Basis Basis `json:"-"`
}

// Log is the mail log. It is safe for concurrent use.
type Log struct {
	db     *database.DB
	index  *search.Index
	logger *slog.Logger

	entries chan *Entry
	flushes chan chan struct{}
	dropped atomic.Int64
}

// New returns the mail log in a database. It writes nothing until Run runs.
func New(db *database.DB, logger *slog.Logger) *Log {
	return &Log{
		db: db, index: search.NewIndex(db, "verdicts", "verdict_terms"), logger: logger,
		entries: make(chan *Entry, logBuffer), flushes: make(chan chan struct{}),
	}
}

// Add adds an entry to the mail log within a moment. It never waits: if the
// database has fallen far behind, the entry is dropped and counted.
func (l *Log) Add(e Entry) {
	if e.ID == 0 {
		e.ID = record.NewID(e.Time)
	}
	e.MessageID, e.Subject, e.From, e.FromName = BareID(e.MessageID), record.Clip(e.Subject), record.Clip(e.From), record.Clip(e.FromName)
	select {
	case l.entries <- &e:
	default:
		l.dropped.Add(1)
	}
}

// Dropped returns how many entries this process could not write.
func (l *Log) Dropped() int64 { return l.dropped.Load() }

// Flush returns once the waiting entries have been offered to the database.
func (l *Log) Flush(ctx context.Context) {
	done := make(chan struct{})
	select {
	case l.flushes <- done:
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// FlushBriefly is Flush for somebody who has just sent a message and expects to find it, but cannot wait long.
func (l *Log) FlushBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	l.Flush(ctx)
}

// Run writes the waiting entries until ctx ends, and then once more.
func (l *Log) Run(ctx context.Context) {
	// A batch that fails is tried again, so a short outage loses nothing.
	const maxFailures = 120
	var batch []row
	failures := 0
	drain := func() {
		for len(batch) > 0 || len(l.entries) > 0 {
			for len(batch) < logBatch && len(l.entries) > 0 {
				batch = append(batch, newRow(<-l.entries))
			}
			err := l.db.Write(context.WithoutCancel(ctx), func(ctx context.Context, tx *database.Tx) error {
				return l.insert(ctx, tx, batch)
			})
			if err != nil {
				if failures++; failures == 1 {
					l.logger.Warn("cannot write the mail log; mail is not affected", "error", err)
				}
				if failures < maxFailures {
					return
				}
				l.dropped.Add(int64(len(batch)))
			}
			full := len(batch) == logBatch
			if batch, failures = nil, 0; !full {
				return
			}
		}
	}
	for tick := time.Tick(logDelay); ; {
		select {
		case <-tick:
			drain()
		case done := <-l.flushes:
			drain()
			close(done)
		case <-ctx.Done():
			drain()
			return
		}
	}
}

// A row is an entry as it is stored. It is made before the write, which keeps other writers waiting.
type row struct {
	*Entry
	values []any
	terms  string
}

func newRow(e *Entry) row {
	if !(e.Score >= 0) { // NaN too
		e.Score = 0
	}
	var terms search.Terms
	terms.AddSenders(e.Sender, e.From)
	terms.AddRecipients(e.Recipients...)
	terms.AddWords(e.Subject, e.FromName, e.MessageID, e.Client, e.Reply)
	e.addTo(&terms)
	return row{Entry: e, terms: terms.String(), values: []any{
		int64(e.ID), string(e.Outcome), e.Score, int64(e.Held), record.Clip(e.Client), record.Clip(e.Sender), e.From, e.Subject,
		record.List(e.Recipients), record.List(e.Reasons), record.List(e.Findings), record.Clip(e.Reply), e.FromName, e.Basis.encode(),
		e.MessageID, e.stored(), e.Extra,
	}}
}

func (l *Log) insert(ctx context.Context, tx *database.Tx, rows []row) error {
	// SQLite's search index is written out each time that a row comes out of order.
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.ID, b.ID) })
	counts, terms := newTally(), make([]search.Row, 0, len(rows))
	for _, r := range rows {
		// After a commit whose answer was lost, the entry is there already.
		added, err := tx.Change(ctx, `
			INSERT INTO verdicts (id, outcome, score, message, client, sender, from_address, subject, recipients, reasons, findings, reply, from_name, basis, message_id, marks, extra)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, CASE WHEN ? THEN 1 ELSE 0 END) ON CONFLICT DO NOTHING`, r.values...)
		if err != nil {
			return err
		}
		if added > 0 {
			counts.add(r.Entry)
			terms = append(terms, search.Row{ID: r.ID, Terms: r.terms})
		}
	}
	return errors.Join(counts.save(ctx, tx), l.index.Add(ctx, tx, terms...))
}

// Expire removes the entries and their sums from before a time.
func (l *Log) Expire(ctx context.Context, before time.Time) error {
	_, err := l.db.Exec(ctx, "DELETE FROM volume WHERE quarter < ?", Quarter(before))
	if err == nil {
		_, err = l.db.Exec(ctx, "DELETE FROM scores WHERE day < ?", localDay(before))
	}
	bound := record.FirstID(before)
	return errors.Join(err, l.index.Expire(ctx, bound), l.db.DeleteBelow(ctx, "verdicts", "id", int64(bound)))
}
