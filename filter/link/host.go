package link

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Host returns a host name in lower case and punycode, without a final dot.
// A name that no browser accepts is only put in lower case.
func Host(name string) string {
	name = strings.TrimRight(name, ".")
	plain := true
	for i := range len(name) {
		plain = plain && name[i] < 0x80
	}
	if !plain && !strings.ContainsAny(name, `/\?#@:`) {
		if a, ok := normaliseFully("http://" + name); ok {
			return a.host
		}
	}
	return strings.ToLower(name)
}

// Domain returns the registered domain of a host, in lower case and punycode.
// Private suffixes count, so two sites under github.io are two domains. An
// address, or a host that is itself a public suffix, is its own domain.
func Domain(host string) string {
	host = Host(host)
	if isAddress(host) {
		return host
	}
	domain, _ := registered(host)
	return domain
}

// Home returns the link to the front page of a host, such as a sender's domain.
func Home(host string) Link {
	l := Link{Host: Host(host)}
	l.URL = "https://" + l.Host + "/"
	s := siteOf(l.Host)
	l.Domain, l.Kind = s.domain, s.kind
	return l
}

// Path returns what follows the host in the link's address, the query included.
func (l Link) Path() string {
	_, rest, _ := strings.Cut(l.URL, "://")
	return rest[indexOrEnd(rest, "/"):]
}

// site is what a host's name shows.
type site struct {
	host, domain string
	kind         Kind
}

func siteOf(host string) site {
	if isAddress(host) {
		return site{host, host, Address}
	}
	domain, private := registered(host)
	// Companies put a suffix on the public list because their customers get names under it.
	if private || strings.Contains(host, ".ipfs.") {
		return site{host, domain, Shared}
	}
	return site{host, domain, Ordinary}
}

func (s site) kindAt(path string) Kind {
	if s.kind == Ordinary && (strings.HasPrefix(path, "/ipfs/") || strings.HasPrefix(path, "/ipns/")) {
		return Shared
	}
	return s.kind
}

// registered also reports whether the domain lies under a privately run suffix.
func registered(host string) (domain string, private bool) {
	suffix, icann := publicsuffix.PublicSuffix(host)
	if len(suffix) >= len(host) {
		return host, false
	}
	label := strings.LastIndexByte(host[:len(host)-len(suffix)-1], '.') + 1
	domain = host[label:]
	return domain, !icann && strings.Contains(suffix, ".") && !strings.HasPrefix(domain, "www.")
}

func isAddress(host string) bool {
	if host == "" || host[len(host)-1] > '9' && !strings.Contains(host, ":") {
		return false
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}
