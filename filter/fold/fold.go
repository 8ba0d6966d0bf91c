// Package fold spells text as its reader understands it: lower case, without
// diacritics or invisible characters, and with look-alike letters replaced by
// the ones that they imitate. It counts the disguises that it removes.
package fold

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"

	"github.com/phishgate/phishgate/semantic"
)

// Disguise counts the words of a text that are written to defeat filters.
type Disguise struct {
	Split     int // words with invisible characters between Latin letters
	LookAlike int // Latin words with letters of another script in them
	Styled    int // words in mathematical letters or small capitals
}

// Add adds the counts of other.
func (d *Disguise) Add(other Disguise) {
	d.Split += other.Split
	d.LookAlike += other.LookAlike
	d.Styled += other.Styled
}

// Text folds about the first limit bytes' worth of words of s, and joins them
// with single spaces. Web and mail addresses are left out: they have their own detectors.
func Text(s string, limit int) (string, Disguise) {
	var d Disguise
	var room [128]byte
	return string(Append(room[:0], s, limit, &d)), d
}

// Append adds Text to out, after a space if both have words, and counts its disguises in d.
func Append(out []byte, s string, limit int, d *Disguise) []byte {
	first := len(out) + min(len(out), 1) // where the words begin
	for s != "" && len(out)+min(len(out), 1)-first < limit {
		before := len(out)
		if before > 0 {
			out = append(out, ' ')
		}
		start := len(out)
		var word string
		var plain bool
		switch word, s, plain = cutWord(s); {
		case plain && len(word) <= limit && !strings.HasPrefix(word, "www."):
			out = appendLower(out, word)
		case !isAddress(word):
			out = append(out[:first], appendWord(out[first:], word, start-first+limit, d)...)
		}
		if len(out) == start {
			out = out[:before]
		}
	}
	return out
}

// cutWord returns the first of strings.Fields and what follows it. A plain word is ASCII without @ or a colon.
func cutWord(s string) (word, rest string, plain bool) {
	s = strings.TrimPrefix(s, " ")
	n := 0
	for n < len(s) && s[n] > ' ' && s[n] < utf8.RuneSelf && s[n] != '@' && s[n] != ':' {
		n++
	}
	if n == len(s) || n > 0 && (s[n] == ' ' || s[n] == '\n') {
		return s[:n], s[n:], true
	}
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	if n = strings.IndexFunc(s, unicode.IsSpace); n < 0 {
		n = len(s)
	}
	return s[:n], s[n:], false
}

func appendLower(out []byte, ascii string) []byte {
	out = append(out, ascii...)
	added := out[len(out)-len(ascii):]
	for i, c := range added {
		if c-'A' < 26 {
			added[i] = c + 'a' - 'A'
		}
	}
	return out
}

// Name folds a short text, such as a display name, and keeps addresses in it.
func Name(s string) (string, Disguise) {
	const limit = 256
	var d Disguise
	out := appendWord(nil, s, limit, &d)
	return strings.Join(strings.Fields(string(out)), " "), d
}

