package pixel

import (
	"image"
	"sync"
)

// maxKept is the size of the largest plane that is reused: a large screenshot. It bounds the memory kept for each processor.
const maxKept = 4 << 20

var planes sync.Pool

// NewPlane is image.NewGray, with memory that Release gave back if there is some.
func NewPlane(bounds image.Rectangle) *image.Gray {
	size := bounds.Dx() * bounds.Dy()
	if size > maxKept {
		return image.NewGray(bounds)
	}
	plane, ok := planes.Get().(*image.Gray)
	if !ok || cap(plane.Pix) < size {
		return image.NewGray(bounds)
	}
	clear(plane.Pix[:size])
	return &image.Gray{Pix: plane.Pix[:size], Stride: bounds.Dx(), Rect: bounds}
}

// Release gives back the memory of an image that will not be used again.
func Release(img image.Image) {
	if plane, ok := img.(*image.Gray); ok && plane != nil && cap(plane.Pix) <= maxKept {
		planes.Get() // it takes another's place, or images that NewPlane did not make would pile up
		planes.Put(plane)
	}
}
