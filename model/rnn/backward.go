package rnn

import (
	"slices"

	"github.com/phishgate/phishgate/model/kernel"
	"github.com/phishgate/phishgate/model/optim"
)

// learner is a pass with the gradients of its network.
type learner struct {
	pass
	grad                         *Network // the dense gradients, in the network's own shape
	params                       []*optim.Param
	tokenVectors, featureVectors *optim.Param

	dUnits, dSummary, dState, dMemory, dProduct, dX, previous kernel.Matrix
}

func newLearner(n *Network) *learner {
	l := &learner{pass: pass{head: head{Network: n}}}
	l.grad = assemble(n.Config, func(_ string, rows, cols int) kernel.Matrix { return kernel.New(rows, cols) })
	grads := l.grad.tensors()
	for i, values := range n.tensors() {
		l.params = append(l.params, &optim.Param{Value: values, Grad: grads[i]})
	}
	l.tokenVectors, l.featureVectors = l.params[0], optim.NewParam(n.features.exact.Data)
	l.tokenVectors.Width, l.featureVectors.Width = n.Input, n.FeatureSize
	l.params = append(l.params, l.featureVectors)
	return l
}

// learn adds the gradient of a layer to grad, given its input and the gradient of its output.
func (l layer) learn(x, dy kernel.Matrix) {
	kernel.MulAddT(l.weight, x, dy)
	for i := range dy.Rows {
		kernel.Axpy(1, dy.Row(i), l.bias)
	}
}

// back sets dx to the gradient of the layer's input.
func (l layer) back(dx *kernel.Matrix, dy kernel.Matrix) {
	dx.Resize(dy.Rows, l.weight.Rows)
	clear(dx.Data)
	kernel.MulAdd(*dx, dy, l.weight.Transposed())
}

// backHead takes the gradient that the caller left in logits back to the summary.
func (p *pass) backHead(dUnits, dSummary *kernel.Matrix) {
	p.output.back(dUnits, p.logits)
	for i, v := range p.units.Data {
		if v == 0 {
			dUnits.Data[i] = 0
		}
	}
	p.hidden.back(dSummary, *dUnits)
}

// backward gathers all gradients, from the one that the caller left in logits.
func (l *learner) backward() {
	l.backHead(&l.dUnits, &l.dSummary)
	l.grad.output.learn(l.units, l.logits)
	l.grad.hidden.learn(l.summary, l.dUnits)
	if l.dropout > 0 {
		kernel.Mul(l.dSummary.Data, l.dSummary.Data, l.summaryMask.Data)
	}
	for i, in := range l.inputs {
		dSum, weight := l.dSummary.Row(i)[l.dSummary.Cols-l.FeatureSize:], featureWeight(len(in.Features))
		for _, feature := range in.Features {
			kernel.Axpy(weight, dSum, l.featureVectors.GradRow(feature))
		}
	}
	for d := range l.directions {
		l.backThroughTime(d)
	}
}

// peaks returns, for each sequence and unit of a direction, the step at which
// the unit was greatest, or -1 if it never rose above zero.
func (p *pass) peaks(d int) []int {
	steps := slices.Repeat([]int{-1}, len(p.inputs)*p.Hidden)
	for t := range p.steps() {
		s := p.step(&p.traces[d], t)
		outputs, greatest := p.part(s.after, kernel.Output), p.part(s.before, kernel.Greatest)
		for i := range outputs.Rows {
			soFar := greatest.Row(i)
			for unit, v := range outputs.Row(i) {
				if v > soFar[unit] {
					steps[i*p.Hidden+unit] = t
				}
			}
		}
	}
	return steps
}

func (l *learner) backThroughTime(d int) {
	weights, tr, cell := &l.directions[d], &l.traces[d], l.Arch.cell()
	for _, m := range []*kernel.Matrix{&l.dState, &l.dMemory} {
		m.Resize(len(l.inputs), l.Hidden)
		clear(m.Data)
	}
	l.dProduct.Resize(len(tr.tokens), tr.gates.Cols)
	l.previous.Resize(len(tr.tokens), l.Hidden)
	peaking := make([][]int, l.steps())
	for at, t := range l.peaks(d) {
		if t >= 0 {
			peaking[t] = append(peaking[t], at)
		}
	}
	recurrent := weights.recurrent.Transposed()
	for t := l.steps() - 1; t >= 0; t-- {
		for _, at := range peaking[t] {
			l.dState.Data[at] += l.dSummary.Row(at / l.Hidden)[d*l.Hidden+at%l.Hidden]
		}
		s, dProduct := l.step(tr, t), l.dProduct.Slice(l.offsets[t], l.offsets[t+1])
		for i := range dProduct.Rows {
			cell.backward(&s, i, l.dState.Row(i), l.dMemory.Row(i), dProduct.Row(i))
			copy(l.previous.Row(l.offsets[t]+i), s.before.Row(i))
		}
		kernel.MulAdd(l.dState.Slice(0, dProduct.Rows), dProduct, recurrent)
	}
	kernel.MulAddT(l.grad.directions[d].recurrent, l.previous, l.dProduct)
	l.grad.directions[d].input.learn(tr.x, tr.gates)
	if l.Vocabulary == 0 {
		return
	}
	weights.input.back(&l.dX, tr.gates)
	if l.dropout > 0 {
		kernel.Mul(l.dX.Data, l.dX.Data, tr.mask.Data)
	}
	for row, token := range tr.tokens {
		kernel.Axpy(1, l.dX.Row(row), l.tokenVectors.GradRow(token))
	}
}

// Explain returns how much each token pushed the input towards a class and away
// from class 0: each unit's share of the logit goes to the token at which it peaked.
func (n *Network) Explain(in Input, class int) []float32 {
	p := &pass{head: head{Network: n}}
	p.forward([]Input{in})
	clear(p.logits.Data)
	p.logits.Data[0], p.logits.Data[class] = -1, 1
	var dUnits, dSummary kernel.Matrix
	p.backHead(&dUnits, &dSummary)
	shares := make([]float32, len(in.Tokens))
	for d := range n.directions {
		for unit, t := range p.peaks(d) {
			if at := d*n.Hidden + unit; t >= 0 {
				shares[p.position(d, 0, t)] += dSummary.Data[at] * p.summary.Data[at]
			}
		}
	}
	return shares
}
