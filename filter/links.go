package filter

import (
	"context"
	"errors"
	"slices"

	"github.com/phishgate/phishgate/filter/hosts"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals"
	"github.com/phishgate/phishgate/model/url"
)

// The network reads only characters. These factors add what is known about the host.
const (
	// knownOdds discounts a well-known site, whose odd addresses are nearly always its own.
	knownOdds = 0.02
	// trackerHarm is the score of every click counter: its address says nothing about its target.
	trackerHarm = 0.05
	// opaqueOdds discounts shorteners, and shared hosts that honest people link to as well, and
	// opaqueShare caps their score. Feeds list only their abuse, so the network would condemn them whole.
	opaqueOdds, opaqueShare = 0.33, 0.5
)

// rating is the judgement of one link.
type rating struct {
	url.Probabilities
	score float64
	known bool
}

// settled returns the rating of a link whose host alone decides it.
func (f *Filter) settled(l link.Link) (r rating, ok bool) {
	switch {
	case l.Kind == link.Tracker:
		r.score = trackerHarm
	case !l.Outside(), l.Kind == link.Ordinary && f.prominent(l.Host):
		// A brand's name in a URL is what the network has learned to fear, on the brand's own site too.
		r.known = true
	default:
		return r, false
	}
	r.Probabilities = url.Probabilities{url.Benign: 1 - float32(r.score), url.Phishing: float32(r.score)}
	return r, true
}

// classify runs the network. If the scan is cancelled, rather than out of time, nobody waits for
// its verdict, so only the first addresses are classified and the scan's slot is soon free.
func (f *Filter) classify(ctx context.Context, addresses []url.Address) (classified []url.Probabilities) {
	const batch = 512
	for some := range slices.Chunk(addresses, batch) {
		if classified = append(classified, f.url.Classify(some)...); errors.Is(ctx.Err(), context.Canceled) {
			break
		}
	}
	return classified
}

// rate judges links, or the first of them if ctx is cancelled. Those that the network would see alike go through it once.
func (f *Filter) rate(ctx context.Context, links []link.Link) []rating {
	type question struct{ link, address int }
	var questions []question
	var addresses []url.Address
	ratings, places := make([]rating, len(links)), make(map[url.Address]int)
	for i, l := range links {
		var ok bool
		if ratings[i], ok = f.settled(l); ok {
			continue
		}
		address := url.NewAddress(l.URL, l.Domain)
		if _, seen := places[address]; !seen {
			places[address], addresses = len(addresses), append(addresses, address)
		}
		questions = append(questions, question{i, places[address]})
	}
	classified := f.classify(ctx, addresses)
	for _, q := range questions {
		if q.address >= len(classified) {
			return ratings[:q.link]
		}
		l, r := &links[q.link], &ratings[q.link]
		r.Probabilities, r.known = classified[q.address], f.known(*l)
		share := 1.0
		switch {
		case l.Kind == link.Shortener, l.Kind == link.Shared && r.known:
			r.Probabilities, share = r.Discounted(opaqueOdds), opaqueShare
		case r.known:
			r.Probabilities = r.Discounted(knownOdds)
		}
		r.score = share * r.Harm()
	}
	return ratings
}

// prominent reports whether a host is that of a prominent brand, or of a service whose business is bills and sign-ins.
func (f *Filter) prominent(host string) bool {
	owner := f.lists.Brands.Owner(host)
	return owner != nil && owner.Prominent || f.lists.Hosts.Traits(host)&hosts.Service != 0
}

func (f *Filter) known(l link.Link) bool {
	if l.Kind == link.Shared {
		return f.lists.WellKnown(l.Host)
	}
	return f.safe(l)
}

// safe reports whether a link leads to a well-known site that strangers cannot publish on.
func (f *Filter) safe(l link.Link) bool {
	return l.Kind == link.Ordinary && (f.lists.WellKnown(l.Domain) || f.lists.Brands.Owner(l.Host) != nil ||
		f.lists.Hosts.Traits(l.Host)&^hosts.FreeMail != 0 || f.lists.Site.Owns(l.Domain))
}

// URLs classifies URLs, in order. The scheme may be missing.
func (f *Filter) URLs(urls []string) []URLVerdict {
	verdicts := make([]URLVerdict, len(urls))
	var links []link.Link
	var owners []int
	for i, raw := range urls {
		verdicts[i] = URLVerdict{URL: raw, Error: "not a web address"}
		if l, ok := link.ParseLoose(raw); ok {
			links, owners = append(links, f.lists.Hosts.Classified(l)), append(owners, i)
			if l.Onward != nil {
				links, owners = append(links, f.lists.Hosts.Classified(*l.Onward)), append(owners, i)
			}
		}
	}
	for i, r := range f.rate(context.Background(), links) {
		v := &verdicts[owners[i]]
		if v.Error == "" && v.Score >= r.score {
			continue
		}
		*v = URLVerdict{v.URL, url.Classes[r.Class()], float64(r.Probabilities[r.Class()]), r.score, make(map[string]float64, len(url.Classes)), ""}
		for class, p := range r.Probabilities {
			v.Probabilities[url.Classes[class]] = float64(p)
		}
	}
	return verdicts
}

func (s *scan) readLinks(ctx context.Context) {
	m := s.facts.Message
	if m.From.Domain != "" {
		sender := s.lists.Hosts.Classified(link.Home(m.From.Domain))
		s.facts.Sender = signals.Link{Link: message.Link{Link: sender}, Known: s.known(sender)}
		if !s.facts.Sender.Known && !s.lists.Hosts.FreeMail(sender.Host) {
			s.facts.Sender.Score = s.rate(ctx, []link.Link{sender})[0].score
		}
	}
	s.addLinks(ctx, m.Links)
}

func (s *scan) addLinks(ctx context.Context, found []message.Link) {
	links := make([]link.Link, len(found))
	for i, l := range found {
		links[i] = s.lists.Hosts.Classified(l.Link)
	}
	s.facts.Links, s.verdict.Links = slices.Grow(s.facts.Links, len(found)), slices.Grow(s.verdict.Links, len(found))
	for i, r := range s.rate(ctx, links) {
		l := found[i]
		l.Link = links[i]
		s.facts.Links = append(s.facts.Links, signals.Link{Link: l, Score: r.score, Known: r.known})
		s.verdict.Links = append(s.verdict.Links, LinkVerdict{l.URL, url.Classes[r.Class()], float64(r.Probabilities[r.Class()]), r.score, l.Text, l.Where, l.Host, &found[i].Link})
		s.verdict.Detectors.URL = max(s.verdict.Detectors.URL, r.score)
	}
}
