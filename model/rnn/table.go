package rnn

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/phishgate/phishgate/model/kernel"
)

// table holds the features' vectors: exact in training, and as signed bytes with one
// scale once saved, so that a large table is used in place from the model file.
type table struct {
	exact kernel.Matrix
	bytes []byte
	scale float32
}

// add adds the features' vectors to sum.
func (t *table) add(sum []float32, features []int32) {
	if len(features) == 0 {
		return
	}
	weight := featureWeight(len(features))
	if t.bytes == nil {
		for _, feature := range features {
			kernel.Axpy(weight, t.exact.Row(int(feature)), sum)
		}
		return
	}
	// A few columns at a time, the loop is so short that many rows are fetched from memory at once.
	j := 0
	for ; j+4 <= len(sum); j += 4 {
		for i, total := range fourTotals(t.bytes[j:], len(sum), features) {
			sum[j+i] += weight * t.scale * float32(total)
		}
	}
	for ; j < len(sum); j++ {
		total := 0
		for _, feature := range features {
			total += int(int8(t.bytes[int(feature)*len(sum)+j]))
		}
		sum[j] += weight * t.scale * float32(total)
	}
}

// fourTotals adds up the first four columns of some rows. With 128 added to each
// value, two columns share a word, in which each has 16 bits: room for 257 rows.
func fourTotals(bytes []byte, stride int, rows []int32) (totals [4]int) {
	for chunk := range slices.Chunk(rows, 257) {
		var even, odd uint32
		for _, row := range chunk {
			word := binary.LittleEndian.Uint32(bytes[int(row)*stride:]) ^ 0x80808080
			even, odd = even+word&0x00ff00ff, odd+word>>8&0x00ff00ff
		}
		for i, total := range [...]uint32{even & 0xffff, odd & 0xffff, even >> 16, odd >> 16} {
			totals[i] += int(total) - 128*len(chunk)
		}
	}
	return totals
}

// featureWeight keeps the sum of many features on the scale of a few.
func featureWeight(count int) float32 { return float32(1 / math.Sqrt(float64(count))) }
