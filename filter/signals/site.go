package signals

import (
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/brand"
	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/filter/signals/data"
)

// Site holds the names of the organisation that receives the mail.
type Site struct {
	domains []string
	staff   []member
}

// member is one of the staff.
type member struct {
	words  []string
	person past.Person
}

// NewSite prepares a site's domains and the names of its people.
func NewSite(domains, staff []string) *Site {
	s := &Site{}
	for _, domain := range domains {
		s.domains = append(s.domains, link.Domain(strings.TrimLeft(domain, "*.")))
	}
	for _, person := range staff {
		if name, _ := fold.Name(person); len(data.Words(name)) > 0 {
			s.staff = append(s.staff, member{data.Words(name), past.PersonNamed(person)})
		}
	}
	return s
}

// Owns reports whether a registered domain is the site's.
func (s *Site) Owns(domain string) bool { return slices.Contains(s.domains, domain) }

// outsider reports whether the sender is neither the site nor a service, such
// as a file-sharing or meeting one, that writes in the names of its users.
func (f *Facts) outsider() bool { return !f.Site.Owns(f.Sender.Domain) && f.standing != service }

// staffStrength is how nearly the sender's name is one of the staff's, if the sender has no right to it.
func (f *Facts) staffStrength() (strength float64) {
	if len(f.Site.staff) == 0 || f.ownsName() {
		return 0
	}
	words, sender := data.Words(f.name), past.PersonNamed(f.Message.From.Name)
	for _, member := range f.Site.staff {
		switch {
		// In any order, since "Lee, Ann" and "Ann B. Lee, CEO" are both Ann Lee.
		case !slices.ContainsFunc(member.words, func(word string) bool { return !slices.Contains(words, word) }), sender != "" && sender == member.person:
			return 1
		case sender.Resembles(member.person):
			strength = data.Misspelt
		}
	}
	return strength
}

func staffName(f *Facts) (float64, string) {
	strength := f.staffStrength()
	if strength == 0 {
		return 0, ""
	}
	return strength, "uses the staff name \"" + f.Message.From.Name + "\" from the outside address " + f.Message.From.String()
}

func siteImitated(f *Facts) (float64, string) {
	for _, own := range f.Site.domains {
		if f.outsider() && !strings.Contains(f.name, " via ") && slices.ContainsFunc(strings.Fields(f.name), func(word string) bool { return shownDomain(word) == own }) {
			return 1, "the sender's name shows your domain " + own + ", but the address is at " + f.Sender.Host
		}
		if f.outsider() && f.resembles(&f.Sender, own) {
			return 1, "the sender's domain " + f.Sender.Host + " imitates your domain " + own
		}
		for i := range f.Links {
			if l := &f.Links[i]; f.resembles(l, own) {
				return 1, l.Describe() + " imitates your domain " + own
			}
		}
	}
	return 0, ""
}

// resembles reports whether a host is made to be mistaken for the domain own.
func (f *Facts) resembles(l *Link, own string) bool {
	if l.Host == "" || l.Known || l.Kind == link.Tracker || f.Site.Owns(l.Domain) {
		return false
	}
	theirs, ours := label(asSeen(l.Domain)), label(own)
	if theirs == ours {
		// The same name under another ending is as often a sister company.
		return !strings.HasPrefix(l.Domain, own[:strings.IndexByte(own, '.')+1])
	}
	return strings.HasPrefix(l.Host, own+".") || l.Kind != link.Ordinary && strings.HasPrefix(l.Host, strings.ReplaceAll(own, ".", "-")+".") ||
		brand.Resembles(theirs, ours)
}
