package kernel

import (
	"math"
	"slices"
)

// Fixed is an affine map whose weights are rounded to 16-bit integers. A processor multiplies
// twice as many of those at once as of floats, and a recurrent cell's fit the first-level cache.
type Fixed struct {
	rows, cols int
	// pairs has the values of two rows side by side, as the instructions want them.
	pairs []int16
	unit  float32 // what an integer 1 stands for
	bias  []float32
}

// NewFixed rounds weights as finely as it can without an overflow, for inputs of at most the given size.
func NewFixed(weights Matrix, bias []float32, largestInput int) *Fixed {
	var largest float32
	sums := make([]float32, weights.Cols)
	for i := range weights.Rows {
		for j, v := range weights.Row(i) {
			v = math.Float32frombits(math.Float32bits(v) << 1 >> 1)
			if sums[j] += v; v > largest {
				largest = v
			}
		}
	}
	// Rounding may add to each weight of a column, and a float's own error to their sum.
	room := 0.99 * float32(max(math.MaxInt32/largestInput-weights.Rows, 1))
	f := &Fixed{
		rows: weights.Rows, cols: weights.Cols, pairs: make([]int16, even(weights.Rows)*weights.Cols),
		unit: max(largest/(math.MaxInt16-1), slices.Max(sums)/room, 1e-20), bias: make([]float32, weights.Cols),
	}
	copy(f.bias, bias)
	scale := 1 / f.unit
	for i := range weights.Rows {
		pairs := f.pairs[i/2*2*f.cols+i%2:]
		for j, v := range weights.Row(i) {
			pairs[2*j] = round(v * scale)
		}
	}
	return f
}

func even(n int) int { return (n + 1) &^ 1 }

func round(v float32) int16 { return int16(math.RoundToEven(float64(v))) }

// Rounded is a matrix of integers, with a unit for each row.
type Rounded struct {
	Rows, Cols int
	data       []int16 // each row is filled up to whole pairs
	units      []float32
}

// Resize gives r another shape, reusing its storage if it can. The values are then undefined.
func (r *Rounded) Resize(rows, cols int) {
	size := rows * even(cols)
	*r = Rounded{rows, cols, slices.Grow(r.data[:0], size)[:size], slices.Grow(r.units[:0], rows)[:rows]}
}

func (r *Rounded) row(i int) []int16 { return r.data[i*even(r.Cols):][:r.Cols] }

// LargestByte is the largest input that SetBytes gives a Fixed.
const LargestByte = -math.MinInt8

// SetBytes sets a row to unit times the values.
func (r *Rounded) SetBytes(i int, values []int8, unit float32) {
	row := r.row(i)
	for j := widenHead(values[:len(row)], row); j < len(row); j++ {
		row[j] = int16(values[j])
	}
	r.units[i] = unit
}

// Apply sets the first rows of c, which have no gaps, to the map of the rows of a from up to, but not including, to.
func (f *Fixed) Apply(c []float32, a *Rounded, from, to int) {
	if a.Cols != f.rows {
		panic("kernel: matrix shapes do not match")
	}
	// The assembly checks no bounds.
	inner := even(f.rows)
	values, units, c := a.data[from*inner:to*inner], a.units[from:to], c[:(to-from)*f.cols]
	wide := vectorised(f.cols)
	for b := range blocks(to-from, wide) {
		b.fixed(inner/2, &values[b.top*inner], 2*inner, &f.pairs[2*b.left], 4*f.cols, &c[b.top*f.cols+b.left], &units[b.top], f.unit, &f.bias[b.left])
	}
	for i := 0; i < len(units) && wide < f.cols; i++ {
		f.applyPlain(c[i*f.cols:][:f.cols], values[i*inner:][:inner], units[i], wide)
	}
}

// applyPlain maps one row, from a column on.
func (f *Fixed) applyPlain(c []float32, row []int16, unit float32, left int) {
	var room [256]int32
	for ; left < f.cols; left += len(room) {
		sums := room[:min(len(room), f.cols-left)]
		clear(sums)
		for k := 0; k < len(row); k += 2 {
			x, y, pairs := int32(row[k]), int32(row[k+1]), f.pairs[k*f.cols+2*left:][:2*len(sums)]
			for j := range sums {
				sums[j] += x*int32(pairs[2*j]) + y*int32(pairs[2*j+1])
			}
		}
		for j, sum := range sums {
			c[left+j] = f.bias[left+j] + unit*f.unit*float32(sum)
		}
	}
}
