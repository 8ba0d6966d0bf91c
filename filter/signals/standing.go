package signals

import (
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/asks"
)

// standing is how far a sender is trusted. It is earned only by what a phisher
// cannot write: a domain with a past, which the gateway verified if it could.
type standing int

const (
	stranger standing = iota
	service           // vouches for itself, but not for its customer's words
	known
	established
	correspondent // of this site, and behaving as usual

	anybody = correspondent
)

func (f *Facts) earnedStanding() standing {
	switch {
	case f.past != nil && f.past.usual != nil:
		return correspondent
	case f.freeMail, f.Context.Authentication.doubted(), f.Message.Defects&message.BrokenFrom != 0,
		f.borrowed(f.claimed) != nil, f.hasBadLink():
		return stranger
	case f.platform && f.abusedService():
		return stranger
	case f.platform:
		return service
	case f.Sender.Kind != link.Ordinary:
		return stranger
	case f.naming == otherCompany && (f.owner == nil || f.homeLinks == 0):
		// An account at a well-known site that is used in another name has been broken into, or forged.
		return stranger
	case !f.Context.Authentication.Aligned && f.leadsOnlyElsewhere():
		return stranger
	case f.established:
		return established
	case f.Sender.Known:
		return known
	}
	return stranger
}

// leadsOnlyElsewhere reports whether all the ways to answer lead to a stranger. That
// belies a well-known From field, which anybody can write where it is not verified.
func (f *Facts) leadsOnlyElsewhere() bool {
	free, _ := replyToFreeMail(f)
	return free > 0 || f.homeLinks == 0 && f.firstStrange(func(l *Link) bool { return l.dressed() && l.asked() }) != nil
}

// abusedService reports whether a service's notice asks what no invoice, document or ticket does.
func (f *Facts) abusedService() bool {
	return f.callback() != nil || max(f.Asks[asks.Prize], f.Asks[asks.Wallet], f.Asks[asks.GiftCards]) >= data.Asked
}

func establishedSender(f *Facts) (float64, string) {
	return when(f.standing == established, f.Sender.Domain, " belongs to an established organisation")
}

func knownSender(f *Facts) (float64, string) {
	return when(f.standing == known, f.Sender.Domain, " is a well-known site")
}

func knownService(f *Facts) (float64, string) {
	return when(f.standing == service, f.Sender.Domain, " is a service that sends mail for its customers")
}

func unknownSender(f *Facts) (float64, string) {
	switch {
	case f.Sender.Host == "":
		return when(!f.senderLost() && !f.Message.Bounce, "the message names no sender")
	case f.Sender.Known || f.platform:
		return when(!f.freeMail, "nothing shows that ", f.Sender.Domain, " stands behind this message")
	}
	return when(!f.freeMail && f.naming != unjudged, f.Sender.Domain, " is not a well-known sender")
}
