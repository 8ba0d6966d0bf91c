package qr

import (
	"image"
	"math"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// How many filled rectangles a code takes at least, and how many of a drawing are worth keeping.
const MinBoxes, MaxBoxes = 60, 50000

// Box is a filled rectangle. Y grows downwards.
type Box struct {
	X, Y, Width, Height float64
	Light               bool // it covers what was drawn before
}

// Drawn redraws a QR code that is not an image but many small rectangles, as
// most PDF libraries make them. The commonest short side is taken for the module.
func Drawn(boxes []Box) (Picture, bool) {
	const scale, maxModules, maxRun = 3, 600, 40
	if len(boxes) < MinBoxes {
		return Picture{}, false
	}
	counts, module, most := map[float64]int{}, 0.0, 0
	for _, b := range boxes {
		if side := min(b.Width, b.Height); side > 0 && max(b.Width, b.Height) <= maxRun*side {
			rounded := math.Round(side * 10)
			if counts[rounded]++; counts[rounded] > most {
				module, most = side, counts[rounded]
			}
		}
	}
	if most < MinBoxes/2 {
		return Picture{}, false
	}
	type cell struct {
		image.Rectangle
		shade byte
	}
	var cells []cell
	var bounds image.Rectangle
	place := func(points float64) int { return int(math.Round(min(max(points/module*scale, -1e6), 1e6))) }
	for _, b := range boxes {
		c := cell{image.Rect(place(b.X), place(b.Y), place(b.X+b.Width), place(b.Y+b.Height)), 255}
		if b.Light {
			c.shade = 0
		}
		switch wider := bounds.Union(c.Rectangle); {
		case c.Empty(), min(b.Width, b.Height) <= module/2:
		case max(b.Width, b.Height) > maxRun*module:
			if bounds.Empty() && min(b.Width, b.Height) > maxRun*module { // a background
				cells = append(cells, c)
			}
		case max(wider.Dx(), wider.Dy()) <= maxModules*scale:
			cells, bounds = append(cells, c), wider
		}
	}
	bounds = bounds.Inset(-4 * scale)
	return Picture{Width: bounds.Dx(), Height: bounds.Dy(), Decode: func(q *quota.Quota) (image.Image, error) {
		img := pixel.NewPlane(bounds) // light on dark, which is found as well
		for _, c := range cells {
			area := c.Intersect(bounds)
			if !q.Spend(area.Dy() * (1 + area.Dx()/8)) {
				return nil, quota.ErrExceeded
			}
			for y := area.Min.Y; y < area.Max.Y; y++ {
				row := img.Pix[img.PixOffset(area.Min.X, y):][:area.Dx()]
				for x := range row {
					row[x] = c.shade
				}
			}
		}
		return img, nil
	}}, true
}
