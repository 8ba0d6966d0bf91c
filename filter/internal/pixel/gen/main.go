// Gen writes the AVX2 forms of package pixel's loops.
package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	asm.ConstraintExpr("!purego")
	moves()
	halfways()
	drawBlocks()
	addAbove()
	addLeft()
	grey("greyRGBAVX2", 3)
	grey("greyRGBAAVX2", 4)
	asm.Generate()
}

func begin(name, signature string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func load(name string) reg.Register   { return asm.Load(asm.Param(name), asm.GP64()) }
func base(name string) reg.Register   { return asm.Load(asm.Param(name).Base(), asm.GP64()) }
func length(name string) reg.Register { return asm.Load(asm.Param(name).Len(), asm.GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// loop runs body for each whole step up to n, and returns how far it got. The label "next" ends a step.
func loop(n reg.Register, step int, body func(i reg.Register)) reg.Register {
	i := asm.GP64()
	asm.XORQ(i, i)
	asm.SUBQ(operand.U8(step), n)
	asm.JL(operand.LabelRef("done"))
	asm.Label("step")
	body(i)
	asm.Label("next")
	asm.ADDQ(operand.U8(step), i)
	asm.CMPQ(i, n)
	asm.JLE(operand.LabelRef("step"))
	asm.Label("done")
	return i
}

type vector = reg.VecVirtual

// do gives an instruction a new register for its result. Operands are in the assembler's order: do(VPSUBB, b, a) is a - b.
func do(instruction func(...operand.Op), operands ...operand.Op) vector {
	result := asm.YMM()
	instruction(append(operands, result)...)
	return result
}

// fixed adapts, for do, an instruction that always has three operands.
func fixed(instruction func(a, b, c operand.Op)) func(...operand.Op) {
	return func(o ...operand.Op) { instruction(o[0], o[1], o[2]) }
}

var constants = map[[8]uint32]operand.Mem{}

// constant returns a vector in memory that repeats these words.
func constant(words ...uint32) operand.Mem {
	var all [8]uint32
	for i := range all {
		all[i] = words[i%len(words)]
	}
	if _, ok := constants[all]; !ok {
		constants[all] = asm.GLOBL(fmt.Sprint("constant", len(constants)), asm.RODATA|asm.NOPTR)
		for i := 0; i < len(all); i += 2 {
			asm.DATA(4*i, operand.U64(uint64(all[i+1])<<32|uint64(all[i])))
		}
	}
	return constants[all]
}

func float(f float32) operand.Mem { return constant(math.Float32bits(f)) }

func read(from operand.Op) vector {
	v := asm.YMM()
	asm.VMOVDQU(from, v)
	return v
}
