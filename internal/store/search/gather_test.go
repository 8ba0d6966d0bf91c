package search

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

// simpleSpellings is the plain way to split and spell a text.
func simpleSpellings(text string) (terms []string) {
	var spaced strings.Builder
	for _, r := range text[:min(len(text), maxText)] {
		switch {
		case unicode.Is(unicode.Cf, r):
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case inWord(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		terms = append(terms, folded(word))
		if strings.ContainsAny(word[1:], "01I") && strings.ContainsFunc(word, unicode.IsLower) && !strings.ContainsAny(word, "23456789") {
			terms = append(terms, folded(digitsForLetters.Replace(word[:1]+strings.ReplaceAll(word[1:], "I", "l"))))
		}
	}
	return terms
}

func TestTermsAreThoseOfThePlainWay(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ -~]{0,8}`), rapid.SampledFrom([]string{
		" ", "pay", "Pay", "I", "0", "1", "7", "\u200b", "\u00ad", "É", "е", "账", "฿", "\xff", "\xe8", strings.Repeat("Long", 15), strings.Repeat("é ", 2000),
	}))
	set := func(terms []string) []string { return slices.Compact(slices.Sorted(slices.Values(terms))) }
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "pieces"), "")
		var terms Terms
		terms.AddWords(text)
		terms.AddText(text)
		want := simpleSpellings(text)
		for _, term := range want {
			want = append(want, textMark+term)
		}
		if got := strings.Fields(terms.String()); !slices.Equal(set(got), set(want)) {
			t.Fatalf("got %q, want %q", set(got), set(want))
		}
	})
}
