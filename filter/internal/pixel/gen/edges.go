package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// span is, in each byte, the least and the most that the lower end of a band can be.
type span struct{ least, most vector }

// then clamps s to a later span.
func (s span) then(later span) span {
	clamp := func(v vector) vector { return do(asm.VPMINUB, later.most, do(asm.VPMAXUB, later.least, v)) }
	return span{clamp(s.least), clamp(s.most)}
}

func (s span) with(other span, f func(own, other vector) vector) span {
	return span{f(s.least, other.least), f(s.most, other.most)}
}

// moves marks the pixels that push a band as wide as contrast up or down. Each
// pixel clamps the band's lower end to a span, and two clamps in a row are one
// clamp, so five steps give the band's place after each of 32 pixels.
func moves() {
	begin("movesAVX2", "func(line []byte, ups, downs []uint64, contrast byte)")
	line, ups, downs, halves := base("line"), base("ups"), base("downs"), length("ups")
	asm.ADDQ(halves, halves)
	address, _ := asm.Param("contrast").Resolve()
	contrast := do(asm.VPBROADCASTB, address.Addr)
	anywhere := span{read(constant(0)), read(constant(0xffffffff))}
	band := span{read(anywhere.least), read(anywhere.most)}
	lastOfHalf := func(v vector) vector { return do(asm.VPSHUFB, constant(0x0f0f0f0f), v) }
	// behind returns the half that comes before each half of v.
	behind := func(v, first vector) vector {
		result := asm.YMM()
		asm.VINSERTI128(operand.U8(1), v.AsX(), first, result)
		return result
	}
	loop(halves, 1, func(i reg.Register) {
		pixels := span{most: read(at(line, 0))}
		pixels.least = do(asm.VPSUBUSB, contrast, pixels.most)
		asm.ADDQ(operand.U8(32), line)
		asm.MOVL(operand.U32(0), indexed(ups, i, 4))
		asm.MOVL(operand.U32(0), indexed(downs, i, 4))
		outside := do(fixed(asm.VPOR), do(asm.VPSUBUSB, band.least, pixels.least), do(asm.VPSUBUSB, pixels.most, band.most))
		asm.VPTEST(outside, outside)
		asm.JZ(operand.LabelRef("next"))

		after := pixels
		for shift := 1; shift < 16; shift *= 2 {
			after = after.with(anywhere, func(v, fill vector) vector { return do(asm.VPALIGNR, operand.U8(16-shift), fill, v) }).then(after)
		}
		after = after.with(anywhere, func(v, fill vector) vector { return behind(lastOfHalf(v), fill) }).then(after)
		after = band.then(after)
		before := after.with(band, func(v, first vector) vector { return do(asm.VPALIGNR, operand.U8(15), behind(v, first), v) })
		asm.VPERMQ(operand.U8(0xff), lastOfHalf(after.least), band.least)
		asm.VPERMQ(operand.U8(0xff), lastOfHalf(after.most), band.most)

		markGreater := func(marks reg.Register, a, b vector) {
			mask := asm.GP32()
			asm.VPMOVMSKB(do(asm.VPCMPEQB, b, do(asm.VPMAXUB, a, b)), mask)
			asm.NOTL(mask)
			asm.MOVL(mask, indexed(marks, i, 4))
		}
		markGreater(ups, pixels.least, before.most)
		markGreater(downs, before.least, pixels.most)
	})
	end()
}

// halfways replaces each extreme but the first with the edge before it. The
// extreme itself is past the middle, so no search starts a step beyond it.
func halfways() {
	begin("halfwaysAVX2", "func(line []byte, extremes []int32)")
	line, extremes, n := base("line"), base("extremes"), length("extremes")
	from := asm.GP64()
	asm.MOVL(at(extremes, 0), from.As32())
	asm.DECQ(n)
	loop(n, 1, func(i reg.Register) {
		slot := indexed(extremes, i, 4).Offset(4)
		to, rising, middle, mask := asm.GP64(), asm.GP32(), asm.GP32(), asm.GP64()
		asm.MOVL(slot, to.As32())
		asm.MOVBLZX(indexed(line, from, 1), rising)
		asm.MOVBLZX(indexed(line, to, 1), mask.As32())
		asm.MOVL(rising, middle)
		asm.ADDL(mask.As32(), middle)
		asm.SHRL(operand.U8(1), middle)
		asm.SUBL(mask.As32(), rising)
		asm.SARL(operand.U8(31), rising)
		middles := asm.YMM()
		asm.VMOVD(middle, middles.AsX())
		asm.VPBROADCASTB(middles.AsX(), middles)

		asm.Label("search")
		asm.VPMOVMSKB(do(asm.VPCMPEQB, middles, do(asm.VPMAXUB, indexed(line, from, 1).Offset(1), middles)), mask.As32())
		asm.ADDQ(operand.U8(32), from)
		asm.XORL(rising, mask.As32())
		asm.JZ(operand.LabelRef("search"))
		asm.TZCNTL(mask.As32(), mask.As32())
		asm.LEAQ(indexed(from, mask, 1).Offset(1-32), from)
		asm.MOVL(from.As32(), slot)
		asm.MOVQ(to, from)
	})
	end()
}
