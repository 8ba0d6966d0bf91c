package pixel

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// contrast is the least difference in brightness that makes an edge.
const contrast = 48

// Slack is the spare capacity that saves Edges.Find from copying a line.
const Slack = 64

// Edges finds the edges in lines of grey pixels, and keeps its memory from one line to the next.
type Edges struct {
	places     []int32
	ups, downs []uint64 // a bit for each pixel that is a new extreme
	padded     []byte
}

// Find returns the places where a line turns from light to dark or back, and
// its two ends. Each edge is halfway between the extremes on either side, so no
// threshold is needed and blur does not move it. The next call overwrites the result.
func (e *Edges) Find(line []byte) []int32 {
	if hasAVX2 {
		if cap(line)-len(line) < Slack {
			e.padded = append(slices.Grow(e.padded[:0], len(line)+Slack), line...)
			line = e.padded
		}
		e.findExtremesAVX2(line)
		halfwaysAVX2(line, e.places)
	} else {
		e.places = appendExtremes(e.places[:0], line)
		for i := len(e.places) - 1; i > 0; i-- {
			e.places[i] = halfway(line, e.places[i-1], e.places[i])
		}
	}
	e.places = append(e.places, int32(len(line)))
	return e.places
}

// appendExtremes appends 0, and then by turns the lightest and darkest places that are more than contrast apart.
func appendExtremes(places []int32, line []byte) []int32 {
	places = append(places, 0)
	low, high := int(line[0]), int(line[0])
	direction, extreme := 0, 0
	for i := 0; i < len(line); i++ {
		v := int(line[i])
		if low <= v && v <= high {
			for flat := uint64(v) * 0x0101010101010101; i+8 < len(line) && binary.LittleEndian.Uint64(line[i+1:]) == flat; {
				i += 8 // most of a page or screenshot is blank
			}
			continue
		}
		switch {
		case direction == 0:
			if low, high = min(low, v), max(high, v); high-low <= contrast {
				continue
			}
			if direction = 1; v == low {
				direction = -1
			}
		case (v > high) != (direction > 0): // it has turned
			places, direction = append(places, int32(extreme)), -direction
		}
		if extreme = i; direction > 0 {
			low, high = v-contrast, v
		} else {
			low, high = v, v+contrast
		}
	}
	if direction != 0 {
		places = append(places, int32(extreme))
	}
	return places
}

func halfway(line []byte, from, to int32) int32 {
	middle, rising := (int(line[from])+int(line[to]))/2, line[to] > line[from]
	for from++; from < to && (int(line[from]) > middle) != rising; {
		from++
	}
	return from
}

// findExtremesAVX2 gives the result of appendExtremes without a branch for each pixel.
func (e *Edges) findExtremesAVX2(line []byte) {
	words := (len(line) + 63) / 64
	e.ups, e.downs = slices.Grow(e.ups[:0], words)[:words], slices.Grow(e.downs[:0], words)[:words]
	movesAVX2(line, e.ups, e.downs, contrast)
	inside := ^uint64(0) >> (-len(line) & 63)
	e.ups[words-1] &= inside
	e.downs[words-1] &= inside

	places, n := slices.Grow(e.places[:0], len(line)+2)[:len(line)+2], 1
	places[0] = 0
	var rising, falling uint64
	last, downs := 0, e.downs[:len(e.ups)]
	for i, up := range e.ups {
		down := downs[i]
		moves := up | down
		if moves == 0 {
			continue
		}
		// The carry of a sum runs from each move over the pixels between to the next move.
		afterUp, upCarry := bits.Add64(up<<1, ^moves, rising)
		afterDown, downCarry := bits.Add64(down<<1, ^moves, falling)
		rising, falling = upCarry|up>>63, downCarry|down>>63
		for turns := afterUp&down | afterDown&up; turns != 0; turns &= turns - 1 {
			place := last
			if before := moves & (turns - 1) &^ turns; before != 0 {
				place = 64*i + bits.Len64(before) - 1
			}
			places[n] = int32(place)
			n++
		}
		last = 64*i + bits.Len64(moves) - 1
	}
	if rising|falling != 0 {
		places[n] = int32(last)
		n++
	}
	e.places = places[:n]
}
