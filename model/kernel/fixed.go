package kernel

import (
	"math"
	"slices"
)

// Fixed is an affine map whose weights are rounded to 16-bit integers. A processor multiplies
// twice as many of those at once as of floats, and a recurrent cell's fit the first-level cache.
type Fixed struct {
	rows, cols int
	wide       int // how many columns fill whole registers
	// pairs has the values of two rows side by side, as the instructions want them.
	pairs []int16
	// rest has the other columns, in strips.
	rest []strip
	unit float32 // what an integer 1 stands for
	bias []float32
}

// A strip is one row of eight columns, two to a word, so that plain Go multiplies two at once.
type strip [4]int64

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
		rows: weights.Rows, cols: weights.Cols, wide: vectorised(weights.Cols),
		unit: max(largest/(math.MaxInt16-1), slices.Max(sums)/room, 1e-20), bias: make([]float32, weights.Cols),
	}
	copy(f.bias, bias)
	if f.wide > 0 {
		f.pairs = make([]int16, even(f.rows)*f.cols)
	}
	f.rest = make([]strip, (f.cols-f.wide+7)/8*f.rows)
	scale := 1 / f.unit
	for i := range f.rows {
		for j, v := range weights.Row(i)[:f.wide] {
			f.pairs[i/2*2*f.cols+2*j+i%2] = round(v * scale)
		}
		for j, v := range weights.Row(i)[f.wide:] {
			f.rest[j/8*f.rows+i][j%8/2] += int64(round(v*scale)) << (j % 2 * 32)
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
	for b := range blocks(to-from, f.wide) {
		b.fixed(inner/2, &values[b.top*inner], 2*inner, &f.pairs[2*b.left], 4*f.cols, &c[b.top*f.cols+b.left], &units[b.top], f.unit, &f.bias[b.left])
	}
	for left, rest := f.wide, f.rest; left < f.cols; left, rest = left+8, rest[f.rows:] {
		for i, unit := range units {
			for j, sum := range multiply(values[i*inner:][:f.rows], rest) {
				if left+j < f.cols {
					c[i*f.cols+left+j] = f.bias[left+j] + unit*f.unit*float32(sum)
				}
			}
		}
	}
}

// multiply returns a row times the first strips.
func multiply(row []int16, strips []strip) (sums [8]int32) {
	var a, b, c, d int64
	strips = strips[:len(row)]
	for k, value := range row {
		x, s := int64(value), &strips[k]
		a, b, c, d = a+x*s[0], b+x*s[1], c+x*s[2], d+x*s[3]
	}
	for i, both := range [...]int64{a, b, c, d} {
		lower := int32(both)
		sums[2*i], sums[2*i+1] = lower, int32((both-int64(lower))>>32)
	}
	return sums
}
