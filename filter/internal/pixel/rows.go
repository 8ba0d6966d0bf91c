package pixel

import "encoding/binary"

// AddAbove adds to each byte of a row the one above it.
func AddAbove(row, above []byte) {
	if above = above[:len(row)]; hasAVX2 {
		done := addAboveAVX2(row, above)
		row, above = row[done:], above[done:]
	}
	const high = 0x8080808080808080 // left out of the sum, so that no byte carries into the next
	for ; len(row) >= 8 && len(above) >= 8; row, above = row[8:], above[8:] {
		a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
		binary.LittleEndian.PutUint64(row, (a&^high+b&^high)^((a^b)&high))
	}
	for i := range row {
		row[i] += above[i]
	}
}

// leftShuffles has, for each size of pixel, the shuffles that move 16 bytes on
// by 1, 2, 4 and 8 pixels, and the one that repeats the last pixel.
var leftShuffles = func() (shuffles [9][5][16]byte) {
	for size := 1; size < len(shuffles); size++ {
		for i := range 16 {
			for step := range 4 {
				shuffles[size][step][i] = byte(i - size<<step) // a negative place gives 0
			}
			shuffles[size][4][i] = byte(16 - size + i%size)
		}
	}
	return shuffles
}()

// AddLeft adds to each byte of a row the new value of the one that is a pixel of this size before it.
func AddLeft(row []byte, size int) {
	done := size
	if hasAVX2 && size < len(leftShuffles) {
		done = max(size, addLeftAVX2(row, &leftShuffles[size]))
	}
	for i := done; i < len(row); i++ {
		row[i] += row[i-size]
	}
}

// Brightness returns the shade of a colour.
func Brightness(red, green, blue byte) byte {
	return byte((uint(red) + 2*uint(green) + uint(blue)) / 4)
}

// OnWhite returns how a shade of this opacity looks on a white page.
func OnWhite(shade, opacity byte) byte { return 255 - byte(uint(255-shade)*(uint(opacity)+1)>>8) }

// GreyRGB fills out with the brightness of pixels of three bytes.
func GreyRGB(out, rgb []byte) {
	done := 0
	if rgb = rgb[:3*len(out)]; hasAVX2 && len(out) > 2 {
		done = greyRGBAVX2(out[:len(out)-2], rgb) // it reads 4 bytes more than it uses
	}
	for x := done; x < len(out); x++ {
		p := rgb[3*x : 3*x+3]
		out[x] = Brightness(p[0], p[1], p[2])
	}
}

// GreyRGBA fills out with the brightness of pixels of four bytes, as seen on a white page.
func GreyRGBA(out, rgba []byte) {
	done := 0
	if rgba = rgba[:4*len(out)]; hasAVX2 {
		done = greyRGBAAVX2(out, rgba)
	}
	for x := done; x < len(out); x++ {
		p := rgba[4*x : 4*x+4]
		out[x] = OnWhite(Brightness(p[0], p[1], p[2]), p[3])
	}
}