// Host folds a host name. Every letter that looks like a Latin one is replaced,
// since a whole label can be spelled in look-alikes.
func Host(name string) string {
	var b strings.Builder
	for _, r := range semantic.Fold(name) {
		if r >= utf8.RuneSelf && lookAlike(r) != "" {
			b.WriteString(lookAlike(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// isAddress looks for the marks of an address. Scripts that do not part words by
// spaces may have one in the middle of a sentence, so only ASCII words count.
func isAddress(word string) bool {
	found := strings.HasPrefix(word, "www.")
	for i := range len(word) {
		switch c := word[i]; {
		case c >= utf8.RuneSelf:
			return false
		case c == '@':
			found = found || i > 0 && strings.Contains(word[i:min(i+256, len(word))], ".")
		case c == ':':
			found = found || strings.HasPrefix(word[i:], "://")
		}
	}
	return found
}

// appendWord folds each run of letters on its own, because a Russian word may
// well have a Latin name joined to it by a hyphen.
func appendWord(out []byte, word string, limit int, d *Disguise) []byte {
	for word != "" && len(out) < limit {
		n, plain := 0, true
		for n < len(word) && n < limit {
			r, size := rune(word[n]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRuneInString(word[n:])
			}
			inRun := isASCIILetter(r) || r >= utf8.RuneSelf && (unicode.IsLetter(r) || isInvisible(r) || unicode.IsMark(r))
			if inRun || n == 0 {
				n, plain = n+size, plain && size == 1
			}
			if !inRun {
				break
			}
		}
		if plain {
			out = appendLower(out, word[:n])
		} else {
			out = appendRun(out, word[:n], d)
		}
		word = word[n:]
	}
	return out
}

func appendRun(out []byte, run string, d *Disguise) []byte {
	var latin, styled, imitations, foreign int
	var split, hiding bool
	for _, r := range run {
		switch {
		case isInvisible(r):
			// Soft hyphens belong in words, and German mail is full of them.
			hiding = hiding || latin > 0 && r != softHyphen
		case isStyled(r):
			styled++
		case r < firstNonLatin && unicode.IsLetter(r):
			latin, split = latin+1, split || hiding
		case unicode.IsLetter(r) && foreign == 0 && lookAlike(r) != "": // one foreign letter settles it
			imitations++
		case unicode.IsLetter(r):
			foreign++
		}
	}
	// Two Latin letters, so that a unit such as μs is not a disguise.
	mixed := imitations > 0 && foreign == 0 && latin+styled >= 2
	d.Add(Disguise{count(split), count(mixed), count(styled >= 2)})

	if latin == 0 && styled == 0 {
		return append(out, semantic.Fold(strings.Map(dropInvisible, run))...)
	}
	for _, r := range run {
		switch {
		case r < firstNonLatin && r != softHyphen:
			out = append(out, latinSpellings()[r]...)
		case isInvisible(r), unicode.IsMark(r) && foreign == 0:
		case (mixed || isStyled(r)) && lookAlike(r) != "":
			out = append(out, lookAlike(r)...)
		default:
			out = append(out, semantic.Fold(string(r))...)
		}
	}
	return out
}

const (
	softHyphen    = '\u00ad'
	firstNonLatin = '\u0250' // the end of Latin Extended-B
	afterCyrillic = '\u0530'
)

// latinSpellings spares accented words the cost of Unicode normalisation.
var latinSpellings = sync.OnceValue(func() *[firstNonLatin]string {
	var spellings [firstNonLatin]string
	for r := range spellings {
		spellings[r] = semantic.Fold(string(rune(r)))
	}
	return &spellings
})

// smallCapitals holds a to z; there is no small capital x.
const smallCapitals = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ"

// lookAlike returns the ASCII letter that r imitates, if any.
func lookAlike(r rune) string {
	if r >= firstNonLatin && r < afterCyrillic {
		return commonLookAlikes()[r-firstNonLatin]
	}
	return findLookAlike(r)
}

// commonLookAlikes spares Greek and Russian words the search.
var commonLookAlikes = sync.OnceValue(func() *[afterCyrillic - firstNonLatin]string {
	var letters [afterCyrillic - firstNonLatin]string
	for i := range letters {
		letters[i] = findLookAlike(firstNonLatin + rune(i))
	}
	return &letters
})

func findLookAlike(r rune) string {
	if at := strings.IndexRune(smallCapitals, r); at >= 0 {
		return string(rune('a' + utf8.RuneCountInString(smallCapitals[:at])))
	}
	if r >= '\u2e80' && !unicode.In(r, unicode.Lisu, unicode.Cherokee) {
		return "" // East Asian scripts imitate nothing, and normalisation undoes mathematical letters
	}
	s := confusables.Skeleton(string(r))
	switch {
	case s == "l" && unicode.IsUpper(r):
		return "i" // Unicode files the capital I under l
	case len(s) == 1 && isASCIILetter(rune(s[0])):
		return strings.ToLower(s)
	}
	// Unicode maps some small Cyrillic and Greek letters to small capitals.
	if imitated, _ := utf8.DecodeRuneInString(s); imitated != r && strings.ContainsRune(smallCapitals, imitated) {
		return findLookAlike(imitated)
	}
	return ""
}

func isStyled(r rune) bool {
	return '\U0001d400' <= r && r <= '\U0001d7cb' || r >= firstNonLatin && strings.ContainsRune(smallCapitals, r)
}

func isInvisible(r rune) bool {
	return r == softHyphen || r >= firstNonLatin && unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func dropInvisible(r rune) rune {
	if isInvisible(r) {
		return -1
	}
	return r
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && 'a' <= r|0x20 && r|0x20 <= 'z' }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
