package tune

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/cli/eval"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/model/metrics"
)

// The least shares of the phishing that is flagged and held now that new thresholds
// must keep. Mail that is no longer held is still tagged, so that loss may be larger.
const (
	keepFlagged = 0.75
	keepHeld    = 0.25
)

// Suspect is a message that was given as legitimate and scores like phishing.
type Suspect struct {
	Name    string  `json:"name"`
	Score   float64 `json:"score"`
	Subject string  `json:"subject"`
}

// refuseHarm withdraws a recommendation that would miss much more phishing. A few phishing
// messages among the legitimate ones use up the budget, and push a threshold to the very top.
func (r *Result) refuseHarm(samples []sample, onlyHeld bool) {
	// Thresholds that were set too low are no measure of what should be caught.
	defaults := filter.DefaultThresholds()
	flagged := r.scores.At(max(r.Before.Flagged.Threshold, defaults.Tag))
	held := r.scores.At(max(r.Before.Held.Threshold, defaults.Quarantine))
	refuse := func(verb string, now, tuned metrics.Confusion) {
		r.withdraw(fmt.Sprintf("Nothing is recommended: the budget needs a threshold of %s, which would %s %.1f%% of the phishing, where %s would %s %.1f%%.",
			eval.Threshold(tuned.Threshold), verb, 100*tuned.Recall(), eval.Threshold(now.Threshold), verb, 100*now.Recall()))
		r.findSuspects(samples, now.Threshold)
	}
	switch auc := r.scores.Curve().AUC(); {
	case auc < 0.6:
		r.withdraw(fmt.Sprintf("Nothing is recommended: the phishing scores hardly above the legitimate mail (AUC %.2f). Are the labels swapped?", auc))
		r.findSuspects(samples, flagged.Threshold)
	case r.After.Flagged.Recall() < keepFlagged*flagged.Recall():
		refuse("flag", flagged, r.After.Flagged)
	// Someone looked at each released message, so there the labels are not in doubt.
	case r.After.Held.Recall() < keepHeld*held.Recall() && !onlyHeld:
		refuse("hold", held, r.After.Held)
	}
}

func (r *Result) withdraw(why string) {
	r.Enough, r.Changes, r.After, r.Notes = false, []Change{}, r.Before, []string{why}
}

func (r *Result) findSuspects(samples []sample, threshold float64) {
	for _, s := range samples {
		if !s.phish && s.combined >= threshold {
			r.Suspects = append(r.Suspects, Suspect{s.name, s.combined, s.subject})
		}
	}
	slices.SortStableFunc(r.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Score, a.Score) })
}

func (r *Result) writeSuspects(table io.Writer) {
	const shown = 20
	if len(r.Suspects) == 0 {
		return
	}
	fmt.Fprintln(table, "\nThese messages were given as legitimate and score like phishing. Move out those that are phishing or spam,\n"+
		"and tune again. If all are legitimate, raise the budget or set the thresholds by hand.")
	for _, s := range r.Suspects[:min(len(r.Suspects), shown)] {
		fmt.Fprintf(table, "  %.4f  %s  %.60s\n", s.Score, safetext.Line(s.Name), safetext.Line(s.Subject))
	}
	if more := len(r.Suspects) - shown; more > 0 {
		fmt.Fprintf(table, "  and %d more, which --json lists\n", more)
	}
}
