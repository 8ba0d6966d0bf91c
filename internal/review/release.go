package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/smtp/outgoing"
	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/smtp/upstream"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

// A RefusedError names the recipients whom Postfix did not take, and why. Their copies stay held.
type RefusedError []quarantine.Receipt

func (e RefusedError) Error() string {
	whom := e[0].Recipient
	if len(e) > 1 {
		whom += fmt.Sprintf(" and %d more", len(e)-1)
	}
	var causes []string
	for _, receipt := range e {
		if !slices.Contains(causes, receipt.Reply) {
			causes = append(causes, receipt.Reply)
		}
	}
	return safetext.Line("still held for " + whom + ": " + strings.Join(causes, "; "))
}

// A Reviewer acts on held mail in one person's name.
type Reviewer struct {
	store *store.Store
	cfg   *config.Config
	actor string
}

// Reviewer returns a Reviewer that the audit log calls actor.
func (s *Service) Reviewer(actor string) *Reviewer {
	return &Reviewer{store: s.Store, cfg: s.Config(), actor: actor}
}

// Release sends a message to the named envelope recipients, or to all that do
// not have it yet. If some do not get it, the error is a RefusedError.
func (r *Reviewer) Release(ctx context.Context, id record.ID, recipients ...string) ([]quarantine.Receipt, error) {
	receipts, err := r.store.Quarantine.Release(ctx, id, recipients, r.actor, r.send)
	if slices.ContainsFunc(receipts, func(receipt quarantine.Receipt) bool { return receipt.Delivered }) {
		_ = r.teach(ctx, id, past.Arrival.Released, time.Now(), nil) // it returns only the failure that it is given
	}
	return receipts, refusals(receipts, err)
}

func refusals(receipts []quarantine.Receipt, err error) error {
	var refused RefusedError
	for _, receipt := range receipts {
		if !receipt.Delivered {
			refused = append(refused, receipt)
		}
	}
	if err == nil && len(refused) > 0 {
		return refused
	}
	return err
}

func (r *Reviewer) send(ctx context.Context, m *quarantine.Message) []quarantine.Receipt {
	recipients := make([]envelope.Recipient, len(m.Recipients))
	for i, recipient := range m.Recipients {
		recipients[i] = recipient.Recipient
	}
	header := append(stamp.Format(r.fields(m)...), m.Trace...)
	sender := m.Sender
	sender.Size = int64(len(header) + len(m.Raw))
	result, err := r.cfg.ReleaseDialer().Send(ctx, sender, recipients, io.MultiReader(bytes.NewReader(header), bytes.NewReader(m.Raw), lastCheck{ctx}))
	receipts := receiptsFor(recipients, result, err)

	// Outgoing mail leaves as it was written, without our fields.
	var stuck []envelope.Recipient
	var places []int
	for i, refusal := range result.Refused {
		if outgoing.Stuck(r.cfg, m.Arrival.Origin, recipients[i].Address, refusal) {
			stuck, places = append(stuck, recipients[i]), append(places, i)
		}
	}
	if len(stuck) > 0 {
		result, err = outgoing.Send(ctx, r.cfg, sender, stuck, io.MultiReader(bytes.NewReader(m.Raw), lastCheck{ctx}))
		for i, receipt := range receiptsFor(stuck, result, err) {
			receipts[places[i]] = receipt
		}
	}
	return receipts
}

func receiptsFor(recipients []envelope.Recipient, result upstream.Result, err error) []quarantine.Receipt {
	receipts := make([]quarantine.Receipt, len(recipients))
	for i, recipient := range recipients {
		receipt := quarantine.Receipt{Recipient: recipient.Address}
		switch {
		case i < len(result.Refused) && result.Refused[i] != nil:
			receipt.Reply = result.Refused[i].Error()
		case errors.Is(err, upstream.ErrUnconfirmed):
			receipt.InDoubt, receipt.Reply = true, "Postfix got the message and did not answer, so it may have been delivered ("+err.Error()+")"
		case err != nil:
			receipt.Reply = plainly(err)
		default:
			receipt.Delivered, receipt.Reply = true, "queued as "+cmp.Or(result.QueueID, "an unnamed message")
		}
		receipts[i] = receipt
	}
	return receipts
}

// plainly rewords a fault before the end of DATA, to say that nothing was sent.
func plainly(err error) string {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return fmt.Sprintf("Postfix cannot be reached at %v (upstream.release_address), so nothing was sent: %v", network.Addr, network.Err)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return "Postfix did not answer in time, so nothing was sent (" + err.Error() + ")"
	}
	return "Postfix did not take the message: " + err.Error()
}

// lastCheck ends a message, or fails it if its claim has been lost meanwhile.
// Postfix then gets no final dot and delivers nothing.
type lastCheck struct{ ctx context.Context }

func (c lastCheck) Read([]byte) (int, error) { return 0, cmp.Or(c.ctx.Err(), io.EOF) }

// fields returns the verdict and the trace of a release. Who released the
// message is for the audit log, not for its recipients.
func (r *Reviewer) fields(m *quarantine.Message) []stamp.Field {
	return append(stamp.Verdict(stamp.Released, m.Verdict.Score, m.Verdict.Reasons), stamp.Field{Name: stamp.ID, Value: m.ID.String()}, stamp.Field{
		Name:  "Received",
		Value: fmt.Sprintf("by %s (Phishgate, released from quarantine) id %s; %s", r.cfg.Name(), m.ID, time.Now().Format(time.RFC1123Z)),
	})
}
