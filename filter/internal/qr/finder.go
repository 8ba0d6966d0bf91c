package qr

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// maxFinders bounds the work on an image that is full of squares.
const maxFinders = 192

// finder is one of the three nested squares in the corners of a code. A line
// through its centre crosses five bands, in the ratio 1:1:3:1:1.
type finder struct {
	x, y, module float64
	inverted     bool // light on dark
}

// scratch is the memory that a search needs.
type scratch struct {
	row, crossing pixel.Edges
	line          []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// findFinders looks along every third row, which no finder's centre can miss.
// It is the cheap test: most images end here, with fewer than three.
func findFinders(img *image.Gray, q *quota.Quota) (found []finder, complete bool) {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	s, _ := scratches.Get().(*scratch)
	defer scratches.Put(s)
	var edges []int32
	for y := 0; y < height && q.Spend(width/5+4*len(edges)); y += 3 {
		edges = s.row.Find(img.Pix[y*img.Stride:][:width])
		for i := 0; i+5 < len(edges); i++ {
			bands := (*[6]int32)(edges[i:])
			if !isFinder(bands) {
				continue
			}
			x, size := int(bands[2]+bands[3])/2, int(bands[5]-bands[0])
			if !q.Spend(8+len(found)/4) || isKnown(found, x, y) {
				continue
			}
			if len(found) == maxFinders {
				return found, false
			}
			centre, ring := int(img.Pix[y*img.Stride+x]), int(img.Pix[y*img.Stride+int(bands[1]+bands[2])/2])
			if !isSolid(img, x, y, size/7, centre, ring) || !q.Spend(20+4*size) {
				continue
			}
			if f, ok := s.confirm(img, x, y, size); ok {
				f.inverted = centre > ring
				found = append(found, f)
			}
		}
	}
	return found, true
}

func isFinder(edges *[6]int32) bool {
	size := edges[5] - edges[0]
	if centre := 7 * (edges[3] - edges[2]); size < 7 || centre < 2*size || centre > 4*size {
		return false
	}
	for _, i := range [...]int{0, 1, 3, 4} {
		if band := 7 * (edges[i+1] - edges[i]); 5*band < 2*size || 5*band > 8*size {
			return false
		}
	}
	return true
}

func isKnown(found []finder, x, y int) bool {
	for _, f := range found {
		if math.Abs(f.x-float64(x)) < 2*f.module && math.Abs(f.y-float64(y)) < 2*f.module {
			return true
		}
	}
	return false
}

// confirm checks a candidate downwards, across again and diagonally, which letters do not survive.
func (s *scratch) confirm(img *image.Gray, x, y, size int) (finder, bool) {
	dy, height, ok := s.cross(img, x, y, 0, 1, size)
	if !ok || 3*height < 2*size || 2*height > 3*size {
		return finder{}, false
	}
	y += dy
	dx, width, ok := s.cross(img, x, y, 1, 0, size)
	if !ok {
		return finder{}, false
	}
	x += dx
	_, _, falling := s.cross(img, x, y, 1, 1, size)
	_, _, rising := s.cross(img, x, y, 1, -1, size)
	// In a small finder one diagonal may be lost between the pixels.
	ok = falling && rising || (falling || rising) && size >= 14
	return finder{x: float64(x), y: float64(y), module: float64(width+height) / 14}, ok
}

// isSolid reports whether the middle band is of one shade, as it is not in a photograph of a rough surface.
func isSolid(img *image.Gray, x, y, module, centre, ring int) bool {
	for _, dx := range [...]int{-module, module} {
		if d := int(img.GrayAt(x+dx, y).Y) - centre; 9*d*d > (ring-centre)*(ring-centre) {
			return false
		}
	}
	return true
}

// cross looks for a finder's bands around a point in one direction, and returns
// how many steps away their centre is and how many they span.
func (s *scratch) cross(img *image.Gray, x, y, dx, dy, reach int) (offset, size int, ok bool) {
	// steps returns how far the line goes in a direction before it leaves the image.
	steps := func(dx, dy int) int {
		across := [...]int{x, reach, img.Rect.Dx() - 1 - x}
		down := [...]int{y, reach, img.Rect.Dy() - 1 - y}
		return min(across[1+dx], down[1+dy], reach)
	}
	origin, stride := steps(-dx, -dy), dy*img.Stride+dx
	length := origin + 1 + steps(dx, dy)
	s.line = slices.Grow(s.line[:0], length+pixel.Slack)
	line, pixels, at := s.line[:length], img.Pix, y*img.Stride+x-origin*stride
	for i := range line {
		line[i] = pixels[at]
		at += stride
	}
	edges := s.crossing.Find(line)
	for i := 0; i+5 < len(edges); i++ {
		if bands := (*[6]int32)(edges[i:]); int(bands[2]) <= origin && origin < int(bands[3]) {
			return int(bands[2]+bands[3])/2 - origin, int(bands[5] - bands[0]), isFinder(bands)
		}
	}
	return 0, 0, false
}
