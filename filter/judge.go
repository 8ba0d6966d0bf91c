package filter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/signals"
	"github.com/phishgate/phishgate/model/combiner"
)

// judgement is the state of one weighing.
type judgement struct {
	*Filter
	Evidence
	findings  []signals.Finding
	worstLink *signals.Link
}

// Judge sets the evidence beside the context, and weighs it under the detectors'
// thresholds. It leaves the verdict's Action to the caller.
func (f *Filter) Judge(e *Evidence, t Thresholds, c Context) *Verdict {
	j := &judgement{Filter: f, Evidence: *e}
	v := &j.verdict
	v.Features = &Features{Scores: v.Detectors, Formal: e.facts.Formal, Scam: e.scam, Asks: e.facts.Asks.Highest(), Signals: make(map[string]float64)}
	v.Features.Scores.URL = 0
	if err := guard(func() error { j.findSignals(t, c); return nil }); err != nil {
		v.Unscanned = "the signals failed: " + err.Error()
	}
	values := v.Features.Values(t)
	v.Score = combiner.Sigmoid(f.combiner.Logit(values))
	j.explain(t, values)
	if v.Links == nil {
		v.Links = []LinkVerdict{}
	}
	return new(*v)
}

func (j *judgement) findSignals(t Thresholds, c Context) {
	facts := &j.facts
	facts.Context, facts.Links = c, slices.Clone(facts.Links)
	// A detector that is off has no effect, through the signals either.
	if off(t.URL) {
		facts.Sender.Score = 0
		for i := range facts.Links {
			facts.Links[i].Score = 0
		}
	}
	if off(t.Text) {
		facts.Digest, facts.Formal = 0, 0
	}
	j.findings = signals.Find(facts)
	j.verdict.History, j.verdict.Traits = facts.Acquaintance(), facts.Traits
	x := j.verdict.Features
	for _, finding := range j.findings {
		x.Signals[finding.Code] = finding.Strength
	}
	j.worstLink, x.Scores.URL = facts.WorstLink()
}

const (
	worthNaming = 0.25 // the log-odds from which evidence is listed
	maxReasons  = 12
)

// explain lists what kept the message from being read, then what counts against it, heaviest first.
func (j *judgement) explain(t Thresholds, values []float64) {
	v := &j.verdict
	against := make([]Finding, 0, 2*maxReasons)
	for _, d := range detectors {
		// A detector past its threshold is always named, however little it adds.
		if margin(*d.Score(&v.Features.Scores), *d.Threshold(&t)) > 0 {
			against = append(against, Finding{d.Name, j.weightOf(d.Name, values), d.reason(j)})
		}
	}
	var fromSignals float64
	for _, s := range j.findings {
		weight := j.weightOf(s.Code, values)
		fromSignals += weight
		// So is a request, if the message is flagged: it is what a reviewer has to judge.
		if weight >= worthNaming || strings.HasPrefix(s.Code, signals.AsksPrefix) && v.Score >= t.Tag {
			against = append(against, Finding{s.Code, weight, s.Reason})
		}
	}
	// For display only: the offset makes a message without signals read low.
	const noSignals = -2
	v.Detectors.Signals = combiner.Sigmoid(noSignals + fromSignals)

	slices.SortStableFunc(against, func(a, b Finding) int { return cmp.Compare(b.Weight, a.Weight) })
	v.Findings = []Finding{}
	if v.Limit != "" {
		v.Findings = append(v.Findings, Finding{Code: CodeLimit, Text: "passes a structural limit: " + v.Limit})
	}
	if v.Unscanned != "" {
		v.Findings = append(v.Findings, Finding{Code: CodeUnscanned, Text: "not fully scanned: " + v.Unscanned})
	}
	v.Findings = append(v.Findings, against[:min(len(against), maxReasons)]...)
	for _, why := range j.facts.Message.Unread {
		v.Findings = append(v.Findings, Finding{Code: CodeUnread, Text: why})
	}
	v.Reasons = make([]string, len(v.Findings))
	for i, finding := range v.Findings {
		v.Reasons[i] = finding.Text
	}
}
