package rnn

import (
	"slices"
	"sync"

	"github.com/phishgate/phishgate/model/kernel"
)

// batchSize is how many inputs are scored together: enough for many to
// share steps, few enough for a step to stay in the second-level cache.
const batchSize = 192

// scorer is the working memory for scoring one batch. It projects each distinct
// token once, and inputs that begin alike share their steps until they part.
// The openings of a text do, and the links to one host.
type scorer struct {
	head

	prepared []prepared

	distinct           numbering
	vectors, projected kernel.Matrix
	bytes              kernel.Rounded // in place of the vectors, if there is a Lookup
	rows               [][]int8
	rowUnits           []float32

	tokens    []int32 // of all the sequences
	sequences []sequence

	gates, products, before, after kernel.Matrix
	outputs                        kernel.Rounded
	cells                          kernel.Cells
	steps                          []kernel.Step
}

// prepared is a direction's weights in the form that scoring uses.
type prepared struct {
	input, recurrent *kernel.Fixed
	// folded is the input layer applied to every token of a small vocabulary,
	// which turns a third of the work of scoring into a lookup.
	folded kernel.Matrix
}

// maxFolded is the largest vocabulary whose folded table still stays in cache.
const maxFolded = 512

func (n *Network) prepare() []prepared {
	all := make([]prepared, len(n.directions))
	for i, d := range n.directions {
		all[i].recurrent = kernel.NewFixed(d.recurrent, nil, kernel.LargestOutput)
		if n.Vocabulary == 0 {
			all[i].input = kernel.NewFixed(d.input.weight, d.input.bias, kernel.LargestByte)
		} else if n.Vocabulary <= maxFolded {
			all[i].folded = kernel.New(n.Vocabulary, d.recurrent.Cols)
			d.input.apply(all[i].folded, n.Embedding)
		}
	}
	return all
}

// sequence is an input as one direction reads it.
type sequence struct {
	input  int
	tokens []int32 // rows of the projections
	shared int     // how many of them the sequence before it has too
	row    int     // of its state
}

// All networks share the scorers, so that each finds its working memory in the cache.
var scorers = sync.Pool{New: func() any { return new(scorer) }}

// Predict returns a row of class probabilities for each input.
func (n *Network) Predict(inputs []Input) kernel.Matrix {
	s, _ := scorers.Get().(*scorer)
	s.Network = n
	if s.prepared = n.prepared; s.prepared == nil {
		s.prepared = n.prepare()
	}
	order := indexes(len(inputs))
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(inputs[a].Tokens, inputs[b].Tokens) })
	probabilities := kernel.New(len(inputs), n.Classes)
	for batch := range slices.Chunk(order, batchSize) {
		s.begin(inputs, batch)
		s.arrange()
		for d := range s.directions {
			s.recur(d)
		}
		s.addFeatures()
		s.classify()
		for row, i := range batch {
			copy(probabilities.Row(i), s.logits.Row(row))
			n.squash(probabilities.Row(i))
		}
	}
	scorers.Put(s)
	return probabilities
}

// folds reports whether the input layers have been applied to the whole vocabulary beforehand.
func (s *scorer) folds() bool { return s.prepared[0].folded.Rows > 0 }

// looksUp reports whether the tokens' vectors come as bytes, from the Lookup.
func (s *scorer) looksUp() bool { return s.Vocabulary == 0 && s.Lookup != nil }

