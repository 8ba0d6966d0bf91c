package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
)

// maxLogged bounds each text that a sender chose, in characters.
const maxLogged = 1000

// record writes the message's one log line, its entries in the mail log, and its metrics.
func (j *job) record(reply *envelope.Reply, err error) {
	groups, level := j.done, slog.LevelInfo
	if err != nil {
		rest := group{outcome: maillog.Rejected, recipients: j.unserved()}
		if !reply.Permanent() {
			rest.outcome, level = maillog.Deferred, slog.LevelWarn
		}
		groups = append(groups, rest)
	}
	var outcomes, queueIDs []string
	for i, g := range groups {
		j.Metrics.Messages.WithLabelValues(string(g.outcome)).Inc()
		entry := j.entry(g, err)
		entry.Extra = i < len(groups)-1
		j.store.Log.Add(entry)
		if j.Observe != nil {
			j.Observe(entry)
		}
		outcomes = append(outcomes, string(g.outcome))
		if g.queueID != "" {
			queueIDs = append(queueIDs, g.queueID)
		}
	}
	took := time.Since(j.start)
	j.Metrics.MessageTime.Observe(took.Seconds())

	line := make([]slog.Attr, 0, 16)
	text := func(key, value string) {
		if value != "" {
			line = append(line, slog.String(key, safetext.Line(safetext.Truncate(value, maxLogged))))
		}
	}
	text("outcome", strings.Join(outcomes, ","))
	line = append(line, slog.Float64("score", math.Round(j.verdict.Score*1e4)/1e4))
	text("queue_id", cmp.Or(strings.Join(queueIDs, ","), j.QueueID))
	text("quarantine_id", j.held.String())
	text("client", quarantine.Arrival{Origin: j.Origin}.ClientIP())
	text("helo", j.Origin.Helo)
	if relay := j.Origin.Relay; relay != nil {
		text("relay", relay.Client.Addr().String())
	}
	text("from", "<"+j.Sender.Address+">")
	text("to", strings.Join(addresses(j.Recipients), ","))
	text("authentication", j.authentication.Summary)
	text("forwarder", j.authentication.Path.Forwarder)
	text("reasons", strings.Join(j.verdict.Reasons, "; "))
	text("findings", codes(j.verdict.Findings))
	if j.Config.Log.Format == "json" {
		line = append(line, j.forSIEM()...)
	}
	if err != nil {
		text("error", err.Error())
	}
	line = append(line, slog.Int("reply", reply.Code), slog.Int64("bytes", j.Body.Size()), slog.Float64("ms", float64(took.Microseconds())/1e3))
	j.Logger.LogAttrs(context.Background(), level, "message", line...)
}

// codes writes findings as code:weight, in the order of the reasons.
func codes(findings []filter.Finding) string {
	all := make([]string, len(findings))
	for i, f := range findings {
		all[i] = f.Code + ":" + strconv.FormatFloat(f.Weight, 'f', 2, 64)
	}
	return strings.Join(all, ",")
}

// unserved returns the recipients who have no copy. After a failure, at most one group has.
func (j *job) unserved() []envelope.Recipient {
	if len(j.done) == 0 {
		return j.Recipients
	}
	return slices.DeleteFunc(slices.Clone(j.Recipients), func(r envelope.Recipient) bool {
		return slices.Contains(j.done[0].recipients, r)
	})
}

func (j *job) entry(g group, err error) maillog.Entry {
	e := maillog.Entry{
		ID: g.id, Time: j.start, Client: quarantine.Arrival{Origin: j.Origin}.ClientIP(), Sender: j.Sender.Address,
		From: j.verdict.From, Subject: j.verdict.Subject, Score: j.verdict.Score, Reasons: j.verdict.Reasons, Findings: j.verdict.Findings,
		Recipients: addresses(g.recipients), Outcome: g.outcome, FromName: j.fromName(), MessageID: j.messageID(),
		Basis: maillog.NewBasis(j.verdict, j.Config.Thresholds.Filter(), j.Own),
		Marks: maillog.NewMarks(j.verdict, filter.Context{Authentication: j.authentication.Authentication, Path: j.authentication.Path}),
	}
	if e.Basis.Rulings = j.rulings; len(g.recipients) < len(j.Recipients) {
		e.Basis.Everyone = addresses(j.Recipients)
	}
	e.Sealers = j.sealers()
	switch g.outcome {
	case maillog.Quarantined:
		e.Held = j.held
	case maillog.Rejected, maillog.Deferred:
		e.Reply = err.Error()
	default:
		e.Reply = "queued as " + g.queueID
	}
	return e
}

func (j *job) messageID() string {
	for field := range stamp.Spans(j.original) {
		if field.Is("Message-ID") {
			return string(field.Value[:min(len(field.Value), maxLogged)])
		}
	}
	return ""
}

func addresses(recipients []envelope.Recipient) []string {
	all := make([]string, len(recipients))
	for i, r := range recipients {
		all[i] = r.Address
	}
	return all
}
