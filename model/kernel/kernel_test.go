package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

func eachPath(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer use(supported()[0])
	for _, width := range supported() {
		use(width)
		t.Run(fmt.Sprint(width, " lanes"), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func random(rng *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func near(t *testing.T, what string, got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance*max(1, math.Abs(want))) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func TestProductsAgreeWithGonum(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for range 200 {
			m, n, k := 1+rng.IntN(20), 1+rng.IntN(230), 1+rng.IntN(300)
			// The views have spare columns, which must stay as they are.
			whole, b := random(rng, m, n+5), random(rng, k, n+3).Columns(1, n+1)
			want := slices.Clone(whole.Data)
			a, transpose, multiply := random(rng, m, k), blas.NoTrans, MulAdd
			if rng.IntN(2) == 0 {
				a, transpose, multiply = a.Transposed(), blas.Trans, MulAddT
			}
			multiply(whole.Columns(2, n+2), a, b)
			gonum.Implementation{}.Sgemm(transpose, blas.NoTrans, m, n, k, 1, a.Data, a.Stride, b.Data, b.Stride, 1, want[2:], n+5)
			for i := range want {
				near(t, "product", whole.Data[i], float64(want[i]), 1e-4)
			}
		}
	})
}

func TestFixedProductsAgreeWithGonum(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for range 300 {
			m, n, k := 1+rng.IntN(14), 1+rng.IntN(300), 1+rng.IntN(140)
			a, b, bias, bytes := New(m, k), random(rng, k, n), random(rng, 1, n).Data, make([]int8, k)
			var rounded Rounded
			rounded.Resize(m, k)
			for i := range m {
				for j := range bytes {
					bytes[j] = int8(rng.IntN(256) - 128)
				}
				unit := rng.Float32() / 1000
				rounded.SetBytes(i, bytes, unit)
				AxpyInt8(unit, bytes, a.Row(i))
			}
			// The first row is left out, and the last of the result must stay as it is.
			got := random(rng, m, n).Data
			want := slices.Concat(slices.Repeat(bias, m-1), got[(m-1)*n:])
			NewFixed(b, bias, LargestByte).Apply(got, &rounded, 1, m)
			gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, m-1, n, k, 1, a.Data[k:], k, b.Data, n, 1, want, n)
			for i := range want {
				near(t, "product", got[i], float64(want[i]), 2e-4)
			}
		}
	})
}

func TestFixedProductsDoNotOverflow(t *testing.T) {
	eachPath(t, func(t *testing.T, _ *rand.Rand) {
		for _, k := range []int{1, 8, 64, 1001} {
			var a Rounded
			a.Resize(1, k)
			copy(a.data, slices.Repeat([]int16{-LargestOutput}, k))
			a.units[0] = 1.0 / LargestOutput
			got := make([]float32, 17)
			NewFixed(View(k, 17, slices.Repeat([]float32{-3}, k*17)), nil, LargestOutput).Apply(got, &a, 0, 1)
			for _, v := range got {
				near(t, "product", v, float64(3*k), 3e-3)
			}
		}
	})
}

func TestVectorFunctionsAgreeWithMath(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 70 {
			x, y, z := random(rng, 1, n).Data, random(rng, 1, n).Data, random(rng, 1, n).Data
			Scale(8, z)
			small := make([]int8, n)
			for i := range small {
				small[i] = int8(rng.IntN(256) - 128)
			}
			for name, c := range map[string]struct {
				run  func(z []float32)
				want func(i int, x, y, z float64) float64
			}{
				"Axpy":       {func(z []float32) { Axpy(3, x, z) }, func(_ int, x, _, z float64) float64 { return z + 3*x }},
				"AxpyInt8":   {func(z []float32) { AxpyInt8(3, small, z) }, func(i int, _, _, z float64) float64 { return z + 3*float64(small[i]) }},
				"Scale":      {func(z []float32) { Scale(3, z) }, func(_ int, _, _, z float64) float64 { return 3 * z }},
				"Mul":        {func(z []float32) { Mul(z, x, y) }, func(_ int, x, y, _ float64) float64 { return x * y }},
				"AddProduct": {func(z []float32) { AddProduct(z, x, y) }, func(_ int, x, y, z float64) float64 { return z + x*y }},
				"Max":        {func(z []float32) { Max(z, x, y) }, func(_ int, x, y, _ float64) float64 { return max(x, y) }},
				"Tanh":       {Tanh, func(_ int, _, _, z float64) float64 { return math.Tanh(z) }},
				"Sigmoid":    {Sigmoid, func(_ int, _, _, z float64) float64 { return 1 / (1 + math.Exp(-z)) }},
				"Exp":        {Exp, func(_ int, _, _, z float64) float64 { return math.Exp(z) }},
			} {
				got := slices.Clone(z)
				c.run(got)
				for i := range got {
					near(t, name, got[i], c.want(i, float64(x[i]), float64(y[i]), float64(z[i])), 1e-4)
				}
			}
		}
	})
}

