// Package text holds the networks that read the wording of a message.
package text

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/phishgate/phishgate/model/rnn"
	"github.com/phishgate/phishgate/model/weights"
)

// Kind names this model in a weights file.
const Kind = "text"

const (
	// MaxTokens is how much of a text is read.
	MaxTokens = 500
	// maxOrdered is how much of that the recurrent network reads.
	maxOrdered = 200
)

// Style is a kind of wording. Honest mail has three, because a borrowed brand or
// an odd link means much in an account notice and little in a discussion.
type Style int

// The styles.
const (
	Conversation Style = iota
	Lure
	Notice
	Newsletter
	// Scam is the lure that its wording alone gives away: a prize, a fortune, a miracle. The
	// other lures copy honest notices, and differ from those in who sends them.
	Scam
	styles
)

// Lures reports whether the style is one of phishing or fraud.
func (s Style) Lures() bool { return s == Lure || s == Scam }

// Probabilities holds one value for each Style. That of Lure includes that of Scam.
type Probabilities [styles]float64

// HonestStyle returns the likeliest style for a text that is known not to be a lure.
func (p Probabilities) HonestStyle() Style {
	p[Lure], p[Scam] = -1, -1
	return Style(slices.Index(p[:], slices.Max(p[:])))
}

// LureStyle returns the likeliest style for a text that is known to be a lure.
func (p Probabilities) LureStyle() Style {
	if 2*p[Scam] > p[Lure] {
		return Scam
	}
	return Lure
}

// Vectors is the table that gives the network its tokens' vectors.
type Vectors interface {
	Dim() int
	Len() int
	Checksum() uint32
	Weight(token int32) float32
	Bytes(token int32) (values []int8, unit float32)
}

// Model is a trained pair of networks. It is safe for concurrent use.
//
// The recurrent network reads meanings in order, and so carries to other
// languages, but one striking phrase can sway it. The other counts tokens and
// pairs of tokens, and steadies it.
type Model struct {
	recurrent, counting *rnn.Network
}

const (
	// countingShare is the counting network's part of the pooled log-probabilities.
	countingShare = 0.5
	buckets       = 1 << 18
)

// Counted returns the buckets, out of so many, of a text's tokens and of each pair of neighbours.
func Counted(tokens []int32, buckets uint64) []int32 {
	features := make([]int32, 0, 2*len(tokens))
	bucket := func(key uint64) int32 { return int32(key * 0x9e3779b97f4a7c15 >> 32 % buckets) }
	for i, token := range tokens {
		features = append(features, bucket(uint64(token)))
		if i > 0 {
			features = append(features, bucket(uint64(tokens[i-1]+1)<<20|uint64(token)))
		}
	}
	return rnn.Distinct(features)
}

func opening(tokens []int32) rnn.Input {
	return rnn.Input{Tokens: tokens[:min(len(tokens), maxOrdered)]}
}

// Classify returns the probabilities for each sequence of tokens.
func (m *Model) Classify(texts [][]int32) []Probabilities {
	ordered, unordered := make([]rnn.Input, len(texts)), make([]rnn.Input, len(texts))
	for i, tokens := range texts {
		ordered[i], unordered[i].Features = opening(tokens), Counted(tokens, buckets)
	}
	first, second, all := m.recurrent.Predict(ordered), m.counting.Predict(unordered), make([]Probabilities, len(texts))
	for i := range all {
		var total float64
		for style := range m.recurrent.Classes {
			all[i][style] = math.Pow(float64(first.Row(i)[style]), 1-countingShare) * math.Pow(float64(second.Row(i)[style]), countingShare)
			total += all[i][style]
		}
		for style := range all[i] {
			all[i][style] /= total
		}
		if all[i][Lure] += all[i][Scam]; !m.knowsScams() {
			all[i][Scam] = scamShare * all[i][Lure]
		}
	}
	return all
}

// knowsScams is false for a site's own model from the first release, which has one style for all lures.
func (m *Model) knowsScams() bool { return m.recurrent.Classes > int(Scam) }

// scamShare is how many lures are taken for scams then.
const scamShare = 0.4

// Explain returns how much each of the first tokens made the text look like a lure.
func (m *Model) Explain(tokens []int32) []float32 {
	return m.recurrent.Explain(opening(tokens), int(m.Classify([][]int32{tokens})[0].LureStyle()))
}

// Marshal returns the model as a weights file.
func (m *Model) Marshal(v Vectors) []byte {
	w := weights.NewWriter(Kind)
	m.recurrent.Save(w, "recurrent.")
	m.counting.Save(w, "counting.")
	weights.SetRecord(w, "vectors", v.Checksum())
	return w.Finish()
}

// Open reads a file made by Marshal with the same vectors.
func Open(data []byte, v Vectors) (*Model, error) {
	f, err := weights.Open(data, Kind)
	if err != nil {
		return nil, err
	}
	n, counting, checksum := rnn.Load(f, "recurrent."), rnn.Load(f, "counting."), weights.Record[uint32](f, "vectors")
	switch {
	case f.Err() != nil:
		return nil, f.Err()
	case n.Classes < int(Scam) || n.Classes > int(styles) || n.Features != 0 || counting.Classes != n.Classes || counting.Features != buckets:
		return nil, fmt.Errorf("a network of shape %+v cannot read text", n.Config)
	case checksum != v.Checksum() || n.Input != v.Dim() || n.Vocabulary != 0 && n.Vocabulary != v.Len():
		return nil, errors.New("was trained with other token vectors: put those in the same folder")
	}
	n.Lookup = Lookup(v)
	return &Model{n, counting}, nil
}

// Lookup scales the vectors from unit length to about unit variance, and less for tokens that say little.
func Lookup(v Vectors) rnn.Lookup {
	scale := float32(math.Sqrt(float64(v.Dim())))
	return func(token int32) ([]int8, float32) {
		values, unit := v.Bytes(token)
		return values, unit * scale * (0.5 + 0.5*v.Weight(token))
	}
}
