package raster_test

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"testing"

	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/filter/internal/quota/quotatest"
	"github.com/phishgate/phishgate/filter/internal/raster"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

// samples are in each of the forms that image/png writes, and need each of its filters.
func samples() map[string]image.Image {
	source := testmail.Screenshot(150, 140, testmail.Photo(60, 50, 1))
	bounds := source.Rect
	images := map[string]image.Image{}
	for name, img := range map[string]draw.Image{
		"grey": image.NewGray(bounds), "grey of 16 bits": image.NewGray16(bounds), "colour": image.NewRGBA(bounds),
		"transparent": image.NewNRGBA(bounds), "transparent of 16 bits": image.NewNRGBA64(bounds), "palette": image.NewPaletted(bounds, palette.WebSafe),
		"two bits": image.NewPaletted(bounds, color.Palette{color.Black, color.White, color.NRGBA{A: 60}}),
	} {
		draw.Draw(img, bounds, source, image.Point{}, draw.Src)
		if name != "colour" {
			draw.Draw(img, image.Rect(0, 0, 9, 9), image.NewUniform(color.NRGBA{A: 60}), image.Point{}, draw.Src)
		}
		images[name] = img
	}
	return images
}

func TestAgreesWithImagePNG(t *testing.T) {
	for name, want := range samples() {
		file, ok := raster.OpenPNG(testmail.PNG(want))
		got, err := file.Grey(quotatest.Plenty())
		if !ok || err != nil || got.Rect != want.Bounds() {
			t.Fatalf("%s: %v", name, err)
		}
		for i, shade := range got.Pix {
			r, g, b, a := want.At(i%got.Stride, i/got.Stride).RGBA()
			if d := int(shade) - int(((r+2*g+b)/4+0xffff-a)>>8); d < -2 || d > 2 {
				t.Fatalf("%s: pixel %d is off by %d", name, i, d)
			}
		}
	}
}

func TestPaethPicksTheNearestNeighbour(t *testing.T) {
	const paeth = 4
	for i := range 1 << 24 {
		left, top, corner := i&255, i>>8&255, i>>16
		miss := func(v int) int { return max(left+top-corner-v, v+corner-left-top) }
		want := left
		for _, v := range [...]int{top, corner} {
			if miss(v) < miss(want) {
				want = v
			}
		}
		row, above := [2]byte{byte(left - corner), 0}, [2]byte{byte(corner), byte(top)}
		if raster.Unfilter(paeth, row[:], above[:], 1); int(row[1]) != want {
			t.Fatalf("left %d, top %d, corner %d: got %d, want %d", left, top, corner, row[1], want)
		}
	}
}

func TestALargeImageIsShrunk(t *testing.T) {
	const width, height = 4002, 4000
	for _, samples := range []int{1, 3, 4} {
		rows := make([]byte, 3*width*samples) // the image ends after these three
		copy(rows[(2*width+6)*samples:], []byte{90, 90, 90, 255}[:samples])
		layout := raster.Layout{Width: width, Height: height, Samples: samples, Bits: 8, Alpha: samples == 4}
		got, err := raster.Grey(bytes.NewReader(rows), layout, quotatest.Plenty())
		if err != nil || got.Rect != image.Rect(0, 0, width/2, height/2) || got.GrayAt(3, 1).Y != 90 || got.GrayAt(4, 1).Y == 90 {
			t.Errorf("%d samples: the pixel is not in its place: %v", samples, err)
		}
	}
}

func FuzzPNG(f *testing.F) {
	for _, img := range samples() {
		f.Add(testmail.PNG(img))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		quotatest.Bounded(t, func(q *quota.Quota) {
			if file, ok := raster.OpenPNG(data); ok {
				_, _ = file.Grey(q)
			}
		})
	})
}
