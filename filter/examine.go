package filter

import (
	"context"
	"fmt"

	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals"
	"github.com/phishgate/phishgate/keywords"
)

// Evidence is what the parser and the models found in a message, before any context or threshold is applied.
type Evidence struct {
	verdict   Verdict // all but the score, the action and the reasons
	facts     signals.Facts
	scam      float64          // see Features
	wording   passage          // the one that gave the text's score
	matches   []keywords.Match // in the wording
	pageWhere string           // names the part that gave the page's
}

// scan is the state of one examination.
type scan struct {
	*Filter
	*Evidence
}

// Examine parses a message and runs the detectors on it.
func (f *Filter) Examine(ctx context.Context, raw []byte) *Evidence {
	return f.examine(ctx, func() *message.Message { return message.ParseContext(ctx, raw) })
}

// ExamineParsed is Examine for a message that is already parsed.
func (f *Filter) ExamineParsed(ctx context.Context, m *message.Message) *Evidence {
	return f.examine(ctx, func() *message.Message { return m })
}

func (f *Filter) examine(ctx context.Context, parse func() *message.Message) *Evidence {
	s := &scan{f, &Evidence{facts: signals.Facts{Lists: f.lists, Message: &message.Message{}}}}
	// The text and the links are scored even when time has run out: their cost has a small bound.
	for _, step := range [...]struct {
		name string
		run  func() error
	}{
		{"parser", func() error { s.takeMessage(parse()); return nil }},
		{"text detectors", func() error { s.readText(); return nil }},
		{"link detector", func() error { s.readLinks(ctx); return nil }},
		{"page detector", func() error { return s.readPages(ctx) }},
		{"link follower", func() error { return s.followLinks(ctx) }},
	} {
		// One broken detector leaves the others to do what they can.
		if err := guard(step.run); err != nil {
			s.verdict.Unscanned = fmt.Sprintf("the %s failed: %v", step.name, err)
		}
		if ctx.Err() != nil && s.verdict.Unscanned == "" {
			s.verdict.Unscanned = "the scan ran out of time in the " + step.name
		}
	}
	return s.Evidence
}

func guard(run func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
	}()
	return run()
}

func (s *scan) takeMessage(m *message.Message) {
	s.facts.Message = m
	s.verdict = Verdict{Subject: m.Subject, From: m.From.String(), Attachments: m.Attachments, Limit: m.Limit, Heading: new(m.Heading())}
	if len(m.Bodies) > 0 {
		s.verdict.Text = m.Bodies[0].Text
	}
}

func (s *scan) readPages(ctx context.Context) error {
	// A message seldom has more than one page, and each costs as much as the rest of the scan.
	const maxPages = 16
	pages := 0
	for i := range s.facts.Message.Bodies {
		// The page model knows web pages. A message's own HTML is not one, unless it asks for a password.
		body := &s.facts.Message.Bodies[i]
		if body.Page == nil || body.Where == "" && !body.Page.Password {
			continue
		}
		if pages++; pages > maxPages || ctx.Err() != nil {
			s.facts.Message.Skipped = true
			break
		}
		if err := s.readPage(body); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) readPage(body *message.Body) error {
	score, err := s.pageScore(body)
	if score > s.verdict.Detectors.Page {
		s.verdict.Detectors.Page, s.pageWhere = score, body.Where
	}
	return err
}
