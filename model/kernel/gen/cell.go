package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cell writes the steps of a recurrent cell, as cell.go of the kernels describes them.
type cell struct {
	isa
	gates, input, product, before, after, outputs reg.Register
	// size and triple are one and three times the bytes of a part.
	size, triple, tables reg.Register
}

// The places of the constants in cellTable.
const (
	tableSize   = 8
	sigmoid     = 0
	tanh        = tableSize
	outputScale = 2 * tableSize
)

// cell runs each stage over all the steps and units in turn. A stage is one long chain
// of instructions, and the processor overlaps its rounds only if they are short.
func (s isa) cell(name string, gates, parts uint8, stages ...stage) {
	begin(name+s.name, "func(h, n int, steps *int32, gates, input, product, before, after *float32, outputs *int16, tables *[17]float32)")
	c := &cell{isa: s, size: load("h"), triple: asm.GP64(), tables: load("tables")}
	asm.SHLQ(operand.U8(2), c.size)
	asm.LEAQ(operand.Mem{Base: c.size, Index: c.size, Scale: 2}, c.triple)
	// row returns where the row begins that a field of the step names.
	row := func(parameter string, field operand.Mem, parts uint8) reg.Register {
		at := asm.GP64()
		asm.MOVL(field, at.As32())
		asm.IMULQ(c.size, at)
		asm.IMUL3Q(operand.U8(parts), at, at)
		asm.ADDQ(place(parameter), at)
		return at
	}
	for i, stage := range stages {
		c.gates, c.after, c.outputs = load("gates"), load("after"), load("outputs")
		steps, n, nextStep, nextUnits := load("steps"), load("n"), fmt.Sprint("step", i), fmt.Sprint("units", i)
		constants := c.constants(stage.function, tableSize)
		asm.Label(nextStep)
		input, from := operand.Mem{Base: steps}, operand.Mem{Base: steps, Disp: 4}
		c.input, c.product, c.before = row("input", input, gates), row("product", from, gates), row("before", from, parts)
		left := load("h")
		asm.Label(nextUnits)
		stage.write(c, func(v reg.VecVirtual) reg.VecVirtual { return s.squash(v, constants) })
		for _, row := range []reg.Register{c.gates, c.input, c.product, c.before, c.after} {
			asm.ADDQ(operand.U8(uint8(4*s.lanes)), row)
		}
		asm.SUBQ(operand.U8(uint8(s.lanes)), left)
		asm.JGT(operand.LabelRef(nextUnits))
		asm.LEAQ(c.part(c.gates, gates-1), c.gates)
		asm.LEAQ(c.part(c.after, parts-1), c.after)
		asm.ADDQ(operand.U8(8), steps)
		asm.DECQ(n)
		asm.JGT(operand.LabelRef(nextStep))
	}
	end()
}

func (c *cell) part(row reg.Register, n uint8) operand.Mem {
	switch n {
	case 0:
		return operand.Mem{Base: row}
	case 3:
		return operand.Mem{Base: row, Index: c.triple, Scale: 1}
	}
	return operand.Mem{Base: row, Index: c.size, Scale: n}
}

func (c *cell) read(row reg.Register, n uint8) reg.VecVirtual {
	v := c.vector()
	asm.VMOVUPS(c.part(row, n), v)
	return v
}

// constants loads some of cellTable. If each use loaded them, that would set the pace.
func (c *cell) constants(first, n int) []operand.Op {
	return c.broadcastAll(operand.Mem{Base: c.tables, Disp: 4 * first}, n)
}

// stage is a part of a step that calls one squashing function.
type stage struct {
	function int
	write    func(c *cell, squashed func(reg.VecVirtual) reg.VecVirtual)
}

// gate returns the stage for a gate that depends only on its input and its product.
func gate(n uint8, function int) stage {
	return stage{function, func(c *cell, squashed func(reg.VecVirtual) reg.VecVirtual) {
		v := c.read(c.input, n)
		asm.VADDPS(c.part(c.product, n), v, v)
		asm.VMOVUPS(squashed(v), c.part(c.gates, n))
	}}
}

func (c *cell) output(v reg.VecVirtual) {
	asm.VMOVUPS(v, c.part(c.after, 0))
	whole := c.vector()
	asm.VMULPS(c.constants(outputScale, 1)[0], v, whole)
	asm.VCVTPS2DQ(whole, whole)
	if c.lanes == 16 {
		asm.VPMOVDW(whole, operand.Mem{Base: c.outputs})
	} else {
		upper := asm.XMM()
		asm.VEXTRACTI128(operand.U8(1), whole, upper)
		asm.VPACKSSDW(upper, whole.AsX(), upper)
		asm.VMOVDQU(upper, operand.Mem{Base: c.outputs})
	}
	asm.ADDQ(operand.U8(uint8(2*c.lanes)), c.outputs)
	asm.VMAXPS(c.part(c.before, 1), v, v)
	asm.VMOVUPS(v, c.part(c.after, 1))
}

func (s isa) cells() {
	s.cell("gru", 3, 2, gate(0, sigmoid), gate(1, sigmoid), stage{tanh, func(c *cell, squashed func(reg.VecVirtual) reg.VecVirtual) {
		candidate := c.read(c.input, 2)
		asm.VFMADD231PS(c.part(c.product, 2), c.read(c.gates, 0), candidate)
		candidate = squashed(candidate)
		asm.VMOVUPS(candidate, c.part(c.gates, 2))
		v := c.read(c.before, 0)
		asm.VSUBPS(candidate, v, v)
		asm.VMULPS(c.part(c.gates, 1), v, v)
		asm.VADDPS(candidate, v, v)
		c.output(v)
	}})
	s.cell("lstm", 4, 4, gate(0, sigmoid), gate(1, sigmoid), gate(3, tanh), gate(2, sigmoid), stage{tanh, func(c *cell, squashed func(reg.VecVirtual) reg.VecVirtual) {
		v := c.read(c.before, 2)
		asm.VMULPS(c.part(c.gates, 1), v, v)
		asm.VFMADD231PS(c.part(c.gates, 3), c.read(c.gates, 0), v)
		asm.VMOVUPS(v, c.part(c.after, 2))
		v = squashed(v)
		asm.VMOVUPS(v, c.part(c.after, 3))
		asm.VMULPS(c.part(c.gates, 2), v, v)
		c.output(v)
	}})
}
