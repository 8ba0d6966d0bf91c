package site

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/review/preview"
	"github.com/phishgate/phishgate/internal/review/web"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/store/audit"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

// A page stays quick whatever the message holds. The download has the rest.
const (
	maxShownText   = 30_000
	maxShownRows   = 200
	maxShownBodies = 10
	maxShownMarkup = 2 << 20
)

// An analysis explains a verdict, for a held message and for the Check page alike.
type analysis struct {
	Verdict    *filter.Verdict
	Thresholds policy.Thresholds
	Detectors  []policy.Detector
	FromName   string
	ReplyTo    []string
	Words      []filter.Word
	Subject    []preview.Span
	Texts      []text
	HasMarkup  bool
	// Links are worst first.
	Links     []filter.LinkVerdict
	MoreLinks int
	Headers   []message.Field
	Unread    []string
	// Path is the page below which the preview is served.
	Path string
}

// At returns the analysis with its Path set.
func (a analysis) At(path string) analysis {
	a.Path = path
	return a
}

type text struct {
	Label string
	Spans []preview.Span
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// analyse parses the message, and so must run in a scan slot.
func (s *site) analyse(ctx context.Context, m review.Check) analysis {
	parsed := message.ParseContext(ctx, m.Raw)
	a := analysis{
		Verdict: m.Verdict, Thresholds: m.Thresholds, Detectors: m.Thresholds.Detectors(m.Verdict.Detectors), FromName: parsed.From.Name,
		Words: s.Filter().Words(m.Raw), Headers: first(message.Headers(m.Raw), maxShownRows), Unread: parsed.Unread,
	}
	for _, replyTo := range first(parsed.ReplyTo, maxShownRows) {
		a.ReplyTo = append(a.ReplyTo, replyTo.String())
	}
	a.Subject = preview.Highlight(safetext.Line(safetext.Truncate(cmp.Or(m.Verdict.Subject, "(no subject)"), 300)), a.Words)
	add := func(label, content string) {
		if content != "" {
			a.Texts = append(a.Texts, text{label, preview.Highlight(safetext.Text(safetext.Truncate(content, maxShownText)), a.Words)})
		}
	}
	for _, body := range first(parsed.Bodies, maxShownBodies) {
		label := "Plain text"
		if body.HTML {
			label = "HTML"
		}
		add(cmp.Or(body.Where, label), body.Text)
		add("Hidden from the reader", body.HiddenText)
	}
	a.HasMarkup = markupOf(parsed) != ""
	links := slices.Clone(m.Verdict.Links)
	slices.SortStableFunc(links, func(a, b filter.LinkVerdict) int { return cmp.Compare(b.Score, a.Score) })
	a.Links = first(links, maxShownRows)
	a.MoreLinks = len(links) - len(a.Links)
	return a
}

func markupOf(parsed *message.Message) string {
	var all strings.Builder
	for _, body := range parsed.Bodies {
		if body.Where == "" {
			all.WriteString(body.Markup[:min(len(body.Markup), maxShownMarkup-all.Len())])
		}
	}
	return strings.ToValidUTF8(all.String(), "")
}

type messageView struct {
	Analysis analysis
	// Message has no bytes, since a slow client may keep the page in memory.
	*quarantine.Message
	// Entry is its arrival in the mail log, if that is still there.
	Entry        record.ID
	Size         int
	Checks       []check
	Events       []audit.Event
	CampaignSize int
	Expires      time.Time
	// Unreleased counts the recipients who do not have the message.
	Unreleased int
	Senders    senderForm
	Back       string
}

// inspect works on the message that the path names, within the gateway's memory limit and scan slots.
func (s *site) inspect(v *visit, use func(context.Context, *quarantine.Message)) error {
	id, err := web.PathID(v.r)
	if err != nil {
		return err
	}
	return s.Inspect(v.ctx(), id, use)
}

func (s *site) messagePage(v *visit) error {
	view := messageView{Back: localPath(v.r.URL.Query().Get("back"), "/quarantine")}
	err := s.inspect(v, func(ctx context.Context, m *quarantine.Message) {
		view.Analysis = s.analyse(ctx, review.Check{Raw: m.Raw, Verdict: m.Verdict, Thresholds: m.Thresholds})
		view.Message, view.Size, m.Raw = m, len(m.Raw), nil
	})
	if err != nil {
		return s.explainAbsence(v, err)
	}
	m := view.Message
	view.Checks, view.Expires = checks(m.Arrival.AuthenticationResults), m.Received.Add(s.Config().Retention.Held)
	view.Unreleased = len(m.Recipients) - m.Recipients.Count(quarantine.Released)
	var via []string
	if !m.Arrival.Authentication.Aligned {
		via = m.Arrival.Path.Via
	}
	view.Senders = senderFormFor(v, m.Verdict.From, m.Sender.Address, m.ID, via...)
	if view.Events, err = s.Store.Audit.Events(v.ctx(), audit.Query{Message: m.ID}, pageSize); err != nil {
		return err
	}
	if view.Entry, err = s.Store.Log.OfHeld(v.ctx(), m.ID); err != nil {
		return err
	}
	if view.CampaignSize, err = s.Store.Quarantine.CampaignSize(v.ctx(), m.Campaign, m.State); err != nil {
		return err
	}
	return render(s, v, "message", safetext.Truncate(cmp.Or(m.Verdict.Subject, "(no subject)"), 80), view)
}

// explainAbsence says who removed a message, so that a link from the log never leads nowhere.
func (s *site) explainAbsence(v *visit, cause error) error {
	id, err := web.PathID(v.r)
	if err != nil {
		return cause
	}
	events, _ := s.Store.Audit.Events(v.ctx(), audit.Query{Message: id}, pageSize) // without an audit entry, the original error is shown
	for _, e := range events {
		if e.Action == "delete" || e.Action == "expire" {
			return web.Errorf(http.StatusNotFound, "the message %s was deleted by %s on %s", e.Detail, e.Actor, e.ID.Time().Local().Format("2 Jan 2006 at 15:04"))
		}
	}
	return cause
}

func (s *site) preview(v *visit) error {
	var page string
	err := s.inspect(v, func(ctx context.Context, m *quarantine.Message) { page = previewOf(ctx, m.Raw) })
	if err == nil {
		v.sendPreview(page)
	}
	return err
}

func previewOf(ctx context.Context, raw []byte) string {
	return preview.HTML(markupOf(message.ParseContext(ctx, raw)))
}

func (v *visit) sendPreview(page string) {
	v.w.Header().Set("Content-Security-Policy", preview.Policy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(v.w, page) // the client has gone
}
