package search

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/record"
)

// These marks, which no word holds, start the terms that stand for a whole address or domain.
const (
	senderMark    = "←"
	recipientMark = "→"
	hostMark      = "↗"
	// FileMark and CampaignMark start the terms of an attachment's hash and of a campaign.
	FileMark     = "↓"
	CampaignMark = "↔"
)

// HostTerm has a host's labels in reverse, so that a domain's term starts those of its subdomains.
func HostTerm(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return addressTerm(hostMark, strings.Join(labels, ".")+".")
}

// WordTerms returns the terms that a row has if a text was indexed with it.
func WordTerms(text string) []string {
	var terms Terms
	terms.AddWords(text)
	return strings.Fields(terms.String())
}

func addressTerm(mark, folded string) string { return string(appendAddressTerm(nil, mark, folded)) }

// appendAddressTerm keeps an address whole, as hexadecimal digits that no database splits.
func appendAddressTerm(to []byte, mark, folded string) []byte {
	return hex.AppendEncode(append(to, mark...), []byte(folded[:min(len(folded), 320)]))
}

// searchTerms returns the terms that a row must have to match the query.
func (q Query) searchTerms() []string {
	terms := wordSearch(q.Text)
	if !q.NoText {
		terms = orInText(terms)
	}
	if len(terms) == 0 && strings.TrimSpace(q.Text) != "" {
		// Punctuation alone is no word: it must find nothing, not everything.
		terms = []string{senderMark + recipientMark}
	}
	return slices.Concat(terms, addressSearch(senderMark, q.Sender), addressSearch(recipientMark, q.Recipient))
}

// addressSearch takes a whole address, a domain with its subdomains, @domain
// without them, .domain for them alone, or the start of an address.
func addressSearch(mark, text string) []string {
	text = record.Mailbox(text)
	switch {
	case text == "":
		return nil
	case strings.Contains(text, "@") && !strings.HasSuffix(text, "@"):
		return []string{addressTerm(mark, text)}
	case strings.HasPrefix(text, "."):
		return []string{addressTerm(mark, "."+envelope.FoldDomain(text[1:]))}
	case strings.Contains(text, ".") && !strings.Contains(text, "@"):
		// Nothing tells john.smith from example.com.
		domain := envelope.FoldDomain(text)
		return []string{addressTerm(mark, "@"+domain) + "|" + addressTerm(mark, "."+domain) + "|" + addressTerm(mark, text) + "*"}
	}
	return []string{addressTerm(mark, text) + "*"}
}

// NamesRecipient reports whether an address is one that the query's Recipient selects.
func (q Query) NamesRecipient(address string) bool {
	var terms Terms
	terms.AddRecipients(address)
	return database.Matches(terms.String(), addressSearch(recipientMark, q.Recipient))
}
