// Package tune sweeps the thresholds over a site's own labelled mail, recommends
// values for a false-positive budget, and writes them into the configuration.
package tune

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/keywords"
	"github.com/phishgate/phishgate/model/metrics"
	"github.com/phishgate/phishgate/semantic"
)

// Budget is the largest share of legitimate mail that may be flagged, and that may be held.
type Budget struct{ Flagged, Held Rate }

// Result is what tuning found.
type Result struct {
	Phish int `json:"phish"`
	Ham   int `json:"ham"`
	// Enough is false if nothing can be recommended: there is too little mail, or the result would miss much more phishing.
	Enough bool `json:"enough"`
	// Changes are the settings that should differ from the configuration's.
	Changes []Change `json:"changes"`
	// Before and After are the outcomes without and with the changes.
	Before     Outcome           `json:"before"`
	After      Outcome           `json:"after"`
	Breakpoint metrics.Confusion `json:"breakpoint"`
	Detectors  []*Detector       `json:"detectors"`
	Notes      []string          `json:"notes"`
	// Suspects are the messages behind a result that would miss much more phishing, highest score first.
	Suspects []Suspect `json:"suspects,omitempty"`

	budget Budget
	scores metrics.Scores // combined, with the changes
}

// Outcome is what the two thresholds on the combined score do.
type Outcome struct {
	Flagged metrics.Confusion `json:"flagged"`
	Held    metrics.Confusion `json:"held"`
}

// Change is a new value for a setting.
type Change struct {
	Section string  `json:"section"`
	Key     string  `json:"key"`
	From    float64 `json:"from"`
	To      float64 `json:"to"`
}

// Detector is the sweep of one of the two keyword detectors.
type Detector struct {
	Name string `json:"name"`
	// Now is the configured number of keywords, 0 for the model's own, at the configured threshold.
	Now keywords.Trial `json:"now"`
	// Trials holds each number of keywords at its breakpoint, the configured number first.
	Trials []keywords.Trial `json:"trials"`
	Best   keywords.Trial   `json:"best"`

	scores metrics.Scores // with the best number
}

// sample is one message's scores.
type sample struct {
	name, subject string
	phish         bool
	combined      float64
	similarities  [2][]float64 // by detector, then by number of keywords
}

// Run scores the mail with the configured settings and, if the keyword detectors
// can do better, once more with their new ones, since those move the combined score.
func Run(ctx context.Context, cfg *config.Config, mail Mail, budget Budget) (*Result, error) {
	if budget.Held > budget.Flagged {
		budget.Held = budget.Flagged // what is held is flagged too
	}
	options := cfg.FilterOptions()
	counts := [2][]int{append([]int{options.Keywords}, keywords.Counts()...), append([]int{options.SemanticKeywords}, semantic.Counts()...)}
	samples, err := score(ctx, options, mail, counts)
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return nil, errors.New("too little data: no message has been released or confirmed yet; name labelled mail with --phish and --ham")
	}
	r := &Result{budget: budget, Changes: []Change{}, Notes: []string{}, Detectors: []*Detector{
		sweep("keywords", samples, 0, counts[0], options.Thresholds.Keywords),
		sweep("semantic", samples, 1, counts[1], options.Thresholds.Semantic),
	}}
	if r.scores, err = mail.combined(ctx, samples); err != nil {
		return nil, err
	}
	r.Before = r.outcome(cfg.Thresholds.Cuts)
	r.After, r.Phish, r.Ham = r.Before, len(r.scores.Positive), len(r.scores.Negative)
	if r.Enough = r.checkAmount(); r.Enough {
		if mail.onlyHeld() {
			r.noteOnlyHeld()
		} else if samples, err = r.tryDetectors(ctx, options, mail, samples); err != nil {
			return nil, err
		}
		r.recommendCuts(cfg.Thresholds.Cuts, mail.onlyHeld())
		r.refuseHarm(samples, mail.onlyHeld())
	}
	r.Breakpoint = r.scores.Curve().Breakpoint()
	return r, nil
}

func score(ctx context.Context, options filter.Options, mail Mail, counts [2][]int) ([]sample, error) {
	f, err := filter.New(options)
	if err != nil {
		return nil, err
	}
	return mail.each(ctx, func(name string, raw []byte, auth filter.Authentication, phish bool) sample {
		evidence := f.Examine(ctx, raw)
		v := f.Judge(evidence, options.Thresholds, filter.Context{Authentication: auth})
		// A clone, so that the parsed message is not kept.
		s := sample{name: name, subject: strings.Clone(v.Subject), phish: phish, combined: v.Score}
		if counts[0] != nil {
			s.similarities[0], s.similarities[1] = f.Similarities(evidence, counts[0], counts[1])
		}
		return s
	})
}

// worthwhile is the gain in balanced accuracy, or loss in recall, that is more than noise.
const worthwhile = 0.005

func sweep(name string, samples []sample, detector int, counts []int, threshold float64) *Detector {
	d := &Detector{Name: name}
	for i, count := range counts {
		var scores metrics.Scores
		for _, s := range samples {
			scores.Add(s.similarities[detector][i], s.phish)
		}
		point := scores.Curve().Breakpoint()
		trial := keywords.Trial{Count: count, Threshold: rounded(scores, point), BalancedAccuracy: point.BalancedAccuracy()}
		d.Trials = append(d.Trials, trial)
		if i == 0 {
			d.Now = keywords.Trial{Count: count, Threshold: threshold, BalancedAccuracy: scores.At(threshold).BalancedAccuracy()}
		}
		if i == 0 || trial.BalancedAccuracy > max(d.Best.BalancedAccuracy, d.Trials[0].BalancedAccuracy+worthwhile) {
			d.Best, d.scores = trial, scores
		}
	}
	return d
}

// tryDetectors recommends the keyword detectors' best settings, unless the filter as a whole does worse with them.
// It returns the samples under the settings that it recommends.
func (r *Result) tryDetectors(ctx context.Context, options filter.Options, mail Mail, before []sample) ([]sample, error) {
	var changes []Change
	counts := []*int{&options.Keywords, &options.SemanticKeywords}
	thresholds := []*float64{&options.Thresholds.Keywords, &options.Thresholds.Semantic}
	for i, d := range r.Detectors {
		if d.Now.Threshold > 1 || d.Best.BalancedAccuracy <= d.Now.BalancedAccuracy+worthwhile {
			continue // switched off, or good as it is
		}
		*counts[i], *thresholds[i] = d.Best.Count, d.Best.Threshold
		changes = append(changes, Change{"thresholds", d.Name, d.Now.Threshold, d.Best.Threshold},
			Change{"keyword_counts", d.Name, float64(d.Now.Count), float64(d.Best.Count)})
	}
	if len(changes) == 0 {
		return before, nil
	}
	mail.Notices = nil // they were given on the first reading
	samples, err := score(ctx, options, mail, [2][]int{})
	if err != nil {
		return nil, err
	}
	scores, err := mail.combined(ctx, samples)
	if err != nil {
		return nil, err
	}
	recall := func(s metrics.Scores) float64 { return s.Curve().Within(float64(r.budget.Flagged)).Recall() }
	if recall(scores) < recall(r.scores)-worthwhile {
		r.note("The keyword detectors keep their settings: at their own breakpoints the combined score would catch %.1f%% within the budget, not %.1f%%.",
			100*recall(scores), 100*recall(r.scores))
		return before, nil
	}
	r.scores, r.Changes = scores, slices.DeleteFunc(changes, func(c Change) bool { return c.From == c.To })
	return samples, nil
}
