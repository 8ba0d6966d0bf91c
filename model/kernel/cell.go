package kernel

// A recurrent cell of h units carries one row from step to step, in parts of h
// values. GRUs have the first two parts, and LSTMs all four.
const (
	Output   = iota
	Greatest // of the outputs so far
	Memory
	SquashedMemory
)

const (
	// outputScale is the integer for an output of 1.
	outputScale = 1 << 13
	// LargestOutput is the largest input that a cell's outputs give a Fixed. The squashing functions may pass 1 a little.
	LargestOutput = outputScale * 9 / 8
)

// Cells is what one time step of several sequences works on. The rows have no gaps.
type Cells struct {
	Hidden int
	// Inputs and Products are the projections of the tokens and of the last outputs, with a part for each gate.
	Inputs, Products []float32
	Before, After    []float32
	// Gates gets the activations, a row for each step. It may be Inputs.
	Gates []float32
	// Outputs gets the output of each row of After.
	Outputs *Rounded
}

// Step names a row of Inputs, and one of Products and Before.
type Step struct{ Input, From int32 }

// Start makes the first row of Before, and of Outputs, the state that all sequences begin with.
func (c *Cells) Start(parts int) {
	clear(c.Before[:parts*c.Hidden])
	clear(c.Outputs.row(0))
	c.Outputs.units[0] = 0
}

// rows are the views of one step.
type rows struct{ gates, input, product, before, after []float32 }

// run takes the steps, whose results go to the rows of After from first on. Each step is one long chain
// of instructions, so the assembly takes them all at once, and the processor works on several.
func (c *Cells) run(steps []Step, first, gates, parts int, whole wholeCell, plain func(h int, r rows)) {
	h := c.Hidden
	width, state := gates*h, parts*h
	if len(steps) == 0 {
		return
	}
	var last Step
	units := c.Outputs.units[first:][:len(steps)]
	for i, s := range steps {
		last, units[i] = Step{max(last.Input, s.Input), max(last.From, s.From)}, 1.0/outputScale
	}
	// The assembly checks no bounds.
	_, _, _ = c.Inputs[int(last.Input+1)*width-1], c.Products[int(last.From+1)*width-1], c.Before[int(last.From+1)*state-1]
	activations, after, outputs := c.Gates[:len(steps)*width], c.After[first*state:][:len(steps)*state], c.Outputs.data[first*even(h):][:len(steps)*even(h)]
	if vectorised(h) == h {
		whole(h, len(steps), &steps[0].Input, &activations[0], &c.Inputs[0], &c.Products[0], &c.Before[0], &after[0], &outputs[0], &cellTable)
		return
	}
	for i, s := range steps {
		r := rows{
			activations[i*width:][:width], c.Inputs[int(s.Input)*width:][:width], c.Products[int(s.From)*width:][:width],
			c.Before[int(s.From)*state:][:state], after[i*state:][:state],
		}
		copy(r.gates, r.input)
		plain(h, r)
		Max(r.after[h:2*h], r.before[h:], r.after)
		for j, v := range r.after[:h] {
			outputs[i*even(h)+j] = round(v * outputScale)
		}
	}
}

// wholeCell is a cell in assembly, for units that fill whole registers.
type wholeCell func(h, n int, steps *int32, gates, input, product, before, after *float32, outputs *int16, tables *[17]float32)

// GRU takes steps with the gates reset, keep and candidate. The reset comes
// after the product, as in cuDNN, so that a step needs only one.
func (c *Cells) GRU(steps []Step, first int) {
	c.run(steps, first, 3, 2, gruWhole, func(h int, r rows) {
		candidate := r.gates[2*h:]
		Axpy(1, r.product[:2*h], r.gates)
		Sigmoid(r.gates[:2*h])
		AddProduct(candidate, r.gates, r.product[2*h:])
		Tanh(candidate)
		for j, v := range candidate {
			r.after[j] = v + r.gates[h+j]*(r.before[j]-v)
		}
	})
}

// LSTM takes steps with the gates input, forget, output and candidate.
func (c *Cells) LSTM(steps []Step, first int) {
	c.run(steps, first, 4, 4, lstmWhole, func(h int, r rows) {
		memory, squashed := r.after[Memory*h:][:h], r.after[SquashedMemory*h:]
		Axpy(1, r.product, r.gates)
		Sigmoid(r.gates[:3*h])
		Tanh(r.gates[3*h:])
		Mul(memory, r.gates[h:], r.before[Memory*h:])
		AddProduct(memory, r.gates, r.gates[3*h:])
		copy(squashed, memory)
		Tanh(squashed)
		Mul(r.after[:h], r.gates[2*h:], squashed)
	})
}

// cellTable has the tables of Sigmoid and Tanh, then outputScale.
var cellTable = [17]float32(append(append(sigmoidTable[:], tanhTable[:]...), outputScale))
