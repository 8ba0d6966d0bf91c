package rnn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/phishgate/phishgate/model/kernel"
	"github.com/phishgate/phishgate/model/optim"
)

// Sample is a labelled input.
type Sample struct {
	Input
	Class int
	// Targets takes the place of Class if the classes are independent. Each is 0, 1 or Unknown.
	Targets []float32
	Weight  float32 // 0 counts as 1
}

// Unknown is the target of a class that a sample teaches nothing about.
const Unknown = -1

// Training says how to fit a network. The same settings and samples give the
// same weights on the same kind of processor.
type Training struct {
	Epochs, Batch int
	Rate, Decay   float32
	Dropout       float32 // on token vectors and on the summary
	// TokenDropout and FeatureDropout are the shares left out of each sample, anew in each epoch.
	TokenDropout, FeatureDropout float32
	// Smoothing is the probability that the target spreads over all classes, for labels that are not certain.
	Smoothing float32
	Seed      uint64
	// Progress, if set, is told the size of each finished batch.
	Progress func(samples int)
	// Validate, if set, scores the network after each epoch. The best epoch's weights are kept.
	Validate func(epoch int, loss float64) float64
}

// Fit trains a network that New returned.
func (n *Network) Fit(samples []Sample, t Training) {
	l := newLearner(n)
	l.dropout, l.rng = t.Dropout, rand.New(rand.NewPCG(t.Seed, 1))
	adam := optim.NewAdam(l.params)
	adam.Decay = t.Decay

	samples = slices.Clone(samples)
	inputs := make([]Input, t.Batch)
	best, bestValues, seen := math.Inf(-1), make([][]float32, len(l.params)), 0
	for epoch := 1; epoch <= t.Epochs; epoch++ {
		l.rng.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		var loss float64
		for batch := range slices.Chunk(samples, t.Batch) {
			for i, s := range batch {
				inputs[i].Tokens = thin(inputs[i].Tokens[:0], s.Tokens, t.TokenDropout, l.rng)
				inputs[i].Features = thin(inputs[i].Features[:0], s.Features, t.FeatureDropout, l.rng)
			}
			l.forward(inputs[:len(batch)])
			loss += l.loss(batch, t.Smoothing)
			l.backward()
			adam.Step(t.Rate * optim.Schedule(float64(seen)/float64(t.Epochs*len(samples))))
			seen += len(batch)
			if t.Progress != nil {
				t.Progress(len(batch))
			}
		}
		if t.Validate == nil {
			continue
		}
		if score := t.Validate(epoch, loss/float64(len(samples))); score >= best {
			best = score
			for i, p := range l.params {
				bestValues[i] = append(bestValues[i][:0], p.Value...)
			}
		}
	}
	for i, p := range l.params {
		copy(p.Value, bestValues[i])
	}
}

// loss returns the batch's cross-entropy, and replaces the logits by its gradient.
func (l *learner) loss(batch []Sample, smoothing float32) float64 {
	var loss float64
	for row, i := range l.order {
		s, p := batch[i], l.logits.Row(row)
		if s.Weight == 0 {
			s.Weight = 1
		}
		if l.squash(p); l.Independent {
			loss += float64(s.Weight) * independentLoss(p, s.Targets)
		} else {
			loss += float64(s.Weight) * exclusiveLoss(p, s.Class, smoothing)
		}
		kernel.Scale(s.Weight, p)
	}
	return loss
}

func exclusiveLoss(p []float32, right int, smoothing float32) float64 {
	loss := -math.Log(float64(p[right]))
	for class := range p {
		p[class] -= smoothing / float32(len(p))
	}
	p[right] -= 1 - smoothing
	return loss
}

func independentLoss(p, targets []float32) (loss float64) {
	for class, target := range targets {
		if p[class] -= target; target == Unknown {
			p[class] = 0
		}
		loss -= math.Log(max(1-math.Abs(float64(p[class])), 1e-9))
	}
	return loss
}

func thin(dst, ids []int32, share float32, rng *rand.Rand) []int32 {
	for _, id := range ids {
		if share == 0 || rng.Float32() >= share {
			dst = append(dst, id)
		}
	}
	return dst
}

// Trainable returns a copy of a loaded network that Fit can train further.
func (n *Network) Trainable() *Network {
	c := New(n.Config, 0)
	c.Lookup, c.Frozen = n.Lookup, n.Frozen
	values := n.tensors()
	for i, tensor := range c.tensors() {
		copy(tensor, values[i])
	}
	for feature := range n.Features {
		n.features.add(c.features.exact.Row(feature), []int32{int32(feature)})
	}
	return c
}
