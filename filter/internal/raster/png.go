package raster

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// PNG is a PNG file whose header has been read.
type PNG struct {
	Layout
	chunks []byte // from the first IDAT on
}

// OpenPNG reads a PNG up to its pixels. Checksums are not checked. It leaves
// the rare files that are interlaced or have a transparent colour to image/png.
func OpenPNG(data []byte) (p PNG, ok bool) {
	const signature, indexed = 8, 3
	name, header, rest := cutChunk(data[min(signature, len(data)):])
	if string(name) != "IHDR" || len(header) < 13 || header[9] > 6 || header[12] != 0 {
		return p, false
	}
	colourType := header[9]
	p.Layout = Layout{
		Width: int(binary.BigEndian.Uint32(header)), Height: int(binary.BigEndian.Uint32(header[4:])), Bits: int(header[8]),
		Samples: [...]int{1, 0, 3, 1, 2, 0, 4}[colourType], Alpha: colourType&4 != 0, Filtered: true,
	}
	var colours, opacities []byte
	for len(rest) > 0 && string(name) != "IDAT" {
		var content []byte
		p.chunks = rest
		switch name, content, rest = cutChunk(rest); string(name) {
		case "PLTE":
			colours = content
		case "tRNS":
			opacities = content
		}
	}
	if colourType != indexed {
		return p, opacities == nil
	}
	p.Palette = new([256]byte)
	for i := range min(len(colours)/3, len(p.Palette)) {
		darkness := uint(255 - pixel.Brightness(colours[3*i], colours[3*i+1], colours[3*i+2]))
		if i < len(opacities) {
			darkness = darkness * uint(opacities[i]) / 255
		}
		p.Palette[i] = byte(255 - darkness)
	}
	return p, true
}

// Grey decodes the picture.
func (p PNG) Grey(q *quota.Quota) (*image.Gray, error) {
	packed := &pixelChunks{rest: p.chunks}
	_, _ = io.CopyN(io.Discard, packed, 2) // zlib's header; without it there are no rows
	rows := q.Inflate(packed)
	defer rows.Close()
	return Grey(rows, p.Layout, q)
}

// pixelChunks reads the content of the IDAT chunks as one stream.
type pixelChunks struct{ content, rest []byte }

func (c *pixelChunks) Read(p []byte) (int, error) {
	for len(c.content) == 0 {
		var name []byte
		if name, c.content, c.rest = cutChunk(c.rest); !bytes.Equal(name, []byte("IDAT")) {
			c.content, c.rest = nil, nil
			return 0, io.EOF
		}
	}
	n := copy(p, c.content)
	c.content = c.content[n:]
	return n, nil
}

func cutChunk(data []byte) (name, content, rest []byte) {
	const header, checksum = 8, 4
	if len(data) < header {
		return nil, nil, nil
	}
	end := int(min(header+uint64(binary.BigEndian.Uint32(data)), uint64(len(data))))
	return data[4:header], data[header:end], data[min(end+checksum, len(data)):]
}
