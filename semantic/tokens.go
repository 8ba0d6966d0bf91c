package semantic

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Number is the token that stands for every number.
const Number = "0"

const (
	// innerPrefix marks a short piece from inside a word: the ending "in" is not the word "in".
	// Longer pieces share the entry of the word, which is how compounds get their meaning.
	innerPrefix   = "##"
	maxInnerBytes = 3
	// maxPieceBytes bounds the lookups at each position, which keeps the work linear.
	maxPieceBytes = 18
	// maxRunTokens keeps a tracking code or a line of base64 from using up the caller's limit.
	maxRunTokens = 5
)

// Fold gives a word the spelling that the table uses and that Tokens expects:
// NFKC, lower case, and Latin letters without their diacritics.
func Fold(word string) string {
	var b strings.Builder
	latin := false
	for _, r := range strings.ToLower(norm.NFKD.String(word)) {
		if !unicode.Is(unicode.Mn, r) {
			latin = unicode.Is(unicode.Latin, r)
		} else if latin {
			continue
		}
		b.WriteString(plainLetter(r))
	}
	return norm.NFC.String(b.String())
}

// plainLetter covers the Latin letters that Unicode does not decompose.
func plainLetter(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'ı':
		return "i"
	}
	return string(r)
}

// Key returns the table's spelling of a word or, if inner is set, of a piece
// from inside a word. It is empty if Tokens would never look that text up.
func Key(text string, inner bool) string {
	key := Fold(text)
	if key == "" {
		return ""
	}
	if class, size := classify(key); class == mark && size == len(key) {
		return key
	}
	if letterRun(key) != len(key) {
		return ""
	}
	if inner && len(key) <= maxInnerBytes && key[0] < utf8.RuneSelf {
		return innerPrefix + key
	}
	return key
}

type class uint8

const (
	separator class = iota
	letter
	digit
	mark
)

