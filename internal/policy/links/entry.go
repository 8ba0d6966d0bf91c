// Package links reads the entries that block links, and finds them in a message.
package links

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/safetext"
)

// maxPattern keeps an entry within what PostgreSQL can index.
const maxPattern = 2000

// Entry blocks a host with its subdomains, or the URLs that start in one way.
type Entry struct {
	// Pattern is a host, or a host and the start of a path. It has no scheme or port.
	Pattern string
	// All is set if the entry ended in *, which confirms that it may cover honest links.
	All bool
}

// ParseEntry reads an entry, from the file, the site or the API. Text that could
// never match a link is an error that names the cause.
func ParseEntry(text string) (Entry, error) {
	text = pasted.Refang(strings.Trim(strings.TrimSpace(text), `<>",;“”„‘’«»`))
	if err := safetext.CheckVisible(text); err != nil {
		return Entry{}, err
	}
	text, all := strings.CutSuffix(text, "*")
	text = strings.TrimPrefix(strings.TrimPrefix(text, "*."), ".")
	if all && !strings.Contains(text, "/") {
		return Entry{}, errWildcard
	} else if ending, ok := strings.CutSuffix(text, "/"); all && ok && !strings.ContainsAny(ending, "./:") {
		text = "http://" + text // a top-level domain
	}
	l, ok := link.ParseLoose(text)
	authority, _, _ := strings.Cut(text, "/")
	switch {
	case strings.Contains(text, " "), strings.ContainsAny(authority+l.Host, ",;"):
		return Entry{}, errors.New("write one host or URL in each entry, without spaces")
	case strings.Contains(authority, "@"):
		return Entry{}, errors.New("this is a mail address; block it as a sender")
	case strings.ContainsAny(l.Host, "*^$"), strings.Contains(l.Path(), "/*"):
		return Entry{}, errWildcard
	case !ok || !Plausible(l):
		return Entry{}, errors.New("want a host such as evil.example, or the start of an http or https URL")
	}
	pattern := Key(l)
	if _, path := Split(pattern); path == "/" {
		pattern = l.Host
	}
	// What remains of a long link is still the start of it.
	return Entry{pattern[:min(len(pattern), maxPattern)], all}, nil
}

var errWildcard = errors.New("wildcards and patterns are not supported; a host covers its subdomains, and a URL all that start with it")

// UnmarshalText is ParseEntry.
func (e *Entry) UnmarshalText(text []byte) (err error) {
	*e, err = ParseEntry(string(text))
	return err
}

// Plausible reports whether a link's host is an IP address or a well-formed name.
func Plausible(l link.Link) bool {
	return l.Kind == link.Address || envelope.IsDomain(l.Host)
}

// Key returns the form in which links are compared: the host without www, the path and the query. It
// leaves out what a sender can vary at no cost: the scheme, a user name, the port, letter case, needless
// escapes, doubled slashes and the fragment.
func Key(l link.Link) string {
	rest, _, _ := strings.Cut(l.Path(), "#")
	path, query, _ := strings.Cut(rest, "?")
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	if query != "" {
		path += "?" + query
	}
	return strings.TrimPrefix(l.Host, "www.") + strings.ToLower(unescape(path))
}

// unescape decodes the escapes of visible ASCII, but for those that would change the URL's structure.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if c, err := url.PathUnescape(text[i : i+3]); err == nil && c > " " && c < "\x7f" && !strings.ContainsAny(c, `%/\?#*"<>'[(`) {
				out.WriteString(c)
				i += 2
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// Split returns the host of a pattern or a key, and the rest, which is empty for a host entry.
func Split(pattern string) (host, path string) {
	if i := strings.IndexByte(pattern, '/'); i >= 0 {
		return pattern[:i], pattern[i:]
	}
	return pattern, ""
}

// Check refuses an entry that would cover honest links too, unless it confirms that.
func (e Entry) Check(hosts Hosts) error {
	why := TooWide(hosts, e.Pattern)
	if why == "" || e.All {
		return nil
	}
	whole := e.Pattern + "*"
	if _, path := Split(e.Pattern); path == "" {
		whole = e.Pattern + "/*"
	}
	return fmt.Errorf("%s, so this would hold legitimate mail too; give the whole URL of the bad page, or write %s to block all of it", why, whole)
}
