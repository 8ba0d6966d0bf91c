// Gen writes the AVX2 and AVX-512 kernels from one description of each.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set: its name, the floats in a register, and its matrix tiles.
type isa struct {
	name   string
	lanes  int
	vector func() reg.VecVirtual
	tiles  [][2]int // rows and vectors; must match the tables in dispatch_amd64.go
}

func main() {
	asm.ConstraintExpr("!purego")
	for _, s := range []isa{
		{"AVX2", 8, asm.YMM, [][2]int{{6, 2}, {6, 1}, {2, 4}, {2, 1}, {1, 8}, {1, 1}}},
		{"AVX512", 16, asm.ZMM, [][2]int{
			{6, 4}, {6, 2}, {6, 1},
			{4, 6}, {4, 4}, {4, 1},
			{3, 6}, {3, 4}, {3, 1},
			{2, 6}, {2, 4}, {2, 1},
			{1, 16}, {1, 12}, {1, 8},
			{1, 6}, {1, 4}, {1, 1},
		}},
	} {
		for _, t := range s.tiles {
			s.floatTile(t[0], t[1])
			s.fixedTile(t[0], t[1])
		}
		s.arithmetic()
		s.activations()
		s.cells()
	}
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

// place returns where a parameter lies on the stack.
func place(name string) operand.Mem {
	parameter, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return parameter.Addr
}

func load(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// loop runs body over the parameter n, which is a positive multiple of the lanes.
func (s isa) loop(body func(at func(base reg.Register, size uint8) operand.Mem)) {
	n, i := load("n"), asm.GP64()
	asm.XORQ(i, i)
	asm.Label("next")
	body(func(base reg.Register, size uint8) operand.Mem { return operand.Mem{Base: base, Index: i, Scale: size} })
	asm.ADDQ(operand.U8(uint8(s.lanes)), i)
	asm.CMPQ(i, n)
	asm.JLT(operand.LabelRef("next"))
}

func (s isa) arithmetic() {
	for _, op := range []struct {
		name  string
		apply func(x reg.VecVirtual, y, z operand.Mem)
	}{
		{"mul", func(x reg.VecVirtual, y, _ operand.Mem) { asm.VMULPS(y, x, x) }},
		{"max", func(x reg.VecVirtual, y, _ operand.Mem) { asm.VMAXPS(y, x, x) }},
		{"addProduct", func(x reg.VecVirtual, y, z operand.Mem) {
			factor := s.vector()
			asm.VMOVUPS(y, factor)
			asm.VFMADD213PS(z, factor, x)
		}},
	} {
		begin(op.name+s.name, "func(n int, z, x, y *float32)")
		z, x, y := load("z"), load("x"), load("y")
		s.loop(func(at func(reg.Register, uint8) operand.Mem) {
			v := s.vector()
			asm.VMOVUPS(at(x, 4), v)
			op.apply(v, at(y, 4), at(z, 4))
			asm.VMOVUPS(v, at(z, 4))
		})
		end()
	}
	begin("scale"+s.name, "func(n int, alpha float32, x *float32)")
	x, alpha := load("x"), s.broadcast("alpha")
	s.loop(func(at func(reg.Register, uint8) operand.Mem) {
		v := s.vector()
		asm.VMULPS(at(x, 4), alpha, v)
		asm.VMOVUPS(v, at(x, 4))
	})
	end()
	begin("widen"+s.name, "func(n int, x *int8, y *int16)") // n counts pairs
	x, y := load("x"), load("y")
	s.loop(func(at func(reg.Register, uint8) operand.Mem) {
		v := s.vector()
		asm.VPMOVSXBW(at(x, 2), v)
		asm.VMOVUPS(v, at(y, 4))
	})
	end()
	s.axpy("axpy", "float32", func(x func(uint8) operand.Mem, v reg.VecVirtual) { asm.VMOVUPS(x(4), v) })
	s.axpy("axpyInt8", "int8", func(x func(uint8) operand.Mem, v reg.VecVirtual) {
		asm.VPMOVSXBD(x(1), v)
		asm.VCVTDQ2PS(v, v)
	})
}

func (s isa) broadcast(parameter string) reg.VecVirtual {
	v := s.vector()
	asm.VBROADCASTSS(place(parameter), v)
	return v
}

func (s isa) broadcastAll(table operand.Mem, n int) []operand.Op {
	registers := make([]operand.Op, n)
	for i := range registers {
		registers[i] = s.vector()
		asm.VBROADCASTSS(table.Offset(4*i), registers[i])
	}
	return registers
}

func (s isa) axpy(name, element string, read func(x func(size uint8) operand.Mem, v reg.VecVirtual)) {
	begin(name+s.name, "func(n int, alpha float32, x *"+element+", y *float32)")
	x, y, alpha := load("x"), load("y"), s.broadcast("alpha")
	s.loop(func(at func(reg.Register, uint8) operand.Mem) {
		v := s.vector()
		read(func(size uint8) operand.Mem { return at(x, size) }, v)
		asm.VFMADD213PS(at(y, 4), alpha, v)
		asm.VMOVUPS(v, at(y, 4))
	})
	end()
}

func (s isa) horner(x reg.VecVirtual, coefficients []operand.Op) reg.VecVirtual {
	sum := s.vector()
	asm.VMOVAPS(coefficients[0], sum)
	for _, c := range coefficients[1:] {
		asm.VFMADD213PS(c, x, sum)
	}
	return sum
}

// squash returns the function of v whose table is c. It clamps v in place.
func (s isa) squash(v reg.VecVirtual, c []operand.Op) reg.VecVirtual {
	square := s.vector()
	asm.VMAXPS(c[0], v, v)
	asm.VMINPS(c[1], v, v)
	asm.VMULPS(v, v, square)
	p, q := s.horner(square, c[3:6]), s.vector()
	asm.VADDPS(c[6], square, q)
	asm.VFMADD213PS(c[7], square, q)
	asm.VDIVPS(q, p, p)
	asm.VFMADD213PS(c[2], v, p)
	return p
}

// activations writes the functions whose constants come from the Go package,
// so that both paths use the same numbers.
func (s isa) activations() {
	constants := func(n int) []operand.Op { return s.broadcastAll(operand.Mem{Base: load("table")}, n) }
	begin("squash"+s.name, "func(n int, x *float32, table *[8]float32)")
	x, c := load("x"), constants(tableSize)
	s.loop(func(at func(reg.Register, uint8) operand.Mem) {
		v := s.vector()
		asm.VMOVUPS(at(x, 4), v)
		asm.VMOVUPS(s.squash(v, c), at(x, 4))
	})
	end()

	begin("exp"+s.name, "func(n int, x *float32, table *[11]float32)")
	x, c = load("x"), constants(11)
	s.loop(func(at func(reg.Register, uint8) operand.Mem) {
		v, power, whole := s.vector(), s.vector(), s.vector()
		asm.VMAXPS(at(x, 4), c[0], v)
		asm.VMINPS(v, c[1], v)
		asm.VMULPS(c[2], v, power)
		asm.VCVTPS2DQ(power, power)
		asm.VCVTDQ2PS(power, whole)
		asm.VFNMADD231PS(c[3], whole, v)
		p := s.horner(v, c[4:11])
		asm.VPSLLD(operand.U8(23), power, power)
		asm.VPADDD(power, p, p)
		asm.VMOVUPS(p, at(x, 4))
	})
	end()
}
