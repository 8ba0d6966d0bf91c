package search

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phishgate/phishgate/filter/fold"
)

// These bound a search term, and how much of a text is indexed, in bytes.
const (
	maxWord = 64
	maxText = 8 << 10
)

var (
	// replyPrefix is what mail clients put before the subject of a reply or a forward.
	replyPrefix      = regexp.MustCompile(`(?i)^(?:\s*(?:re|fwd?|aw|wg|tr|rv|sv|vs|enc|antw|odp|pd|回复|转发|転送)\s*[:：])+`)
	digitsForLetters = strings.NewReplacer("0", "o", "1", "l")
)

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

func plain(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// invisible characters do not end a word, since the reader sees one.
func invisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

// unspaced characters are of scripts that are written without spaces, so each is a word.
func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// words splits text for the index and for searches alike, so that both databases find the same.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text[:min(len(text), maxText)]; rest != ""; {
			var word string
			if word, rest = cutWord(rest); word != "" && !yield(word) {
				return
			}
		}
	}
}

// cutWord returns the word that text starts with, if any, and a shorter rest.
func cutWord(text string) (word, rest string) {
	end, skip, broken := 0, 0, false
scan:
	for end < len(text) {
		if c := text[end]; plain(c) {
			end++
			continue
		} else if c < utf8.RuneSelf {
			skip = 1
			break
		}
		switch r, size := utf8.DecodeRuneInString(text[end:]); {
		case unspaced(r):
			if end == 0 {
				end = size
			}
			break scan
		case inWord(r):
			end += size
		case invisible(r):
			end, broken = end+size, true
		default:
			skip = size
			break scan
		}
	}
	if word = text[:end]; broken {
		word = strings.Join(strings.FieldsFunc(word, invisible), "")
	}
	return word, text[end+skip:]
}

func lower(word string) string {
	if word = strings.ToLower(word); len(word) > maxWord {
		return strings.ToValidUTF8(word[:maxWord], "")
	}
	return word
}

// folded spells a word without accents and look-alike letters.
func folded(word string) string {
	if word = lower(word); utf8.RuneCountInString(word) == len(word) {
		return word
	}
	return cmp.Or(lower(strings.Join(slices.Collect(words(fold.Host(word))), "")), word)
}

// imitated returns the word that a word may imitate with 0, 1 or a capital I, or nothing.
func imitated(word string) string {
	imitates := false
	for i := 1; i < len(word) && !imitates; i++ {
		imitates = word[i] == '0' || word[i] == '1' || word[i] == 'I'
	}
	if !imitates || strings.ContainsAny(word, "23456789") || !strings.ContainsFunc(word, unicode.IsLower) {
		return ""
	}
	return digitsForLetters.Replace(word[:1] + strings.ReplaceAll(word[1:], "I", "l"))
}

// wordSearch returns the terms for the words of a search, of which the last may be the start of one.
func wordSearch(text string) []string {
	const most = 100
	terms := slices.Collect(words(cmp.Or(replyPrefix.ReplaceAllString(text, ""), text)))
	terms = terms[:min(len(terms), most)]
	for i, word := range terms {
		star := ""
		if i == len(terms)-1 {
			star = "*"
		}
		// Schema 1 indexed words with their accents.
		if terms[i] = folded(word) + star; folded(word) != lower(word) {
			terms[i] += "|" + lower(word) + star
		}
	}
	return terms
}

// textMark, which no word holds, starts the terms of a message's text.
const textMark = "‣"

// orInText lets each term of a search match in a message's text as well.
func orInText(terms []string) []string {
	for i, term := range terms {
		terms[i] += "|" + textMark + strings.ReplaceAll(term, "|", "|"+textMark)
	}
	return terms
}
