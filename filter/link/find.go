package link

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// Find yields what a mail client would turn into a link in plain text, ready for
// ParseLoose: addresses with a web scheme, hosts that begin with www., and hosts
// under a real top-level domain that are followed by a path.
func Find(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		done := 0 // text before this has been looked at
		for i := 0; i < len(text); i++ {
			if i += indexDotOrSlash(text[i:]); i == len(text) {
				return
			}
			var start int
			if text[i] == '/' {
				start = startBeforeSlash(text[done:i], text[i+1:])
			} else {
				start = startOfWWW(text[done:i])
			}
			if start < 0 {
				if text[i] == '/' {
					done = i + 1
				}
				continue
			}
			start += done
			done = i + addressLength(text[i:])
			if !yield(trimPunctuation(text[start:done])) {
				return
			}
			i = done - 1
		}
	}
}

// indexDotOrSlash returns len(s) if there is neither. The two differ only in their lowest bit.
func indexDotOrSlash(s string) int {
	for i, c := range []byte(s) {
		if c|1 == '/' {
			return i
		}
	}
	return len(s)
}

func startBeforeSlash(before, after string) int {
	for _, scheme := range [...]string{"http:", "https:"} {
		if start := len(before) - len(scheme); start >= 0 && strings.EqualFold(before[start:], scheme) {
			return start
		}
	}
	start := len(before)
	for start > 0 && isHostByte(before[start-1]) {
		start--
	}
	if start > 0 && (before[start-1] == '@' || before[start-1] >= utf8.RuneSelf && endsInLetter(before[:start])) {
		return -1
	}
	if after == "" || after[0] <= ' ' || !IsBareHost(before[start:]) {
		return -1
	}
	return start
}

// IsBareHost reports whether a word is a host name under a real top-level domain.
func IsBareHost(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	if dot <= 0 || len(word) > MaxHost || word[0] == '.' || strings.Contains(word, "..") || isFileExtension(word[dot+1:]) ||
		strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !isHostByte(byte(r)) }) {
		return false
	}
	_, icann := publicsuffix.PublicSuffix(strings.ToLower(word[dot+1:]))
	return icann
}

// isFileExtension lists the top-level domains that in running text mostly end a file's name.
func isFileExtension(label string) bool {
	switch label {
	case "py", "sh", "so", "rs", "md", "pm", "ac", "am", "Rd", "data", "java":
		return true
	}
	return false
}

func endsInLetter(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

func startOfWWW(before string) int {
	start := len(before) - len("www")
	if start < 0 || !strings.EqualFold(before[start:], "www") || start > 0 && (isHostByte(before[start-1]) || before[start-1] == '@') {
		return -1
	}
	return start
}

func isHostByte(c byte) bool {
	return literal[c]&inHost != 0 || 'A' <= c && c <= 'Z'
}

// addressLength returns where an address in running text ends.
func addressLength(s string) int {
	for i, r := range s {
		switch {
		case r < utf8.RuneSelf && literal[r] != 0 && r != ']':
		case r <= ' ', r == '<', r == '>', r == '"', r == '`':
			return i
		case r == ']' && strings.HasPrefix(s[i:], "]("): // Markdown
			return i
		case r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.IsPunct(r) && !unicode.Is(unicode.Pd, r)):
			return i
		}
	}
	return len(s)
}

// trimPunctuation removes what ends the sentence or closes a bracket opened before the address.
func trimPunctuation(s string) string {
	round := strings.Count(s, ")") - strings.Count(s, "(")
	square := strings.Count(s, "]") - strings.Count(s, "[")
	for {
		s = strings.TrimRight(s, ".,;:!?'*}|")
		switch {
		case round > 0 && strings.HasSuffix(s, ")"):
			round--
		case square > 0 && strings.HasSuffix(s, "]"):
			square--
		default:
			return s
		}
		s = s[:len(s)-1]
	}
}
