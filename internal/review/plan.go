package review

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

// A Plan is all that a decision would reach, so that it can be shown before it is carried out.
type Plan struct {
	Decision Decision
	Targets  []Target
	// Subjects, Senders and Recipients are those of the targets, sorted and each once.
	Subjects, Senders, Recipients []string
	// Delivered, InDoubt and Confirmed count the targets that a recipient has,
	// that a recipient may have, and that are confirmed as phishing.
	Delivered, InDoubt, Confirmed int
	// Beyond counts the copies for recipients outside the list's filter. A confirmation or a deletion affects those too.
	Beyond int
}

// A Target is a message and the recipients that a decision reaches.
type Target struct {
	ID         record.ID
	Recipients []string
}

// Plan works out a decision on messages that a query has listed. A release goes only
// to the recipients that the query is about. Messages with nothing left to do are left out.
func (s *Service) Plan(ctx context.Context, decision Decision, ids []record.ID, q quarantine.Query) (Plan, error) {
	p := Plan{Decision: decision}
	subjects, senders, recipients := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for some := range slices.Chunk(ids, 500) {
		messages, err := s.Store.Quarantine.Summaries(ctx, some)
		if err != nil {
			return p, err
		}
		for _, m := range messages {
			for _, address := range p.add(m, q.Meant(m.RecipientStates)) {
				subjects[m.Subject], senders[m.Address()], recipients[address] = true, true, true
			}
		}
	}
	p.Subjects, p.Senders, p.Recipients = slices.Sorted(maps.Keys(subjects)), slices.Sorted(maps.Keys(senders)), slices.Sorted(maps.Keys(recipients))
	return p, nil
}

// add returns the recipients of a message that the decision reaches.
func (p *Plan) add(m quarantine.Summary, meant quarantine.Recipients) []string {
	reached := m.RecipientStates
	if p.Decision == Release {
		reached = slices.DeleteFunc(meant, func(r quarantine.Recipient) bool { return r.State == quarantine.Released })
	}
	if len(reached) == 0 || p.Decision == Confirm && m.State == quarantine.Confirmed {
		return nil
	}
	if p.Decision != Release {
		p.Beyond += len(reached) - len(meant)
	}
	p.Delivered += min(reached.Count(quarantine.Released), 1)
	p.Confirmed += min(reached.Count(quarantine.Confirmed), 1)
	if reached.InDoubt() {
		p.InDoubt++
	}
	p.Targets = append(p.Targets, Target{m.ID, reached.Addresses()})
	return reached.Addresses()
}

// CarryOut returns the error of each target, in order. A confirmation or a deletion can then be undone.
func (r *Reviewer) CarryOut(ctx context.Context, p Plan) []error {
	batch := quarantine.Batch{ID: record.NewID(time.Time{}), Actor: r.actor}
	switch p.Decision {
	case Confirm:
		return each(p.Targets, writes, func(t Target) error {
			return r.teach(ctx, t.ID, past.Arrival.Confirmed, batch.ID.Time(), r.store.Quarantine.ConfirmIn(ctx, batch, t.ID))
		})
	case Delete:
		return each(p.Targets, writes, func(t Target) error { return r.store.Quarantine.DeleteIn(ctx, batch, t.ID) })
	}
	return each(p.Targets, sessions, func(t Target) error {
		_, err := r.Release(ctx, t.ID, t.Recipients...)
		return err
	})
}

// Undo takes back the reviewer's own batch of decisions, and returns the error of each message.
func (r *Reviewer) Undo(ctx context.Context, id record.ID) ([]error, error) {
	batch := quarantine.Batch{ID: id, Actor: r.actor}
	ids, err := r.store.Quarantine.InBatch(ctx, batch)
	if err == nil && len(ids) == 0 {
		err = record.ConflictError("that decision can no longer be undone")
	}
	return each(ids, writes, func(id record.ID) error {
		return r.teach(ctx, id, past.Arrival.Undone, batch.ID.Time(), r.store.Quarantine.Restore(ctx, batch, id))
	}), err
}
