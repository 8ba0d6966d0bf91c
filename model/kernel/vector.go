package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

// Dot returns the scalar product of x and y.
func Dot(x, y []float32) float32 { return gonum.Implementation{}.Sdot(len(x), x, 1, y, 1) }

// Scale multiplies x by alpha.
func Scale(alpha float32, x []float32) {
	for i := scaleHead(alpha, x); i < len(x); i++ {
		x[i] *= alpha
	}
}

// Axpy adds alpha·x to y.
func Axpy(alpha float32, x, y []float32) {
	y = y[:len(x)]
	for i := axpyHead(alpha, x, y); i < len(x); i++ {
		y[i] += alpha * x[i]
	}
}

// AxpyInt8 adds alpha·x to y, for quantised x.
func AxpyInt8(alpha float32, x []int8, y []float32) {
	y = y[:len(x)]
	for i := axpyInt8Head(alpha, x, y); i < len(x); i++ {
		y[i] += alpha * float32(x[i])
	}
}

// Mul sets each z to x·y.
func Mul(z, x, y []float32) {
	x, y = x[:len(z)], y[:len(z)]
	for i := mulHead(z, x, y); i < len(z); i++ {
		z[i] = x[i] * y[i]
	}
}

// AddProduct adds x·y to each z.
func AddProduct(z, x, y []float32) {
	x, y = x[:len(z)], y[:len(z)]
	for i := addProductHead(z, x, y); i < len(z); i++ {
		z[i] += x[i] * y[i]
	}
}

// Max sets each z to the greater of x and y.
func Max(z, x, y []float32) {
	x, y = x[:len(z)], y[:len(z)]
	for i := maxHead(z, x, y); i < len(z); i++ {
		z[i] = max(x[i], y[i])
	}
}

// Both squashing functions are offset + x·P(x²)/Q(x²) on a clamped x. P and Q are the
// quadratics with the least greatest error, which for tanh is 5e-5, and sigmoid(x) is
// 1/2 + tanh(x/2)/2. A table holds the two bounds, the offset, and the coefficients
// of P and Q from the highest power down, less the first of Q, which is 1.
const (
	p2, p1, p0 = 0.05182, 8.04811, 79.101839
	q1, q0     = 34.376706, 79.116853
)

var (
	tanhTable    = [8]float32{-5, 5, 0, p2, p1, p0, q1, q0}
	sigmoidTable = [8]float32{-10, 10, 0.5, p2 / 4, p1, 4 * p0, 4 * q1, 16 * q0}
	// expTable holds the bounds within which float32 stays normal, the two
	// constants that split x into n·ln 2 + r, and the Taylor series for r.
	expTable = [11]float32{-86, 88, math.Log2E, math.Ln2, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1}
)

// Tanh replaces each value by its hyperbolic tangent.
func Tanh(x []float32) { squash(x, &tanhTable) }

// Sigmoid replaces each value by its logistic function.
func Sigmoid(x []float32) { squash(x, &sigmoidTable) }

func squash(x []float32, t *[8]float32) {
	for i := squashHead(x, t); i < len(x); i++ {
		v := min(max(x[i], t[0]), t[1])
		s := v * v
		x[i] = t[2] + v*((t[3]*s+t[4])*s+t[5])/((s+t[6])*s+t[7])
	}
}

// Exp replaces each value by e to its power.
func Exp(x []float32) {
	for i := expHead(x); i < len(x); i++ {
		x[i] = float32(math.Exp(float64(min(max(x[i], expTable[0]), expTable[1]))))
	}
}

// Softmax turns logits into probabilities.
func Softmax(x []float32) {
	top := slices.Max(x)
	for i := range x {
		x[i] -= top
	}
	Exp(x)
	var sum float32
	for _, v := range x {
		sum += v
	}
	Scale(1/sum, x)
}
