package page

import (
	"slices"
	"time"

	"github.com/phishgate/phishgate/model/metrics"
	"github.com/phishgate/phishgate/model/rnn"
)

// Protocol says how to cross-validate.
type Protocol struct {
	// Grouped keeps near copies in one fold. Without it they fall on both sides.
	Grouped bool
	// Frozen keeps the word vectors as they start.
	Frozen bool
	// CarryOver trains one network on through all the folds, so that from the second fold on
	// it is measured on pages that it has learned. It shows what that mistake adds to a figure.
	CarryOver bool
}

// CrossValidate trains only the network on words. It returns each fold's scores, and how long they took to compute.
func CrossValidate(examples []Example, p Protocol, o Options) (scores []metrics.Scores, scoring time.Duration, err error) {
	if examples = slices.Clone(examples); !p.Grouped {
		for i := range examples {
			examples[i].Group = ""
		}
	}
	folds, err := assignFolds(examples, o.Seed)
	if err != nil {
		return nil, 0, err
	}
	e := encoder{lexicon: o.Lexicon, length: o.Length}
	samples := make([]sample, len(examples))
	for i, example := range examples {
		samples[i] = sample{features{words: e.words(example.Text)}, example.Phish, folds[i]}
	}
	scores = make([]metrics.Scores, Folds)
	var network *rnn.Network
	for fold := range Folds {
		if fold == 0 || !p.CarryOver {
			if network = newNetwork(o); p.Frozen {
				network = frozen(network, o.Seed)
			}
		}
		fitNetwork(network, without(samples, fold), o)
		start := time.Now()
		for _, s := range samples {
			if s.fold == fold {
				scores[fold].Add(wordScore(network, s.words), s.phish)
			}
		}
		scoring += time.Since(start)
		o.progress(fold+1, Folds)
	}
	return scores, scoring, nil
}

// frozen returns an untrained network of the same shape, which reads n's word vectors and cannot change them.
func frozen(n *rnn.Network, seed uint64) *rnn.Network {
	config := n.Config
	config.Vocabulary = 0
	f := rnn.New(config, seed)
	f.Frozen = n.Embedding
	return f
}
