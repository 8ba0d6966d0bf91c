// Package lexicon splits text into words, and holds the table of kept words and
// lemmas that the keyword and page models share.
package lexicon

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/phishgate/phishgate/model/weights"
)

// maxWordBytes is longer than any word, and keeps encoded data out of the tables.
const maxWordBytes = 32

// Words yields the words of a text: its runs of letters, less those that touch
// a digit. Training and scoring both split text with it.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := nextWord(text, 0); start < end && yield(text[start:end]); {
			start, end = nextWord(text, end)
		}
	}
}

// nextWord returns the bounds of the first word from a place on. They are equal if there is none.
func nextWord(text string, at int) (start, end int) {
	for at < len(text) {
		start, end = at, at
		digits := false
		for at < len(text) {
			if text[at]-'a' < 26 {
				at++
				end = at
				continue
			}
			r, size := utf8.DecodeRuneInString(text[at:])
			at += size
			if r >= '0' && r <= '9' {
				digits = true
			} else if !unicode.IsLetter(r) {
				break
			}
			end = at
		}
		if end > start && end-start <= maxWordBytes && !digits {
			return start, end
		}
	}
	return 0, 0
}

// IDF is the smoothed inverse document frequency of a term that n of total texts hold.
func IDF(n, total int) float32 { return float32(1 + math.Log(float64(1+total)/float64(1+n))) }

// Lexicon is the word pipeline as a table: each word that is kept, and its lemma.
// Package grammar builds one.
type Lexicon struct {
	// words and lemmas are sorted, with spaces between. ids has a varint for each word.
	words, lemmas string
	ids           []byte
	// slots is an open-addressed table of the words. Unlike a map, it gives the garbage collector nothing to scan.
	slots []slot
	list  func() []string // of the lemmas, which scoring does without
}

// A slot holds a word's lemma plus one, under the top bits of the word's hash. Those
// take one word for another once in a million million lookups, and a sender cannot know the seed.
// Comparing the spelling too would be a second wait on memory.
type slot uint64

const idMask = 1<<24 - 1

var seed = maphash.MakeSeed()

// New makes a table from each kept word's lemma.
func New(lemmaOf map[string]string) *Lexicon {
	words, lemmas := slices.Sorted(maps.Keys(lemmaOf)), slices.Compact(slices.Sorted(maps.Values(lemmaOf)))
	var ids []byte
	for _, word := range words {
		id, _ := slices.BinarySearch(lemmas, lemmaOf[word])
		ids = binary.AppendUvarint(ids, uint64(id))
	}
	l, _ := index(strings.Join(words, " "), strings.Join(lemmas, " "), ids) // they agree
	return l
}

// index also reports whether each word has a lemma.
func index(words, lemmas string, ids []byte) (l *Lexicon, whole bool) {
	l = &Lexicon{
		words: words, lemmas: lemmas, ids: ids,
		slots: make([]slot, 1<<bits.Len(uint(count(words)*3/2))),
		list:  sync.OnceValue(func() []string { return strings.Split(lemmas, " ")[:count(lemmas)] }),
	}
	known := uint64(l.Len())
	for word := range strings.SplitSeq(words, " ") {
		id, size := binary.Uvarint(ids)
		if size <= 0 || id >= min(known, idMask) {
			return l, false
		}
		hash := maphash.String(seed, word)
		*l.find(hash), ids = slot(hash&^idMask|(id+1)), ids[size:]
	}
	return l, true
}

func count(list string) int { return strings.Count(list, " ") + min(len(list), 1) }

// find returns the slot of the word that has a hash, or the empty one where it would be.
func (l *Lexicon) find(hash uint64) *slot {
	for i := hash; ; i++ {
		if s := &l.slots[i&uint64(len(l.slots)-1)]; *s == 0 || uint64(*s)^hash <= idMask {
			return s
		}
	}
}

// Lemmas returns every lemma. A lemma's place in the list is its ID.
func (l *Lexicon) Lemmas() []string { return l.list() }

// Len returns the number of lemmas.
func (l *Lexicon) Len() int { return count(l.lemmas) }

// Word is a kept word of a text.
type Word struct {
	Start, End int
	Lemma      int32
}

// AppendKept adds the kept words of a lower-case text to a list, in order.
func (l *Lexicon) AppendKept(kept []Word, text string) []Word {
	const batch = 64
	var words [batch]Word
	var hashes [batch]uint64
	for start, end := nextWord(text, 0); start < end; {
		n := 0
		for ; n < batch && start < end; n++ {
			words[n], hashes[n] = Word{Start: start, End: end}, maphash.String(seed, text[start:end])
			start, end = nextWord(text, end)
		}
		// In a loop this short, the processor waits on memory for all the slots at once.
		for i, hash := range hashes[:n] {
			words[i].Lemma = int32(l.slots[hash&uint64(len(l.slots)-1)] & idMask)
		}
		for i, word := range words[:n] {
			if word.Lemma != 0 {
				word.Lemma = int32(*l.find(hashes[i]) & idMask)
			}
			if word.Lemma--; word.Lemma >= 0 {
				kept = append(kept, word)
			}
		}
	}
	return kept
}

// Write adds the table to a model file.
func (l *Lexicon) Write(w *weights.Writer) {
	w.SetBytes("lexicon.words", []byte(l.words))
	w.SetBytes("lexicon.ids", l.ids)
	w.SetBytes("lexicon.lemmas", []byte(l.lemmas))
}

// Read reads what Write added. A failure is left in f.
func Read(f *weights.File) *Lexicon {
	l, whole := index(string(f.Bytes("lexicon.words")), string(f.Bytes("lexicon.lemmas")), f.Bytes("lexicon.ids"))
	if !whole {
		f.Fail("the word table is damaged")
	}
	return l
}
