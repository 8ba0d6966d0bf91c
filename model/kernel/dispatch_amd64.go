//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const (
	lanesAVX2   = 8
	lanesAVX512 = 16
)

var (
	lanes int // floats in a vector register; 0 selects the portable path
	tiles []tile

	gruWhole, lstmWhole wholeCell
)

func init() { use(supported()[0]) }

// supported lists the register widths that this processor has, best first.
func supported() []int {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VNNI:
		return []int{lanesAVX512, lanesAVX2, 0}
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return []int{lanesAVX2, 0}
	}
	return []int{0}
}

func use(width int) {
	lanes = width
	switch width {
	case lanesAVX512:
		gruWhole, lstmWhole = gruAVX512, lstmAVX512
		tiles = []tile{
			{6, 64, tile6x4AVX512, fixed6x4AVX512}, {6, 32, tile6x2AVX512, fixed6x2AVX512}, {6, 16, tile6x1AVX512, fixed6x1AVX512},
			{4, 96, tile4x6AVX512, fixed4x6AVX512}, {4, 64, tile4x4AVX512, fixed4x4AVX512}, {4, 16, tile4x1AVX512, fixed4x1AVX512},
			{3, 96, tile3x6AVX512, fixed3x6AVX512}, {3, 64, tile3x4AVX512, fixed3x4AVX512}, {3, 16, tile3x1AVX512, fixed3x1AVX512},
			{2, 96, tile2x6AVX512, fixed2x6AVX512}, {2, 64, tile2x4AVX512, fixed2x4AVX512}, {2, 16, tile2x1AVX512, fixed2x1AVX512},
			{1, 256, tile1x16AVX512, fixed1x16AVX512}, {1, 192, tile1x12AVX512, fixed1x12AVX512}, {1, 128, tile1x8AVX512, fixed1x8AVX512},
			{1, 96, tile1x6AVX512, fixed1x6AVX512}, {1, 64, tile1x4AVX512, fixed1x4AVX512}, {1, 16, tile1x1AVX512, fixed1x1AVX512},
		}
	case lanesAVX2:
		gruWhole, lstmWhole = gruAVX2, lstmAVX2
		tiles = []tile{
			{6, 16, tile6x2AVX2, fixed6x2AVX2}, {6, 8, tile6x1AVX2, fixed6x1AVX2},
			{2, 32, tile2x4AVX2, fixed2x4AVX2}, {2, 8, tile2x1AVX2, fixed2x1AVX2},
			{1, 64, tile1x8AVX2, fixed1x8AVX2}, {1, 8, tile1x1AVX2, fixed1x1AVX2},
		}
	}
}

// vectorised returns how many of n values fill whole registers.
func vectorised(n int) int { return n & -lanes }

// Each function below does those values, and returns how many they were.

func scaleHead(alpha float32, x []float32) int {
	n := vectorised(len(x))
	if n > 0 && lanes == lanesAVX512 {
		scaleAVX512(n, alpha, &x[0])
	} else if n > 0 {
		scaleAVX2(n, alpha, &x[0])
	}
	return n
}

func axpyHead(alpha float32, x, y []float32) int {
	n := vectorised(len(x))
	if n > 0 && lanes == lanesAVX512 {
		axpyAVX512(n, alpha, &x[0], &y[0])
	} else if n > 0 {
		axpyAVX2(n, alpha, &x[0], &y[0])
	}
	return n
}

func axpyInt8Head(alpha float32, x []int8, y []float32) int {
	n := vectorised(len(x))
	if n > 0 && lanes == lanesAVX512 {
		axpyInt8AVX512(n, alpha, &x[0], &y[0])
	} else if n > 0 {
		axpyInt8AVX2(n, alpha, &x[0], &y[0])
	}
	return n
}

func mulHead(z, x, y []float32) int {
	n := vectorised(len(z))
	if n > 0 && lanes == lanesAVX512 {
		mulAVX512(n, &z[0], &x[0], &y[0])
	} else if n > 0 {
		mulAVX2(n, &z[0], &x[0], &y[0])
	}
	return n
}

func addProductHead(z, x, y []float32) int {
	n := vectorised(len(z))
	if n > 0 && lanes == lanesAVX512 {
		addProductAVX512(n, &z[0], &x[0], &y[0])
	} else if n > 0 {
		addProductAVX2(n, &z[0], &x[0], &y[0])
	}
	return n
}

func maxHead(z, x, y []float32) int {
	n := vectorised(len(z))
	if n > 0 && lanes == lanesAVX512 {
		maxAVX512(n, &z[0], &x[0], &y[0])
	} else if n > 0 {
		maxAVX2(n, &z[0], &x[0], &y[0])
	}
	return n
}

func squashHead(x []float32, table *[8]float32) int {
	n := vectorised(len(x))
	if n > 0 && lanes == lanesAVX512 {
		squashAVX512(n, &x[0], table)
	} else if n > 0 {
		squashAVX2(n, &x[0], table)
	}
	return n
}

func expHead(x []float32) int {
	n := vectorised(len(x))
	if n > 0 && lanes == lanesAVX512 {
		expAVX512(n, &x[0], &expTable)
	} else if n > 0 {
		expAVX2(n, &x[0], &expTable)
	}
	return n
}

func widenHead(x []int8, y []int16) int {
	n := vectorised(len(x)/2) * 2
	if n > 0 && lanes == lanesAVX512 {
		widenAVX512(n/2, &x[0], &y[0])
	} else if n > 0 {
		widenAVX2(n/2, &x[0], &y[0])
	}
	return n
}
