package jpegluma

import "github.com/phishgate/phishgate/filter/internal/pixel"

// zigzag gives each coefficient's place in a block (figure A.6).
var zigzag = [64]uint8{
	0, 8, 1, 2, 9, 16, 24, 17, 10, 3, 4, 11, 18, 25, 32, 40, 33, 26, 19, 12, 5, 6, 13, 20, 27, 34, 41, 48, 56, 49, 42, 35,
	28, 21, 14, 7, 15, 22, 29, 36, 43, 50, 57, 58, 51, 44, 37, 30, 23, 31, 38, 45, 52, 59, 60, 53, 46, 39, 47, 54, 61, 62, 55, 63,
}

// scan is what one pass over the image holds.
type scan struct {
	components  []*component
	first, last uint  // coefficients, in zigzag order
	scale       int16 // for the low bits that are left to a later scan
}

// readScan reads a scan if it carries brightness.
func (d *decoder) readScan(header []byte) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) || header[0] > 3 || header[1] != d.components[0].id {
		return
	}
	s := scan{last: 63, scale: 1}
	if tail := header[len(header)-3:]; d.progressive {
		if s.first, s.last, s.scale = uint(tail[0]), min(uint(tail[1]), 63), 1<<(tail[2]&15); tail[2]>>4 != 0 {
			return
		}
	}
	for i := range min(int(header[0]), len(d.components)) {
		c, tables := &d.components[i], header[2+2*i]
		c.dc, c.ac = d.tables[0][tables>>4&3], d.tables[1][tables&3]
		if s.first == 0 && c.dc == nil || s.last > 0 && c.ac == nil {
			return
		}
		s.components = append(s.components, c)
	}
	columns, rows := d.columns, d.rows
	if len(s.components) == 1 { // then a coding unit is one block (A.2.2)
		alone := *s.components[0]
		alone.across, alone.down = 1, 1
		s.components[0], columns, rows = &alone, (d.width+7)/8, (d.height+7)/8
	}
	d.restart(&s)
	luma, perRow := s.components[0], d.img.Stride/8
	for row := 0; row < rows && d.charge(); row++ {
		blocks := d.blocks
		if d.progressive {
			blocks = blocks[row*luma.down*perRow:]
		}
		read := d.readRow(&s, blocks, columns)
		for y := 0; y < luma.down && !d.progressive; y++ {
			d.draw(blocks[y*perRow:][:read*luma.across], row*luma.down+y)
		}
		if read < columns {
			return
		}
	}
}

func (d *decoder) restart(s *scan) {
	d.position, d.filled, d.emptyBlocks, d.units = 0, 0, 0, 0
	for _, c := range s.components {
		c.lastMean = 0
	}
}

// readRow reads a row of coding units, and returns how many there were before the data ended.
func (d *decoder) readRow(s *scan, blocks []pixel.Block, columns int) int {
	var unused pixel.Block
	luma, perRow := s.components[0], d.img.Stride/8
	for column := range columns {
		if d.interval > 0 && d.units == d.interval {
			if d.restart(s); d.skipToMarker() && d.data[1]&^7 == firstRestart {
				d.data = d.data[2:]
			}
		}
		if d.units++; !d.ready() {
			return column
		}
		for y := range luma.down {
			for x := range luma.across {
				d.readBlock(s, luma, &blocks[y*perRow+column*luma.across+x])
			}
		}
		for _, colour := range s.components[1:] {
			for range colour.across * colour.down {
				d.readBlock(s, colour, &unused)
			}
		}
	}
	return columns
}

// readBlock reads the coefficients of a scan (F.2.2, G.2).
func (d *decoder) readBlock(s *scan, c *component, b *pixel.Block) {
	if d.work += blockCost; !d.ready() {
		return
	}
	i, position := s.first, d.position
	bits := d.peek(position)
	if i == 0 {
		mean := c.dc.quick[bits>>(64-quickBits)]
		if mean == 0 {
			mean = c.dc.long(bits)
		}
		c.lastMean += mean.value(bits)
		b[0] = c.lastMean * s.scale
		i, position, bits = 1, position+mean.length(), bits<<mean.length()
	}
	if d.emptyBlocks > 0 || i > s.last {
		d.emptyBlocks, d.position = max(d.emptyBlocks-1, 0), position
		return
	}
	table := c.ac
	symbol := table.quick[bits>>(64-quickBits)]
	for {
		if symbol == 0 {
			symbol = table.long(d.peek(position))
		}
		for symbol != 0 {
			bits := d.peek(position)
			position += symbol.length()
			if i += symbol.run(); i > s.last {
				if d.position = position; d.progressive && symbol.run() > endOfBlock {
					size := symbol.run() - endOfBlock
					d.emptyBlocks, d.position = 1<<size-1+int(d.peek(position)>>(64-size)), position+size
				}
				return
			}
			b[zigzag[i%64]%64] = symbol.value(bits) * s.scale
			if i++; i > s.last {
				d.position = position
				return
			}
			// This takes what is left of the bits, so it need not wait for peek.
			symbol = table.quick[bits<<symbol.length()>>(64-quickBits)]
		}
	}
}
