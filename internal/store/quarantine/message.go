package quarantine

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store/record"
)

// ErrNotFound means that no message has the ID.
var ErrNotFound = errors.New("no such message in the quarantine: it may have been deleted or have expired")

// State is how far the review of a message, or of one recipient's copy, has got.
// A message is Held as long as any of its recipients is.
type State string

// The states.
const (
	Held      State = "held"
	Released  State = "released"
	Confirmed State = "confirmed" // as phishing
	// discarded is a deletion that can still be undone. No reader sees such a message.
	discarded State = "discarded"
)

// States lists every state.
func States() []State { return []State{Held, Released, Confirmed} }

// Label is what the last review decision said about a message.
type Label string

// The labels.
const (
	Honest   Label = "honest"
	Phishing Label = "phishing"
	// unlabelled is for a change of state that is no review decision.
	unlabelled Label = ""
)

// Message is a mail with all that is needed to judge it and to send it on.
type Message struct {
	// Received is when it arrived. Hold takes the zero time for now.
	Received   time.Time
	Arrival    Arrival
	Sender     envelope.Sender
	Recipients Recipients
	// Trace holds the header fields that the gateway made on arrival, with CRLF line ends.
	Trace []byte
	// Raw holds the bytes that were scored.
	Raw          []byte
	Verdict      *filter.Verdict
	Thresholds   policy.Thresholds
	ModelVersion string
	// FromName is the sender's display name. MessageID is only indexed.
	FromName, MessageID string

	// The store sets the rest.
	ID    record.ID
	State State
	// Copies is how often the sender has offered this very message.
	Copies   int
	Campaign int64
}

// Arrival is how a message reached the gateway.
type Arrival struct {
	envelope.Origin
	// AuthenticationResults is the value of the header field of that name.
	AuthenticationResults string `json:"authentication_results"`
	// Authentication and Path are what the filter was told.
	Authentication filter.Authentication `json:"authentication"`
	Path           filter.Path           `json:"path,omitzero"`
	// Sealers are the domains of a valid ARC chain.
	Sealers []string `json:"sealers,omitempty"`
}

// ClientIP returns the client's address without its port, or nothing if it is unknown.
func (a Arrival) ClientIP() string {
	if !a.Client.IsValid() {
		return ""
	}
	return a.Client.Addr().String()
}

// Recipient is one envelope recipient of a held message.
type Recipient struct {
	envelope.Recipient

	// The store sets the rest.
	State State `json:"state"`
	// Note is Postfix's answer to the last release, or why that failed.
	Note string `json:"note,omitempty"`
	// Releasing is true while some process is sending this copy.
	Releasing bool `json:"releasing,omitempty"`
	// InDoubt is true if a release has no known end, so that the recipient may have the message already.
	InDoubt bool `json:"in_doubt,omitempty"`
	// Requested is true if the recipient has asked for a release that is not yet decided.
	Requested bool `json:"requested,omitempty"`

	message, claim record.ID
	position       int
	requested      int64
}

// details is the part of a message that is stored as JSON.
type details struct {
	Arrival      Arrival           `json:"arrival"`
	Mail         envelope.Sender   `json:"mail"`
	Verdict      *filter.Verdict   `json:"verdict"`
	Thresholds   policy.Thresholds `json:"thresholds"`
	ModelVersion string            `json:"model_version"`
}

func (m *Message) details() details {
	return details{Arrival: m.Arrival, Mail: m.Sender, Verdict: m.Verdict, Thresholds: m.Thresholds, ModelVersion: m.ModelVersion}
}

// stored leaves out the reasons and the findings, which have columns of their own.
func (d details) stored() (string, error) {
	short := *d.Verdict
	short.Reasons, short.Findings, d.Verdict = nil, nil, &short
	encoded, err := json.Marshal(d)
	return string(encoded), err
}

// Context returns what the filter was told when the message arrived, for the recipients that it is held for.
func (m *Message) Context() filter.Context {
	return filter.Context{
		Sender: m.Sender.Address, Recipients: m.Recipients.Addresses(),
		Client: m.Arrival.Client.Addr(), Helo: m.Arrival.Helo, Authentication: m.Arrival.Authentication, Path: m.Arrival.Path,
	}
}

// Summary is what a list shows of a message.
type Summary struct {
	ID       record.ID `json:"id"`
	Received time.Time `json:"received"`
	State    State     `json:"state"`
	Subject  string    `json:"subject"`
	// Sender is the envelope's and From the header's.
	Sender     string   `json:"sender"`
	From       string   `json:"from"`
	FromName   string   `json:"from_name"`
	Recipients []string `json:"recipients"`
	Score      float64  `json:"score"`
	Reasons    []string `json:"reasons"`
	// Findings is empty for a message that was held before reasons had codes.
	Findings  []filter.Finding `json:"findings"`
	Requested bool             `json:"requested"`
	Campaign  int64            `json:"campaign,string"`
	// RecipientStates show who has the message, whatever its own state.
	RecipientStates Recipients `json:"recipient_states"`
	// Alike describes the messages that this one stands for. Only Campaigns sets it.
	Alike Alike `json:"-"`
}

// Address returns the From address, or the envelope sender if there is none.
func (s Summary) Address() string { return cmp.Or(s.From, s.Sender) }

// Alike sums up a campaign.
type Alike struct {
	Size int
	// Mixed is true if its latest messages have several From addresses.
	Mixed bool
	// InDoubt is true if that holds for any copy of any of them.
	InDoubt bool
}

// Report is all that is known of a message but its bytes, as commands and the API show it.
type Report struct {
	Summary
	details
	Copies int `json:"copies"`
	Size   int `json:"size"`
}

// Report describes the message.
func (m *Message) Report() Report {
	summary := Summary{
		ID: m.ID, Received: m.Received, State: m.State, Subject: m.Verdict.Subject, Sender: m.Sender.Address,
		From: m.Verdict.From, FromName: m.FromName, Score: m.Verdict.Score, Reasons: m.Verdict.Reasons, Findings: m.Verdict.Findings, Campaign: m.Campaign,
		RecipientStates: m.Recipients,
	}
	for _, r := range m.Recipients {
		summary.Recipients = append(summary.Recipients, r.Address)
		summary.Requested = summary.Requested || r.Requested
	}
	return Report{Summary: summary, details: m.details(), Copies: m.Copies, Size: len(m.Raw)}
}
