package rnn

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/phishgate/phishgate/model/kernel"
)

// pass is the working memory for one batch, with every step kept for the backward pass.
// Sequences are sorted longest first and stored time step after time step, so no row is padding.
type pass struct {
	head
	dropout float32
	rng     *rand.Rand

	order       []int // the batch's indexes, longest first, as the inputs are
	offsets     []int // the first row of each time step, and the total
	traces      [2]trace
	summaryMask kernel.Matrix
	inPlace     []kernel.Step  // each sequence keeps its row
	outputs     kernel.Rounded // training has no use for them
}

// trace is what one direction computed.
type trace struct {
	tokens                           []int32
	x, mask, gates, products, states kernel.Matrix
}

func (p *pass) forward(batch []Input) {
	p.arrange(batch)
	for d := range p.directions {
		p.recur(d)
	}
	p.addFeatures()
	p.drop(p.summary, &p.summaryMask)
	p.classify()
}

func (p *pass) arrange(batch []Input) {
	p.order, p.offsets = indexes(len(batch)), append(p.offsets[:0], 0)
	slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(len(batch[b].Tokens), len(batch[a].Tokens)) })
	p.begin(batch, p.order)
	p.outputs.Resize(len(batch), p.Hidden)
	for i := len(p.inPlace); i < len(batch); i++ {
		p.inPlace = append(p.inPlace, kernel.Step{Input: int32(i), From: int32(i)})
	}
	for t, running := 0, len(batch); t < len(p.inputs[0].Tokens); t++ {
		for len(p.inputs[running-1].Tokens) <= t {
			running--
		}
		p.offsets = append(p.offsets, p.offsets[t]+running)
	}
}

func (p *pass) steps() int        { return len(p.offsets) - 1 }
func (p *pass) running(t int) int { return p.offsets[t+1] - p.offsets[t] }

// position returns where in sequence i direction d is at step t.
func (p *pass) position(d, i, t int) int {
	if d == 1 {
		return len(p.inputs[i].Tokens) - 1 - t
	}
	return t
}

// stateRow returns where the state after step t begins. The first rows are the zero state before step 0.
func (p *pass) stateRow(t int) int {
	if t < 0 {
		return 0
	}
	return len(p.inputs) + p.offsets[t]
}

// step returns the views for step t.
func (p *pass) step(tr *trace, t int) step {
	rows := func(m kernel.Matrix, from int) kernel.Matrix { return m.Slice(from, from+p.running(t)) }
	return step{rows(tr.gates, p.offsets[t]), rows(tr.products, p.offsets[t]), rows(tr.states, p.stateRow(t-1)), rows(tr.states, p.stateRow(t))}
}

// recur runs one direction, and leaves each unit's greatest value in the summary.
func (p *pass) recur(d int) {
	weights, tr, cell := &p.directions[d], &p.traces[d], p.Arch.cell()
	tr.tokens = tr.tokens[:0]
	for t := range p.steps() {
		for i := range p.running(t) {
			tr.tokens = append(tr.tokens, p.inputs[i].Tokens[p.position(d, i, t)])
		}
	}
	p.gather(&tr.x, tr.tokens)
	p.drop(tr.x, &tr.mask)
	tr.gates.Resize(len(tr.tokens), weights.recurrent.Cols)
	tr.products.Resize(len(tr.tokens), weights.recurrent.Cols)
	weights.input.apply(tr.gates, tr.x)
	tr.states.Resize(len(p.inputs)+len(tr.tokens), cell.parts*p.Hidden)
	clear(tr.states.Slice(0, len(p.inputs)).Data)
	for t := range p.steps() {
		s := p.step(tr, t)
		clear(s.products.Data)
		kernel.MulAdd(s.products, p.part(s.before, kernel.Output), weights.recurrent)
		cell.forward(&kernel.Cells{
			Hidden: p.Hidden, Inputs: s.gates.Data, Products: s.products.Data, Before: s.before.Data, After: s.after.Data,
			Gates: s.gates.Data, Outputs: &p.outputs,
		}, p.inPlace[:s.gates.Rows], 0)
		for i := range s.gates.Rows {
			if t == len(p.inputs[i].Tokens)-1 {
				p.summarise(i, d, s.after.Row(i))
			}
		}
	}
}

// drop zeroes a random share of m in training, and records the factors in mask.
func (p *pass) drop(m kernel.Matrix, mask *kernel.Matrix) {
	if p.dropout == 0 {
		return
	}
	mask.Resize(m.Rows, m.Cols)
	// One random number decides eight values.
	var factors [256]float32
	for i := int(p.dropout * 256); i < len(factors); i++ {
		factors[i] = 1 / (1 - p.dropout)
	}
	var bits uint64
	for i := range mask.Data {
		if i%8 == 0 {
			bits = p.rng.Uint64()
		}
		mask.Data[i], bits = factors[byte(bits)], bits>>8
	}
	kernel.Mul(m.Data, m.Data, mask.Data)
}
