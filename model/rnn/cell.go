package rnn

import "github.com/phishgate/phishgate/model/kernel"

// step is one time step of a recorded batch: a row for each sequence that is still running.
type step struct {
	gates         kernel.Matrix // the projected input, and then the activations
	products      kernel.Matrix // of the last outputs and the recurrent weights
	before, after kernel.Matrix // what the cell carries
}

// cell is the arithmetic that differs between LSTM and GRU.
type cell struct {
	// gates and parts are the sizes of the rows of a step's gates and states, in multiples of the hidden size.
	gates, parts int
	forward      func(c *kernel.Cells, steps []kernel.Step, first int)
	// backward replaces the activations of row i by the gradient of the projected
	// input, and writes the gradient of the recurrent product to dProduct. dState and
	// dMemory go in for this step and come out for the one before, less what
	// flows back through the recurrent product.
	backward func(s *step, i int, dState, dMemory, dProduct []float32)
}

var (
	lstm = cell{4, 4, (*kernel.Cells).LSTM, lstmBackward}
	gru  = cell{3, 2, (*kernel.Cells).GRU, gruBackward}
)

func lstmBackward(s *step, i int, dState, dMemory, dProduct []float32) {
	h := len(dState)
	g := s.gates.Row(i)
	inputs, forgets, outputs, candidates := g[:h], g[h:][:h], g[2*h:][:h], g[3*h:][:h]
	squashed, before := s.after.Row(i)[kernel.SquashedMemory*h:][:h], s.before.Row(i)[kernel.Memory*h:][:h]
	for j, dh := range dState {
		in, forget, out, candidate, t := inputs[j], forgets[j], outputs[j], candidates[j], squashed[j]
		dc := dMemory[j] + dh*out*(1-t*t)
		inputs[j] = dc * candidate * in * (1 - in)
		forgets[j] = dc * before[j] * forget * (1 - forget)
		outputs[j] = dh * t * out * (1 - out)
		candidates[j] = dc * in * (1 - candidate*candidate)
		dMemory[j] = dc * forget
	}
	clear(dState)
	copy(dProduct, g)
}

func gruBackward(s *step, i int, dState, _, dProduct []float32) {
	h := len(dState)
	g := s.gates.Row(i)
	resets, keeps, candidates := g[:h], g[h:][:h], g[2*h:][:h]
	product, before, dLast := s.products.Row(i)[2*h:][:h], s.before.Row(i)[:h], dProduct[2*h:][:h]
	for j, dh := range dState {
		reset, keep, candidate := resets[j], keeps[j], candidates[j]
		dc := dh * (1 - keep) * (1 - candidate*candidate)
		resets[j] = dc * product[j] * reset * (1 - reset)
		keeps[j] = dh * (before[j] - candidate) * keep * (1 - keep)
		candidates[j] = dc
		dLast[j] = dc * reset
		dState[j] = dh * keep
	}
	copy(dProduct, g[:2*h])
}
