// Package data holds everything that the signals look up or compare with: word
// lists, special hosts and cut-offs. The words are model-written, and spelled as
// package fold spells text.
package data

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Set is a list of whole words or hosts.
type Set struct{ words func() map[string]bool }

func set(list string) Set {
	return Set{sync.OnceValue(func() map[string]bool {
		words := make(map[string]bool)
		for word := range strings.FieldsSeq(list) {
			words[word] = true
		}
		return words
	})}
}

// Has reports whether a word is in the set.
func (s Set) Has(word string) bool { return s.words()[word] }

// Any reports whether one of the words is in the set.
func (s Set) Any(words []string) bool { return slices.ContainsFunc(words, s.Has) }

// Stems is a list of strings that count wherever they stand, inside a word too.
type Stems []string

// In reports whether a text holds one of the stems.
func (s Stems) In(text string) bool {
	return slices.ContainsFunc(s, func(stem string) bool { return strings.Contains(text, stem) })
}

// Words splits a text into its runs of letters and digits.
func Words(s string) []string { return strings.FieldsFunc(s, partsWords) }

// Unspaced returns the Words of a text with nothing between them.
func Unspaced(s string) string {
	kept := make([]byte, 0, len(s))
	for _, r := range s {
		if !partsWords(r) {
			kept = utf8.AppendRune(kept, r)
		}
	}
	return string(kept)
}

func partsWords(r rune) bool {
	const symbols, afterSymbols, eastAsianMarks, kana, pictures = 0x2000, 0x2c00, 0x3000, 0x3040, 0x1f000
	if r < 0xc0 {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9')
	}
	return symbols <= r && r < afterSymbols || eastAsianMarks <= r && r < kana || r >= pictures && r < 2<<16
}

// Proper returns the words that say who is meant: all but roles, legal forms and small words.
func Proper(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return Roles.Has(word) || LegalForms.Has(word) || SmallWords.Has(word) })
}
