// Package jpegluma decodes the brightness of a JPEG (ITU-T T.81) well enough to
// find sharp patterns in it, several times faster than image/jpeg. It leaves out
// colour, the refining scans of a progressive file, and all detail in blocks of
// low contrast. Like a browser, it shows a damaged file as far as it goes.
package jpegluma

import (
	"encoding/binary"
	"errors"
	"image"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// What a Huffman table, a block in one scan, drawing a block, and its detail cost.
const tableCost, blockCost, drawingCost, detailCost = 200, 3, 2, 30

// ErrUnsupported is returned for a file that is not an 8-bit, Huffman-coded JPEG in grey or YCbCr.
var ErrUnsupported = errors.New("not a common kind of JPEG")

// The markers (table B.1).
const (
	baseline     = 0xc0
	extended     = 0xc1
	progressive  = 0xc2
	huffmanTable = 0xc4
	firstRestart = 0xd0
	startOfImage = 0xd8
	endOfImage   = 0xd9
	startOfScan  = 0xda
	quantisation = 0xdb
	restartEvery = 0xdd
)

type component struct {
	id, table    byte
	across, down int // blocks in each coding unit
	dc, ac       *huffman
	lastMean     int16
}

type decoder struct {
	bitReader
	components  []component
	tables      [2][4]*huffman // DC, AC
	steps       [4]pixel.Steps // of quantisation
	interval    int            // coding units between restart markers
	units       int            // since the last one
	quota       *quota.Quota
	work        int // done since the quota was last charged
	unpaid      int // the length of the input at that time
	width       int
	height      int
	columns     int // of coding units
	rows        int
	img         *image.Gray
	progressive bool
	blocks      []pixel.Block // not yet drawn: a row of coding units, or all of a progressive file
	emptyBlocks int           // that follow, in a progressive scan
}

// Decode returns the brightness of a JPEG, whose size the caller has read and found acceptable.
func Decode(data []byte, width, height int, q *quota.Quota) (*image.Gray, error) {
	d := &decoder{bitReader: bitReader{data: data}, width: width, height: height, quota: q, unpaid: len(data)}
	for d.charge() {
		marker, segment := d.nextSegment()
		d.work += blockCost + len(segment)/16
		ok := true
		switch marker {
		case baseline, extended, progressive:
			ok = d.img == nil && d.readFrame(segment, marker == progressive)
		case huffmanTable:
			d.readHuffmanTables(segment)
		case quantisation:
			d.readSteps(segment)
		case restartEvery:
			if ok = len(segment) >= 2; ok {
				d.interval = int(binary.BigEndian.Uint16(segment))
			}
		case startOfScan:
			if ok = d.img != nil; ok {
				d.readScan(segment)
			}
		}
		if !ok || marker == endOfImage {
			break
		}
	}
	if d.img == nil {
		return nil, ErrUnsupported
	}
	for row, perRow := 0, d.img.Stride/8; d.progressive && row < d.img.Rect.Dy()/8 && d.charge(); row++ {
		d.draw(d.blocks[row*perRow:][:perRow], row)
	}
	d.img.Rect = image.Rect(0, 0, d.width, d.height)
	return d.img, nil
}

func (d *decoder) draw(blocks []pixel.Block, row int) {
	detailed := pixel.DrawBlocks(d.img.Pix[8*row*d.img.Stride:], d.img.Stride, blocks, &d.steps[d.components[0].table])
	d.work += drawingCost*len(blocks) + detailCost*detailed
}

// charge pays for the work done and the input read, and reports whether to go on.
func (d *decoder) charge() bool {
	const byteCost = 2
	work := d.work + byteCost*(d.unpaid-len(d.data))
	d.work, d.unpaid = 0, len(d.data)
	return !d.quota.Exceeded && d.quota.Spend(work)
}

// nextSegment skips to the next marker that has a segment.
func (d *decoder) nextSegment() (marker byte, segment []byte) {
	for d.skipToMarker() && len(d.data) >= 4 && d.data[1] != endOfImage {
		if marker = d.data[1]; firstRestart <= marker && marker <= startOfImage {
			d.data = d.data[2:]
			continue
		}
		end := min(2+max(int(binary.BigEndian.Uint16(d.data[2:])), 2), len(d.data))
		segment, d.data = d.data[4:end], d.data[end:]
		return marker, segment
	}
	return endOfImage, nil
}

func (d *decoder) readFrame(segment []byte, isProgressive bool) bool {
	if len(segment) < 6 || segment[0] != 8 || segment[5] != 1 && segment[5] != 3 || len(segment) != 6+3*int(segment[5]) {
		return false
	}
	if d.height != int(binary.BigEndian.Uint16(segment[1:])) || d.width != int(binary.BigEndian.Uint16(segment[3:])) {
		return false
	}
	for rest := segment[6:]; len(rest) > 0; rest = rest[3:] {
		c := component{id: rest[0], across: int(rest[1] >> 4), down: int(rest[1] & 15), table: rest[2] & 3}
		if len(segment) == 9 {
			c.across, c.down = 1, 1
		}
		d.components = append(d.components, c)
		if luma := d.components[0]; c.across < 1 || c.down < 1 || luma.across > 4 || luma.down > 4 || c.across > luma.across || c.down > luma.down {
			return false
		}
	}
	unitWidth, unitHeight := 8*d.components[0].across, 8*d.components[0].down
	d.columns, d.rows = (d.width+unitWidth-1)/unitWidth, (d.height+unitHeight-1)/unitHeight
	pixels := d.columns * unitWidth * d.rows * unitHeight
	waiting := d.columns * unitWidth * unitHeight
	if d.progressive = isProgressive; isProgressive {
		waiting = pixels
	}
	if memory := pixels + 2*waiting; !d.quota.Take(memory/32, memory) {
		return false
	}
	d.img = pixel.NewPlane(image.Rect(0, 0, d.columns*unitWidth, d.rows*unitHeight))
	d.blocks = make([]pixel.Block, waiting/64)
	return true
}

func (d *decoder) readSteps(segment []byte) {
	for len(segment) > 0 {
		size := 1 + int(segment[0]>>4&1)
		if len(segment) < 1+64*size {
			return
		}
		for i := range 64 {
			step := int(segment[1+i*size])
			if size == 2 {
				step = step<<8 | int(segment[2+i*size])
			}
			d.steps[segment[0]&3][zigzag[i]] = float32(step)
		}
		segment = segment[1+64*size:]
	}
}

func (d *decoder) readHuffmanTables(segment []byte) {
	for ; len(segment) >= 17; d.work += tableCost {
		end := 17
		for _, n := range segment[1:17] {
			end += int(n)
		}
		if end > len(segment) {
			return
		}
		class, slot := segment[0]>>4&1, segment[0]&3
		if d.tables[class][slot] == nil {
			d.tables[class][slot] = new(huffman)
		}
		d.tables[class][slot].define(segment[1:17], segment[17:end], class == 1)
		segment = segment[end:]
	}
}
