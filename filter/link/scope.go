package link

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Reserved reports whether a host is one of the names for examples, tests and
// private networks (RFC 2606, 6762 and 8375), or a customary one.
func Reserved(host string) bool {
	switch ending(host) {
	case "example", "test", "invalid", "localhost", "localdomain", "local", "internal", "lan", "arpa":
		return true
	}
	if !strings.Contains(Host(host), "example.") {
		return false
	}
	domain := Domain(host)
	return domain == "example.com" || domain == "example.net" || domain == "example.org"
}

// Possible reports whether a host name ends in a top-level domain that exists, or is reserved.
func Possible(host string) bool {
	switch ending(host) {
	case "com", "net", "org": // most hosts are spared the search
		return true
	}
	// A name of two labels, since some countries are listed only by a wildcard.
	_, delegated := publicsuffix.PublicSuffix("x." + ending(host))
	return delegated || Reserved(host)
}

// Outside reports whether a stranger could run the link's host. A private
// address, as in monitoring mail, and a mistyped name lead to no phisher.
func (l Link) Outside() bool {
	if l.Kind != Address {
		return Possible(l.Host)
	}
	address, err := netip.ParseAddr(strings.Trim(l.Host, "[]"))
	return err != nil || address.IsGlobalUnicast() && !address.IsPrivate()
}

func ending(host string) string { return host[strings.LastIndexByte(host, '.')+1:] }
