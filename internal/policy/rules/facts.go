package rules

import (
	"fmt"
	"net/netip"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/envelope"
)

// Facts are what a condition can name. docs/policy.md lists them, and users rely on each.
type Facts struct {
	Subject    string   `expr:"subject"`
	From       string   `expr:"from"`
	FromName   string   `expr:"from_name"`
	FromDomain string   `expr:"from_domain"`
	ReplyTo    []string `expr:"reply_to"`
	To         []string `expr:"to"`

	Sender     string   `expr:"sender"`
	Recipient  string   `expr:"recipient"`
	Recipients []string `expr:"recipients"`
	Client     string   `expr:"client"`
	Helo       string   `expr:"helo"`
	Auth       Auth     `expr:"auth"`
	History    History  `expr:"history"`

	Size        int          `expr:"size"`
	Links       []Link       `expr:"links"`
	Attachments []Attachment `expr:"attachments"`

	Asks      []string           `expr:"asks"`
	Codes     []string           `expr:"codes"`
	Signals   map[string]float64 `expr:"signals"`
	Score     float64            `expr:"score"`
	Detectors Detectors          `expr:"detectors"`

	Header   func(name string) string                       `expr:"header"`
	Headers  func(name string) []string                     `expr:"headers"`
	ClientIn func(network string, more ...string) bool      `expr:"client_in"`
	Domain   func(address string) string                    `expr:"domain"`
	Under    func(name, domain string, more ...string) bool `expr:"under"`
}

// Auth is what the gateway verified about the From domain.
type Auth struct {
	Aligned bool `expr:"aligned"`
	Forged  bool `expr:"forged"`
	Failed  bool `expr:"failed"`
}

// Link is a link after its wrappers are removed.
type Link struct {
	URL    string  `expr:"url"`
	Host   string  `expr:"host"`
	Domain string  `expr:"domain"`
	Text   string  `expr:"text"`
	Where  string  `expr:"where"`
	QR     bool    `expr:"qr"`
	Score  float64 `expr:"score"`
}

// Attachment is an attached file.
type Attachment struct {
	Name      string `expr:"name"`
	Extension string `expr:"extension"`
	Type      string `expr:"type"`
	Size      int    `expr:"size"`
}

// Detectors are the detectors' own scores.
type Detectors struct {
	Keywords float64 `expr:"keywords"`
	Semantic float64 `expr:"semantic"`
	Text     float64 `expr:"text"`
	URL      float64 `expr:"url"`
	Page     float64 `expr:"page"`
}

func fieldNames() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Facts]()) {
		names = append(names, field.Tag.Get("expr"))
	}
	return names
}

// Message is a message as the rules see it. Costly facts are computed when a rule first uses them.
type Message struct {
	Facts

	verdict   *filter.Verdict
	raw       []byte
	known     filter.Context
	fields    map[string][]string
	machine   vm.VM
	loaded    costly
	noHistory error
}

// costly is a set of the facts that are computed on demand.
type costly struct{ addresses, links, history bool }

