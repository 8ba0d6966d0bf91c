package markup

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// textBuilder collects text with its white space collapsed.
type textBuilder struct {
	text    strings.Builder
	pending byte // the space or line break that comes before the next character
}

func (b *textBuilder) space() {
	if b.pending == 0 {
		b.pending = ' '
	}
}

func (b *textBuilder) lineBreak() { b.pending = '\n' }

// writeEscaped adds text that may hold character references.
func (b *textBuilder) writeEscaped(s string, keepLines bool) {
	for amp := strings.IndexByte(s, '&'); amp >= 0; amp = strings.IndexByte(s, '&') {
		end := amp + referenceLength(s[amp:])
		b.write(s[:amp], keepLines)
		b.write(unescapeReference(s[amp:end]), keepLines)
		s = s[end:]
	}
	b.write(s, keepLines)
}

func (b *textBuilder) write(s string, keepLines bool) {
	for s != "" {
		n := gapLength(s)
		switch {
		case n == 0:
			if b.pending != 0 && b.text.Len() > 0 {
				b.text.WriteByte(b.pending)
			}
			n, b.pending = wordsLength(s), 0
			b.text.WriteString(s[:n])
		case s[0] == 0: // a NUL shows as nothing
		case keepLines && s[0] == '\n':
			b.lineBreak()
		default:
			b.space()
			n += indentLength(s[n:], keepLines)
		}
		s = s[n:]
	}
}

// gapLength returns the length of the white space or control character that begins s, or 0.
func gapLength(s string) int {
	switch c := s[0]; {
	case c <= ' ', c == 0x7f:
		return 1
	case c == 0xc2, 0xe1 <= c && c <= 0xe3: // no other byte begins a space
		return wideGapLength(s)
	}
	return 0
}

func wideGapLength(s string) int {
	if r, size := utf8.DecodeRuneInString(s); unicode.IsSpace(r) {
		return size
	}
	return 0
}

// Text is looked at eight bytes at a time, each test leaving its answer in the bytes' high bits.
const ones, highs = 0x0101010101010101, 0x8080808080808080

func eight(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// below marks the bytes that are less than c, which must be ASCII.
func below(word, c uint64) uint64 { return ^((word&^highs + (0x80-c)*ones) | word) & highs }

// indentLength returns the length of the spaces and controls that begin s, up to a line break that counts.
func indentLength(s string, keepLines bool) (n int) {
	for ; !keepLines && n+8 <= len(s); n += 8 {
		if others := below(eight(s[n:]), '!') ^ highs; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(s) && s[n] <= ' ' && (s[n] != '\n' || !keepLines) {
		n++
	}
	return n
}

// wordsLength returns the length of the words, with single spaces between them, that begin s.
func wordsLength(s string) int {
	n := 1
	for ; n < len(s); n++ {
		for s[n] < utf8.RuneSelf && n+8 < len(s) {
			word := eight(s[n:])
			doubled := below(word, '!') & below(eight(s[n-1:]), '!')
			if odd := below(word, ' ') | (below(word, 0x7f) ^ highs) | doubled; odd != 0 {
				n += bits.TrailingZeros64(odd) / 8
				break
			}
			n += 8
		}
		if gapLength(s[n:]) > 0 && (s[n] != ' ' || s[n-1] == ' ') {
			break
		}
	}
	if s[n-1] == ' ' {
		n--
	}
	return n
}

// Collapse returns plain text with single spaces and line breaks in place of
// runs of white space and control characters, as Read returns the text of HTML.
func Collapse(text string) string {
	var b textBuilder
	b.text.Grow(len(text))
	b.write(text, true)
	return b.text.String()
}

// OneLine is Collapse without the line breaks.
func OneLine(text string) string {
	var b textBuilder
	b.text.Grow(len(text))
	b.write(text, false)
	return b.text.String()
}

func countLetters(text string) (n int) {
	for text != "" {
		if len(text) >= 8 && eight(text)&highs == 0 {
			lower := eight(text) | ones*0x20
			n, text = n+bits.OnesCount64(below(lower, 'z'+1)&^below(lower, 'a')), text[8:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		if text = text[size:]; !isFiller(r) && unicode.IsLetter(r) {
			n++
		}
	}
	return n
}

// isFiller spares a search for the invisible characters with which preheaders are padded.
func isFiller(r rune) bool { return r == '\u034f' || '\u2000' <= r && r <= '\u206f' || r == '\ufeff' }
