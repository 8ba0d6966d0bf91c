package qr

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/phishgate/phishgate/filter/internal/jpegluma"
	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/filter/internal/raster"
)

// Picture is an image that is known by its header and not yet decoded.
type Picture struct {
	Width, Height int
	// Buried is set if a reader would have to look for it, as on a later page of a document.
	Buried bool
	// Decode charges its work to the quota, and refuses an image that needs more memory than that has.
	Decode func(*quota.Quota) (image.Image, error)
}

type format struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
	// The work for a pixel and for a byte of the file, and the memory for a pixel.
	pixelCost, byteCost, memory int
}

// Open reads the header of a PNG, JPEG, GIF, WebP or BMP image.
func Open(data []byte) (Picture, bool) {
	var f format
	isJPEG := bytes.HasPrefix(data, []byte("\xff\xd8"))
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		if file, ok := raster.OpenPNG(data); ok {
			return Picture{Width: file.Width, Height: file.Height, Decode: func(q *quota.Quota) (image.Image, error) { return file.Grey(q) }}, true
		}
		f = format{png.DecodeConfig, png.Decode, 5, quota.PackedCost, 9}
	case isJPEG:
		f = format{jpeg.DecodeConfig, jpeg.Decode, 8, quota.PackedCost, 25}
	case bytes.HasPrefix(data, []byte("GIF8")):
		f = format{gif.DecodeConfig, gif.Decode, 1, 2, 3}
	case bytes.HasPrefix(data, []byte("RIFF")):
		f = format{webp.DecodeConfig, webp.Decode, 5, 24, 6}
	case bytes.HasPrefix(data, []byte("BM")):
		f = format{bmp.DecodeConfig, bmp.Decode, 1, 0, 5}
	default:
		return Picture{}, false
	}
	config, err := f.config(bytes.NewReader(data))
	if err != nil {
		return Picture{}, false
	}
	p := Picture{Width: config.Width, Height: config.Height}
	switch config.ColorModel {
	case color.RGBA64Model, color.NRGBA64Model, color.Gray16Model:
		f.pixelCost, f.memory = 4*f.pixelCost, 2*f.memory
	case color.CMYKModel:
		// image/jpeg holds a progressive image as coefficients, and goes over all of them for each scan.
		f.pixelCost += bytes.Count(data, []byte("\xff\xda"))
	default:
		if isJPEG {
			p.Decode = func(q *quota.Quota) (image.Image, error) { return jpegluma.Decode(data, p.Width, p.Height, q) }
			return p, true
		}
	}
	p.Decode = func(q *quota.Quota) (image.Image, error) {
		if !q.Take(p.Pixels()*f.pixelCost, p.Pixels()*f.memory) {
			return nil, quota.ErrExceeded
		}
		return f.decode(q.Meter(bytes.NewReader(data), f.byteCost))
	}
	return p, true
}

// Pixels returns the picture's size, but no more than a number above any limit.
func (p Picture) Pixels() int {
	const maxSide, most = 1 << 20, 1 << 30
	if p.Width > maxSide || p.Height > maxSide || p.Width > most/max(p.Height, 1) {
		return most
	}
	return p.Width * p.Height
}

// CouldHoldCode rules out icons, rules and low banners by their shape alone. A
// code drawn with one pixel to a module can be enlarged by HTML, but is square.
func (p Picture) CouldHoldCode() bool {
	short, long := min(p.Width, p.Height), max(p.Width, p.Height)
	return short >= 3*minModules || short >= minModules && long-short <= short/4
}

// grey returns an image's brightness as seen on a white page.
func grey(img image.Image) *image.Gray {
	size := img.Bounds().Size()
	bounds := image.Rectangle{Max: size}
	switch img := img.(type) {
	case *image.Gray:
		return &image.Gray{Pix: img.Pix, Stride: img.Stride, Rect: bounds}
	case *image.YCbCr:
		return &image.Gray{Pix: img.Y, Stride: img.YStride, Rect: bounds}
	}
	out := image.NewGray(bounds)
	var shades [256]uint8
	if paletted, ok := img.(*image.Paletted); ok {
		for i, c := range paletted.Palette[:min(len(paletted.Palette), len(shades))] {
			shades[i] = shade(c)
		}
	}
	for y := range size.Y {
		row := out.Pix[y*out.Stride:][:size.X]
		switch img := img.(type) {
		case *image.Paletted:
			for x, index := range img.Pix[y*img.Stride:][:size.X] {
				row[x] = shades[index]
			}
		case *image.RGBA: // the decoders use it for opaque images only
			pixel.GreyRGBA(row, img.Pix[y*img.Stride:])
		case *image.NRGBA:
			pixel.GreyRGBA(row, img.Pix[y*img.Stride:])
		default:
			corner := img.Bounds().Min
			for x := range row {
				row[x] = shade(img.At(corner.X+x, corner.Y+y))
			}
		}
	}
	return out
}

func shade(c color.Color) uint8 {
	r, g, b, a := c.RGBA()
	return uint8(min((r+2*g+b)/4+0xffff-a, 0xffff) >> 8)
}
