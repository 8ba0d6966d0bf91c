package pixel

import "encoding/binary"

// flatDeviation is the standard deviation of brightness below which a block is drawn in one shade.
const flatDeviation = 14

// flatEnergy is that as a sum of squared coefficients. The transform is orthonormal, so the sum is 64 times the variance.
const flatEnergy = 64 * flatDeviation * flatDeviation

// Block is the quantised cosine coefficients of 8×8 pixels of a JPEG, column by column.
type Block = [64]int16

// Steps is what each coefficient of a Block is multiplied by.
type Steps = [64]float32

// prescale is √2·cos(kπ/16), and 1 for k = 0: the factors that transform leaves out.
var prescale = [8]float32{1, 1.387039845, 1.306562965, 1.175875602, 1, 0.785694958, 0.541196100, 0.275899379}

// DrawBlocks draws blocks side by side, and clears them. It leaves out all
// detail in those of low contrast, and returns the number of the others.
func DrawBlocks(pixels []byte, stride int, blocks []Block, steps *Steps) (detailed int) {
	if pixels = pixels[:7*stride+8*len(blocks)]; hasAVX2 {
		return drawBlocksAVX2(blocks, steps, &prescale, flatEnergy, pixels, stride)
	}
	for i := range blocks {
		b, corner := &blocks[i], pixels[8*i:]
		if isFlat(b, steps) {
			shades := uint64(shade(float32(b[0])*steps[0])) * 0x0101010101010101
			for y := range 8 {
				binary.LittleEndian.PutUint64(corner[y*stride:], shades)
			}
		} else {
			drawDetail(corner, stride, b, steps)
			detailed++
		}
		*b = Block{}
	}
	return detailed
}

func isFlat(b *Block, steps *Steps) bool {
	var energy float32
	for column := 0; column < len(b) && energy < flatEnergy; column += 8 {
		if [8]int16(b[column:]) == [8]int16{} {
			continue
		}
		for i := max(column, 1); i < column+8; i++ {
			v := float32(b[i]) * steps[i]
			energy += v * v
		}
	}
	return energy < flatEnergy
}

func drawDetail(pixels []byte, stride int, b *Block, steps *Steps) {
	var matrix, turned [64]float32
	for i, v := range b {
		matrix[i%8*8+i/8] = float32(v) * steps[i] * prescale[i/8] * prescale[i%8]
	}
	transform(&turned, &matrix)
	transform(&matrix, &turned)
	for y := range 8 {
		line := (*[8]uint8)(pixels[y*stride:])
		for x := range line {
			line[x] = shade(matrix[8*y+x])
		}
	}
}

func shade(timesEight float32) uint8 {
	return uint8(min(max(int32(timesEight*0.125+128.5), 0), 255))
}

// transform writes the inverse cosine transform of each row as a column, by the
// method of Arai, Agui and Nakajima.
func transform(out, in *[64]float32) {
	const root2 = 1.414213562
	for row := range 8 {
		c := (*[8]float32)(in[8*row:])
		sum04, difference04, sum26 := c[0]+c[4], c[0]-c[4], c[2]+c[6]
		turned26 := (c[2]-c[6])*root2 - sum26
		even0, even1, even2, even3 := sum04+sum26, difference04+turned26, difference04-turned26, sum04-sum26

		sum53, difference53, sum17, difference17 := c[5]+c[3], c[5]-c[3], c[1]+c[7], c[1]-c[7]
		shared := (difference53 + difference17) * 1.847759065
		odd0 := sum17 + sum53
		odd1 := shared - difference53*2.613125930 - odd0
		odd2 := (sum17-sum53)*root2 - odd1
		odd3 := shared - difference17*1.082392200 - odd2

		out[row], out[row+8], out[row+16], out[row+24] = even0+odd0, even1+odd1, even2+odd2, even3+odd3
		out[row+56], out[row+48], out[row+40], out[row+32] = even0-odd0, even1-odd1, even2-odd2, even3-odd3
	}
}
