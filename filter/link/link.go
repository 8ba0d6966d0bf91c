// Package link reads a URL as a browser does, removes wrappers and redirectors
// offline, and says what kind of host it leads to.
package link

import "strings"

// MaxLength is the longest address that is read, in bytes. Web servers refuse far shorter ones.
const MaxLength = 32 << 10

// maxWrappers is how many wrappers are removed from one link. What remains
// after that is a Shortener, since it still hides its target.
const maxWrappers = 8

// Kind says who controls the page behind a host. Parsing gives what the address
// itself shows, and package hosts adds what its lists say.
type Kind uint8

// The kinds of host.
const (
	Ordinary  Kind = iota // the owner of the registered domain controls the page
	Tracker               // a mailing service's click counter, which hides the target
	Shortener             // a public link shortener, which hides the target
	Shared                // anybody can publish here: free hosting, forms, cloud storage
	Address               // a bare IP address
)

// Link is a web link after its wrappers are removed.
type Link struct {
	URL      string // the target, normalised
	Host     string // lower case, punycode, without port or final dot
	Domain   string // the registered domain of Host, or Host itself for an address
	Kind     Kind
	Wrapped  bool // the target was taken out of a wrapper or redirector
	UserInfo bool // something stands before an @ in the authority
	// TrackerPath is set if the path has the shape of a mailing service's click
	// counter, as on a customer's own host. Anybody can imitate that.
	TrackerPath bool
	// Onward is an address on another domain that the query names as the
	// destination. Only the server knows whether it goes there, so it is judged
	// besides this link and never in its place.
	Onward *Link
	// Consent is set if the link asks an identity provider to grant an application
	// access to the reader's account. Onward is then where the grant is sent.
	Consent bool
	// DeviceCode is set for an identity provider's page where a code signs another device in.
	DeviceCode bool
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return [...]string{"ordinary", "tracker", "shortener", "shared", "address"}[k]
}

// Parse reads an http or https address as a browser does and removes its wrappers.
func Parse(raw string) (Link, bool) { return new(Meter).Parse(raw) }

// ParseLoose is Parse for what people type and feeds list, where the scheme may
// be missing. A host without a scheme needs a dot, so that a word is not a link.
func ParseLoose(raw string) (Link, bool) { return new(Meter).ParseLoose(raw) }

// Resolve is Parse for a reference in a document whose address is base.
func Resolve(base, ref string) (Link, bool) { return new(Meter).Resolve(base, ref) }

// Meter parses links and counts the work, for a caller that must bound it. It
// remembers the last host, since links that follow each other mostly share one.
type Meter struct {
	// Work grows by 1 for each byte of a plain address, and by far more for one that needs the full parser.
	Work int

	origin       string // the last that needed the full parser
	parsedOrigin address
	site         site
	wrappers     []wrapper // on the site
}

// Parse is the function of that name.
func (m *Meter) Parse(raw string) (Link, bool) { return m.parse(raw, maxWrappers) }

// ParseLoose is the function of that name.
func (m *Meter) ParseLoose(raw string) (Link, bool) {
	raw = strings.TrimSpace(raw)
	if HasWebScheme(raw) {
		return m.Parse(raw)
	}
	raw = strings.TrimPrefix(raw, "//")
	authority := raw[:indexOrEnd(raw, `/\?#`)]
	if scheme, rest, found := strings.Cut(authority, ":"); found && !strings.ContainsAny(scheme, ".[@") && !isDigits(rest) {
		return Link{}, false // another scheme, such as mailto:
	}
	if !strings.ContainsAny(authority, ".[。") {
		return Link{}, false
	}
	return m.Parse("http://" + raw)
}

// Resolve is the function of that name.
func (m *Meter) Resolve(base, ref string) (Link, bool) {
	if l, ok := m.Parse(ref); ok || base == "" || len(base)+len(ref) > MaxLength {
		return l, ok
	}
	m.Work += fullCost(base) + fullCost(ref)
	u, err := browser.ParseRef(shortenUserInfo(base), shortenUserInfo(ref))
	if err != nil {
		return Link{}, false
	}
	return m.Parse(u.Href(false))
}

// HasWebScheme reports whether raw begins with http: or https:, in any letter case.
func HasWebScheme(raw string) bool {
	return hasPrefixFold(raw, "http:") || hasPrefixFold(raw, "https:")
}

func (m *Meter) parse(raw string, wrappers int) (Link, bool) {
	a, ok := m.normalise(raw)
	if !ok {
		return Link{}, false
	}
	var l Link
	hidden := false
	for {
		l.UserInfo = l.UserInfo || a.userInfo
		if a.host != m.site.host {
			m.site, m.wrappers = siteOf(a.host), wrappersOn(a.host)
		}
		target, isWrapper := unwrap(a, m.wrappers)
		if !isWrapper {
			break
		}
		inner, ok := m.normalise(target)
		if !ok || wrappers == 0 {
			hidden = true
			break
		}
		a, l.Wrapped = inner, true
		wrappers--
	}
	l.URL, l.Host = a.href, a.host
	l.Domain, l.Kind = m.site.domain, m.site.kindAt(a.path)
	if hidden {
		l.Kind = Shortener // a redirector lends no reputation
	}
	l.TrackerPath = hasTrackerPath(a)
	l.DeviceCode = isDeviceCodePage(a, l.Domain)
	var target string
	if target, l.Consent = consentTarget(a); !l.Consent || target == "" {
		target = namedTarget(a)
	}
	if target != "" && wrappers > 0 {
		if onward, ok := m.parse(target, wrappers-1); ok && (onward.Domain != l.Domain || onward.Onward != nil) {
			l.Onward = &onward
		}
	}
	return l, true
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