func TestCellsAgreeWithMath(t *testing.T) {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for h := 1; h <= 64; h++ {
			steps := []Step{{2, 0}, {0, 1}, {2, 1}}
			run := func(gates, parts int, take func(*Cells, []Step, int), want func(input, product, before func(part int) float64) []float64) {
				inputs, products, before, after := random(rng, 3, gates*h), random(rng, 2, gates*h), random(rng, 2, parts*h), New(4, parts*h)
				Scale(0.25, before.Data)
				c := Cells{h, inputs.Data, products.Data, before.Data, after.Data, make([]float32, 3*gates*h), new(Rounded)}
				c.Outputs.Resize(4, h)
				take(&c, steps, 1)
				for i, s := range steps {
					for j := range h {
						at := func(m Matrix, row int32) func(int) float64 {
							return func(part int) float64 { return float64(m.Row(int(row))[part*h+j]) }
						}
						state := want(at(inputs, s.Input), at(products, s.From), at(before, s.From))
						for part, v := range state {
							near(t, fmt.Sprint("part ", part, " of ", parts), after.Row(1 + i)[part*h+j], v, 3e-4)
						}
						near(t, "rounded output", float32(c.Outputs.row(1 + i)[j])*c.Outputs.units[1+i], state[Output], 4e-4)
					}
				}
			}
			run(3, 2, (*Cells).GRU, func(input, product, before func(int) float64) []float64 {
				gate := func(n int) float64 { return sigmoid(input(n) + product(n)) }
				output := gate(1)*before(Output) + (1-gate(1))*math.Tanh(input(2)+gate(0)*product(2))
				return []float64{output, max(output, before(Greatest))}
			})
			run(4, 4, (*Cells).LSTM, func(input, product, before func(int) float64) []float64 {
				gate := func(n int) float64 { return sigmoid(input(n) + product(n)) }
				memory := gate(1)*before(Memory) + gate(0)*math.Tanh(input(3)+product(3))
				output := gate(2) * math.Tanh(memory)
				return []float64{output, max(output, before(Greatest)), memory, math.Tanh(memory)}
			})
		}
	})
}

func TestSoftmaxSurvivesLargeLogits(t *testing.T) {
	x := []float32{1000, 1000 + math.Ln2, -1000}
	Softmax(x)
	for i, want := range []float64{1.0 / 3, 2.0 / 3, 0} {
		near(t, "probability", x[i], want, 1e-4)
	}
}

func BenchmarkMulAdd(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	defer use(supported()[0])
	for _, width := range supported() {
		for _, s := range [][3]int{{1, 64, 256}, {64, 64, 256}, {256, 384, 1536}} {
			b.Run(fmt.Sprint(width, s), func(b *testing.B) {
				use(width)
				c, x, y := New(s[0], s[2]), random(rng, s[0], s[1]), random(rng, s[1], s[2])
				for b.Loop() {
					MulAdd(c, x, y)
				}
				b.ReportMetric(float64(2*s[0]*s[1]*s[2]*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}

func BenchmarkCells(b *testing.B) {
	const h = 64
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 8} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			data := func() []float32 { return random(rng, rows, 4*h).Data }
			c, steps := Cells{h, data(), data(), data(), data(), data(), new(Rounded)}, make([]Step, rows)
			c.Outputs.Resize(rows, h)
			for b.Loop() {
				c.LSTM(steps, 0)
			}
		})
	}
}
