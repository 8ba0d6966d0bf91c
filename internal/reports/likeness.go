package reports

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/store/maillog"
)

// Likeness compares messages by their entries in the mail log. It never goes by
// the Message-ID alone, which a phisher can borrow from honest mail.
type Likeness struct {
	Hosts *filter.Hosts
	site  stamp.Site
	// rare remembers the answers of Rare.
	rare map[string]bool
}

// NewLikeness returns a site's Likeness, for use by one goroutine.
func NewLikeness(c *config.Config) (*Likeness, error) {
	hosts, err := filter.NewHosts(c.FilterOptions())
	return &Likeness{Hosts: hosts, site: stamp.Site{Domains: c.Domains}, rare: map[string]bool{}}, err
}

// Rare reports whether a host may be one phisher's own: it is not the site's, well known or shared.
func (l *Likeness) Rare(host string) bool {
	rare, known := l.rare[host]
	if !known {
		rare = !l.site.Covers(host) && l.Hosts.Common(host) == ""
		l.rare[host] = rare
	}
	return rare
}

// RareHosts returns the rare ones of a message's link hosts.
func (l *Likeness) RareHosts(m maillog.Marks) []string {
	return slices.DeleteFunc(slices.Clone(m.LinkHosts), func(host string) bool { return !l.Rare(host) })
}

// pointsAway reports whether a message links to a rare host outside its sender's domain.
// A link into that domain may be only a signature, which the sender's honest mail has too.
func (l *Likeness) pointsAway(e maillog.Entry) bool {
	_, domain := envelope.Split(e.From)
	return slices.ContainsFunc(l.RareHosts(e.Marks), func(host string) bool { return link.Domain(host) != link.Domain(domain) })
}

// Kind is equal for copies of one message. If it has a rare link outside its sender's domain, the copies may differ in a name or a link's path.
func (l *Likeness) Kind(e maillog.Entry) string {
	content := e.Content
	if content == "" { // logged before the log kept link hosts and hashes
		content = e.ID.String()
	} else if e.Campaign != 0 && l.pointsAway(e) {
		content = ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %t %s",
		strings.ToLower(e.From), e.Subject, e.LinkHosts, e.AttachmentHashes, e.Campaign, e.Authentication.Aligned, content))
	return fmt.Sprintf("%x", sum[:12])
}

// Same reports whether another message is the same lure as a given one, though perhaps from another sender.
func (l *Likeness) Same(given, other maillog.Entry) bool {
	return l.Kind(given) == l.Kind(other) ||
		given.Campaign != 0 && given.Campaign == other.Campaign && l.pointsAway(given) && l.pointsAway(other) &&
			slices.Equal(given.LinkHosts, other.LinkHosts) && slices.Equal(given.AttachmentHashes, other.AttachmentHashes)
}

// Shared names what another message has in common with a given one.
func (l *Likeness) Shared(given, other maillog.Entry) []string {
	shared := []string{}
	add := func(has bool, what string) {
		if has {
			shared = append(shared, what)
		}
	}
	add(given.From != "" && strings.EqualFold(given.From, other.From), "sender")
	add(given.Campaign != 0 && given.Campaign == other.Campaign, "wording")
	add(overlap(l.RareHosts(given.Marks), other.LinkHosts), "link")
	add(overlap(given.AttachmentHashes, other.AttachmentHashes), "attachment")
	add(given.MessageID != "" && given.MessageID == other.MessageID, "Message-ID")
	return shared
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}