// classify describes the first character of s, which must not be empty.
func classify(s string) (class, int) {
	r, size := rune(s[0]), 1
	if r >= utf8.RuneSelf {
		r, size = utf8.DecodeRuneInString(s)
	}
	switch {
	case 'a' <= r|' ' && r|' ' <= 'z':
		return letter, 1
	case '0' <= r && r <= '9':
		return digit, 1
	case r == '!' || r == '?' || r == '$' || r == '%':
		return mark, 1
	case r < utf8.RuneSelf || r == utf8.RuneError:
		return separator, size
	case unicode.IsLetter(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return letter, size
	case unicode.IsDigit(r):
		return digit, size
	case unicode.Is(unicode.Sc, r) || r >= '☀' && unicode.Is(unicode.So, r):
		return mark, size // currencies and emoji, but not ©, arrows or box drawing
	}
	return separator, size
}

// letterRun is the length of the word at the start of s.
func letterRun(s string) int {
	n := 0
	for n < len(s) {
		if s[n]-'a' < 26 {
			n++
			continue
		}
		class, size := classify(s[n:])
		if class != letter {
			break
		}
		n += size
	}
	return n
}

// numberRun is the length of the number, time or date at the start of s.
func numberRun(s string) int {
	end := 0
	for end < len(s) {
		next := end
		if strings.IndexByte(".,:/-", s[next]) >= 0 && next+1 < len(s) {
			next++
		}
		class, size := classify(s[next:])
		if class != digit {
			break
		}
		end = next + size
	}
	return end
}

// Tokens appends the ids of text's tokens to dst, until dst holds limit ids.
// The text must be spelled as Fold spells it. A word that is not in the table
// is spelled with the longest pieces that are; what is left over is skipped.
// A number or mark that repeats the token before it is left out.
func (v *Vectors) Tokens(dst []int32, text string, limit int) []int32 {
	t := tokeniser{Vectors: v, ids: dst, limit: limit}
	t.read(text)
	return t.ids
}

// PlacedTokens is Tokens that also returns where in the text each token ends.
func (v *Vectors) PlacedTokens(text string, limit int) (ids, ends []int32) {
	most := min(len(text), limit)
	room := make([]int32, 2*most)
	t := tokeniser{Vectors: v, ids: room[:0:most], ends: room[most:most], limit: limit}
	t.read(text)
	return t.ids, t.ends
}

type tokeniser struct {
	*Vectors
	ids, ends []int32 // ends is nil if it is not wanted
	limit     int
	runStart  int // the first token since the last separator
}

// span is a word, a number or a mark.
type span struct {
	start, end int
	class      class
	separated  bool // from the span before it
}

// batch is how many spans are looked up together.
const batch = 48

func (t *tokeniser) read(text string) {
	var spans [batch]span
	var hashes [batch]uint32
	t.runStart = len(t.ids)
	for at := 0; at < len(text) && len(t.ids) < t.limit; {
		n := 0
		for separated := false; at < len(text) && n < batch; {
			if text[at] == ' ' {
				at, separated = at+1, true
				continue
			}
			class, size := classify(text[at:])
			switch class {
			case letter:
				size = letterRun(text[at:])
			case digit:
				size = numberRun(text[at:])
			case separator:
				at, separated = at+size, true
				continue
			case mark:
			}
			spans[n], hashes[n] = span{at, at + size, class, separated}, hashString(hashStart, text[at:at+size])
			n, at, separated = n+1, at+size, false
		}
		t.fetch(hashes[:n])
		for i := 0; i < n && len(t.ids) < t.limit; i++ {
			t.addSpan(text, spans[i], hashes[i])
		}
	}
}

func (t *tokeniser) addSpan(text string, s span, hash uint32) {
	if s.separated {
		t.runStart = len(t.ids)
	}
	spelling := text[s.start:s.end]
	switch s.class {
	case letter:
		limit := t.limit
		if spelling[0] < utf8.RuneSelf { // other scripts may have no spaces to end a run
			limit = min(limit, t.runStart+maxRunTokens)
		}
		t.addWord(spelling, hash, s.end, limit)
	case digit:
		if len(t.ids) < t.runStart+maxRunTokens {
			t.addOnce(t.number, s.end)
		}
	default:
		t.addOnce(t.find(hash, "", spelling), s.end)
		t.runStart = len(t.ids)
	}
}

func (t *tokeniser) add(id int32, end int) {
	if t.ids = append(t.ids, id); t.ends != nil {
		t.ends = append(t.ends, int32(end))
	}
}

func (t *tokeniser) addOnce(id int32, end int) {
	if id >= 0 && (len(t.ids) == 0 || t.ids[len(t.ids)-1] != id) {
		t.add(id, end)
	}
}

func (t *tokeniser) addWord(word string, hash uint32, end, limit int) {
	if len(t.ids) >= limit {
		return
	}
	if id := t.find(hash, "", word); id >= 0 {
		t.add(id, end)
		return
	}
	for inner := false; t.layout.Pieces && len(word) > 0 && len(t.ids) < limit; inner = true {
		id, size := t.longestPiece(word, inner)
		if word = word[size:]; id >= 0 {
			t.add(id, end-len(word))
		}
	}
}

// longestPiece returns the longest token at the start of s and its length, or
// -1 and the length of one character.
func (v *Vectors) longestPiece(s string, inner bool) (id int32, size int) {
	var hashes [maxPieceBytes]uint32
	longest := min(len(s), maxPieceBytes)
	h := hashStart
	for i := range longest {
		h = hashByte(h, s[i])
		hashes[i] = h
	}
	v.fetch(hashes[:longest])
	for size = longest; size > 0; size-- {
		switch {
		case size < len(s) && !utf8.RuneStart(s[size]):
			continue
		case inner && size <= maxInnerBytes && s[0] < utf8.RuneSelf:
			id = v.find(hashString(hashString(hashStart, innerPrefix), s[:size]), innerPrefix, s[:size])
		default:
			id = v.find(hashes[size-1], "", s[:size])
		}
		if id >= 0 {
			return id, size
		}
	}
	_, size = utf8.DecodeRuneInString(s)
	return -1, size
}
