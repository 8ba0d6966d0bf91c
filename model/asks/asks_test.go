package asks

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// vectors gives each of a few tokens a direction of its own.
type vectors struct{ checksum uint32 }

const tokenCount = 16

func (vectors) Dim() int             { return tokenCount }
func (vectors) Len() int             { return tokenCount }
func (v vectors) Checksum() uint32   { return v.checksum }
func (vectors) Weight(int32) float32 { return 1 }
func (vectors) Bytes(token int32) ([]int8, float32) {
	values := make([]int8, tokenCount)
	values[token] = 1
	return values, 1
}

// Tokens 0 and 1 make the two requests, and the rest are filler.
func filler(rng *rand.Rand, n int) []int32 {
	tokens := make([]int32, n)
	for i := range tokens {
		tokens[i] = 2 + rng.Int32N(tokenCount-2)
	}
	return tokens
}

func TestARequestIsLearnedWithoutItsPlaceAndFoundAnywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var examples []Example
	for range 900 {
		e := Example{Tokens: filler(rng, 60)}
		for token, ask := range []Ask{Pay, Call} {
			if rng.IntN(3) == 0 {
				e.Tokens[30*token+rng.IntN(30)], e.Asks = int32(token), append(e.Asks, ask)
			}
		}
		examples = append(examples, e)
	}
	data := Train(vectors{}, examples, 1, func(int, int) {}).Marshal(vectors{})
	m, err := Open(data, vectors{})
	if err != nil {
		t.Fatal(err)
	}
	for _, before := range []int{0, 39, 150, 300} {
		found := m.Find(slices.Concat(filler(rng, before), []int32{0}, filler(rng, 200)))
		if found[Pay] < 0.5 || found[Call] >= 0.5 {
			t.Errorf("a request to pay after %d tokens gives %.2f", before, found)
		}
	}
	if found := m.Find(filler(rng, 300), nil); found.Highest() >= 0.5 {
		t.Errorf("no request gives %.2f", found)
	}
	if found := m.Find([]int32{0, 2}, []int32{3, 1}); min(found[Pay], found[Call]) < 0.5 {
		t.Errorf("a request in each of two texts gives %.2f", found)
	}
	if _, err := Open(data, vectors{checksum: 1}); !errors.Is(err, ErrOtherVectors) {
		t.Errorf("other vectors give %v", err)
	}
}
