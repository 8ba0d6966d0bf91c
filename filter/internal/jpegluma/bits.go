package jpegluma

import (
	"bytes"
	"encoding/binary"
)

const (
	windowSize = 4096
	// longestBlock is in bytes: 64 codes of 16 bits with values of 15, and what peek reads beyond them.
	longestBlock = 64*4 + 8
	// overrun is how many bytes are made up after the data has ended.
	overrun = 12
)

// bitReader reads entropy-coded data, in which 0xff is followed by 0 unless it
// begins a marker. It copies the data to a window without those zeros, a piece
// at a time, so that reading a symbol needs no test.
type bitReader struct {
	data     []byte // not yet in the window
	position uint   // in bits
	filled   uint   // in bytes. At a marker, zeros follow
	window   [windowSize + 8]byte
}

// skipToMarker reports whether there is one.
func (r *bitReader) skipToMarker() bool {
	for {
		i := bytes.IndexByte(r.data, 0xff)
		if i < 0 || i+1 == len(r.data) {
			r.data = nil
			return false
		}
		if r.data = r.data[i:]; r.data[1] != 0 && r.data[1] != 0xff {
			return true
		}
		r.data = r.data[1:]
	}
}

// ready makes sure of the bits of a block, and reports whether the data goes on.
func (r *bitReader) ready() bool { return r.position/8+longestBlock <= r.filled || r.fill() }

func (r *bitReader) fill() bool {
	used := r.position / 8
	if used > r.filled+overrun {
		return false
	}
	if r.position > 0 && r.atMarker() { // the zeros are there
		return true
	}
	const room = windowSize - overrun - longestBlock
	r.filled, r.position = uint(copy(r.window[:], r.window[used:r.filled])), r.position%8
	for r.filled < room && !r.atMarker() {
		piece, stuffed := r.data[:min(uint(len(r.data)), room-r.filled)], 0
		switch i := bytes.IndexByte(piece, 0xff); {
		case i < 0:
		case i+1 < len(r.data) && r.data[i+1] == 0:
			piece, stuffed = piece[:i+1], 1
		default:
			piece = piece[:i]
		}
		r.filled, r.data = r.filled+uint(copy(r.window[r.filled:], piece)), r.data[len(piece)+stuffed:]
	}
	clear(r.window[r.filled:][:overrun+longestBlock])
	return true
}

func (r *bitReader) atMarker() bool {
	return len(r.data) == 0 || r.data[0] == 0xff && (len(r.data) == 1 || r.data[1] != 0)
}

// peek returns at least 57 bits, from the top.
func (r *bitReader) peek(position uint) uint64 {
	at := position / 8 % windowSize
	return binary.BigEndian.Uint64(r.window[at:at+8]) << (position % 8)
}
