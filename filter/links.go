package filter

import (
	"context"
	"errors"
	"slices"

	"github.com/phishgate/phishgate/filter/brand"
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

// repute is what the lists say of a host and kind of link.
type repute struct {
	host string
	kind link.Kind
	// settled is set if that alone decides a link's rating.
	settled, known bool
}

func (f *Filter) repute(l link.Link) repute {
	r := repute{host: l.Host, kind: l.Kind}
	switch {
	case l.Kind == link.Tracker:
		r.settled = true
	case !l.Outside():
		r.settled, r.known = true, true
	case l.Kind == link.Shared:
		r.known = f.lists.WellKnown(l.Host)
	case l.Kind == link.Ordinary:
		// A brand's name in a URL is what the network has learned to fear, on the brand's own site too.
		// So is the host of a service whose business is bills and sign-ins.
		owner, traits := f.lists.Brands.Owner(l.Host), f.lists.Hosts.Traits(l.Host)
		r.settled = owner != nil && owner.Prominent || traits&hosts.Service != 0
		r.known = f.listed(l, owner, traits)
	}
	return r
}

// settledRating returns the rating of a link whose host alone decides it.
func settledRating(host repute) (r rating) {
	if r.known = host.known; host.kind == link.Tracker {
		r.score = trackerHarm
	}
	r.Probabilities = url.Probabilities{url.Benign: 1 - float32(r.score), url.Phishing: float32(r.score)}
	return r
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
	var places map[url.Address]int
	var host repute
	ratings := make([]rating, len(links))
	for i, l := range links {
		if i == 0 || l.Host != host.host || l.Kind != host.kind {
			host = f.repute(l)
		}
		if host.settled {
			ratings[i] = settledRating(host)
			continue
		}
		if places == nil {
			const most = 4096 // the links may all be alike
			room := min(len(links)-i, most)
			questions, addresses, places = make([]question, 0, room), make([]url.Address, 0, room), make(map[url.Address]int, room)
		}
		address := url.NewAddress(l.URL, l.Domain)
		place, seen := places[address]
		if !seen {
			place = len(addresses)
			places[address], addresses = place, append(addresses, address)
		}
		ratings[i].known, questions = host.known, append(questions, question{i, place})
	}
	classified := f.classify(ctx, addresses)
	for _, q := range questions {
		if q.address >= len(classified) {
			return ratings[:q.link]
		}
		l, r := &links[q.link], &ratings[q.link]
		r.Probabilities = classified[q.address]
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

func (f *Filter) known(l link.Link) bool {
	if l.Kind == link.Shared {
		return f.lists.WellKnown(l.Host)
	}
	return f.safe(l)
}

// safe reports whether a link leads to a well-known site that strangers cannot publish on.
func (f *Filter) safe(l link.Link) bool {
	return l.Kind == link.Ordinary && f.listed(l, f.lists.Brands.Owner(l.Host), f.lists.Hosts.Traits(l.Host))
}

func (f *Filter) listed(l link.Link, owner *brand.Brand, traits hosts.Traits) bool {
	return owner != nil || traits&^hosts.FreeMail != 0 || f.lists.Site.Owns(l.Domain) || f.lists.WellKnown(l.Domain)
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
