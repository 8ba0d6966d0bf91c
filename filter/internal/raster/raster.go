// Package raster turns the rows of a PNG or of a PDF's image into shades of grey
// as they are unpacked. The whole image is never in memory, and a large one is
// shrunk, so that its size is no way to hide what it shows.
package raster

import (
	"bytes"
	"errors"
	"image"
	"io"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// MaxPixels is the size of the largest result. A4 at 300 dpi and a 12-megapixel photograph keep every pixel.
const MaxPixels = 13_000_000

// maxSide keeps products of the sizes from overflowing.
const maxSide = 1 << 20

var errDamaged = errors.New("the image is damaged")

// Layout says how an image's rows are stored.
type Layout struct {
	Width, Height int
	Samples       int  // in a pixel, alpha included
	Bits          int  // in a sample: 1, 2, 4, 8 or 16
	Alpha         bool // the last sample is opacity
	Filtered      bool // each row begins with the number of its PNG filter
	// Palette is the brightness of each value of a sample. If it is nil, that is the value.
	Palette *[256]byte
}

// Grey reads an image as it looks on a white page. One that ends early is shown as far as it goes.
func Grey(r io.Reader, l Layout, q *quota.Quota) (*image.Gray, error) {
	if min(l.Width, l.Height, l.Samples, l.Bits) < 1 || max(l.Width, l.Height) > maxSide || l.Samples > 4 || l.Bits > 16 || l.Bits&(l.Bits-1) != 0 {
		return nil, errDamaged
	}
	step := 1
	for (l.Width/step)*(l.Height/step) > MaxPixels {
		step++
	}
	if l.Palette == nil && (l.Bits != 8 || l.Samples != 1) {
		l.Palette = ramp(l.Bits)
	}
	size, start := (l.Width*l.Samples*l.Bits+7)/8, 0
	if l.Filtered {
		start = 1
	}
	bounds := image.Rect(0, 0, l.Width/step, l.Height/step)
	if pixels := bounds.Dx() * bounds.Dy(); !q.Take(size+pixels/32, 3*size+l.Width+pixels) {
		return nil, quota.ErrExceeded
	}
	img := pixel.NewPlane(bounds)
	line, previous, zeros := make([]byte, start+size), make([]byte, start+size), make([]byte, size)
	wide := make([]byte, l.Width)
	changed := true // since the last row that was drawn
	for y := range bounds.Dy() * step {
		if _, err := io.ReadFull(r, line); err != nil || !q.Spend(8+size/16) {
			if y == 0 {
				return nil, errDamaged
			}
			break
		}
		// Most rows of a page or a drawing repeat the one above.
		row, above := line[start:], previous[start:]
		if !l.Filtered || line[0] != up && line[0] != paeth || !bytes.Equal(row, zeros) {
			if l.Filtered && q.Spend(filterCost(line[0], size)) {
				Unfilter(line[0], row, above, (l.Samples*l.Bits+7)/8)
			}
			changed = changed || !bytes.Equal(row, above)
			line, previous = previous, line
		}
		if y%step != 0 {
			continue
		}
		out := img.Pix[y/step*img.Stride:][:img.Stride]
		if !changed {
			copy(out, img.Pix[(y/step-1)*img.Stride:])
		} else if q.Spend(len(out) * (2 + l.Samples) / 10) {
			l.draw(out, previous[start:], step, wide)
		}
		changed = false
	}
	return img, nil
}

func ramp(bits int) *[256]byte {
	var shades [256]byte
	top := 1<<min(bits, 8) - 1
	for i := range top + 1 {
		shades[i] = byte(i * 255 / top)
	}
	return &shades
}

// draw writes the brightness of every pixel of a row that is a step from the last. Wide has room for all.
func (l *Layout) draw(out, row []byte, step int, wide []byte) {
	var whole func(out, row []byte)
	switch {
	case l.Palette == nil:
		whole = func(out, row []byte) { copy(out, row) }
	case l.Bits == 8 && l.Samples == 3 && !l.Alpha:
		whole = pixel.GreyRGB
	case l.Bits == 8 && l.Samples == 4 && l.Alpha:
		whole = pixel.GreyRGBA
	default:
		l.drawEach(out, row, step)
		return
	}
	if step == 1 {
		whole(out, row)
		return
	}
	whole(wide, row)
	for x := range out {
		out[x] = wide[x*step]
	}
}

// drawEach is draw for the rarer layouts.
func (l *Layout) drawEach(out, row []byte, step int) {
	shades, width := l.Palette, l.Bits/8 // of 16 bits, the first 8 will do
	switch stride := step * l.Samples * width; {
	case l.Bits < 8:
		for x := range out {
			bit := x * step * l.Samples * l.Bits
			out[x] = shades[row[bit>>3]<<(bit&7)>>(8-l.Bits)]
		}
		return
	case l.Samples < 3:
		for x := range out {
			out[x] = shades[row[x*stride]]
		}
	case l.Samples == 4 && !l.Alpha: // inks
		for x := range out {
			p := row[x*stride:]
			out[x] = 255 - max(p[0], p[width], p[2*width], p[3*width])
		}
	default:
		for x := range out {
			at := x * stride
			out[x] = pixel.Brightness(row[at], row[at+width], row[at+2*width])
		}
	}
	if l.Alpha {
		opacity, stride := row[(l.Samples-1)*width:], step*l.Samples*width
		for x, shade := range out {
			out[x] = pixel.OnWhite(shade, opacity[x*stride])
		}
	}
}
