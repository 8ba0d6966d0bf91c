package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func add(a, b operand.Op) vector { return do(asm.VADDPS, b, a) }
func sub(a, b operand.Op) vector { return do(asm.VSUBPS, b, a) }
func mul(a, b operand.Op) vector { return do(asm.VMULPS, b, a) }

// drawBlocks rounds at the same steps as the Go code, so it uses no fused multiply-add.
func drawBlocks() {
	begin("drawBlocksAVX2", "func(blocks [][64]int16, steps *[64]float32, prescale *[8]float32, flatEnergy float32, pixels []byte, stride int) int")
	block, steps, prescale, pixels, stride := base("blocks"), load("steps"), load("prescale"), base("pixels"), load("stride")
	flatEnergy, _ := asm.Param("flatEnergy").Resolve()
	detailed := asm.GP64()
	asm.XORQ(detailed, detailed)
	loop(length("blocks"), 1, func(i reg.Register) {
		var columns [8]vector
		for k := range columns {
			columns[k] = mul(do(asm.VCVTDQ2PS, do(asm.VPMOVSXWD, at(block, 16*k))), at(steps, 32*k))
		}
		zero := read(constant(0))
		for k := range 4 {
			asm.VMOVDQU(zero, at(block, 32*k))
		}
		asm.ADDQ(operand.U8(128), block)
		row := asm.GP64()
		asm.LEAQ(indexed(pixels, i, 8), row)
		asm.VUCOMISS(flatEnergy.Addr, energy(columns).AsX())
		asm.JCC(operand.LabelRef("detail"))

		mean := shades(columns[0])
		mean = do(asm.VPACKSSDW, mean, mean)
		mean = do(asm.VPBROADCASTB, do(asm.VPACKUSWB, mean, mean).AsX())
		for range 8 {
			asm.VMOVQ(mean.AsX(), at(row, 0))
			asm.ADDQ(stride, row)
		}
		asm.JMP(operand.LabelRef("next"))

		asm.Label("detail")
		asm.INCQ(detailed)
		for k, column := range columns {
			columns[k] = mul(mul(column, do(asm.VBROADCASTSS, at(prescale, 4*k))), at(prescale, 0))
		}
		rows := transform(transpose(transform(columns)))
		for y := 0; y < 8; y += 4 {
			pair := func(y int) vector { return do(asm.VPACKSSDW, shades(rows[y+1]), shades(rows[y])) }
			four := do(asm.VPERMD, do(asm.VPACKUSWB, pair(y+2), pair(y)), read(constant(0, 4, 1, 5, 2, 6, 3, 7)))
			for _, two := range []vector{four, upperHalf(four)} {
				asm.VMOVQ(two.AsX(), at(row, 0))
				asm.VMOVHPS(two.AsX(), indexed(row, stride, 1))
				asm.LEAQ(indexed(row, stride, 2), row)
			}
		}
	})
	asm.Store(detailed, asm.ReturnIndex(0))
	end()
}

func upperHalf(v vector) vector { return do(asm.VPERMQ, operand.U8(0xee), v) }

// energy returns, in its first lane, the sum of the squares of all coefficients but the first.
func energy(columns [8]vector) vector {
	const all = 0xffffffff
	columns[0] = do(asm.VANDPS, constant(0, all, all, all, all, all, all, all), columns[0])
	squares := func(k int) vector { return add(mul(columns[k], columns[k]), mul(columns[k+1], columns[k+1])) }
	sum := add(add(squares(0), squares(2)), add(squares(4), squares(6)))
	sum = add(sum, upperHalf(sum))
	sum = add(sum, do(asm.VPERMILPS, operand.U8(0xee), sum))
	return add(sum, do(asm.VPERMILPS, operand.U8(0x55), sum))
}

func shades(timesEight vector) vector {
	return do(asm.VCVTTPS2DQ, add(mul(timesEight, float(0.125)), float(128.5)))
}

func transform(c [8]vector) [8]vector {
	root2 := float(1.414213562)
	sum04, difference04, sum26 := add(c[0], c[4]), sub(c[0], c[4]), add(c[2], c[6])
	turned26 := sub(mul(sub(c[2], c[6]), root2), sum26)
	even := [4]vector{add(sum04, sum26), add(difference04, turned26), sub(difference04, turned26), sub(sum04, sum26)}

	sum53, difference53, sum17, difference17 := add(c[5], c[3]), sub(c[5], c[3]), add(c[1], c[7]), sub(c[1], c[7])
	shared := mul(add(difference53, difference17), float(1.847759065))
	odd := [4]vector{add(sum17, sum53)}
	odd[1] = sub(sub(shared, mul(difference53, float(2.613125930))), odd[0])
	odd[2] = sub(mul(sub(sum17, sum53), root2), odd[1])
	odd[3] = sub(sub(shared, mul(difference17, float(1.082392200))), odd[2])
	for k := range 4 {
		c[k], c[7-k] = add(even[k], odd[k]), sub(even[k], odd[k])
	}
	return c
}

func transpose(v [8]vector) [8]vector {
	for k := 0; k < 8; k += 2 {
		v[k], v[k+1] = do(asm.VUNPCKLPS, v[k+1], v[k]), do(asm.VUNPCKHPS, v[k+1], v[k])
	}
	for k := 0; k < 8; k += 4 {
		v[k], v[k+1], v[k+2], v[k+3] = do(asm.VUNPCKLPD, v[k+2], v[k]), do(asm.VUNPCKHPD, v[k+2], v[k]),
			do(asm.VUNPCKLPD, v[k+3], v[k+1]), do(asm.VUNPCKHPD, v[k+3], v[k+1])
	}
	for k := range 4 {
		lower, upper := asm.YMM(), asm.YMM()
		asm.VPERM2F128(operand.U8(0x20), v[k+4], v[k], lower)
		asm.VPERM2F128(operand.U8(0x31), v[k+4], v[k], upper)
		v[k], v[k+4] = lower, upper
	}
	return v
}
