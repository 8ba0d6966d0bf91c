package signals

import (
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/asks"
)

// quotedApproval finds the demand for payment that quotes the reader's own colleague
// as having approved it. A real one would come from that colleague, or copy them in.
func quotedApproval(f *Facts) (float64, string) {
	if len(f.Passages) == 0 || f.Message.Bounce || f.Site.Owns(f.Sender.Domain) || !slices.ContainsFunc(f.Message.Bodies, mayQuote) {
		return 0, ""
	}
	text := f.Passages[0].Text
	if max(f.Asks[asks.Pay], f.Asks[asks.ChangeBank]) < data.Asked && (!hasAmount(text) || !data.Payments.In(text)) {
		return 0, ""
	}
	// The header may list recipients that the envelope leaves out.
	readers := f.Context.Recipients
	if len(readers) == 0 {
		for _, to := range f.Message.To {
			readers = append(readers, to.String())
		}
	}
	approved, account := data.Approvals.In(text), data.Accounts.In(text)
	best, reason := 0.0, ""
	for writer := range f.quotedWriters {
		strength := 0.0
		switch colleague := f.isColleague(writer, readers); {
		case colleague && (approved || account), approved && f.isThirdParty(writer, readers):
			strength = 1
		case colleague, account && f.isThirdParty(writer, readers):
			strength = data.Half
		}
		if strength > best {
			best, reason = strength, "asks for a payment and quotes "+writer+", who is not among its recipients"
		}
	}
	return best, reason
}

// mayQuote is a quick test for what quotedWriters looks for.
func mayQuote(b message.Body) bool {
	for piece := range strings.SplitAfterSeq(b.Text, ":") {
		for _, from := range data.QuotedFroms {
			if len(piece) >= len(from) && piece[len(piece)-len(from)] == from[0] && strings.HasSuffix(piece, from) {
				return true
			}
		}
	}
	return false
}

// quotedWriters yields who wrote each quoted message: the address, or the name if that is all there is.
func (f *Facts) quotedWriters(yield func(writer string) bool) {
	for _, b := range f.Message.Bodies {
		for line := range strings.Lines(b.Text) {
			line = strings.TrimLeft(line, "> *")
			i := slices.IndexFunc(data.QuotedFroms, func(from string) bool { return strings.HasPrefix(line, from) })
			if i < 0 {
				continue
			}
			writer := strings.TrimSpace(head(line[len(data.QuotedFroms[i]):], 2*data.Signature))
			for word := range strings.FieldsSeq(writer) {
				if strings.Contains(word, "@") {
					writer = strings.ToLower(strings.Trim(word, "<>[]()"))
				}
			}
			if !yield(strings.ToValidUTF8(writer, "")) {
				return
			}
		}
	}
}

// isThirdParty reports whether a writer is named without an address, as Outlook names colleagues, and is neither the sender nor a reader.
func (f *Facts) isThirdParty(writer string, readers []string) bool {
	name, _ := fold.Name(writer)
	words, parties := data.Words(name), strings.ToLower(f.name+" "+strings.Join(readers, " "))
	return !strings.Contains(writer, "@") && len(readers) > 0 && len(words) >= 2 && len(words) <= 3 && data.GivenNames.Any(words) &&
		!slices.ContainsFunc(strings.Fields(parties), func(party string) bool {
			mailbox, _, _ := strings.Cut(party, "@")
			return slices.ContainsFunc(words, func(word string) bool { return len(word) >= 3 && strings.Contains(mailbox, word) })
		})
}

// isColleague reports whether an address is at a recipient's domain, but is no recipient.
func (f *Facts) isColleague(address string, readers []string) bool {
	_, host, ok := strings.Cut(address, "@")
	if !ok || f.Hosts.FreeMail(host) || link.Domain(host) == f.Sender.Domain {
		return false
	}
	here := f.Site.Owns(link.Domain(host))
	for _, reader := range readers {
		if strings.EqualFold(reader, address) {
			return false
		}
		here = here || strings.HasSuffix(strings.ToLower(reader), "@"+host)
	}
	return here
}
