package keywords

import (
	"math"

	"github.com/phishgate/phishgate/model/lexicon"
)

// term is one dimension of a text's vector.
type term struct {
	lemma, count int32
	weight       float32
	first        lexicon.Word
}

// bag is reusable room for one text's vector.
type bag struct {
	words  []lexicon.Word // all the kept words of the text
	taken  int            // how many of them the terms count
	terms  []term
	places []int32 // by lemma: its index in terms, plus one
}

// newBag returns an empty bag for a text's words.
func (m *Model) newBag(text string) *bag {
	b, ok := m.bags.Get().(*bag)
	if !ok {
		b = &bag{places: make([]int32, len(m.idf))}
	}
	for _, t := range b.terms {
		b.places[t.lemma] = 0
	}
	b.words, b.taken, b.terms = m.lexicon.AppendKept(b.words[:0], text), 0, b.terms[:0]
	return b
}

// fill makes the terms the TF-IDF vector of the text up to a later end, scaled to at most unit length.
func (b *bag) fill(idf []float32, end int) {
	for ; b.taken < len(b.words) && b.words[b.taken].End <= end; b.taken++ {
		word := b.words[b.taken]
		place := &b.places[word.Lemma]
		if *place == 0 {
			b.terms = append(b.terms, term{lemma: word.Lemma, first: word})
			*place = int32(len(b.terms))
		}
		b.terms[*place-1].count++
	}
	squares := float32(shortText)
	for i := range b.terms {
		t := &b.terms[i]
		if t.weight = idf[t.lemma]; t.count > 1 {
			t.weight *= 1 + float32(math.Log(float64(t.count)))
		}
		squares += t.weight * t.weight
	}
	scale := float32(1 / math.Sqrt(float64(squares)))
	for i := range b.terms {
		b.terms[i].weight *= scale
	}
}
