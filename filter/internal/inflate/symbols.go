package inflate

import "encoding/binary"

// readSymbols unpacks until the output reaches stop, or the block or the input
// ends. Near the end of the input it takes one symbol, which the caller can undo.
func (r *Reader) readSymbols(stop int) (err error) {
	codes, position, written := r.codes, r.position, r.written
	last := max(position+longestSymbol, r.end) - longestSymbol
	s := codes.symbols.quick[r.peek(position)&quickMask]
	for position <= last && written < stop {
		bits := r.peek(position)
		if s&literal != 0 {
			r.output[written] = byte(s >> 16)
			written++
			// The next look-up takes what is left of these bits, so it need not wait for peek.
			position, s = position+s.length(), codes.symbols.quick[bits>>s.length()&quickMask]
			continue
		}
		if s&number == 0 {
			if s == 0 {
				if s = codes.symbols.long(bits); s != 0 {
					continue
				}
			}
			if position, r.codes = position+s.length(), nil; s&endOfBlock == 0 {
				err = ErrDamaged
			}
			break
		}
		length := s.value(bits)
		bits >>= s.length()
		far := codes.distances.quick[bits&quickMask]
		if far == 0 {
			far = codes.distances.long(bits)
		}
		position += s.length() + far.length()
		s = codes.symbols.quick[r.peek(position)&quickMask]
		distance := far.value(bits)
		if far&number == 0 || distance > written {
			err = ErrDamaged
			break
		}
		if from := written - distance; length <= 16 && length <= distance {
			*(*[16]byte)(r.output[written:]) = [16]byte(r.output[from:])
		} else {
			repeat(r.output[from:], distance, length)
		}
		written += length
	}
	r.position, r.written = position, written
	return err
}

// repeaters spread a pattern of so many bytes over 8, and strides are the whole patterns in those.
var (
	repeaters = [...]uint64{1: 0x0101010101010101, 0x0001000100010001, 1 | 1<<24 | 1<<48, 1 | 1<<32, 1 | 1<<40, 1 | 1<<48, 1 | 1<<56, 1}
	strides   = [...]int{1: 8, 8, 6, 8, 5, 6, 7, 8}
)

// repeat continues the pattern at the start of data for length bytes, and may spoil 32 more.
func repeat(data []byte, pattern, length int) {
	end := pattern + length
	if pattern >= len(repeaters) {
		for done := pattern; done < end; {
			done += copy(data[done:end], data[:done])
		}
		return
	}
	le := binary.LittleEndian
	word, stride := le.Uint64(data)&(1<<(8*uint(pattern))-1)*repeaters[pattern], strides[pattern]
	if stride < 8 {
		for at := pattern; at < end; at += stride {
			le.PutUint64(data[at:at+8], word)
		}
		return
	}
	for at := pattern; at < end; at += 32 {
		four := data[at : at+32]
		le.PutUint64(four, word)
		le.PutUint64(four[8:], word)
		le.PutUint64(four[16:], word)
		le.PutUint64(four[24:], word)
	}
}