// arrange makes the sequences, and gathers the vectors that are to be projected.
func (s *scorer) arrange() {
	s.tokens, s.sequences = s.tokens[:0], s.sequences[:0]
	for _, in := range s.inputs {
		s.tokens = append(s.tokens, in.Tokens...)
	}
	rest := s.tokens
	for i, in := range s.inputs {
		s.sequences, rest = append(s.sequences, sequence{input: i, tokens: rest[:len(in.Tokens)]}), rest[len(in.Tokens):]
	}
	if s.folds() {
		return
	}
	s.distinct.reset(len(s.tokens))
	for i, token := range s.tokens {
		s.tokens[i] = s.distinct.of(token)
	}
	if !s.looksUp() {
		s.gather(&s.vectors, s.distinct.values)
		return
	}
	// In two short loops, the processor fetches many rows of the table at once.
	s.rows, s.rowUnits = s.rows[:0], s.rowUnits[:0]
	for _, token := range s.distinct.values {
		values, unit := s.Lookup(token)
		s.rows, s.rowUnits = append(s.rows, values), append(s.rowUnits, unit)
	}
	s.bytes.Resize(len(s.rows), s.Input)
	for i, values := range s.rows {
		s.bytes.SetBytes(i, values, s.rowUnits[i])
	}
}

// project returns a direction's input layer applied to each token.
func (s *scorer) project(d int) []float32 {
	if s.folds() {
		return s.prepared[d].folded.Data
	}
	s.projected.Resize(len(s.distinct.values), s.directions[d].recurrent.Cols)
	if s.looksUp() {
		s.prepared[d].input.Apply(s.projected.Data, &s.bytes, 0, s.bytes.Rows)
	} else {
		s.directions[d].input.apply(s.projected, s.vectors)
	}
	return s.projected.Data
}

// turn readies the sequences for a direction: sorted, so that those that begin alike are neighbours.
func (s *scorer) turn(d int) (steps int) {
	if d == 1 {
		for _, q := range s.sequences {
			slices.Reverse(q.tokens)
		}
		slices.SortFunc(s.sequences, func(a, b sequence) int { return slices.Compare(a.tokens, b.tokens) })
	}
	var last []int32
	for i := range s.sequences {
		q := &s.sequences[i]
		for q.row, q.shared = 0, 0; q.shared < min(len(last), len(q.tokens)) && last[q.shared] == q.tokens[q.shared]; {
			q.shared++
		}
		last, steps = q.tokens, max(steps, len(q.tokens))
	}
	return steps
}

// stepsAtOnce is how many sequences take their step together: few enough for their gates to stay in the first-level cache.
const stepsAtOnce = 8

// recur runs one direction, and leaves each unit's greatest value in the summary.
func (s *scorer) recur(d int) {
	cell, c := s.Arch.cell(), &s.cells
	gates, state := cell.gates*s.Hidden, cell.parts*s.Hidden
	s.gates.Resize(stepsAtOnce, gates)
	s.products.Resize(len(s.inputs), gates)
	s.before.Resize(len(s.inputs), state)
	s.after.Resize(len(s.inputs), state)
	s.outputs.Resize(len(s.inputs), s.Hidden)
	*c = kernel.Cells{
		Hidden: s.Hidden, Inputs: s.project(d), Products: s.products.Data, Before: s.before.Data, After: s.after.Data,
		Gates: s.gates.Data, Outputs: &s.outputs,
	}
	c.Start(cell.parts)
	rows := 1
	for t := range s.turn(d) {
		s.prepared[d].recurrent.Apply(c.Products, &s.outputs, 0, rows)
		ends := s.plan(t)
		rows = len(s.steps)
		for first := 0; first < rows; first += stepsAtOnce {
			cell.forward(c, s.steps[first:min(first+stepsAtOnce, rows)], first)
		}
		for i := 0; ends && i < len(s.sequences); i++ {
			if q := &s.sequences[i]; t == len(q.tokens)-1 {
				s.summarise(q.input, d, c.After[q.row*state:])
			}
		}
		c.Before, c.After = c.After, c.Before
	}
}

// plan lists the distinct steps at time t, gives each sequence its new row, and reports whether any ends.
func (s *scorer) plan(t int) (ends bool) {
	s.steps = s.steps[:0]
	for i := range s.sequences {
		q := &s.sequences[i]
		if t >= len(q.tokens) {
			continue
		}
		if t >= q.shared {
			s.steps = append(s.steps, kernel.Step{Input: q.tokens[t], From: int32(q.row)})
		}
		q.row, ends = len(s.steps)-1, ends || t == len(q.tokens)-1
	}
	return ends
}
