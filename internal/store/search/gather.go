package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/store/record"
)

// Terms gathers the terms under which a message or a log entry is found. The zero value is ready for use.
type Terms struct {
	// text has a space after each term.
	text []byte
	// latest has, by a hash, where a term last began. A repeat that it misses costs only room.
	latest [512]uint32
}

// String returns the terms with spaces between.
func (t *Terms) String() string { return strings.TrimSuffix(string(t.text), " ") }

// Add adds one term as it is.
func (t *Terms) Add(term string) { t.keep(append(t.text, term...)) }

// AddSenders adds addresses for Query.Sender, and their words.
func (t *Terms) AddSenders(addresses ...string) { t.addAddresses(senderMark, addresses) }

// AddRecipients adds addresses for Query.Recipient, and their words.
func (t *Terms) AddRecipients(addresses ...string) { t.addAddresses(recipientMark, addresses) }

// AddWords adds the words of some texts for Query.Text.
func (t *Terms) AddWords(texts ...string) {
	for _, text := range texts {
		t.addSpellings("", text)
	}
}

// AddText adds the words of a message's text, which Query.NoText leaves out.
func (t *Terms) AddText(text string) { t.addSpellings(textMark, text) }

func (t *Terms) addAddresses(mark string, addresses []string) {
	for _, written := range addresses {
		t.addSpellings("", written)
		folded := record.Mailbox(written)
		_, domain := envelope.Split(folded)
		t.keep(appendAddressTerm(t.text, mark, folded))
		t.keep(appendAddressTerm(t.text, mark, "@"+domain))
		for _, parent := range envelope.Parents(domain) {
			t.keep(appendAddressTerm(t.text, mark, parent))
		}
	}
}

func (t *Terms) addSpellings(mark, text string) {
	// One allocation serves most rows.
	const usual = 1 << 10
	t.text = slices.Grow(t.text, max(min(len(text), maxText), usual-len(t.text)))
	for word := range words(text) {
		t.keep(appendFolded(append(t.text, mark...), word))
		if other := imitated(word); other != "" {
			t.keep(appendFolded(append(t.text, mark...), other))
		}
	}
}

// appendFolded appends folded(word), and needs no copy for a word of ASCII.
func appendFolded(to []byte, word string) []byte {
	start := len(to)
	to = append(to, word...)
	for i, c := range to[start:] {
		if c >= utf8.RuneSelf {
			return append(to[:start], folded(word)...)
		}
		to[start+i] = c | 0x20 // digits have this bit already
	}
	return to[:min(len(to), start+maxWord)]
}

// keep takes the text with one more term, unless that is a repeat.
func (t *Terms) keep(longer []byte) {
	start, hash := len(t.text), uint32(0)
	for _, c := range longer[start:] {
		hash = hash*31 + uint32(c)
	}
	t.text = append(longer, ' ')
	if latest := &t.latest[hash%uint32(len(t.latest))]; bytes.HasPrefix(t.text[*latest:start], t.text[start:]) {
		t.text = t.text[:start]
	} else {
		*latest = uint32(start)
	}
}
