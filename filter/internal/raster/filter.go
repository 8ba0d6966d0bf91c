package raster

import (
	"encoding/binary"

	"github.com/phishgate/phishgate/filter/internal/pixel"
)

// PNG's filters (section 9.2), which PDF calls predictors.
const (
	Sub = 1 + iota
	up
	average
	paeth
)

func filterCost(method byte, size int) int {
	switch method {
	case Sub, up:
		return size / 6
	case average, paeth:
		return size * 2 / 3
	}
	return 0
}

// Unfilter undoes a PNG filter in place. A pixel takes size bytes.
func Unfilter(method byte, row, above []byte, size int) {
	above, size = above[:len(row)], min(size, len(row))
	switch method {
	case Sub:
		pixel.AddLeft(row, size)
	case up:
		pixel.AddAbove(row, above)
	case average:
		for i := range size {
			row[i] += above[i] / 2
		}
		for i := size; i < len(row); i++ {
			row[i] += byte((uint(row[i-size]) + uint(above[i])) / 2)
		}
	case paeth:
		pixel.AddAbove(row[:size], above)
		undoPaeth(row, above, size)
	}
}

func undoPaeth(row, above []byte, size int) {
	const stretch = 24
	le := binary.LittleEndian
	for i := size; i < len(row); {
		// Where a row has come to equal the one above and nothing is added, it goes on so. Most of a screenshot does.
		if string(row[i-size:i]) == string(above[i-size:i]) {
			for ; i+8 <= len(row) && le.Uint64(row[i:]) == 0; i += 8 {
				le.PutUint64(row[i:], le.Uint64(above[i:]))
			}
		}
		out := row[i:min(i+stretch, len(row))]
		lefts, tops, corners := row[i-size:][:len(out)], above[i:][:len(out)], above[i-size:][:len(out)]
		for j := range out {
			// This picks as section 9.4 does, without distances or branches.
			left, top, corner := int(lefts[j]), int(tops[j]), int(corners[j])
			low, high, threshold, guess := min(left, top), max(left, top), 3*corner-top-left, corner
			if high <= threshold {
				guess = low
			}
			if threshold <= low {
				guess = high
			}
			out[j] += byte(guess)
		}
		i += len(out)
	}
}
