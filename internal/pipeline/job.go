package pipeline

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/auth"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/gateway/monitor"
	"github.com/phishgate/phishgate/internal/pipeline/turns"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/safely"
	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

// job is one message on its way through.
type job struct {
	*Pipeline
	*Settings
	*Message
	deliver Deliver
	start   time.Time

	original, cleaned []byte
	authentication    auth.Result
	lookupTime        time.Duration // what authentication took
	verdict           *filter.Verdict
	rulings           []policy.Ruling
	held              record.ID
	// done lists the recipients whose copies are safe.
	done []group
}

// group is some recipients who share an outcome.
type group struct {
	outcome    maillog.Outcome
	recipients []envelope.Recipient
	queueID    string
	// id is that of the entry in the mail log, if a copy bears it.
	id record.ID
}

func (j *job) run(ctx context.Context) error {
	connected, stop := whileConnected(ctx, j.Conn)
	defer stop()
	release, err := j.Turns.Reserve(connected, j.Body.Size())
	if err != nil {
		return err
	}
	defer release()
	if j.original, err = j.Body.Bytes(); err != nil {
		return storageError{monitor.FaultSpool, err}
	}
	j.authenticate(connected)
	j.cleaned = j.Site.Clean(j.original)
	known := filter.Context{
		Sender: j.Sender.Address, Recipients: addresses(j.Recipients),
		Client: j.Origin.Client.Addr(), Helo: j.Origin.Helo, Authentication: j.authentication.Authentication, Path: j.authentication.Path,
		History: j.history(),
	}
	if err := j.scan(connected, known); err != nil {
		return err
	}
	j.fileReport(connected, known)
	if j.Own {
		j.Sent(j.Message, known.Recipients)
		return j.send(ctx, maillog.Delivered, j.Recipients, true)
	}
	j.askBlocklists(connected, known)
	plan := j.Config.Policy(j.store.Learnt()).Decide(j.verdict, j.cleaned, known)
	j.rulings = plan.Rulings
	if err = j.carryOut(ctx, plan); err == nil {
		j.learn(known, plan)
	}
	return err
}

func (j *job) authenticate(ctx context.Context) {
	if !j.Config.Authentication.Enabled || j.Own {
		return
	}
	ctx, done := j.timeLookups(ctx)
	defer done()
	j.authentication = auth.Verify(ctx, j.Resolver, auth.Message{
		Origin: j.Origin, Sender: j.Sender.Address, FromDomain: message.From(j.original).Domain, Raw: j.original,
		Site: auth.Site{Domains: j.Config.Domains, Forwarders: j.Config.Forwarders, History: j.history()},
	})
	if fault := j.authentication.Fault; fault != nil {
		j.Logger.Error("an authentication check panicked", "cause", fault)
		j.Metrics.Faults.WithLabelValues(monitor.FaultScan).Inc()
	}
}

func (j *job) scan(ctx context.Context, known filter.Context) error {
	var verdict *filter.Verdict
	var took time.Duration
	err := j.Turns.Scan(ctx, j.Body.Size(), j.Config.Limits.ScanTimeout, func(ctx context.Context) {
		start := time.Now()
		if fault := safely.Run(func() error { verdict = j.Scanner.Score(ctx, j.cleaned, known); return nil }); fault != nil {
			j.Logger.Error("the scanner panicked", "error", fault)
			verdict = &filter.Verdict{Unscanned: "the scanner failed: " + fault.Error()}
			verdict.Explain(filter.Finding{Code: filter.CodeUnscanned, Text: verdict.Unscanned})
		}
		took = time.Since(start)
	})
	switch {
	case errors.Is(context.Cause(ctx), errGone):
		return errGone
	case err != nil, ctx.Err() != nil: // a scan that a shutdown cut short is no reason to tag
		return turns.ErrBusy
	}
	if j.verdict = verdict; verdict.Unscanned != "" {
		j.Metrics.Faults.WithLabelValues(monitor.FaultScan).Inc()
	}
	j.Metrics.ScanTime.Observe(took.Seconds())
	j.Metrics.Scores.Observe(verdict.Score)
	return nil
}

