package text

import "github.com/phishgate/phishgate/model/rnn"

// Example is a labelled text.
type Example struct {
	Tokens []int32
	Style  Style
	Weight float32 // 0 counts as 1
}

// Training says how to train a model.
type Training struct {
	Arch rnn.Arch
	// FineTune lets training move the token vectors. It fits the training mail
	// better, and pulls its words away from their translations.
	FineTune bool
	// From, if set, is a model to train further at a gentle rate, in place of a new one.
	From   *Model
	Epochs int
	Seed   uint64
	// Progress, if set, is told the size of each finished batch.
	Progress func(examples int)
	// Validate, if set, scores the model after each epoch. The best epoch is kept.
	Validate func(epoch int, m *Model) float64
}

func newNetwork(v Vectors, t Training) *rnn.Network {
	c := rnn.Config{Arch: t.Arch, Input: v.Dim(), Hidden: 64, Dense: 32, Classes: int(styles)}
	if t.FineTune {
		c.Vocabulary = v.Len()
	}
	n := rnn.New(c, t.Seed)
	n.Lookup = Lookup(v)
	for token := range n.Vocabulary {
		n.Lookup.Vector(n.Embedding.Row(token), int32(token))
	}
	return n
}

// Train fits a model.
func Train(v Vectors, examples []Example, t Training) *Model {
	fit := rnn.Training{
		Epochs: t.Epochs, Batch: 24, Rate: 0.003, Decay: 0.05, Dropout: 0.25, TokenDropout: 0.1,
		Smoothing: 0.004, Seed: t.Seed,
	}
	// The counting network gets no tokens, so its one cell never runs.
	m := &Model{newNetwork(v, t), rnn.New(rnn.Config{
		Arch: rnn.GRU, Vocabulary: 1, Input: 1, Hidden: 1, Features: buckets, FeatureSize: 4, Dense: 16, Classes: int(styles),
	}, t.Seed)}
	if t.From != nil {
		m, fit.Rate = &Model{t.From.recurrent.Trainable(), t.From.counting.Trainable()}, fit.Rate/6
	}
	ordered, unordered := make([]rnn.Sample, len(examples)), make([]rnn.Sample, len(examples))
	for i, e := range examples {
		if e.Style == Scam && !m.knowsScams() {
			e.Style = Lure
		}
		ordered[i] = rnn.Sample{Input: opening(e.Tokens), Class: int(e.Style), Weight: e.Weight}
		unordered[i] = rnn.Sample{Input: rnn.Input{Features: Counted(e.Tokens, buckets)}, Class: int(e.Style), Weight: e.Weight}
	}
	m.counting.Fit(unordered, rnn.Training{Epochs: t.Epochs, Batch: 32, Rate: 1.5 * fit.Rate, FeatureDropout: 0.6, Smoothing: 0.001, Seed: t.Seed})
	if fit.Progress = t.Progress; t.Validate != nil {
		fit.Validate = func(epoch int, _ float64) float64 { return t.Validate(epoch, m) }
	}
	m.recurrent.Fit(ordered, fit)
	return m
}
