// Package kernel holds the arithmetic that training and scoring share. On
// amd64 it picks AVX-512 or AVX2 at run time; gonum and plain Go serve other
// processors and whatever does not fill a vector register.
package kernel

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../kernel_amd64.go -pkg kernel

import (
	"iter"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Matrix is a row-major view of float32 values.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return View(rows, cols, make([]float32, rows*cols)) }

// View returns a matrix that uses data as its storage.
func View(rows, cols int, data []float32) Matrix { return Matrix{rows, cols, cols, data[:rows*cols]} }

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns a view of the rows from up to, but not including, to.
func (m Matrix) Slice(from, to int) Matrix {
	if from == to {
		return Matrix{0, m.Cols, m.Stride, nil}
	}
	return Matrix{to - from, m.Cols, m.Stride, m.Data[from*m.Stride : (to-1)*m.Stride+m.Cols]}
}

// Columns returns a view of the columns from up to, but not including, to.
func (m Matrix) Columns(from, to int) Matrix {
	return Matrix{m.Rows, to - from, m.Stride, m.Data[min(from, len(m.Data)):]}
}

// Transposed returns a transposed copy.
func (m Matrix) Transposed() Matrix {
	t := New(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Data[j*t.Stride+i] = v
		}
	}
	return t
}

// Resize gives m another shape, reusing its storage if it can. The values are then undefined.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float32, rows*cols, max(rows*cols, cap(m.Data)*3/2))
	}
	*m = View(rows, cols, m.Data)
}

// MulAdd adds a·b to c.
func MulAdd(c, a, b Matrix) { mulAdd(&c, &a, &b, blas.NoTrans) }

// MulAddT adds aᵀ·b to c.
func MulAddT(c, a, b Matrix) { mulAdd(&c, &a, &b, blas.Trans) }

// tile is a pair of kernels for a block of rows × cols of a product.
type tile struct {
	rows, cols int
	float      func(k int, a *float32, aRow, aStep int, b *float32, bRow int, c *float32, cRow int)
	fixed      func(k int, a *int16, aRow int, b *int16, row int, c, units *float32, unit float32, bias *float32)
}

// block is a tile in its place.
type block struct {
	*tile
	top, left int
}

// blocks covers a product whose columns fill whole registers.
func blocks(rows, cols int) iter.Seq[block] {
	return func(yield func(block) bool) {
		// Tiles are listed tallest first and, at each height, widest first down to one vector.
		top, left := 0, 0
		for n := 0; n < len(tiles) && top < rows; n++ {
			t := &tiles[n]
			if t.rows > rows-top || t.cols > cols-left {
				continue
			}
			bottom := top
			for ; left+t.cols <= cols; left += t.cols {
				for bottom = top; bottom+t.rows <= rows; bottom += t.rows {
					if !yield(block{t, bottom, left}) {
						return
					}
				}
			}
			if left == cols {
				top, left = bottom, 0
			}
		}
	}
}

func (m *Matrix) last() *float32 { return &m.Data[(m.Rows-1)*m.Stride+m.Cols-1] }

// depth is how many rows of b are used at a time, so that a panel of them stays in cache.
const depth = 128

func mulAdd(c, a, b *Matrix, transpose blas.Transpose) {
	rows, inner, aRow, aStep := a.Rows, a.Cols, a.Stride, 1
	if transpose == blas.Trans {
		rows, inner, aRow, aStep = a.Cols, a.Rows, 1, a.Stride
	}
	if rows != c.Rows || inner != b.Rows || b.Cols != c.Cols {
		panic("kernel: matrix shapes do not match")
	}
	if rows == 0 || inner == 0 || c.Cols == 0 {
		return
	}
	// The assembly checks no bounds.
	_, _, _ = a.last(), b.last(), c.last()

	wide := vectorised(c.Cols)
	for k := 0; k < inner && wide > 0; k += depth {
		for t := range blocks(rows, wide) {
			t.float(min(depth, inner-k), &a.Data[t.top*aRow+k*aStep], 4*aRow, 4*aStep,
				&b.Data[k*b.Stride+t.left], 4*b.Stride, &c.Data[t.top*c.Stride+t.left], 4*c.Stride)
		}
	}
	if wide < c.Cols {
		gonum.Implementation{}.Sgemm(transpose, blas.NoTrans, rows, c.Cols-wide, inner,
			1, a.Data, a.Stride, b.Data[wide:], b.Stride, 1, c.Data[wide:], c.Stride)
	}
}
