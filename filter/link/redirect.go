package link

import (
	"encoding/base64"
	"iter"
	"strings"
)

// namedTarget returns the address that a link on an unknown host names as its
// destination, in the query or, as some click counters do, in the path.
func namedTarget(a address) string {
	// aHR0c is how "http" begins in base64.
	rest := a.href[len("http://"):]
	if !strings.Contains(rest, "http") && !strings.Contains(rest, "aHR0c") && !strings.Contains(a.query, "=//") {
		return ""
	}
	if target := firstTarget(a); target != "" && !onlyMentionsTarget(a.path) {
		return target
	}
	return ""
}

func firstTarget(a address) string {
	for name, value := range parameters(a.query) {
		if !namesDestination(strings.ToLower(name)) {
			continue
		}
		if target := decodeTarget(value); target != "" {
			return target
		}
	}
	if i := strings.Index(a.path, "/http"); i >= 0 && HasWebScheme(a.path[i+1:]) && strings.Contains(a.path, "://") {
		return a.path[i+1:]
	}
	for segment := range strings.SplitSeq(a.path, "/") {
		if target := decodeTarget(segment); target != "" {
			return target
		}
	}
	return ""
}

func namesDestination(name string) bool {
	switch name {
	case "u", "r", "l", "q", "d", "to", "go", "out", "link", "href", "next", "goto", "rd", "ru", "p1", "lp",
		"continue", "forward", "location", "landing", "return", "returnto", "return_to", "uri":
		return true
	}
	if strings.HasPrefix(name, "utm_") || strings.Contains(name, "ref") || strings.Contains(name, "im") {
		return false // where the reader came from, or an image
	}
	return strings.HasSuffix(name, "url") || strings.Contains(name, "redir") || strings.HasPrefix(name, "dest") || strings.HasPrefix(name, "target")
}

// onlyMentionsTarget reports whether a path is that of a page which takes an
// address without being a way to it: sharing, signing in, searching, archiving.
func onlyMentionsTarget(path string) bool {
	path = strings.ToLower(path)
	for _, word := range [...]string{
		"share", "sharing", "intent/", "/tweet", "/pin/create", "/submit", "/dialog/", "/bookmark", "/save", "/send", "/like",
		"login", "signin", "sign-in", "sign_in", "logon", "logout", "oauth", "/authorize", "/sso", "accountchooser",
		"/search", "/web/", "/calendar", "/oembed",
	} {
		if strings.Contains(path, word) {
			return true
		}
	}
	return false
}

// decodeTarget returns the web address in a value that is plain, escaped once or twice, or base64.
func decodeTarget(value string) string {
	if strings.HasPrefix(value, "aHR0c") {
		value = fromBase64(value)
	}
	for range 2 {
		if !HasWebScheme(value) || strings.Contains(value[:min(len(value), 10)], "%") {
			value = unescape(value)
		}
	}
	if strings.HasPrefix(value, "//") {
		return "https:" + value
	}
	if HasWebScheme(value) {
		return value
	}
	return ""
}

// parameters yields the names and values of a query, still escaped.
func parameters(query string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(pair, "="); value != "" && !yield(name, value) {
				return
			}
		}
	}
}

// unescape decodes percent escapes and, unlike net/url, leaves broken ones as they are.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if high, low := hexValue(s[i+1]), hexValue(s[i+2]); high|low < 16 {
				c = high<<4 | low
				i += 2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// hexValue returns 16 for a byte that is not a hexadecimal digit.
func hexValue(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return c | 0x20 - 'a' + 10
	}
	return 16
}

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_", "=", "")

// fromBase64 decodes either alphabet, as far as it is valid.
func fromBase64(s string) string {
	decoded, _ := base64.RawURLEncoding.DecodeString(toURLAlphabet.Replace(unescape(s)))
	return string(decoded)
}
