package rnn

import "github.com/phishgate/phishgate/model/kernel"

// head is the part of a batch's working memory that scoring and training share:
// the way from the directions' summaries and the features to the logits.
type head struct {
	*Network
	inputs                 []Input
	summary, units, logits kernel.Matrix
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// begin starts a batch of the chosen inputs, with an empty summary.
func (h *head) begin(inputs []Input, chosen []int) {
	h.inputs = h.inputs[:0]
	for _, i := range chosen {
		h.inputs = append(h.inputs, inputs[i])
	}
	h.summary.Resize(len(chosen), h.summarySize())
	clear(h.summary.Data)
}

// summarise takes an input's last state in a direction.
func (h *head) summarise(input, d int, state []float32) {
	copy(h.summary.Row(input)[d*h.Hidden:], state[kernel.Greatest*h.Hidden:][:h.Hidden])
}

func (h *head) addFeatures() {
	for i, in := range h.inputs {
		h.features.add(h.summary.Row(i)[h.summary.Cols-h.FeatureSize:], in.Features)
	}
}

func (h *head) classify() {
	h.units.Resize(len(h.inputs), h.Dense)
	h.hidden.apply(h.units, h.summary)
	for i, v := range h.units.Data {
		h.units.Data[i] = max(v, 0)
	}
	h.logits.Resize(len(h.inputs), h.Classes)
	h.output.apply(h.logits, h.units)
}

// squash turns logits into probabilities.
func (c *Config) squash(logits []float32) {
	if c.Independent {
		kernel.Sigmoid(logits)
	} else {
		kernel.Softmax(logits)
	}
}

// part returns one part of the rows that a cell carries, such as kernel.Output.
func (c *Config) part(states kernel.Matrix, n int) kernel.Matrix {
	return states.Columns(n*c.Hidden, (n+1)*c.Hidden)
}

// gather sets x to the tokens' vectors.
func (n *Network) gather(x *kernel.Matrix, tokens []int32) {
	x.Resize(len(tokens), n.Input)
	for row, token := range tokens {
		switch {
		case n.Vocabulary > 0:
			copy(x.Row(row), n.Embedding.Row(int(token)))
		case n.Lookup == nil:
			copy(x.Row(row), n.Frozen.Row(int(token)))
		default:
			n.Lookup.Vector(x.Row(row), token)
		}
	}
}