// NewMessage gathers the facts of a scored message.
func NewMessage(v *filter.Verdict, raw []byte, c filter.Context) *Message {
	auth, d := c.Authentication, v.Detectors
	m := &Message{verdict: v, raw: raw, known: c}
	m.Facts = Facts{
		Sender: envelope.Fold(c.Sender), Helo: strings.ToLower(c.Helo), Auth: Auth{auth.Aligned, auth.Forged, auth.Failed},
		Size: len(raw), Asks: v.Asks, Score: v.Score, Detectors: Detectors{d.Keywords, d.Semantic, d.Text, d.URL, d.Page},
		Header: m.header, Headers: m.headers, ClientIn: m.clientIn, Domain: domainOf, Under: under,
	}
	if c.Client.IsValid() {
		m.Client = c.Client.Unmap().String()
	}
	for _, recipient := range c.Recipients {
		m.Recipients = append(m.Recipients, envelope.Fold(recipient))
	}
	for _, a := range v.Attachments {
		// Windows drops dots and spaces at the end of a name.
		extension := strings.TrimPrefix(path.Ext(strings.TrimRight(a.Name, ". ")), ".")
		m.Attachments = append(m.Attachments, Attachment{plain(a.Name), strings.ToLower(extension), a.Type, a.Size})
	}
	if v.Features != nil {
		m.Signals = v.Features.Signals
	}
	m.Codes = slices.Grow(m.Codes, len(v.Findings)+len(m.Signals))
	for _, f := range v.Findings {
		m.Codes = append(m.Codes, f.Code)
	}
	// A signal counts even if it weighs too little to be among the reasons.
	for code := range m.Signals {
		m.Codes = append(m.Codes, code)
	}
	slices.Sort(m.Codes)
	m.Codes = slices.Compact(m.Codes)
	return m
}

func (m *Message) load(r *Rule) error {
	if !m.loaded.addresses && r.needs.addresses {
		m.loaded.addresses = true
		h := m.verdict.HeadingOf(m.raw)
		m.Subject, m.From, m.FromName, m.FromDomain = plain(h.Subject), envelope.Fold(h.From.String()), plain(h.From.Name), h.From.Domain
		m.ReplyTo, m.To = folded(h.ReplyTo), folded(h.To)
	}
	if !m.loaded.links && r.needs.links {
		m.loaded.links = true
		m.Links = slices.Grow(m.Links, len(m.verdict.Links))
		for _, v := range m.verdict.Links {
			l, _ := v.Target()
			m.Links = append(m.Links, Link{v.URL, l.Host, l.Domain, plain(v.Text), v.Where, strings.HasPrefix(v.Where, "QR code"), v.Score})
		}
	}
	if !r.needs.history {
		return nil
	}
	if !m.loaded.history {
		m.loaded.history, m.noHistory = true, m.recall()
	}
	return m.noHistory
}

func folded(addresses []message.Address) []string {
	all := make([]string, len(addresses))
	for i, address := range addresses {
		all[i] = envelope.Fold(address.String())
	}
	return all
}

func (m *Message) headers(name string) []string {
	if m.fields == nil {
		m.fields = map[string][]string{}
		for _, field := range message.Headers(m.raw) {
			key := strings.ToLower(field.Name)
			m.fields[key] = append(m.fields[key], plain(field.Value))
		}
	}
	return m.fields[strings.ToLower(name)]
}

func (m *Message) header(name string) string {
	if values := m.headers(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (m *Message) clientIn(network string, more ...string) bool {
	has := func(text string) bool {
		prefix, _ := parseNetwork(text) // what is no network contains nothing
		return prefix.Contains(m.known.Client.Unmap())
	}
	return has(network) || slices.ContainsFunc(more, has)
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}

func hostOf(name string) string {
	return envelope.FoldDomain(name[strings.LastIndexByte(name, '@')+1:])
}

func domainOf(address string) string { return link.Domain(hostOf(address)) }

func under(name, domain string, more ...string) bool {
	host := hostOf(name)
	covers := func(domain string) bool {
		rest, ok := strings.CutSuffix(host, envelope.FoldDomain(domain))
		return ok && domain != "" && (rest == "" || strings.HasSuffix(rest, "."))
	}
	return covers(domain) || slices.ContainsFunc(more, covers)
}

// directUnder lets the machine call under without reflection, which would cost more than all else for each link.
var directUnder = expr.Function("under", func(arguments ...any) (any, error) {
	texts := make([]string, 0, 8)
	for _, argument := range arguments {
		text, ok := argument.(string)
		if !ok && argument != nil {
			return nil, fmt.Errorf("under takes texts, not %T", argument)
		}
		texts = append(texts, text)
	}
	return under(texts[0], texts[1], texts[2:]...), nil
}, under)
