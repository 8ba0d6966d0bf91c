package link

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxHost is the longest host that is read, in bytes as written. DNS allows 253,
// and the time to encode punycode grows with the square of the length.
const MaxHost = 1024

var browser = whatwg.NewParser(whatwg.WithPreParseHostFunc(func(_ *whatwg.Url, host string) string {
	if len(host) > MaxHost {
		return "<" // forbidden in a host, so parsing fails
	}
	return host
}))

// address is a normalised http or https URL and its parts.
type address struct {
	href, host, path, query string
	userInfo                bool
}

func (m *Meter) normalise(raw string) (address, bool) {
	if len(raw) > MaxLength {
		return address{}, false
	}
	m.Work += len(raw)
	if a, ok := splitNormal(raw); ok {
		return a, true
	}
	if start := strings.TrimLeftFunc(raw, func(r rune) bool { return r <= ' ' }); start == "" || start[0]|0x20 != 'h' {
		return address{}, false
	}
	m.Work += fullCost(raw)
	if origin, rest, ok := cutOddOrigin(raw); ok {
		return m.join(origin, rest)
	}
	return normaliseFully(raw)
}

// cutOddOrigin cuts a URL of which only the start needs the full parser, as with capitals or punycode in the host.
func cutOddOrigin(raw string) (origin, rest string, ok bool) {
	_, rest, _ = strings.Cut(raw, "://")
	end := indexOrEnd(rest, `/\?#`)
	origin, rest = raw[:len(raw)-len(rest)+end], rest[end:]
	if end == 0 || rest == "" || !hasPrefixFold(raw, "http://") && !hasPrefixFold(raw, "https://") ||
		strings.ContainsFunc(origin, func(r rune) bool { return r <= ' ' }) {
		return "", "", false
	}
	_, _, ok = splitRest(rest)
	return origin, rest, ok
}

// join normalises what cutOddOrigin returned. The next link mostly has the same origin.
func (m *Meter) join(origin, rest string) (address, bool) {
	if origin != m.origin {
		a, ok := normaliseFully(origin)
		if !ok {
			return address{}, false
		}
		m.origin, m.parsedOrigin = origin, a
	}
	a := m.parsedOrigin
	a.href += strings.TrimPrefix(rest, "/")
	a.path, a.query, _ = splitRest(rest)
	return a, true
}

// fullCost is the work of the full parser. Bytes beyond ASCII must be escaped, or put in punycode.
func fullCost(raw string) int {
	// It copies the path so far for each segment.
	path := raw[:indexOrEnd(raw, "?#")]
	cost := 200 + 16*len(raw) + (strings.Count(path, "/")+strings.Count(path, `\`))*len(path)/32
	for i := range len(raw) {
		if literal[raw[i]] == 0 {
			cost += 64
		}
	}
	return cost
}

// normaliseFully follows the URL Standard.
func normaliseFully(raw string) (address, bool) {
	u, err := browser.Parse(strings.ToValidUTF8(shortenUserInfo(raw), "\uFFFD"))
	if err != nil || u.Scheme() != "http" && u.Scheme() != "https" {
		return address{}, false
	}
	a := address{
		href:     u.Href(false),
		host:     strings.Trim(strings.TrimRight(u.Hostname(), "."), "[]"),
		path:     u.Pathname(),
		query:    u.Query(),
		userInfo: u.Username() != "" || u.Password() != "",
	}
	return a, a.host != ""
}

// shortenUserInfo cuts padding out of what stands before the @, which has no
// bearing on the target and takes the parser quadratic time. It also trims raw, as the parser would.
func shortenUserInfo(raw string) string {
	const keep = 256
	raw = strings.TrimFunc(raw, func(r rune) bool { return r <= ' ' })
	afterScheme, hasScheme := strings.CutPrefix(raw[indexOrEnd(raw, `:/\?#`):], ":")
	if !hasScheme {
		afterScheme = raw
	}
	rest := strings.TrimLeft(afterScheme, "/\\\t\r\n")
	if start := afterScheme[:len(afterScheme)-len(rest)]; !hasScheme && strings.Count(start, "/")+strings.Count(start, `\`) < 2 {
		return raw // a reference without a host
	}
	at := strings.LastIndexByte(rest[:indexOrEnd(rest, `/\?#`)], '@')
	if at <= keep {
		return raw
	}
	return raw[:len(raw)-len(rest)+keep] + rest[at:]
}

// The parts of a URL in which a byte stands for itself.
const (
	inHost = 1 << iota
	inRest
)

var literal = func() (table [256]uint8) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789-._") {
		table[c] = inHost | inRest
	}
	for _, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&()*+,/:;=?@[]|~") {
		table[c] = inRest
	}
	return table
}()

// splitNormal splits a URL that the standard would leave as it is, apart from
// adding the root path. Nearly all links in mail are such, and the full parser
// is some fifty times slower.
func splitNormal(raw string) (address, bool) {
	rest, ok := strings.CutPrefix(raw, "https://")
	if !ok {
		if rest, ok = strings.CutPrefix(raw, "http://"); !ok {
			return address{}, false
		}
	}
	end := 0
	for end < len(rest) && literal[rest[end]]&inHost != 0 {
		end++
	}
	host, rest := rest[:end], skipPlainPort(rest[end:])
	a := address{href: raw, host: host}
	if a.path, a.query, ok = splitRest(rest); !ok || !isPlainHost(host) {
		return address{}, false
	}
	if !strings.HasPrefix(rest, "/") {
		a.href = raw[:len(raw)-len(rest)] + "/" + rest
	}
	return a, true
}

// splitRest splits what follows the host and port, if the standard would leave it as it is.
func splitRest(rest string) (path, query string, ok bool) {
	all := uint8(inRest)
	for _, c := range []byte(rest) {
		all &= literal[c]
	}
	if all == 0 || rest != "" && rest[0] != '/' && rest[0] != '?' && rest[0] != '#' {
		return "", "", false
	}
	beforeFragment, _, _ := strings.Cut(rest, "#")
	path, query, _ = strings.Cut(beforeFragment, "?")
	mayHaveDotSegment := strings.Contains(path, "/.") || strings.Contains(path, "/%2")
	return cmp.Or(path, "/"), query, !mayHaveDotSegment
}

// skipPlainPort drops a port that the standard would keep as it is written.
func skipPlainPort(s string) string {
	rest, ok := strings.CutPrefix(s, ":")
	if !ok {
		return s
	}
	digits := rest[:indexOrEnd(rest, "/?#")]
	if port, err := strconv.ParseUint(digits, 10, 16); err != nil || digits[0] == '0' || port == 80 || port == 443 {
		return s
	}
	return rest[len(digits):]
}

// isPlainHost reports whether a host of lower-case ASCII is a name without punycode, or an IPv4 address in its usual form.
func isPlainHost(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	if isDigits(last) {
		_, err := netip.ParseAddr(host) // it refuses leading zeros, which would make a number octal
		return err == nil
	}
	return last != "" && last[0] >= 'a' && host[0] != '.' && len(host) <= MaxHost &&
		!strings.Contains(host, "xn--") && !strings.Contains(host, "..")
}
