package signals

import (
	"strings"

	"github.com/phishgate/phishgate/filter/brand"
	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/filter/hosts"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/asks"
)

// Lists is what the filter knows about the world and about the site.
type Lists struct {
	Brands *brand.Directory
	Hosts  *hosts.List
	// WellKnown reports whether a registered domain is a well-known site.
	WellKnown func(domain string) bool
	Site      *Site
}

// Facts is a message, its context, and what the models made of it.
type Facts struct {
	*Lists
	Message *message.Message
	Context Context
	// Passages are the texts that the reader may see, the main one first. Disguise is what folding undid in them.
	Passages []Passage
	Disguise fold.Disguise
	Asks     asks.Probabilities
	// Digest is the probability that the text is a newsletter or a discussion, and Formal that it speaks for an organisation.
	Digest, Formal float64
	Links          []Link
	// Sender is the From domain, judged as if it were a link. Its Host is empty if there is none.
	Sender Link
	// Traits is set by Find if the context has a history.
	Traits *past.Traits

	name, subject string   // folded
	speaker       []string // the words of the name, without what follows "via"
	unspaced      string   // the main text without spaces, if there is no sender
	headDisguise  fold.Disguise
	bill          struct { // see callback
		searched bool
		passage  *Passage
	}
	identity
	standing standing
	past     *acquaintance // nil without a history
	// strange holds the links that nothing accounts for: they lead neither to
	// the sender, nor to a well-known site, nor to a click counter.
	strange   []*Link
	homeLinks int
	// allowance is the log-odds to take off the worst link. Among the many
	// little-known sites of a well-known sender's digest, one will look bad by chance.
	allowance float64
}

// Passage is the start of one text of a message, folded.
type Passage struct {
	Text  string
	Where string // as in message.Body
}

func (f *Facts) derive() {
	f.bill.searched = false
	var inSubject fold.Disguise
	f.name, f.headDisguise = fold.Name(f.Message.From.Name)
	f.subject, inSubject = fold.Name(f.Message.Subject)
	f.headDisguise.Add(inSubject)
	// In "Ann Lee via Dropbox", and on mailing lists, the speaker is Ann.
	speaker, _, _ := strings.Cut(strings.Replace(f.name, "(via ", "via ", 1), " via ")
	f.speaker = data.Words(speaker)
	if f.senderLost() && len(f.Passages) > 0 {
		f.unspaced = data.Unspaced(f.Passages[0].Text)
	}
	f.identify(speaker)
	f.sortLinks()
	f.recall()
	if f.standing = f.earnedStanding(); f.standing == correspondent {
		f.adoptLinks()
	}
}

// senderLost reports whether a stored message has no From address, as happens to saved
// and exported mail. A message that arrives without one is hiding it, and gains nothing by that.
func (f *Facts) senderLost() bool { return f.Sender.Host == "" && !f.Context.Client.IsValid() }

// opening returns the start of the main text, with the sender's name and the subject.
func (f *Facts) opening() string {
	if len(f.Passages) == 0 {
		return ""
	}
	return head(f.Passages[0].Text, data.Opening)
}

func head(s string, n int) string { return s[:min(len(s), n)] }

// label returns the name that a domain's owner chose, without hyphens.
func label(domain string) string {
	name, _, _ := strings.Cut(domain, ".")
	return strings.ReplaceAll(name, "-", "")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
