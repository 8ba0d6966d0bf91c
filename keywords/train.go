package keywords

import (
	"cmp"
	"errors"
	"slices"

	"github.com/phishgate/phishgate/model/lexicon"
	"github.com/phishgate/phishgate/model/metrics"
)

// Doc is a labelled text.
type Doc struct {
	Text  string
	Phish bool
}

// Counts returns the numbers of keywords that tuning tries.
func Counts() []int { return []int{6, 8, 10, 12, 14, 16, 19, 20, 24, 34, 50, 100, 200, 400} }

// Train ranks the keywords on docs, and tunes their number and the threshold on dev.
//
// A word ranks by its mean TF-IDF weight in phishing less that in legitimate
// mail. Without the second part the list fills with words that all mail has.
func Train(docs, dev []Doc, words *lexicon.Lexicon) (*Model, error) {
	if !hasBothClasses(docs) || !hasBothClasses(dev) {
		return nil, errors.New("keywords need both phishing and legitimate texts, for training and for tuning")
	}
	m := &Model{lexicon: words, idf: make([]float32, words.Len())}
	frequency, classSize := make([]int, len(m.idf)), map[bool]float32{}
	for _, doc := range docs {
		classSize[doc.Phish]++
		for _, t := range m.vector(doc.Text) {
			frequency[t.lemma]++
		}
	}
	ranked := make([]keyword, len(m.idf))
	for lemma, n := range frequency {
		m.idf[lemma] = lexicon.IDF(n, len(docs))
		ranked[lemma].Lemma = int32(lemma)
	}
	share := map[bool]float32{true: 1 / classSize[true], false: -1 / classSize[false]}
	for _, doc := range docs {
		for _, t := range m.vector(doc.Text) {
			ranked[t.lemma].Weight += share[doc.Phish] * t.weight
		}
	}
	ranked = slices.DeleteFunc(ranked, func(k keyword) bool { return k.Weight <= 0 })
	if len(ranked) == 0 {
		return nil, errors.New("no word is more common in the phishing texts than in the legitimate ones")
	}
	slices.SortStableFunc(ranked, func(a, b keyword) int { return cmp.Compare(b.Weight, a.Weight) })
	m.keywords = ranked[:min(len(ranked), MaxCount)]
	m.index()
	m.tuned = slices.MaxFunc(m.Sweep(dev, Counts()), func(a, b Trial) int {
		return cmp.Compare(a.BalancedAccuracy, b.BalancedAccuracy)
	})
	return m, nil
}

// Sweep finds the breakpoint of the threshold for each number of keywords.
func (m *Model) Sweep(docs []Doc, counts []int) []Trial {
	scores := make([]metrics.Scores, len(counts))
	for _, doc := range docs {
		terms := m.vector(doc.Text)
		for i, n := range counts {
			scores[i].Add(m.similarity(terms, m.count(n)), doc.Phish)
		}
	}
	trials := make([]Trial, len(counts))
	for i, n := range counts {
		best := scores[i].Curve().Breakpoint()
		trials[i] = Trial{m.count(n), best.Threshold, best.BalancedAccuracy()}
	}
	return trials
}

func (m *Model) vector(text string) []term {
	b := m.newBag(text)
	b.fill(m.idf, len(text))
	defer m.bags.Put(b)
	return slices.Clone(b.terms)
}

func hasBothClasses(docs []Doc) bool {
	return slices.ContainsFunc(docs, func(d Doc) bool { return d.Phish != docs[0].Phish })
}
