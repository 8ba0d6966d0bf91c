// Package inflate unpacks DEFLATE (RFC 1951). The libraries for Go take their
// input a byte at a time and stop exactly at a stream's end. This reads ahead,
// which makes it much faster on the rows of pictures.
package inflate

import (
	"encoding/binary"
	"errors"
	"io"
)

// ErrDamaged ends a stream that breaks the format.
var ErrDamaged = errors.New("the compressed data is damaged")

const (
	history = 32 << 10 // how far back a match can reach
	batch   = 32 << 10 // how much is unpacked ahead of the reader
	spill   = 258 + 32 // how far a match can write beyond that

	readSize      = 4096
	inputSize     = 2 * readSize
	longestHeader = 600 // bytes, of a block
	longestSymbol = 48  // bits, of a length with its distance
)

// Reader unpacks a stream. It is large, and meant to be reused: Reset starts each stream.
type Reader struct {
	state
	own    codes
	input  [inputSize + 8]byte
	output [history + 4*batch + spill]byte
}

type state struct {
	source        io.Reader
	sourceErr     error
	position, end uint // in bits, of the input
	read, written int  // of the output
	err           error

	codes  *codes // of the block that is being read, if it is packed
	stored int    // the bytes left in it, if it is not
	last   bool
}

// Reset begins a new stream.
func (r *Reader) Reset(source io.Reader) { r.state = state{source: source} }

// Read yields all that comes before any damage.
func (r *Reader) Read(p []byte) (int, error) {
	if r.read == r.written && r.err == nil {
		r.unpack()
	}
	if r.read == r.written {
		return 0, r.err
	}
	n := copy(p, r.output[r.read:r.written])
	r.read += n
	return n, nil
}

func (r *Reader) unpack() {
	if r.written+batch+spill > len(r.output) {
		r.written = copy(r.output[:], r.output[r.written-history:r.written])
		r.read = r.written
	}
	for stop := r.written + batch; r.written < stop && r.err == nil; {
		r.fill()
		written := r.written
		switch {
		case r.codes != nil:
			r.err = r.readSymbols(stop)
		case r.stored > 0:
			n := max(min(r.stored, stop-r.written, int(r.end-r.position)/8), 1)
			copy(r.output[r.written:], r.input[r.position/8:][:n])
			r.position, r.written, r.stored = r.position+8*uint(n), r.written+n, r.stored-n
		case r.last:
			r.err = io.EOF
		default:
			r.err = r.readHeader()
		}
		if r.position > r.end { // that step was made of bits that are not there
			if r.written, r.err = written, r.sourceErr; errors.Is(r.err, io.EOF) {
				r.err = io.ErrUnexpectedEOF
			}
		}
	}
}

// fill makes sure of the input for any one step, unless the source has ended.
func (r *Reader) fill() {
	for r.end-r.position < 8*longestHeader && r.sourceErr == nil {
		kept := copy(r.input[:], r.input[r.position/8:r.end/8])
		var n int
		n, r.sourceErr = r.source.Read(r.input[kept:][:readSize])
		r.position, r.end = r.position%8, 8*uint(kept+n)
		clear(r.input[kept+n:][:8]) // so that nothing depends on an earlier stream
	}
}

// peek returns at least 57 bits, from the bottom.
func (r *Reader) peek(position uint) uint64 {
	at := position / 8 % inputSize
	return binary.LittleEndian.Uint64(r.input[at:at+8]) >> (position % 8)
}

func (r *Reader) take(n uint) int {
	bits := r.peek(r.position)
	r.position += n
	return int(bits & (1<<n - 1))
}

// readHeader begins a block (3.2.3).
func (r *Reader) readHeader() error {
	const stored, fixedCodes, ownCodes = 0, 1, 2
	r.last = r.take(1) == 1
	switch r.take(2) {
	case stored:
		r.position += -r.position % 8
		if r.stored = r.take(16); r.stored^r.take(16) == 0xffff {
			return nil
		}
	case fixedCodes:
		r.codes = fixed
		return nil
	case ownCodes:
		if r.codes = &r.own; r.readCodes() {
			return nil
		}
	}
	return ErrDamaged
}

// readCodes reads the codes that a block brings (3.2.7).
func (r *Reader) readCodes() bool {
	const maxSymbols, maxDistances = 286, 30
	order := [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	symbols, far := 257+r.take(5), 1+r.take(5)
	var first [len(order)]byte
	for _, i := range order[:4+r.take(4)] {
		first[i] = byte(r.take(3))
	}
	table := &r.own.distances // free until the end
	if symbols > maxSymbols || far > maxDistances || !table.define(first[:], codeLengths) {
		return false
	}
	var lengths [maxSymbols + maxDistances]byte
	for i := 0; i < symbols+far; {
		bits := r.peek(r.position)
		s := table.quick[bits&quickMask]
		r.position += s.length()
		switch n := s.value(bits); {
		case s&literal != 0:
			lengths[i] = byte(n)
			i++
		case s == 0 || i+n > symbols+far:
			return false
		case s&repeats == 0:
			i += n
		case i == 0:
			return false
		default:
			for end := i + n; i < end; i++ {
				lengths[i] = lengths[i-1]
			}
		}
	}
	return r.own.symbols.define(lengths[:symbols], literalsAndLengths) && r.own.distances.define(lengths[symbols:][:far], distances)
}
