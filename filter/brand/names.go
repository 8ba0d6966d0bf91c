package brand

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// name is one spelling of a brand in running text.
type name struct {
	text   string
	brand  *Brand
	common bool
}

// Find returns the prominent brands named in folded, each once, in order of appearance.
// The text must be in lower case, without diacritics, and with single spaces
// between words. Only whole words match, and the longest name wins.
func (d *Directory) Find(folded string) []*Brand { return d.index().find(folded, true) }

// FindDistinct is Find without the names that are also ordinary words: it
// finds Apple in "your apple id", but not in "apple pie".
func (d *Directory) FindDistinct(folded string) []*Brand { return d.index().find(folded, false) }

func (x *index) find(text string, common bool) []*Brand {
	var found []*Brand
	for text != "" {
		step := firstWord(text)
		names, _ := x.names.get(text[:step])
		for _, n := range names {
			if (n.common && !common) || !startsWithWords(text, n.text) {
				continue
			}
			if !slices.Contains(found, n.brand) {
				found = append(found, n.brand)
			}
			step = len(n.text)
			break
		}
		text = strings.TrimLeft(text[step:], " ")
	}
	return found
}

// firstWord returns the length of the word that starts s, or else of its first
// character. Chinese and Japanese have no spaces, so each character is a word.
func firstWord(s string) int {
	for i, r := range s {
		if 'a' <= r && r <= 'z' || r != ' ' && inWord(r) {
			continue
		}
		if i == 0 {
			_, i = utf8.DecodeRuneInString(s)
		}
		return i
	}
	return len(s)
}

func inWord(r rune) bool {
	const firstCJK = 0x2E80
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
	}
	return r < firstCJK && unicode.IsLetter(r)
}

func startsWithWords(text, words string) bool {
	rest, ok := strings.CutPrefix(text, words)
	if !ok {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(words)
	next, _ := utf8.DecodeRuneInString(rest)
	return !inWord(last) || !inWord(next)
}

// addName lists the ways in which mail writes a name: with its words apart,
// hyphenated or joined, and with either apostrophe.
func (x *index) addName(b *Brand, plain string, common bool) {
	spellings := []string{
		plain,
		strings.ReplaceAll(plain, " ", "-"),
		strings.ReplaceAll(plain, " ", ""),
		strings.ReplaceAll(plain, "'", "’"),
	}
	for i, s := range spellings {
		if !slices.Contains(spellings[:i], s) {
			first := s[:firstWord(s)]
			x.names.set(first, append(x.names.entries[first], name{s, b, common}))
		}
	}
	x.addLabel(b, plain, common)
}

func (x *index) sortNames() {
	for _, names := range x.names.entries {
		slices.SortStableFunc(names, func(a, b name) int { return len(b.text) - len(a.text) })
	}
}
