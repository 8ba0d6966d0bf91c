package signals

import (
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/signals/data"
)

// shownDomain returns the registered domain that a text displays, if all of it is a web or mail address.
func shownDomain(text string) string {
	if !strings.Contains(text, ".") {
		return ""
	}
	text = strings.Trim(text, `<>()[]"'.,:; `)
	if !strings.Contains(text, ".") || strings.Contains(text, " ") {
		return ""
	}
	if !strings.Contains(text, "/") {
		text = text[strings.LastIndexByte(text, '@')+1:]
	}
	l, ok := link.ParseLoose(text)
	if !ok || !link.Possible(l.Host) {
		return ""
	}
	return l.Domain
}

// away returns the first link that the reader is asked to follow to a stranger and that has a property.
// A trusted sender, who shows with links of its own that the message is its, may link where it likes.
func (f *Facts) away(has func(*Link) bool) *Link {
	if f.standing > service && f.homeLinks > 0 {
		return nil
	}
	return f.firstStrange(func(l *Link) bool { return has(l) && l.asked() })
}

// found is the result of a signal that a link gives, if there is one.
func found(l *Link, before, after string) (float64, string) {
	if l == nil {
		return 0, ""
	}
	return 1, before + l.Describe() + after
}

func leadsAway(f *Facts) (float64, string) {
	return found(f.away(func(*Link) bool { return f.Sender.Host != "" }), "", " leads away from the sender's domain "+f.Sender.Domain)
}

func buttonLeadsAway(f *Facts) (float64, string) {
	return found(f.away(func(l *Link) bool { return f.Sender.Host != "" && l.dressed() }), "a button or picture is a ", ", without showing that address")
}

func sharedHost(f *Facts) (float64, string) {
	return found(f.away(func(l *Link) bool { return l.Kind == link.Shared }), "", " is on a host where anybody can publish")
}

func shortener(f *Facts) (float64, string) {
	return found(f.away(func(l *Link) bool { return l.Kind == link.Shortener }), "", " hides its target")
}

func bareAddress(f *Facts) (float64, string) {
	l := f.firstStrange(func(l *Link) bool { return l.Kind == link.Address || l.UserInfo })
	switch {
	case l == nil:
		return 0, ""
	case l.UserInfo:
		return 1, l.Describe() + " puts another name before an @"
	}
	return 1, l.Describe() + " uses a bare IP address"
}

func misleadingLink(f *Facts) (float64, string) {
	for i := range f.Links {
		// A sender that counts clicks on its own host shows one address and links another, honestly.
		l := &f.Links[i]
		if l.counted() || l.safe() || l.Score < data.BadLink && (l.Home || l.TrackerPath) {
			continue
		}
		if shown := shownDomain(l.Text); shown != "" && shown != l.Domain && !strings.Contains(l.Text, "@") && (l.Onward == nil || l.Onward.Domain != shown) {
			return 1, l.Describe() + " is shown as " + shown
		}
	}
	return 0, ""
}

// oneTarget finds the message whose button and whose "unsubscribe" or "privacy" link lead to one and the same address.
func oneTarget(f *Facts) (float64, string) {
	// Few addresses stand twice, so only those have their texts read.
	first := make(map[string]*Link)
	for i := range f.Links {
		l := &f.Links[i]
		if l.safe() || l.Hidden || l.Text == "" || l.Where != "" {
			continue
		}
		if other := first[l.URL]; other == nil {
			first[l.URL] = l
		} else if other.dressed() && !other.inFooter() && l.inFooter() {
			return 1, "its button and its footer have the same " + l.Describe()
		}
	}
	return 0, ""
}
