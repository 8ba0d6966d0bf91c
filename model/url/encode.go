package url

import (
	"math/bits"
	"strings"

	"github.com/phishgate/phishgate/model/rnn"
)

const (
	alphabet = 128 // a normalised URL is ASCII
	// maxCharacters is how much of an address the cells read. The features cover the rest.
	maxCharacters = 72
	// maxHost is how much of the end of a host is read, so that padding cannot push the domain out.
	maxHost = 56
	// lexicalBuckets is the table size of a network that gets lexical features and no n-grams.
	lexicalBuckets = 1 << 12
	hashBits       = 23
)

// features collects the hashes of named pieces of an address.
type features []uint32

func (f *features) number(space byte, value uint64) {
	mixed := (bits.RotateLeft64(value, 8) ^ uint64(space)) * 0x9e3779b97f4a7c15
	*f = append(*f, uint32((mixed^mixed>>32)*0xd6e8feb86659fd93>>(64-hashBits)))
}

func (f *features) text(space byte, s string) {
	hash := uint64(14695981039346656037) // FNV-1a
	for i := range len(s) {
		hash = (hash ^ uint64(s[i]|0x20)) * 1099511628211
	}
	f.number(space, hash)
}

func (f *features) grams(space byte, s string, n int) {
	for i := 0; i+n <= len(s); i++ {
		f.text(space, s[i:i+n])
	}
}

func (f *features) words(space byte, s string) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !isAlphanumeric(byte(r)) }) {
		f.text(space, word)
	}
}

// text returns what is read of an address, and how much of that is its host.
func (a Address) text() (text string, host int) {
	text = a.String()[max(0, len(a.Host)-maxHost):]
	return text, min(len(a.Host), maxHost)
}

// appendFeatures adds the lexical features and, if asked, the words and n-grams.
func (a Address) appendFeatures(f features, grams bool) features {
	_, suffix, _ := strings.Cut(a.Domain, ".")
	f.text('s', suffix)
	f.number('l', uint64(len(a.Host)/4))
	f.number('m', uint64(len(a.Path)+7)/8)
	for _, c := range []string{".", "-", ":"} {
		f.number(c[0], uint64(strings.Count(a.Host, c)))
	}
	for _, c := range []string{"/", "?", "%", "@", "+"} {
		f.number(c[0], uint64(strings.Count(a.Path, c)))
	}
	if grams {
		text, host := a.text()
		bounded := "^" + text[:host] + "$"
		f.grams('h', bounded, 4)
		f.grams('h', bounded, 6)
		f.words('w', text[:host])
		f.words('p', a.Path)
		f.grams('g', text[host:], 5)
	}
	return f
}

func (m *Model) encode(a Address) rnn.Input {
	text, _ := a.text()
	var buffer [2*maxHost + 2*maxPath]uint32
	hashes := a.appendFeatures(buffer[:0], m.network.Features > lexicalBuckets)
	// Without a branch on each answer, the processor waits on memory for many at once.
	n := 0
	for _, h := range hashes {
		hashes[n] = h
		n += m.common.bit(h)
	}
	kept := make([]int32, n)
	for i, h := range hashes[:n] {
		kept[i] = int32(h % uint32(m.network.Features))
	}
	return rnn.Input{Tokens: characters(text, maxCharacters), Features: kept}
}

// characters returns the start of a text as tokens.
func characters(text string, limit int) []int32 {
	tokens := make([]int32, min(len(text), limit))
	for i := range tokens {
		tokens[i] = int32(text[i] % alphabet)
	}
	return tokens
}

// bitset has a bit for each hash.
type bitset []byte

func (b bitset) bit(h uint32) int { return int(b[h/8] >> (h % 8) & 1) }
func (b bitset) set(h uint32)     { b[h/8] |= 1 << (h % 8) }
