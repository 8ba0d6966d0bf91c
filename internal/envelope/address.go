package envelope

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Split returns the local part and the domain, which is empty if there is no @.
func Split(address string) (local, domain string) {
	at := strings.LastIndexByte(address, '@')
	if at < 0 {
		return address, ""
	}
	return address[:at], address[at+1:]
}

// FoldDomain returns the form in which domains are compared: lower case,
// punycode, and no final dot.
func FoldDomain(domain string) string {
	domain = strings.TrimSuffix(domain, ".")
	if isFolded(domain) {
		return domain
	}
	if ascii, err := idna.Lookup.ToASCII(domain); err == nil {
		return ascii
	}
	return strings.ToLower(domain)
}

// isFolded reports whether a domain is in lower-case ASCII without punycode, as nearly all are.
func isFolded(domain string) bool {
	for _, c := range []byte(domain) {
		if c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return !strings.Contains(domain, "xn--")
}

// IsDomain reports whether a folded text has the form of a domain name.
func IsDomain(text string) bool {
	return len(text) <= 253 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" &&
		!strings.Contains("."+text+".", "..")
}

// Fold returns the form in which addresses are compared.
func Fold(address string) string {
	if !strings.Contains(address, "@") {
		return strings.ToLower(address)
	}
	local, domain := Split(address)
	return strings.ToLower(local) + "@" + FoldDomain(domain)
}

// Parents returns the domains above a domain, each with a leading dot, widest first.
func Parents(domain string) []string {
	var parents []string
	for i := len(domain) - 1; i > 0; i-- {
		if domain[i] == '.' {
			parents = append(parents, domain[i:])
		}
	}
	return parents
}

// InDomains reports whether an address is in one of the folded domains. One
// with a leading dot stands for its subdomains, as in Postfix's tables.
func InDomains(address string, domains []string) bool {
	_, domain := Split(address)
	domain = FoldDomain(domain)
	return IsDomain(domain) && slices.ContainsFunc(domains, func(entry string) bool {
		return entry == domain || strings.HasPrefix(entry, ".") && strings.HasSuffix(domain, entry)
	})
}

// Routed reports whether the local part names a further destination, as in
// user%elsewhere@here. Postfix may follow such a route for a client it trusts.
func Routed(address string) bool {
	local, _ := Split(address)
	return strings.ContainsAny(local, "%!@")
}
