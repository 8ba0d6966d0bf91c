// Package rnn is the recurrent classifier behind the text, request, URL and page
// detectors: LSTM or GRU cells in one or both directions, the greatest value of
// each unit over time, one hidden layer and a softmax, or a sigmoid for each class.
package rnn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/phishgate/phishgate/model/kernel"
)

// Arch names a cell and its directions.
type Arch string

// The architectures.
const (
	LSTM   Arch = "lstm"
	BiLSTM Arch = "bilstm"
	GRU    Arch = "gru"
	BiGRU  Arch = "bigru"
)

// Archs lists every architecture.
func Archs() []Arch { return []Arch{LSTM, BiLSTM, GRU, BiGRU} }

// ParseArch returns the architecture of that name.
func ParseArch(name string) (Arch, error) {
	for _, a := range Archs() {
		if strings.EqualFold(name, string(a)) {
			return a, nil
		}
	}
	return "", fmt.Errorf("unknown architecture %q: choose from %v", name, Archs())
}

func (a Arch) directions() int {
	if a == BiLSTM || a == BiGRU {
		return 2
	}
	return 1
}

func (a Arch) cell() cell {
	if a == LSTM || a == BiLSTM {
		return lstm
	}
	return gru
}

// Config is the shape of a network. Sizes that are multiples of 16 run fastest.
type Config struct {
	Arch Arch
	// Vocabulary is the number of tokens whose vectors the network learns. If it
	// is 0, the vectors are frozen and come from Network.Lookup or Network.Frozen.
	Vocabulary int
	Input      int // size of a token's vector
	Hidden     int // units in each direction
	// Features is the number of unordered features, such as hashed n-grams,
	// whose vectors of size FeatureSize join the recurrent summary. It may be 0.
	Features, FeatureSize int
	Dense                 int // units in the hidden layer
	Classes               int
	// Independent gives each class a probability of its own, for inputs that may be of several or of none.
	Independent bool `json:",omitempty"`
}

// Input is one item to classify.
type Input struct {
	Tokens   []int32
	Features []int32
}

// Network is a classifier. Except during Fit, it is safe for concurrent use.
type Network struct {
	Config
	// Embedding holds a vector for each token. Fill it before Fit to start from pretrained vectors.
	Embedding kernel.Matrix
	// Lookup, or else Frozen, gives the tokens' vectors if Vocabulary is 0.
	Lookup Lookup
	Frozen kernel.Matrix

	directions     []direction
	features       table
	hidden, output layer
	prepared       []prepared // nil while the weights may change
}

// Lookup returns a token's vector as bytes, and what 1 stands for in them.
type Lookup func(token int32) (values []int8, unit float32)

// Vector writes a token's vector to dst.
func (l Lookup) Vector(dst []float32, token int32) {
	values, unit := l(token)
	clear(dst)
	kernel.AxpyInt8(unit, values, dst)
}

// layer is an affine map.
type layer struct {
	weight kernel.Matrix
	bias   []float32
}

// apply sets y to x·weight + bias.
func (l layer) apply(y, x kernel.Matrix) {
	for i := range y.Rows {
		copy(y.Row(i), l.bias)
	}
	kernel.MulAdd(y, x, l.weight)
}

type direction struct {
	input     layer
	recurrent kernel.Matrix
}

func (c Config) summarySize() int { return c.Arch.directions()*c.Hidden + c.FeatureSize }

// assemble builds a network from the tensors that get returns by name and shape.
func assemble(c Config, get func(name string, rows, cols int) kernel.Matrix) *Network {
	dense := func(name string, in, out int) layer {
		return layer{get(name+".weight", in, out), get(name+".bias", 1, out).Data}
	}
	n := &Network{Config: c, Embedding: get("embedding", c.Vocabulary, c.Input)}
	gates := c.Arch.cell().gates * c.Hidden
	for _, name := range []string{"forward", "backward"}[:c.Arch.directions()] {
		n.directions = append(n.directions, direction{
			input:     dense(name, c.Input, gates),
			recurrent: get(name+".recurrent", c.Hidden, gates),
		})
	}
	n.hidden, n.output = dense("hidden", c.summarySize(), c.Dense), dense("output", c.Dense, c.Classes)
	return n
}

// tensors returns the tensors that assemble asks for, in its order.
func (n *Network) tensors() [][]float32 {
	all := [][]float32{n.Embedding.Data}
	for _, d := range n.directions {
		all = append(all, d.input.weight.Data, d.input.bias, d.recurrent.Data)
	}
	return append(all, n.hidden.weight.Data, n.hidden.bias, n.output.weight.Data, n.output.bias)
}

// New returns an untrained network.
func New(c Config, seed uint64) *Network {
	rng := rand.New(rand.NewPCG(seed, 0))
	n := assemble(c, func(name string, rows, cols int) kernel.Matrix {
		m, spread := kernel.New(rows, cols), 1/math.Sqrt(float64(rows))
		switch {
		case strings.HasSuffix(name, ".bias"):
			return m
		case name == "embedding":
			spread = 0.5
		}
		for i := range m.Data {
			m.Data[i] = float32(rng.NormFloat64() * spread)
		}
		return m
	})
	// The second gate of both cells keeps the old state. Starting it open lets
	// gradients reach back from the first step on.
	for _, d := range n.directions {
		for j := range c.Hidden {
			d.input.bias[c.Hidden+j] = 1
		}
	}
	// Features start at zero, and a rectifier at zero would pass them no gradient.
	for j := range n.hidden.bias {
		n.hidden.bias[j] = 0.05
	}
	n.features.exact = kernel.New(c.Features, c.FeatureSize)
	return n
}
