// Package pipeline takes a message from its last byte to its answer:
// authenticate, scan, decide for each recipient, hold, deliver, log. The proxy
// and the milter both use it, and differ only in how a copy reaches Postfix.
package pipeline

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/gateway/monitor"
	"github.com/phishgate/phishgate/internal/pipeline/turns"
	"github.com/phishgate/phishgate/internal/policy/dnslist"
	"github.com/phishgate/phishgate/internal/safely"
	"github.com/phishgate/phishgate/internal/smtp/spool"
	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/maillog"
)

// Scanner scores messages. *filter.Filter is one.
type Scanner interface {
	Score(ctx context.Context, raw []byte, c filter.Context) *filter.Verdict
	ModelVersion() string
}

// Settings are what a reload replaces. A message sees one set from start to end.
type Settings struct {
	Config     *config.Config
	Scanner    Scanner
	Resolver   *resolver.Resolver
	Blocklists dnslist.Lists
	// Site comes from Config.
	Site stamp.Site
}

// Pipeline processes messages. It is safe for concurrent use.
type Pipeline struct {
	Logger  *slog.Logger
	Metrics *monitor.Metrics
	// Turns is shared with the review site.
	Turns *turns.Turns
	// Observe, if set, hears of each entry of the mail log.
	Observe func(maillog.Entry)

	store    *store.Store
	settings atomic.Pointer[Settings]
}

// New returns a pipeline that needs Configure before its first message.
func New(c *config.Config, db *store.Store, logger *slog.Logger, metrics *monitor.Metrics) *Pipeline {
	scans := c.Limits.Scans
	if scans == 0 && c.FollowLinks.Enabled {
		scans = 64 // they mostly wait for the network
	} else if scans == 0 {
		scans = 2 * runtime.GOMAXPROCS(0)
	}
	return &Pipeline{
		Logger: logger, Metrics: metrics, store: db,
		Turns: turns.New(scans),
	}
}

// Configure sets what messages from now on are processed with.
func (p *Pipeline) Configure(c *config.Config, scanner Scanner, dns *resolver.Resolver, lists dnslist.Lists) {
	p.settings.Store(&Settings{c, scanner, dns, lists, stamp.Site{Hostname: c.Name(), Domains: c.Domains}})
}

// Settings returns the settings in force.
func (p *Pipeline) Settings() *Settings { return p.settings.Load() }

// Message is a message that has arrived in full.
type Message struct {
	Origin envelope.Origin
	Sender envelope.Sender
	// Recipients are those that Postfix has accepted.
	Recipients []envelope.Recipient
	Body       *spool.Buffer
	// Own is set for the site's own mail, which is delivered whatever its score.
	Own bool
	// QueueID is known beforehand only to a milter.
	QueueID string
	// Conn, if set, is the connection on which the answer is awaited. A slow scan stops when its peer hangs up.
	Conn net.Conn
}

// Copy is a message as some of its recipients are to get it.
type Copy struct {
	Recipients []envelope.Recipient
	// Last is set if no other copy follows.
	Last bool
	// Fields go before the header. Received does too, unless Postfix saw the client itself.
	Fields   []stamp.Field
	Received stamp.Field
	// SubjectPrefix, if any, goes before the subject.
	SubjectPrefix string
	// Original is the message as it arrived, and Site tells which of its fields are forged.
	Original []byte
	Site     stamp.Site

	cleaned []byte
}

// Content returns the copy with all its changes made.
func (c *Copy) Content() io.Reader {
	raw := c.cleaned
	if c.SubjectPrefix != "" {
		raw = stamp.PrefixSubject(raw, c.SubjectPrefix)
	}
	header := append(stamp.Format(c.Fields...), stamp.Format(c.Received)...)
	return &net.Buffers{header, raw} // unlike io.MultiReader, it copies without a buffer
}

// Deliver hands a copy to Postfix and returns its queue ID. An error that is an
// *envelope.Reply goes to the sender as it is; any other defers the message.
type Deliver func(context.Context, *Copy) (queueID string, err error)

// Process deals with a message and returns the answer for its sender, which is
// 250 only if each recipient's copy is with Postfix or synced to the quarantine.
func (p *Pipeline) Process(ctx context.Context, m *Message, deliver Deliver) *envelope.Reply {
	GrowStack()
	j := &job{Pipeline: p, Settings: p.Settings(), Message: m, deliver: deliver, start: time.Now(), verdict: &filter.Verdict{}}
	err := safely.Run(func() error { return j.run(ctx) })
	if fault, ok := errors.AsType[*safely.Panic](err); ok {
		p.Logger.Error("processing a message panicked", "error", fault)
		p.Metrics.Faults.WithLabelValues(monitor.FaultScan).Inc()
		err = errUnscanned
	}
	reply := envelope.NewReply(250, "2.0.0 Ok: queued as "+j.publicID())
	if err != nil {
		reply = p.Refusal(err)
	}
	// The mail has gone its way, so a fault here must not change the answer.
	if fault := safely.Run(func() error { j.record(reply, err); return nil }); fault != nil {
		p.Logger.Error("logging a message panicked", "error", fault)
	}
	return reply
}
