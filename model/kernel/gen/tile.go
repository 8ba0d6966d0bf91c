package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sums is a block of a product that is kept in registers, by row and by vector. Strides are in bytes.
type sums [][]reg.VecVirtual

func (s isa) sums(rows, vectors int) sums {
	block := make(sums, rows)
	for r := range block {
		for range vectors {
			block[r] = append(block[r], s.vector())
		}
	}
	return block
}

func (s isa) at(base reg.Register, vector int) operand.Mem {
	return operand.Mem{Base: base, Disp: 4 * s.lanes * vector}
}

// eachRow gives do each row of the block, with its place in the parameter c.
func (block sums) eachRow(cRow reg.Register, do func(r int, c reg.Register)) {
	c := load("c")
	for r := range block {
		if r > 0 {
			asm.ADDQ(cRow, c)
		}
		do(r, c)
	}
}

// accumulate adds a·b to the block. An element of either is four bytes: a float, or a pair of integers.
func (s isa) accumulate(block sums, aStep, bRow operand.Op, add func(column operand.Op, factor, sum reg.VecVirtual)) {
	k, a, aRow, b := load("k"), load("a"), load("aRow"), load("b")
	// An index register scales by 1 or 2, so each base reaches three rows of a.
	bases := []reg.Register{a}
	if len(block) > 3 {
		lower := asm.GP64()
		asm.LEAQ(operand.Mem{Base: a, Index: aRow, Scale: 2}, lower)
		asm.ADDQ(aRow, lower)
		bases = append(bases, lower)
	}
	asm.Label("step")
	columns := make([]operand.Op, len(block[0]))
	for v := range columns {
		columns[v] = s.at(b, v)
		if len(block) > 1 {
			columns[v] = s.vector()
			asm.VMOVUPS(s.at(b, v), columns[v])
		}
	}
	for r, row := range block {
		cell := operand.Mem{Base: bases[r/3]}
		if r%3 > 0 {
			cell.Index, cell.Scale = aRow, uint8(r%3)
		}
		factor := s.vector()
		asm.VBROADCASTSS(cell, factor)
		for v, column := range columns {
			add(column, factor, row[v])
		}
	}
	for _, base := range bases {
		asm.ADDQ(aStep, base)
	}
	asm.ADDQ(bRow, b)
	asm.DECQ(k)
	asm.JNZ(operand.LabelRef("step"))
}

// floatTile adds a·b to a block of c.
func (s isa) floatTile(rows, vectors int) {
	begin(fmt.Sprintf("tile%dx%d%s", rows, vectors, s.name),
		"func(k int, a *float32, aRow, aStep int, b *float32, bRow int, c *float32, cRow int)")
	block, cRow := s.sums(rows, vectors), load("cRow")
	block.eachRow(cRow, func(r int, c reg.Register) {
		for v, sum := range block[r] {
			asm.VMOVUPS(s.at(c, v), sum)
		}
	})
	s.accumulate(block, load("aStep"), load("bRow"), func(column operand.Op, factor, sum reg.VecVirtual) {
		asm.VFMADD231PS(column, factor, sum)
	})
	block.eachRow(cRow, func(r int, c reg.Register) {
		for v, sum := range block[r] {
			asm.VMOVUPS(sum, s.at(c, v))
		}
	})
	end()
}

// fixedTile sets a block of c to the bias plus a·b, in the unit of each row of a times that of b.
// The rows of b and of c are equally long.
func (s isa) fixedTile(rows, vectors int) {
	begin(fmt.Sprintf("fixed%dx%d%s", rows, vectors, s.name),
		"func(k int, a *int16, aRow int, b *int16, row int, c, units *float32, unit float32, bias *float32)")
	block, row, zero := s.sums(rows, vectors), load("row"), s.vector()
	asm.VXORPS(zero, zero, zero)
	for _, sums := range block {
		for _, sum := range sums {
			asm.VMOVAPS(zero, sum)
		}
	}
	s.accumulate(block, operand.U8(4), row, func(column operand.Op, factor, sum reg.VecVirtual) {
		if s.lanes == 16 {
			asm.VPDPWSSD(column, factor, sum)
			return
		}
		product := s.vector()
		asm.VPMADDWD(column, factor, product)
		asm.VPADDD(product, sum, sum)
	})
	units, unit, bias := load("units"), s.broadcast("unit"), load("bias")
	block.eachRow(row, func(r int, c reg.Register) {
		scale := s.vector()
		asm.VBROADCASTSS(operand.Mem{Base: units, Disp: 4 * r}, scale)
		asm.VMULPS(unit, scale, scale)
		for v, sum := range block[r] {
			asm.VCVTDQ2PS(sum, sum)
			asm.VFMADD213PS(s.at(bias, v), scale, sum)
			asm.VMOVUPS(sum, s.at(c, v))
		}
	})
	end()
}
