package message

import (
	"path"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
)

type linkKey struct {
	url, text             string
	qr, hidden, forwarded bool
}

// freshMeter returns the message's meter, with no work on it.
func (p *parser) freshMeter() *link.Meter {
	p.meter.Work = 0
	return &p.meter
}

// expectLinks says how many links to make room for, if the next text has the first. There is a cap, since they may all be one.
func (p *parser) expectLinks(n int) {
	const most = 4096
	p.expected = min(n, most)
}

// findLinks adds the addresses written out in a text.
func (p *parser) findLinks(text string, at place) {
	for written := range link.Find(text) {
		if !p.spendLink(at) {
			return
		}
		meter := p.freshMeter()
		l, ok := meter.ParseLoose(written)
		if p.spend(linkWork, meter.Work, at); ok {
			p.keepLink(Link{Link: l}, at)
		} else {
			p.checkLength(written, at)
		}
	}
}

// addLink adds the target of a reference, presented as shown says.
func (p *parser) addLink(base, href string, shown Link, at place) (target link.Link, ok bool) {
	href = strings.TrimSpace(href)
	if href == "" || href[0] == '#' && base == "" || strings.HasPrefix(href, "data:") || strings.HasPrefix(href, "mailto:") {
		return target, false
	}
	if link.HasWebScheme(href) {
		base = ""
	}
	if !p.spendLink(at) {
		return target, false
	}
	meter := p.freshMeter()
	target, ok = meter.Resolve(base, href)
	// With no base to resolve it against, mail clients take it for a web address.
	if !ok {
		if plain := strings.HasPrefix(href, "//") || strings.HasPrefix(strings.ToLower(href), "www."); plain || !at.inBrowser && beginsWithHost(href) {
			target, ok = meter.ParseLoose(href)
			ok = ok && (plain || target.Outside())
		}
	}
	if p.spend(linkWork, meter.Work, at); !ok {
		if len(base)+len(href) > link.MaxHost && p.spend(linkWork, len(base)+len(href), at) {
			p.checkLength(base+href, at)
		}
		return target, false
	}
	shown.Link = target
	p.keepLink(shown, at)
	return target, true
}

// beginsWithHost tells what may be a host name, with or without a path, from a file's name and a mail address.
func beginsWithHost(href string) bool {
	host, _, hasPath := strings.Cut(href, "/")
	host, _, _ = strings.Cut(host, "?")
	if strings.HasPrefix(host, ".") || strings.Contains(host, "@") || strings.Trim(host, "0123456789.") == "" && strings.Count(host, ".") != 3 {
		return false
	}
	switch path.Ext(host) {
	case ".zip", ".mov", ".md", ".py", ".sh": // top-level domains too
		return hasPath || strings.Count(host, ".") > 1
	}
	return true
}

// checkLength keeps padding from hiding a link: a browser may accept one that was too long to parse.
func (p *parser) checkLength(unparsed string, at place) {
	if len(unparsed) > link.MaxHost && link.HasWebScheme(unparsed) {
		_, rest, _ := strings.Cut(unparsed, ":")
		host, _, _ := strings.Cut(strings.TrimLeft(rest, `/\`), "/")
		if len(unparsed) > link.MaxLength || len(host) > link.MaxHost && !strings.Contains(host, " ") {
			p.exceed(at, "a link of more than %d KB, or with an overlong host", link.MaxLength>>10)
		}
	}
}

// spendLink counts a link against the limits, and reports whether it may be read.
func (p *parser) spendLink(at place) bool {
	const leastInFiles = 50000 // each link costs its scoring, which no quota sees
	if at.inFile && len(p.Links) >= max(p.allowed[links], leastInFiles) {
		p.quota.Exceeded = true
		return false
	}
	return (at.inFile || p.left[links] >= 0 && p.left[linkWork] >= 0) && p.spend(linkUses, 1, at)
}

func (p *parser) keepLink(l Link, at place) {
	key := linkKey{l.URL, l.Text, l.QR, l.Hidden, l.Forwarded}
	if _, seen := p.seen[key]; seen || !p.spend(links, 1, at) {
		return
	}
	if p.seen == nil {
		p.seen, p.Links = make(map[linkKey]struct{}, p.expected), make([]Link, 0, p.expected)
	}
	p.seen[key] = struct{}{}
	if l.Where = at.where; l.QR {
		l.Where = at.within("QR code").where
	}
	p.Links = append(p.Links, l)
	if l.Onward != nil {
		p.keepLink(Link{Link: *l.Onward, QR: l.QR, Hidden: l.Hidden, Forwarded: true}, at)
	}
}
