package policy

import (
	"fmt"
	"math"
	"slices"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/policy/dnslist"
	"github.com/phishgate/phishgate/internal/policy/feeds"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/policy/rules"
	"github.com/phishgate/phishgate/model/combiner"
)

// Control is what the configuration has, besides its sender entries, to overrule the models.
type Control struct {
	Links links.Set
	Feeds feeds.Feeds
	Rules []*rules.Rule
	// Hosts is set if there are feeds or DNS lists of links.
	Hosts links.Hosts
}

// findLinks gives a reason for the first blocked link and for the first in a feed.
func (p Policy) findLinks(v *filter.Verdict) (blocked, inFeed bool) {
	if len(p.Links)+len(p.ReviewedLinks)+len(p.Feeds) == 0 {
		return false, false
	}
	for _, found := range v.Links {
		l, ok := found.Target()
		if !ok {
			continue
		}
		describe := func() string {
			if found.Where != "" {
				return "a link to " + l.Host + " (" + found.Where + ")"
			}
			return "a link to " + l.Host
		}
		if !inFeed {
			if feed := p.Feeds.Match(l, p.Hosts); feed != "" {
				inFeed = true
				v.Explain(filter.Finding{Code: CodeFeedLink, Text: describe() + " is in the feed " + feed})
			}
		}
		for _, set := range []links.Set{p.Links, p.ReviewedLinks} {
			if pattern := set.Match(l); pattern != "" && !blocked {
				blocked = true
				v.Explain(filter.Finding{Code: CodeBlockedLink, Text: fmt.Sprintf("%s is on the block list as %.100s", describe(), pattern)})
			}
		}
	}
	return blocked, inFeed
}

// Holds says why mail with a link would be held whatever its score, or nothing.
func (p Policy) Holds(target link.Link) []string {
	v := &filter.Verdict{Links: []filter.LinkVerdict{{URL: target.URL}}}
	if target.Onward != nil {
		v.Links = append(v.Links, filter.LinkVerdict{URL: target.Onward.URL})
	}
	p.findLinks(v)
	return v.Reasons
}

// listingWeights are in log-odds. A client's address says less than a link, since senders share addresses.
var listingWeights = map[string]float64{CodeListedLink: 4, CodeDoubtfulLink: 1, CodeListedClient: 2, CodeDoubtfulClient: 1}

// Listed returns the reasons for what DNS lists say. Lists copy from each other,
// so only the worst listing of a link counts, and the worst of the client.
func Listed(listings []dnslist.Listing) (findings []filter.Finding) {
	for _, kind := range []struct {
		ofClients bool
		what      string
		codes     [3]string
	}{
		{true, "the client", [...]string{dnslist.Doubtful: CodeDoubtfulClient, dnslist.Listed: CodeListedClient}},
		{false, "the link domain", [...]string{dnslist.Doubtful: CodeDoubtfulLink, dnslist.Listed: CodeListedLink}},
	} {
		var worst dnslist.Listing
		for _, l := range listings {
			if l.OfClients == kind.ofClients && l.Grade > worst.Grade {
				worst = l
			}
		}
		if code := kind.codes[worst.Grade]; code != "" {
			text := fmt.Sprintf("%s %s is listed by %s", kind.what, worst.Name, worst.Zone)
			if worst.Grade == dnslist.Doubtful {
				text += ", in a class that has legitimate senders too"
			}
			findings = append(findings, filter.Finding{Code: code, Weight: listingWeights[code], Text: text})
		}
	}
	return findings
}

// AddListings weighs those of the findings that DNS lists gave into a verdict, before Decide.
func AddListings(v *filter.Verdict, findings []filter.Finding) {
	for _, f := range findings {
		if listingWeights[f.Code] != 0 {
			weigh(v, f)
		}
	}
}

// weigh adds a finding's weight to the score.
func weigh(v *filter.Verdict, f filter.Finding) {
	const edge = 1e-12 // so that a score of 0 or 1 can still move
	score := min(max(v.Score, edge), 1-edge)
	v.Score = combiner.Sigmoid(math.Log(score/(1-score)) + f.Weight)
	v.Explain(f)
}

func has(v *filter.Verdict, code string) bool {
	return slices.ContainsFunc(v.Findings, func(f filter.Finding) bool { return f.Code == code })
}

// dangers are the signals that an allow entry does not excuse, since an allowed
// sender's mailbox can be broken into. Those marked true have no honest use at full strength.
var dangers = []struct {
	code  string
	holds bool
}{
	{"password-form", true}, {"disguised-program", true}, {"scripted-picture", true},
	{"attached-redirect", false}, {"wasteful-attachment", false}, {"device-code", false}, {"consent-link", false},
}

// likelyChange is the strength from which a new account is the sender's own, and not one of the many that a bank or payroll office names.
const likelyChange = 0.5

// allowed returns the rule for a message from an allowed sender, and gives the reason.
func allowed(v *filter.Verdict, badLink bool) Rule {
	const despite = "the sender is on the allow list, but that does not cover "
	var danger string
	for _, d := range dangers {
		if v.Features == nil || v.Features.Signals[d.code] == 0 {
			continue
		}
		if danger = d.code; d.holds && v.Features.Signals[d.code] == 1 {
			v.Explain(filter.Finding{Code: CodeAllowedHeld, Text: despite + "this content (" + danger + ")"})
			return Block
		}
	}
	switch {
	case badLink || has(v, CodeListedLink):
		v.Explain(filter.Finding{Code: CodeAllowIgnored, Text: despite + "a blocked or listed link"})
	case v.Features != nil && v.Features.Signals["new-account"] >= likelyChange:
		v.Explain(filter.Finding{Code: CodeAllowIgnored, Text: despite + "a change of bank account"})
	case v.Limit != "":
		v.Explain(filter.Finding{Code: CodeAllowIgnored, Text: despite + "a message that passes a structural limit"})
	case danger != "":
		v.Explain(filter.Finding{Code: CodeAllowIgnored, Text: despite + "this content (" + danger + ")"})
	default:
		v.Explain(filter.Finding{Code: CodeAllowed, Text: "the sender is authenticated and on the allow list"})
		return Allow
	}
	return NoRule
}
