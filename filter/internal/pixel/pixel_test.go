package pixel

import (
	"bytes"
	"image"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// agree gives the same random numbers to a function with and without AVX2, and compares what it returns.
func agree(t *testing.T, run func(*rand.Rand) any) {
	t.Helper()
	if !hasAVX2 {
		t.Skip("only the portable code runs here")
	}
	defer func() { hasAVX2 = true }()
	for seed := range uint64(5000) {
		hasAVX2 = true
		got := run(rand.New(rand.NewPCG(seed, 0)))
		hasAVX2 = false
		if want := run(rand.New(rand.NewPCG(seed, 0))); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

// wander returns bytes with flat stretches, slopes and jumps.
func wander(random *rand.Rand, n int) []byte {
	line, v := make([]byte, n), random.IntN(256)
	reach, calm := 1+random.IntN(1<<random.IntN(9)), 1<<random.IntN(7)
	for i := range line {
		if random.IntN(calm) == 0 {
			v = min(max(v+random.IntN(2*reach+1)-reach, 0), 255)
		}
		line[i] = byte(v)
	}
	return line
}

func TestEdgesLieHalfwayBetweenExtremes(t *testing.T) {
	line := []byte{200, 200, 180, 90, 0, 48, 0, 10, 60, 140, 255, 250}
	if got, want := new(Edges).Find(line), []int32{0, 3, 9, 12}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEdgesAgree(t *testing.T) {
	var edges Edges
	agree(t, func(random *rand.Rand) any {
		n := 1 + random.IntN(400)
		return slices.Clone(edges.Find(wander(random, n+random.IntN(2*Slack))[:n]))
	})
}

func TestBlocksAgree(t *testing.T) {
	agree(t, func(random *rand.Rand) any {
		var steps Steps
		largest := 1 << random.IntN(17)
		for i := range steps {
			steps[i] = float32(random.IntN(largest))
		}
		blocks := make([]Block, random.IntN(5))
		for i := range blocks {
			for range 1 << random.IntN(7) {
				blocks[i][random.IntN(1+random.IntN(64))] = int16(random.Uint32()) >> random.IntN(16)
			}
		}
		stride := 8*len(blocks) + random.IntN(9)
		pixels := wander(random, 9*stride)
		return []any{DrawBlocks(pixels, stride, blocks, &steps), pixels, blocks}
	})
}

func TestAPlaneShowsNothingOfAnEarlierOne(t *testing.T) {
	for side := 40; side > 0; side-- {
		bounds := image.Rect(0, 0, side, 1+side%7)
		plane := NewPlane(bounds)
		if !reflect.DeepEqual(plane, image.NewGray(bounds)) {
			t.Fatalf("got %v", plane)
		}
		copy(plane.Pix, bytes.Repeat([]byte{9}, len(plane.Pix)))
		Release(plane)
	}
}

func TestRowsAgree(t *testing.T) {
	for name, change := range map[string]func(row, other []byte, size int){
		"AddAbove": func(row, above []byte, _ int) { AddAbove(row, above) },
		"AddLeft":  func(row, _ []byte, size int) { AddLeft(row, size) },
		"GreyRGB":  func(row, rgb []byte, _ int) { GreyRGB(row, rgb) },
		"GreyRGBA": func(row, rgba []byte, _ int) { GreyRGBA(row, rgba) },
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, func(random *rand.Rand) any {
				n := random.IntN(150)
				row := append(wander(random, n), bytes.Repeat([]byte{7}, 32)...) // to show a write past the end
				change(row[:n], wander(random, 4*n), 1+random.IntN(10))
				return row
			})
		})
	}
}
