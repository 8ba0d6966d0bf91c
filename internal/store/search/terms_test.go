package search

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

// PostgreSQL refuses a row whose text is not UTF-8 or holds NUL, and a sender chooses all of these texts.
func FuzzTerms(f *testing.F) {
	f.Add("Re: PayPaI 1ogin 支払 ü\u200b")
	f.Add(`"a b"@mail.bücher.test`)
	testcost.Fuzz(f, func(t *testing.T, text string) {
		// An address is no longer than the line of MAIL or RCPT.
		addresses := []string{text[:min(len(text), 2000)]}
		query := Query{Text: text, Sender: addresses[0]}
		var row Terms
		row.AddSenders(addresses...)
		row.AddRecipients(addresses...)
		row.AddWords(text)
		row.AddText(text)
		terms := row.String() + strings.Join(query.searchTerms(), " ")
		if !utf8.ValidString(terms) || strings.ContainsAny(terms, "\x00\"'\\") {
			t.Errorf("%q gives %q", text, terms)
		}
	})
}
