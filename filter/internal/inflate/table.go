package inflate

import (
	"math/bits"
	"slices"
)

const (
	longestCode = 15
	quickBits   = 11 // that one look-up takes
	quickMask   = 1<<quickBits - 1
)

// symbol says what a code stands for. From its lowest bit up it holds, in 8 bits, the length of the code
// with its extra bits; in 4, that of the code alone; its kind; and in 16, the value that the extra bits are added to.
type symbol uint32

// The kinds of symbol. One of no kind is not in the table, or must not be used.
const (
	literal symbol = 1 << (12 + iota)
	number
	endOfBlock
	repeats // with number: of the last code length, and not of 0
)

func (s symbol) length() uint { return uint(s & 63) }

func (s symbol) value(bits uint64) int {
	return int(s>>16) + int(bits&(1<<s.length()-1)>>(s>>8&15))
}

// The alphabets, before each symbol is given a code (3.2.5, 3.2.7).
var (
	literalsAndLengths = slices.Concat(series(literal, 0, 256, 256), []symbol{endOfBlock}, series(number, 3, 28, 4), []symbol{number | 258<<16, 0, 0})
	distances          = append(series(number, 1, 30, 2), 0, 0)
	codeLengths        = append(series(literal, 0, 16, 16), number|repeats|3<<16|2, number|3<<16|3, number|11<<16|7)
)

// series returns n symbols that cover the values from the first on. After two groups, each group has one more extra bit.
func series(kind symbol, value, n, group int) (symbols []symbol) {
	for i := range n {
		extra := max(i/group-1, 0)
		symbols = append(symbols, kind|symbol(value<<16|extra))
		value += 1 << extra
	}
	return symbols
}

// table decodes a Huffman code (3.2.2).
type table struct {
	quick  [1 << quickBits]symbol
	counts [longestCode + 1]int // of the codes of each length
	sorted [288]symbol          // in the order of their codes
}

// define reports whether the lengths make a code. Like zlib, it accepts one with gaps only if that has one short symbol or none.
func (t *table) define(lengths []byte, alphabet []symbol) bool {
	clear(t.counts[:])
	for _, length := range lengths {
		if length != 0 {
			t.counts[length]++
		}
	}
	var starts [longestCode + 1]int
	used, free := 0, 1
	for length := 1; length <= longestCode; length++ {
		starts[length] = used
		used, free = used+t.counts[length], 2*free-t.counts[length]
	}
	if free != 0 && used != 0 && (used != 1 || t.counts[1] != 1) {
		return false
	}
	for i, length := range lengths {
		if length != 0 {
			t.sorted[starts[length]] = alphabet[i] + symbol(length)*0x101
			starts[length]++
		}
	}
	// Codes are read from their top bit but stored from the bottom, so the table for one more bit is this one twice.
	t.quick[0] = 0
	code, rest := uint16(0), t.sorted[:]
	for length := 1; length <= quickBits; length++ {
		copy(t.quick[1<<(length-1):1<<length], t.quick[:])
		for _, s := range rest[:t.counts[length]] {
			t.quick[bits.Reverse16(code)] = s
			code += 1 << (16 - length)
		}
		rest = rest[t.counts[length]:]
	}
	return true
}

// long decodes what quick lacks.
func (t *table) long(input uint64) symbol {
	code, first, index := int(bits.Reverse16(uint16(input))), 0, 0
	for length := 1; length <= longestCode; length++ {
		count := t.counts[length]
		if n := code>>(16-length) - first; n < count {
			return t.sorted[index+n]
		}
		first, index = (first+count)<<1, index+count
	}
	return 0
}

// codes is the two tables of a block.
type codes struct{ symbols, distances table }

// fixed is the codes of a block that brings none (3.2.6).
var fixed = func() *codes {
	var c codes
	repeat := func(length byte, n int) []byte { return slices.Repeat([]byte{length}, n) }
	c.symbols.define(slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8)), literalsAndLengths)
	c.distances.define(repeat(5, 32), distances)
	return &c
}()
