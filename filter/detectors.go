package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/model/combiner"
	"github.com/phishgate/phishgate/model/url"
)

// Detector is a model with a score and a threshold of its own.
type Detector struct {
	// Name is its key in the settings and in JSON, and the code of its reason.
	Name string
	// About says what it looks at, for an admin.
	About string
	// Score and Threshold find its fields.
	Score     func(*Detectors) *float64
	Threshold func(*Thresholds) *float64

	// inputs bound the weights of its margin. A floor makes the threshold act even where other
	// detectors would do the work; a ceiling distrusts what is known to carry badly to other mail.
	inputs []input
	reason func(*judgement) string
}

var detectors = []Detector{
	{
		Name: "keywords", About: "How many of the words are typical of phishing",
		Score: func(d *Detectors) *float64 { return &d.Keywords }, Threshold: func(t *Thresholds) *float64 { return &t.Keywords },
		inputs: []input{{alone, 0.3, 0.4}}, reason: (*judgement).keywordReason,
	},
	{
		Name: "semantic", About: "How close the meaning is to that of known phishing",
		Score: func(d *Detectors) *float64 { return &d.Semantic }, Threshold: func(t *Thresholds) *float64 { return &t.Semantic },
		inputs: []input{{alone, 0.3, 0.6}}, reason: (*judgement).semanticReason,
	},
	{
		Name: "text", About: "How much the wording reads like phishing or fraud",
		Score: func(d *Detectors) *float64 { return &d.Text }, Threshold: func(t *Thresholds) *float64 { return &t.Text },
		inputs: []input{{alone, 0.2, 0.3}, {scam, 0, 1}}, reason: (*judgement).textReason,
	},
	{
		Name: "url", About: "How much the worst link looks like phishing or malware",
		Score: func(d *Detectors) *float64 { return &d.URL }, Threshold: func(t *Thresholds) *float64 { return &t.URL },
		inputs: []input{{alone, 0.1, 0.3}, {bait, 0, 0.45}}, reason: (*judgement).linkReason,
	},
	{
		Name: "page", About: "How much an attached or visited page looks like a phishing page",
		Score: func(d *Detectors) *float64 { return &d.Page }, Threshold: func(t *Thresholds) *float64 { return &t.Page },
		inputs: []input{{alone, 0.6, 1}}, reason: (*judgement).pageReason,
	},
}

// AllDetectors returns every detector that has a threshold. The caller must not change the slice.
func AllDetectors() []Detector { return detectors }

// off reports whether a threshold is one that no score reaches.
func off(threshold float64) bool { return threshold > 1 }

// margin is how far a score lies above its threshold, in log-odds. A lower score
// earns no credit, since innocent words and links cost a phisher nothing.
func margin(score, threshold float64) float64 {
	if off(threshold) {
		return 0
	}
	return max(0, combiner.Logit(score)-combiner.Logit(threshold))
}

func (j *judgement) textReason() string {
	where := ""
	if j.wording.Where != "" {
		where = " of " + j.wording.Where
	}
	return fmt.Sprintf("the wording%s reads like phishing or fraud, %.2f", where, j.verdict.Detectors.Text)
}

func (j *judgement) keywordReason() string {
	const shown = 5
	var words []string
	for _, match := range j.matches {
		words = append(words, match.Word)
	}
	list := ""
	if len(words) > 0 {
		list = " (" + strings.Join(words[:min(len(words), shown)], ", ") + ")"
	}
	return fmt.Sprintf("uses phishing keywords%s, %.2f", list, j.verdict.Detectors.Keywords)
}

func (j *judgement) semanticReason() string {
	return fmt.Sprintf("its meaning is close to known phishing, %.2f", j.verdict.Detectors.Semantic)
}

func (j *judgement) linkReason() string {
	l, class := j.worstLink, url.Classes[url.Phishing]
	if slices.ContainsFunc(j.verdict.Links, func(v LinkVerdict) bool { return v.URL == l.URL && v.Class == url.Classes[url.Malware] }) {
		class = url.Classes[url.Malware]
	}
	return fmt.Sprintf("%s looks like %s, %.2f", l.Describe(), class, l.Score)
}

func (j *judgement) pageReason() string {
	return fmt.Sprintf("%s looks like a phishing page, %.2f", cmp.Or(j.pageWhere, "the message"), j.verdict.Detectors.Page)
}
