package brand

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Skeleton returns the letters and digits of a folded text, with one spelling for
// those that are read alike: "Pay-PaI" and "paypa1" both give that of "PayPal".
func Skeleton(folded string) string { return skeletonOf(folded, nil) }

// skeletonOf also marks, in edges if there are any, the positions at which a word begins or ends.
func skeletonOf(folded string, edges []bool) string {
	out := make([]byte, 0, 128)
	mark := func() {
		if edges != nil {
			edges[len(out)] = true
		}
	}
	mark()
	for _, r := range withoutPairs(folded) {
		switch {
		case r == 'i':
			out = append(out, 'l')
		case 'a' <= r && r <= 'z':
			out = append(out, byte(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			out = utf8.AppendRune(out, asLetter(r, 'l'))
		default:
			mark()
		}
	}
	mark()
	return string(out)
}

// withoutPairs reads two letters that look like one as that one.
func withoutPairs(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "rn", "m"), "vv", "w")
}

// asLetter reads a digit as the letter that it resembles. The digit 1 resembles two, so the caller chooses.
func asLetter(r, one rune) rune {
	if '0' <= r && r <= '5' {
		return [...]rune{'o', one, '2', 'e', 'a', 's'}[r-'0']
	}
	return r
}

// FindDisguised returns the prominent brand whose name stands in a short folded
// text with its letters spaced out or replaced, or joined to another word. It returns nil if there is none.
func (d *Directory) FindDisguised(folded string) *Brand {
	// A shorter name must fill whole words, or it would be found inside ordinary ones.
	const shortest, joinable, longest = 4, 7, 24
	edges := make([]bool, len(folded)+1)
	skeleton, skeletons := skeletonOf(folded, edges), d.index().skeletons
	for start := range len(skeleton) {
		if !edges[start] {
			continue
		}
		for end := min(start+longest, len(skeleton)); end >= start+shortest; end-- {
			if end-start < joinable && !edges[end] {
				continue
			}
			if l, ok := skeletons.get(skeleton[start:end]); ok && !l.weak {
				return l.brand
			}
		}
	}
	return nil
}
