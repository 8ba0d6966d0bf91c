// Package learn fills the history from Maildirs and mboxes.
package learn

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/cli/mailbox"
	"github.com/phishgate/phishgate/internal/cli/parallel"
	"github.com/phishgate/phishgate/internal/cli/progress"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/history"
	"github.com/phishgate/phishgate/internal/safetext"
	kept "github.com/phishgate/phishgate/internal/store/history"
)

// batch is how many records share a write. It bounds the memory, and how long a running gateway's writes wait.
const batch = 4000

// outcome is what became of one message.
type outcome int

const (
	received outcome = iota
	sent
	known
	old
	undated
	flagged
	unverified
	unreadable
	outcomes
)

// Learner reads stored mail into a history.
type Learner struct {
	Config  *config.Config
	Filter  *filter.Filter
	History *kept.History
	In      io.Reader
	// Out gets the summary, and Err the progress and the notices.
	Out, Err io.Writer
}

type reading struct {
	outcome
	key    past.Key
	lesson past.Records
	bytes  int
	err    error
}

// Run learns from the mail under paths. A file that cannot be read is reported, and fails the run at its end.
func (l Learner) Run(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != mailbox.Stdin {
			return err
		}
	}
	var mail mailbox.Kept
	size, skipped := mail.Survey(paths...)
	for _, folder := range skipped {
		fmt.Fprintf(l.Err, "Skipping %s, a Junk or Trash folder.\n", safetext.Line(folder))
	}
	bar := progress.New(l.Err, "learning", size)
	defer bar.Clear()
	var counts [outcomes]int
	lessons := past.Records{}
	for r := range parallel.Map(mail.Read(l.In, paths...), func(m mailbox.Message) reading { return l.read(ctx, m) }) {
		bar.Add(r.bytes)
		if r.err == nil && r.lesson != nil {
			// Again, because a copy may have been written since the message was read.
			if again, err := l.learnt(r.key); err != nil {
				return err
			} else if again || lessons[r.key] != nil {
				r.outcome, r.lesson = known, nil
			}
		}
		counts[r.outcome]++
		if r.err != nil {
			_ = bar.Print(l.Err, []byte("phishgate: "+safetext.Line(r.err.Error())+"\n")) // the count is reported below
		}
		// A message is recorded as read in the same write as what was learned from it, so a run that is cut short can be repeated.
		if lessons.Merge(r.lesson); len(lessons) >= batch {
			if err := l.History.Write(ctx, lessons); err != nil {
				return err
			}
			clear(lessons)
		}
	}
	if err := l.History.Write(ctx, lessons); err != nil {
		return err
	}
	bar.Clear()
	counts[flagged] += mail.Labelled
	return l.report(counts)
}

func (l Learner) learnt(key past.Key) (bool, error) {
	marks, err := l.History.Recall(key)
	return err == nil && !marks[0].Empty(), err
}

func (l Learner) read(ctx context.Context, file mailbox.Message) reading {
	r := reading{outcome: unreadable, bytes: file.Read, err: file.Err}
	if r.err != nil {
		return r
	}
	m, now := history.Site{Config: l.Config}.Stored(file.Raw, file.Path), l.History.Now()
	again, _ := l.learnt(m.Key) // Run asks again, and reports a failure
	switch r.key = m.Key; {
	case again:
		r.outcome = known
	case m.At == 0, m.At > now+past.Day:
		r.outcome = undated
	case now-m.At > past.Time(l.Config.Retention.History.Milliseconds()):
		r.outcome = old
	case m.Flagged:
		r.outcome = flagged
	case m.Own:
		r.outcome, r.lesson = sent, m.Sent()
	default:
		ctx, cancel := context.WithTimeout(ctx, l.Config.Limits.ScanTimeout)
		defer cancel()
		traits, err := l.Filter.Traits(ctx, file.Raw, l.History.Seal)
		if err != nil {
			r.err = fmt.Errorf("%s: %w", file.Name(), err)
		} else if r.outcome, r.lesson = received, m.Kept(traits); len(r.lesson) == 0 {
			r.outcome, r.lesson = unverified, nil
		}
	}
	if r.lesson != nil {
		r.lesson.Add(m.Key, &past.Record{Received: past.Activity{Count: 1, Last: m.At}})
	}
	return r
}

func (l Learner) report(counts [outcomes]int) error {
	fmt.Fprintf(l.Out, "Learned from %d received and %d sent messages.\n", counts[received], counts[sent])
	for o, why := range [outcomes]string{
		known: "learned before", old: "older than retention.history", undated: "without a usable date",
		flagged: "marked as spam, suspect, deleted or draft", unverified: "without a sender, or with one that did not pass SPF or DKIM",
	} {
		if why != "" && counts[o] > 0 {
			fmt.Fprintf(l.Out, "Left out %d %s.\n", counts[o], why)
		}
	}
	if counts[received] > 0 && counts[sent]+counts[known] == 0 {
		fmt.Fprintln(l.Out, "Name the Sent folders too: the people you write to become trusted senders. Sent mail has a From in one of your domains.")
	}
	if counts[unreadable] > 0 {
		return fmt.Errorf("files or messages that could not be read: %d", counts[unreadable])
	}
	return nil
}
