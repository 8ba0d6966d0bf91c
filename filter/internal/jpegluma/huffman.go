package jpegluma

// quickBits is how many bits one look-up takes: a code and the sign of its value.
const quickBits = 11

// endOfBlock is added to the run of a symbol that ends a block, which takes it past the last coefficient.
const endOfBlock = 64

// symbol says what a code and the value after it stand for. It is one word, which one load fetches; 0 is no symbol.
type symbol uint32

func newSymbol(length, run, offset int) symbol { return symbol(length | run<<8 | offset<<16) }

// length is that of the code and the value, in bits.
func (s symbol) length() uint { return uint(s & 63) }

// run is the number of zeros before the value.
func (s symbol) run() uint { return uint(uint8(s >> 8)) }

// value adds to the symbol's bits the offset that makes them its value.
func (s symbol) value(bits uint64) int16 { return int16(bits>>(-s&63)) + int16(s>>16) }

// huffman is a table of codes (annex C).
type huffman struct {
	quick    [1 << quickBits]symbol
	limit    [17]int // by length: the first code that is longer
	offset   [17]int // by length: from a code to its index
	meanings []byte
	isAC     bool
}

func (h *huffman) define(counts, meanings []byte, isAC bool) {
	h.meanings, h.isAC = meanings, isAC
	free := h.quick[:]
	code, index := 0, 0
	for length := 1; length <= 16; length++ {
		h.offset[length] = index - code
		for range counts[length-1] {
			for sign := 0; sign < 2 && length < quickBits && len(free) > 0; sign++ {
				s, entries := h.symbol(meanings[index], code, length, sign), free[:1<<(quickBits-1-length)]
				for i := range entries {
					entries[i] = s
				}
				free = free[len(entries):]
			}
			code, index = code+1, index+1
		}
		h.limit[length], code = code, code<<1
	}
	clear(free)
}

// symbol works out a code that is followed by this bit. The lower half of a value's range is negative (F.2.2.1).
func (h *huffman) symbol(meaning byte, code, length, sign int) symbol {
	run, size := int(meaning>>4), int(meaning&15)
	if h.isAC && size == 0 && run < 15 {
		return newSymbol(length, endOfBlock+run, 0)
	}
	return newSymbol(length+size, run, (1-sign)*(1-1<<size)-code<<size)
}

// long decodes what quick lacks. A code that is not in the table ends the block.
func (h *huffman) long(bits uint64) symbol {
	for length := quickBits; length <= 16; length++ {
		if code := int(bits >> (64 - length)); code < h.limit[length] && code+h.offset[length] >= 0 {
			return h.symbol(h.meanings[code+h.offset[length]], code, length, int(bits>>(63-length)&1))
		}
	}
	return h.symbol(0, int(bits>>48), 16, 0)
}
