package signals

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals/data"
)

// freeMail weighs only with the wording, since free mail is what people write from.
func freeMail(f *Facts) (float64, string) {
	return when(f.freeMail, "comes from a free-mail address at ", f.Sender.Host)
}

func freeMailCompany(f *Facts) (float64, string) {
	return when(f.freeMail && (data.Roles.Any(f.speaker) || data.LegalForms.Any(f.speaker)), "a free-mail address speaks for a company or department")
}

// otherReply returns the first Reply-To address that is somebody other than the sender.
func (f *Facts) otherReply(free bool) (float64, string) {
	if f.Sender.Host == "" || f.standing == service || f.listPost || f.standing == correspondent { // answers go to the customer, the member, or where they always do
		return 0, ""
	}
	for _, to := range f.Message.ReplyTo {
		if to.Domain == "" || f.Hosts.FreeMail(to.Domain) != free || strings.EqualFold(to.String(), f.Message.From.String()) {
			continue
		}
		if domain := link.Domain(to.Domain); free || !f.sisterDomain(domain) && (f.standing == stranger || !f.WellKnown(domain)) {
			return 1, "replies go to " + to.String() + ", not to the sender"
		}
	}
	return 0, ""
}

func replyElsewhere(f *Facts) (float64, string)  { return f.otherReply(false) }
func replyToFreeMail(f *Facts) (float64, string) { return f.otherReply(true) }

func brokenSender(f *Facts) (float64, string) {
	host := f.Sender.Host
	if f.Message.Bounce {
		return 0, "" // mail servers sign their reports with whatever name they have
	}
	if f.Message.Defects&message.BrokenFrom != 0 {
		// Careless programs repeat the address as the name without quotes, or double a dot.
		if from := f.Message.From; strings.EqualFold(from.Name, from.String()) || from.Name == "" {
			return data.Slight, "the From field is malformed"
		}
		return 1, "the From field is malformed"
	}
	return when(host != "" && !link.Possible(host), "the sender's domain ", host, " cannot exist")
}

func oddSenderDomain(f *Facts) (float64, string) {
	if f.Sender.Known || f.freeMail || f.Message.Bounce || f.Sender.Score <= data.OddDomain || link.Reserved(f.Sender.Host) {
		return 0, ""
	}
	return (f.Sender.Score - data.OddDomain) / (1 - data.OddDomain), fmt.Sprintf("the sender's domain %s looks like a phishing domain, %.2f", f.Sender.Host, f.Sender.Score)
}

func randomSender(f *Facts) (float64, string) {
	// Big sites do number their addresses, to route the answers.
	local := f.Message.From.Local
	return when((f.freeMail || !f.Sender.Known && !f.platform) && slices.ContainsFunc(data.Words(local), isRandom), "the sender's address ", local, "@ looks generated")
}

// isRandom reports whether a word is one that no person chose: a long number, a
// string of consonants, or letters, capitals and digits in no order.
func isRandom(word string) bool {
	var digits, consonants, longest, switches int
	for i := range len(word) {
		c := word[i]
		if consonants++; !isLetter(c) || strings.IndexByte("aeiouy", c|0x20) >= 0 {
			consonants = 0
		}
		longest = max(longest, consonants)
		if isDigit(c) {
			digits++
		}
		if i > 0 && (isDigit(c) != isDigit(word[i-1]) || 'A' <= c && c <= 'Z' && word[i-1] >= 'a') {
			switches++
		}
	}
	return digits >= 5 || longest >= 7 || switches >= 3 && 4*switches >= len(word)
}
