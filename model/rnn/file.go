package rnn

import (
	"math"
	"slices"

	"github.com/phishgate/phishgate/model/kernel"
	"github.com/phishgate/phishgate/model/weights"
)

// Save adds a trained network to a model file, under names that begin with prefix.
func (n *Network) Save(w *weights.Writer, prefix string) {
	weights.SetRecord(w, prefix+"config", n.Config)
	tensors := n.tensors()
	assemble(n.Config, func(name string, _, _ int) kernel.Matrix {
		w.SetFloats(prefix+name, tensors[0])
		tensors = tensors[1:]
		return kernel.Matrix{}
	})
	var largest float32
	for _, v := range n.features.exact.Data {
		largest = max(largest, v, -v)
	}
	scale := max(largest, 1e-9) / math.MaxInt8
	quantised := make([]int8, len(n.features.exact.Data))
	for i, v := range n.features.exact.Data {
		quantised[i] = int8(math.Round(float64(v / scale)))
	}
	w.SetInt8s(prefix+"features", quantised)
	w.SetFloats(prefix+"features.scale", []float32{scale})
}

// maxSize bounds each dimension in a file, so that no product of two overflows.
const maxSize = 1 << 24

// Load reads a network that Save wrote. On failure it returns nil, and f.Err says why.
func Load(f *weights.File, prefix string) *Network {
	c := weights.Record[Config](f, prefix+"config")
	sizes := []int{c.Input, c.Hidden, c.Dense, c.Classes - 1, c.Vocabulary + 1, c.Features + 1, c.FeatureSize + 1}
	if !slices.Contains(Archs(), c.Arch) || slices.Min(sizes) < 1 || slices.Max(sizes) > maxSize {
		f.Fail("the network's shape is impossible")
		return nil
	}
	n := assemble(c, func(name string, rows, cols int) kernel.Matrix {
		return kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: f.Floats(prefix+name, rows*cols)}
	})
	n.features.bytes = f.Bytes(prefix + "features")
	if len(n.features.bytes) != c.Features*c.FeatureSize {
		f.Fail("the feature table has the wrong size")
	}
	scale := f.Floats(prefix+"features.scale", 1)
	if f.Err() != nil {
		return nil
	}
	n.features.scale = scale[0]
	n.prepared = n.prepare()
	return n
}