// carryOut holds first, because a hold can be taken back and a delivery cannot.
func (j *job) carryOut(ctx context.Context, plan policy.Plan) error {
	switch {
	case plan.Reject:
		return errRejected
	case plan.Defer:
		return errUnscanned
	}
	by := map[filter.Action][]envelope.Recipient{}
	for i, action := range plan.Actions {
		by[action] = append(by[action], j.Recipients[i])
	}
	if err := j.hold(ctx, by[filter.Quarantine], plan.Thresholds); err != nil {
		return storageError{monitor.FaultStore, err}
	}
	err := j.send(ctx, maillog.Delivered, by[filter.Deliver], len(by[filter.Tag]) == 0)
	if err == nil {
		err = j.send(ctx, maillog.Tagged, by[filter.Tag], true)
	}
	switch {
	case j.held == 0:
	case err == nil:
		j.done = append(j.done, group{outcome: maillog.Quarantined, recipients: by[filter.Quarantine]})
	default:
		if err := j.store.Quarantine.Undo(context.WithoutCancel(ctx), j.held); err != nil {
			j.Logger.Warn("a message that was not accepted stays in the quarantine", "id", j.held, "error", err)
		}
		j.held = 0
	}
	return err
}

// results returns our Authentication-Results field, if senders are verified.
func (j *job) results() []stamp.Field {
	if j.authentication.Summary == "" {
		return nil
	}
	return []stamp.Field{{Name: stamp.AuthenticationResults, Value: j.Site.Hostname + "; " + j.authentication.Summary}}
}

func (j *job) received() stamp.Field {
	return stamp.Received(j.Origin.Peer(), j.Site.Hostname, j.start)
}

func (j *job) hold(ctx context.Context, recipients []envelope.Recipient, thresholds policy.Thresholds) (err error) {
	if len(recipients) == 0 {
		return nil
	}
	item := &quarantine.Message{
		Received: j.start, Sender: j.Sender, Raw: j.cleaned, Verdict: j.verdict,
		Arrival:    quarantine.Arrival{Origin: j.Origin, Authentication: j.authentication.Authentication, Path: j.authentication.Path, Sealers: j.sealers()},
		Trace:      stamp.Format(append(j.results(), j.received())...),
		Thresholds: thresholds, ModelVersion: j.Scanner.ModelVersion(),
		FromName: j.fromName(), MessageID: j.messageID(),
	}
	for _, field := range j.results() {
		item.Arrival.AuthenticationResults = field.Value
	}
	for _, recipient := range recipients {
		item.Recipients = append(item.Recipients, quarantine.Recipient{Recipient: recipient})
	}
	j.held, err = j.store.Quarantine.Hold(ctx, item)
	return err
}

func (j *job) send(ctx context.Context, outcome maillog.Outcome, recipients []envelope.Recipient, last bool) error {
	if len(recipients) == 0 {
		return nil
	}
	c := &Copy{Recipients: recipients, Last: last, Received: j.received(), Original: j.original, Site: j.Site, cleaned: j.cleaned}
	status := stamp.Clean
	if outcome == maillog.Tagged && j.verdict.Unscanned != "" {
		status = stamp.Unscanned
	} else if outcome == maillog.Tagged {
		status = stamp.Suspect
	}
	if status != stamp.Clean {
		c.SubjectPrefix = j.Config.SubjectPrefix
	}
	c.Fields = append(stamp.Verdict(status, j.verdict.Score, j.verdict.Reasons), j.results()...)
	id := record.NewID(j.start)
	c.Fields = append(c.Fields, stamp.Field{Name: stamp.ID, Value: id.String()})
	if j.Own && j.verdict.Unscanned+j.verdict.Limit != "" {
		c.Fields = nil // it is not to be tagged, and cannot be called clean
	}
	queueID, err := j.deliver(ctx, c)
	if err == nil {
		j.done = append(j.done, group{outcome, recipients, queueID, id})
	}
	return err
}

func (j *job) fromName() string { return j.verdict.HeadingOf(j.original).From.Name }

// publicID names the message to its sender, who is not told of a hold.
func (j *job) publicID() string {
	if len(j.done) == 0 {
		return ""
	}
	return cmp.Or(j.done[0].queueID, strings.ToUpper(j.held.String()), "unknown")
}
