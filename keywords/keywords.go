// Package keywords finds the words that are typical of phishing by TF-IDF, and
// scores a text by its cosine similarity to them. Texts must be in lower case.
package keywords

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/phishgate/phishgate/model/lexicon"
	"github.com/phishgate/phishgate/model/weights"
)

// Kind names this model in a weights file.
const Kind = "keywords"

// MaxCount is the most keywords that a model keeps. Asking for more gives these.
const MaxCount = 1000

// shortText is added to the squared length of every text's vector, as if it had
// a few more ordinary words. Otherwise "your account" alone would be a near-perfect match.
const shortText = 100

// Trial is how one number of keywords did on the development texts, at its best threshold.
type Trial struct {
	Count            int     `json:"count"`
	Threshold        float64 `json:"threshold"`
	BalancedAccuracy float64 `json:"balanced_accuracy"`
}

type keyword struct {
	Lemma  int32
	Weight float32
}

// Model holds the ranked keywords. It is safe for concurrent use.
type Model struct {
	lexicon  *lexicon.Lexicon
	idf      []float32 // by lemma
	keywords []keyword // most typical first
	tuned    Trial

	ranks   []uint16  // by lemma; MaxCount for one that is no keyword
	lengths []float64 // of the vector of the first i+1 keywords
	bags    sync.Pool
}

// index derives the tables that are not stored.
func (m *Model) index() {
	m.ranks = slices.Repeat([]uint16{MaxCount}, len(m.idf))
	m.lengths = make([]float64, len(m.keywords))
	squares := 0.0
	for rank, k := range m.keywords {
		m.ranks[k.Lemma] = uint16(rank)
		squares += float64(k.Weight) * float64(k.Weight)
		m.lengths[rank] = math.Sqrt(squares)
	}
}

// Tuned returns the number of keywords and the threshold that did best in training.
func (m *Model) Tuned() Trial { return m.tuned }

func (m *Model) count(n int) int {
	if n <= 0 {
		n = m.tuned.Count
	}
	return min(n, len(m.keywords))
}

// Keywords returns the first n keywords. Here and below, 0 is the tuned number.
func (m *Model) Keywords(n int) []string {
	words := make([]string, m.count(n))
	for i := range words {
		words[i] = m.lexicon.Lemmas()[m.keywords[i].Lemma]
	}
	return words
}

// Similarity returns the cosine, from 0 to 1, between a text's TF-IDF vector and the first n keywords.
func (m *Model) Similarity(text string, n int) float64 {
	similarity, _ := m.Greatest(text, []int{len(text)}, n)
	return similarity
}

// Greatest returns the greatest Similarity among the starts of a text. ends says
// where they end, in rising order; a word that an end divides is left out of that start.
// It also returns those of the first n keywords that the last start holds, weightiest first.
func (m *Model) Greatest(text string, ends []int, n int) (greatest float64, matches []Match) {
	b := m.newBag(text)
	defer m.bags.Put(b)
	for _, end := range ends {
		b.fill(m.idf, end)
		greatest = max(greatest, m.similarity(b.terms, m.count(n)))
	}
	for _, t := range b.terms {
		if share := m.share(t, m.count(n)); share > 0 {
			matches = append(matches, Match{text[t.first.Start:t.first.End], share})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Weight, a.Weight) })
	return greatest, matches
}

func (m *Model) similarity(terms []term, n int) float64 {
	sum := 0.0
	for _, t := range terms {
		sum += m.share(t, n)
	}
	return min(1, sum)
}

// share is what one term adds to the similarity.
func (m *Model) share(t term, n int) float64 {
	rank := int(m.ranks[t.lemma])
	if rank >= n {
		return 0
	}
	return float64(t.weight*m.keywords[rank].Weight) / m.lengths[n-1]
}

// Match is a keyword found in a text.
type Match struct {
	Word   string  // as the text first spells it, such as "suspended" for the keyword "suspend"
	Weight float64 // its part of the similarity
}

// Marshal returns the model as a weights file.
func (m *Model) Marshal() []byte {
	w := weights.NewWriter(Kind)
	m.lexicon.Write(w)
	w.SetFloats("idf", m.idf)
	weights.SetRecord(w, "keywords", m.keywords)
	weights.SetRecord(w, "tuned", m.tuned)
	return w.Finish()
}

// Open reads a file made by Marshal.
func Open(data []byte) (*Model, error) {
	f, err := weights.Open(data, Kind)
	if err != nil {
		return nil, err
	}
	m := &Model{lexicon: lexicon.Read(f), keywords: weights.Record[[]keyword](f, "keywords"), tuned: weights.Record[Trial](f, "tuned")}
	m.idf = f.Floats("idf", m.lexicon.Len())
	if len(m.keywords) == 0 || len(m.keywords) > MaxCount || m.tuned.Count < 1 ||
		slices.ContainsFunc(m.keywords, func(k keyword) bool { return k.Lemma < 0 || int(k.Lemma) >= len(m.idf) || k.Weight <= 0 }) {
		f.Fail("the keyword list is damaged")
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	m.index()
	return m, nil
}
