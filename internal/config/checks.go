package config

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/safetext"
)

// check tests a text against the kind that a setting's "is" tag names, and
// returns it in the form that the rest of the program expects.
func (d *decoder) check(kind, text string) (string, error) {
	switch kind {
	case "address":
		return text, checkHostPort(text)
	case "server":
		host, _, _ := net.SplitHostPort(text)
		return text, want(checkHostPort(text) == nil && host != "" && !strings.ContainsAny(host, "@/"), "a host and port, such as imap.example.com:993")
	case "mailbox":
		return checkMailbox(text)
	case "listener":
		if on, err := parseBool(text); err == nil && !on {
			return "", nil
		}
		return text, checkHostPort(text)
	case "resolver":
		if ip, err := netip.ParseAddr(text); err == nil {
			return netip.AddrPortFrom(ip, 53).String(), nil
		}
		_, err := netip.ParseAddrPort(text)
		return text, want(err == nil, "an IP address and port, such as 127.0.0.1:53")
	case "hostname":
		text = envelope.FoldDomain(text)
		return text, want(envelope.IsDomain(text), "a host name such as mx.example.com")
	case "domain":
		return checkDomain(text)
	case "sender":
		return policy.ParseEntry(text)
	case "forwarder":
		return checkForwarder(text)
	case "recipient":
		return checkRecipient(text)
	case "person":
		text, err := d.check("line", text)
		return text, cmp.Or(err, checkPerson(text))
	case "path":
		if filepath.IsAbs(text) {
			return text, nil
		}
		return filepath.Abs(filepath.Join(d.dir, text))
	case "source":
		if _, rest, remote := strings.Cut(text, "://"); remote {
			return "https://" + rest, want(hasScheme(text, "https") && rest != "", "a file or an https URL")
		}
		return d.check("path", text)
	case "zone":
		text = envelope.FoldDomain(text)
		return text, want(envelope.IsDomain(text) && strings.ContainsFunc(text, unicode.IsLetter), "the list's zone alone, such as zen.spamhaus.org")
	case "line":
		return text, want(safetext.Line(text) == text, "one line of text")
	case "url":
		return strings.TrimSuffix(text, "/"), want(hasScheme(text, "http", "https"), "an address such as https://review.example.com")
	case "database":
		return text, want(hasScheme(text, "postgres", "postgresql"), "a URL such as postgres://user:password@host/phishgate")
	}
	panic("config: no check is named " + kind)
}

func want(ok bool, what string) error {
	if ok {
		return nil
	}
	return errors.New("want " + what)
}

func checkHostPort(text string) error {
	_, port, _ := net.SplitHostPort(text) // a failure leaves the port empty
	_, err := strconv.ParseUint(port, 10, 16)
	return want(err == nil, "a host and port, such as 127.0.0.1:10025")
}

func hasScheme(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && slices.Contains(schemes, u.Scheme)
}

func checkDomain(text string) (string, error) {
	name, subdomains := strings.CutPrefix(text, ".")
	name = envelope.FoldDomain(name)
	err := want(envelope.IsDomain(name), "one domain, such as example.com, or .example.com for its subdomains")
	if subdomains {
		name = "." + name
	}
	return name, err
}

func checkForwarder(text string) (string, error) {
	if _, err := parseNetwork(text); err == nil {
		return "", errors.New("want the forwarder's domain; a host that takes your mail goes in networks.relays")
	}
	domain, err := checkDomain(strings.TrimPrefix(text, "@"))
	whole := !policy.IsPublicSuffix("." + strings.TrimPrefix(domain, "."))
	return domain, cmp.Or(err, want(whole, "one forwarder's whole domain, such as alumni.example.edu"))
}

// checkRecipient accepts an address, a domain, or "name@" for a name in every domain.
func checkRecipient(text string) (string, error) {
	if !strings.Contains(strings.TrimPrefix(text, "@"), "@") {
		return checkDomain(strings.TrimPrefix(text, "@"))
	}
	text = envelope.Fold(text)
	local, domain := envelope.Split(text)
	ok := !strings.ContainsAny(local, "*<>@, ") && (envelope.IsDomain(domain) || domain == "")
	return text, want(ok, "one address or domain, such as name@example.com or example.com")
}

// checkPerson accepts a name. All its words must be in a sender's display name, so anything more keeps it from matching.
func checkPerson(text string) error {
	switch {
	case strings.ContainsAny(text, "@<>"):
		return errors.New("want the name alone, such as Dana Lee: with an address it matches no sender's name")
	case strings.ContainsAny(text, "*?"):
		return errors.New("want a whole name, such as Dana Lee: wildcards are not supported")
	case strings.HasPrefix(text, "/"):
		return errors.New("want a name, such as Dana Lee: names are not read from a file")
	case strings.Contains(text, ";"):
		return errors.New("want one name in each entry")
	}
	return want(strings.ContainsFunc(text, unicode.IsLetter), "a name, such as Dana Lee")
}
