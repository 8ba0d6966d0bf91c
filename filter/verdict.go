package filter

import (
	"slices"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/past"
)

// Action is what to do with a message.
type Action string

// The actions, from mildest to strictest.
const (
	Deliver    Action = "deliver"
	Tag        Action = "tag"
	Quarantine Action = "quarantine"
)

// Verdict is the judgement of one message. Scores run from 0 to 1; higher is worse.
type Verdict struct {
	Score       float64              `json:"score"`
	Action      Action               `json:"action"`
	Reasons     []string             `json:"reasons"`
	Findings    []Finding            `json:"findings"` // the reasons again, in order, with their codes and weights
	Detectors   Detectors            `json:"detectors"`
	Links       []LinkVerdict        `json:"links"`
	Subject     string               `json:"subject"`
	From        string               `json:"from"` // the bare address in the From field
	Attachments []message.Attachment `json:"attachments,omitempty"`
	// Limit names the structural limit that the message passed. Such a message is held.
	Limit string `json:"limit,omitempty"`
	// Unscanned is the fault of ours that cut the scan short. Such a message is at least tagged.
	Unscanned string `json:"unscanned,omitempty"`
	// Asks lists what the text asks its reader to do, such as "signin" or "pay".
	Asks []string `json:"asks,omitempty"`
	// History says what the site knew of the sender, and Traits is what it may learn. Both need Context.History.
	History []string     `json:"history,omitempty"`
	Traits  *past.Traits `json:"-"`
	// Heading is nil if the parser failed, and in a verdict that was stored.
	Heading *message.Heading `json:"-"`
	// Features is what the score rests on.
	Features *Features `json:"-"`
	// Text is what the message's first body shows, for a search index.
	Text string `json:"-"`
	// Fingerprint is equal for near-identical messages of one campaign.
	Fingerprint uint64 `json:"-"`
}

// Finding is one reason for a verdict.
type Finding struct {
	// Code names the kind of reason. It stays the same from one release to the next, and Text may not.
	Code string `json:"code"`
	// Weight is what the reason added to the score, in log-odds.
	Weight float64 `json:"weight"`
	Text   string  `json:"text"`
}

// The codes of the reasons that add nothing to the score.
const (
	CodeLimit     = "limit"     // the message passes a structural limit
	CodeUnscanned = "unscanned" // a fault cut the scan short
	CodeUnread    = "unread"    // a part could not be read
)

// HeadingOf returns the heading of the message that was scored, which is read again only if the verdict lacks it.
func (v *Verdict) HeadingOf(raw []byte) message.Heading {
	if v.Heading != nil {
		return *v.Heading
	}
	return message.ParseHeader(raw).Heading()
}

// Explain puts a reason first.
func (v *Verdict) Explain(f Finding) {
	v.Reasons, v.Findings = slices.Insert(slices.Clip(v.Reasons), 0, f.Text), slices.Insert(slices.Clip(v.Findings), 0, f)
}

// Detectors holds each detector's own score.
type Detectors struct {
	Keywords float64 `json:"keywords"`
	Semantic float64 `json:"semantic"`
	Text     float64 `json:"text"`
	URL      float64 `json:"url"`
	Page     float64 `json:"page"`
	Signals  float64 `json:"signals"`
}

// URLVerdict is the judgement of one URL.
type URLVerdict struct {
	URL           string             `json:"url"`
	Class         string             `json:"class"`
	Confidence    float64            `json:"confidence"`
	Score         float64            `json:"score"`
	Probabilities map[string]float64 `json:"probabilities"`
	// Error says why the input is not a web address. The other fields are then zero.
	Error string `json:"error,omitempty"`
}

// LinkVerdict is the judgement of one link of a message. URL is its target without wrappers.
type LinkVerdict struct {
	URL        string  `json:"url"`
	Class      string  `json:"class"`
	Confidence float64 `json:"confidence"`
	Score      float64 `json:"score"`
	Text       string  `json:"text,omitempty"`
	Where      string  `json:"where,omitempty"`
	// Host is that of URL, for a search index.
	Host string `json:"-"`

	parsed *link.Link // nil in a verdict that was stored
}

// Target returns the parts of URL. Only the fields that the address itself gives can be relied on: URL, Host, Domain and Kind.
func (v *LinkVerdict) Target() (link.Link, bool) {
	// A link with more wrappers than are removed at once loses some more.
	if v.parsed == nil || v.parsed.Kind == link.Shortener {
		return link.Parse(v.URL)
	}
	return *v.parsed, true
}

// Thresholds turn scores into actions. Tag and Quarantine cut the combined
// score, and a value above 1 is never reached. Each of the others is where that
// detector starts to count against a message, and a value above 1 turns it off.
type Thresholds struct {
	Tag, Quarantine                     float64
	Keywords, Semantic, Text, URL, Page float64
}

// DefaultThresholds returns the thresholds that suit the embedded models.
func DefaultThresholds() Thresholds {
	return Thresholds{Tag: 0.5, Quarantine: 0.9, Keywords: 0.0839, Semantic: 0.566, Text: 0.5, URL: 0.7, Page: 0.5}
}

// Action applies the tag and quarantine thresholds to a verdict, so that one
// scan can serve recipients whose thresholds differ.
func (t Thresholds) Action(v *Verdict) Action {
	switch {
	case v.Score >= t.Quarantine, v.Limit != "" && t.Quarantine <= 1:
		return Quarantine
	case v.Score >= t.Tag, v.Limit != "", v.Unscanned != "":
		return Tag
	}
	return Deliver
}
