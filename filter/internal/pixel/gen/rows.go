package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These take whole vectors only, and return how much that was.

func addAbove() {
	begin("addAboveAVX2", "func(row, above []byte) int")
	row, above := base("row"), base("above")
	done := loop(length("row"), 32, func(i reg.Register) {
		asm.VMOVDQU(do(asm.VPADDB, indexed(above, i, 1), read(indexed(row, i, 1))), indexed(row, i, 1))
	})
	asm.Store(done, asm.ReturnIndex(0))
	end()
}

// addLeft takes the running sum of 16 bytes in four steps, and adds the last pixel of the 16 before.
func addLeft() {
	begin("addLeftAVX2", "func(row []byte, shuffles *[5][16]byte) int")
	row, table := base("row"), load("shuffles")
	var shuffles [5]vector
	for k := range shuffles {
		shuffles[k] = asm.XMM()
		asm.VMOVDQU(at(table, 16*k), shuffles[k])
	}
	last := read(constant(0)).AsX()
	done := loop(length("row"), 16, func(i reg.Register) {
		sum, moved := asm.XMM(), asm.XMM()
		asm.VMOVDQU(indexed(row, i, 1), sum)
		for _, shuffle := range shuffles[:4] {
			asm.VPSHUFB(shuffle, sum, moved)
			asm.VPADDB(moved, sum, sum)
		}
		asm.VPSHUFB(shuffles[4], last, last)
		asm.VPADDB(sum, last, last)
		asm.VMOVDQU(last, indexed(row, i, 1))
	})
	asm.Store(done, asm.ReturnIndex(0))
	end()
}

// grey takes pixels of three bytes, or of four with opacity.
func grey(name string, size int) {
	begin(name, "func(out, colours []byte) int")
	out, colours := base("out"), base("colours")
	weights, ones, white, order := read(constant(0x00010201)), read(constant(0x00010001)), read(constant(0x00ff00ff)), read(constant(0, 4, 1, 5, 2, 6, 3, 7))
	eight := func(k int) vector {
		from := at(colours, 8*size*k)
		if size == 4 {
			return read(from)
		}
		v := asm.YMM()
		asm.VMOVDQU(from, v.AsX())
		asm.VINSERTI128(operand.U8(1), from.Offset(12), v, v)
		return do(asm.VPSHUFB, constant(0x80020100, 0x80050403, 0x80080706, 0x800b0a09), v)
	}
	sixteen := func(k int) vector {
		a, b := eight(k), eight(k+1)
		sum := func(v vector) vector { return do(asm.VPMADDWD, ones, do(asm.VPMADDUBSW, weights, v)) }
		shade := do(asm.VPSRLW, operand.U8(2), do(asm.VPACKSSDW, sum(b), sum(a)))
		if size == 3 {
			return shade
		}
		opacity := do(asm.VPACKSSDW, do(asm.VPSRLD, operand.U8(24), b), do(asm.VPSRLD, operand.U8(24), a))
		darkness := do(asm.VPMULLW, do(asm.VPADDW, ones, opacity), do(asm.VPSUBW, shade, white))
		return do(asm.VPSUBW, do(asm.VPSRLW, operand.U8(8), darkness), white)
	}
	done := loop(length("out"), 32, func(i reg.Register) {
		first, second := sixteen(0), sixteen(2)
		asm.VMOVDQU(do(asm.VPERMD, do(asm.VPACKUSWB, second, first), order), indexed(out, i, 1))
		asm.ADDQ(operand.U8(32*size), colours)
	})
	asm.Store(done, asm.ReturnIndex(0))
	end()
}
