// Package dnslist looks up a message's client and link domains in DNS lists (RFC 5782).
package dnslist

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/policy/links"
)

// Settings name a site's lists.
type Settings struct {
	Links    []Zone `yaml:"links" is:"zone" doc:"Lists of link domains, such as dbl.spamhaus.org. Their operators will see which little-known domains your mail links to."`
	Clients  []Zone `yaml:"clients" is:"zone" doc:"Lists of client addresses, such as zen.spamhaus.org."`
	Resolver string `yaml:"resolver" is:"resolver" doc:"The DNS server for these lists, such as a local rbldnsd. Empty means that of authentication.resolver."`
}

// Any reports whether there is a list to ask.
func (s Settings) Any() bool { return len(s.Links)+len(s.Clients) > 0 }

// maxDomains is how many domains of one message are looked up.
const maxDomains = 20

// Lists are a site's lists.
type Lists []*List

// New returns the lists. warn hears of a list that fails, at most once in ten minutes.
func New(s Settings, dns Resolver, warn func(Zone, error)) Lists {
	var all Lists
	for i, zone := range slices.Concat(s.Links, s.Clients) {
		all = append(all, &List{Zone: zone, OfClients: i >= len(s.Links), dns: dns, warn: warn})
	}
	return all
}

// A Listing is a list's answer about a client's address or a link's domain.
type Listing struct {
	*List
	Name  string
	Grade Grade
}

// LookUp asks all the lists side by side, and returns the listings that are in when ctx ends.
func (all Lists) LookUp(ctx context.Context, client netip.Addr, found []filter.LinkVerdict, hosts links.Hosts) []Listing {
	var asked []Listing
	var answers []*answer
	ask := func(l *List, name, question string) {
		const maxName = 253
		if len(question)+len(l.Zone) >= maxName {
			return
		}
		if a := l.ask(question); a != nil {
			asked, answers = append(asked, Listing{List: l, Name: name}), append(answers, a)
		}
	}
	var domains []string
	if len(all) > 0 && !all[0].OfClients {
		domains = worthAsking(found, hosts)
	}
	for _, l := range all {
		if l.OfClients {
			if client = client.Unmap(); public(client) {
				ask(l, client.String(), reversed(client))
			}
			continue
		}
		for _, domain := range domains {
			if address, err := netip.ParseAddr(domain); err != nil {
				ask(l, domain, domain)
			} else if l.Zone.takesAddresses() {
				ask(l, domain, reversed(address))
			}
		}
	}
	for i, a := range answers {
		asked[i].Grade = a.wait(ctx)
	}
	return slices.DeleteFunc(asked, func(l Listing) bool { return l.Grade == Unlisted })
}

func (a *answer) wait(ctx context.Context) Grade {
	select {
	case <-a.done:
	case <-ctx.Done():
	}
	select {
	case <-a.done:
		return a.grade
	default:
		return Unlisted
	}
}

// worthAsking returns the domains of the worst links first, so that added harmless links cannot push a bad one past the limit.
func worthAsking(found []filter.LinkVerdict, hosts links.Hosts) []string {
	var domains []string
	for _, v := range slices.SortedStableFunc(slices.Values(found), func(a, b filter.LinkVerdict) int { return cmp.Compare(b.Score, a.Score) }) {
		l, ok := v.Target()
		if !ok || !l.Outside() || hosts.Common(l.Host) != "" {
			continue
		}
		// Lists hold registered domains, and on a shared host its customers' names.
		if hosts.Kind(l) == link.Shared && hosts.Common(l.Domain) != "" {
			l.Domain = strings.TrimPrefix(l.Host, "www.")
		}
		if !slices.Contains(domains, l.Domain) && hosts.Common(l.Domain) == "" {
			if domains = append(domains, l.Domain); len(domains) == maxDomains {
				break
			}
		}
	}
	return domains
}

// public also takes in 127.0.0.2, which every list has for tests.
func public(client netip.Addr) bool {
	return client.IsGlobalUnicast() && !client.IsPrivate() || client == netip.AddrFrom4([4]byte{127, 0, 0, 2})
}

// reversed writes an address as lists are asked for it: by octets, or for IPv6 by nibbles.
func reversed(address netip.Addr) string {
	var labels []string
	for _, b := range slices.Backward(address.AsSlice()) {
		if address.Is4() {
			labels = append(labels, strconv.Itoa(int(b)))
		} else {
			labels = append(labels, strconv.FormatInt(int64(b&15), 16), strconv.FormatInt(int64(b>>4), 16))
		}
	}
	return strings.Join(labels, ".")
}
