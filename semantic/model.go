package semantic

import (
	"errors"
	"fmt"
	"slices"

	"github.com/phishgate/phishgate/keywords"
	"github.com/phishgate/phishgate/model/kernel"
	"github.com/phishgate/phishgate/model/weights"
)

// A Model has a list of keywords for each count in this range.
const (
	MinCount = 6
	MaxCount = 34
)

const modelKind = "semantic"

// Model scores a text by the cosine between its embedding and that of the
// keywords. It is safe for concurrent use.
//
// Any two English texts have a high plain cosine, since most of an embedding
// says no more than "this is mail". So both embeddings are first measured from
// the centre of legitimate mail, in units of how much mail varies in each direction.
type Model struct {
	summary   summary
	centre    []float32
	whitening kernel.Matrix
	targets   kernel.Matrix // the keywords' standardised embeddings, from MinCount up
}

type summary struct {
	Vectors  uint32         `json:"vectors"`
	Keywords [][]string     `json:"keywords"`
	Tuned    keywords.Trial `json:"tuned"`
}

// Tuned returns the number of keywords and the threshold that did best on the development texts.
func (m *Model) Tuned() keywords.Trial { return m.summary.Tuned }

// list returns the index of the list of n keywords.
func (m *Model) list(n int) int {
	if n == 0 {
		n = m.summary.Tuned.Count
	}
	return min(max(n, MinCount), MaxCount) - MinCount
}

// Keywords returns the list of n keywords, weightiest first. Zero means the
// tuned number, and any other n is brought between MinCount and MaxCount.
func (m *Model) Keywords(n int) []string { return slices.Clone(m.summary.Keywords[m.list(n)]) }

// Similarity compares an embedding from Vectors.Embed with Keywords(n). It maps
// the cosine onto 0 to 1, so an unrelated text gives 0.5. A text without tokens gives 0.
func (m *Model) Similarity(embedding []float32, n int) float64 {
	return m.similarity(m.standardise(embedding), n)
}

// Greatest returns the greatest Similarity among some embeddings.
func (m *Model) Greatest(embeddings kernel.Matrix, n int) (greatest float64) {
	for _, standard := range m.standardiseAll(embeddings) {
		greatest = max(greatest, m.similarity(standard, n))
	}
	return greatest
}

func (m *Model) similarity(standard []float32, n int) float64 {
	if standard == nil {
		return 0
	}
	return min(max(float64(1+kernel.Dot(standard, m.targets.Row(m.list(n))))/2, 0), 1)
}

// standardise returns a unit vector, or nil for the embedding of nothing.
func (m *Model) standardise(embedding []float32) []float32 {
	return m.standardiseAll(kernel.View(1, len(embedding), embedding))[0]
}

func (m *Model) standardiseAll(embeddings kernel.Matrix) [][]float32 {
	n := embeddings.Rows
	x, all := kernel.New(2*n, len(m.centre)), make([][]float32, n)
	for i := range n {
		copy(x.Row(n+i), embeddings.Row(i))
		kernel.Axpy(-1, m.centre, x.Row(n+i))
	}
	kernel.MulAdd(x.Slice(0, n), x.Slice(n, 2*n), m.whitening)
	for i := range n {
		if kernel.Dot(embeddings.Row(i), embeddings.Row(i)) != 0 {
			all[i] = x.Row(i)
			normalise(all[i])
		}
	}
	return all
}

// Marshal returns the model's file.
func (m *Model) Marshal() []byte {
	w := weights.NewWriter(modelKind)
	weights.SetRecord(w, "summary", m.summary)
	w.SetFloats("centre", m.centre)
	w.SetFloats("whitening", m.whitening.Data)
	w.SetFloats("targets", m.targets.Data)
	return w.Finish()
}

// Open reads a model's file, and checks that it was trained with v.
func Open(data []byte, v *Vectors) (*Model, error) {
	m, err := open(data, v)
	if err != nil {
		return nil, fmt.Errorf("semantic model: %w", err)
	}
	return m, nil
}

func open(data []byte, v *Vectors) (*Model, error) {
	f, err := weights.Open(data, modelKind)
	if err != nil {
		return nil, err
	}
	const lists = MaxCount - MinCount + 1
	s, dim := weights.Record[summary](f, "summary"), v.Dim()
	if f.Err() == nil && s.Vectors != v.Checksum() {
		return nil, errors.New("it was trained with other token vectors: train it again with these")
	}
	if len(s.Keywords) != lists {
		f.Fail("lists of keywords are missing")
	}
	centre, whitening, targets := f.Floats("centre", dim), f.Floats("whitening", dim*dim), f.Floats("targets", lists*dim)
	if err := f.Err(); err != nil {
		return nil, err
	}
	return &Model{s, centre, kernel.View(dim, dim, whitening), kernel.View(lists, dim, targets)}, nil
}
