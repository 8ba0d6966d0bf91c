// Package semantic measures what a text means: static token vectors, the
// embedding of a text, and a detector that compares that embedding with
// keywords that k-means picked from phishing mail.
package semantic

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/phishgate/phishgate/model/kernel"
	"github.com/phishgate/phishgate/model/weights"
)

const vectorsKind = "vectors"

// An entry is three little-endian words for each token.
const (
	entryEnd    = 0 // where the token's spelling ends in Vectors.spellings
	entryScale  = 4 // what makes the int8 row a unit vector
	entryWeight = 8
	entrySize   = 12
)

type vectorsLayout struct {
	Dim int `json:"dim"`
	// Pieces says that an unknown word is spelled with shorter tokens rather than skipped.
	Pieces bool `json:"pieces"`
}

// Vectors maps tokens to directions. It reads the bytes of its file in place,
// so an embedded table costs no heap. It is safe for concurrent use.
type Vectors struct {
	layout    vectorsLayout
	spellings []byte
	entries   []byte
	slots     []byte
	rows      []int8
	number    int32
	checksum  uint32
}

// OpenVectors reads a file made by Pack or FromGloVe, and keeps referring to data.
func OpenVectors(data []byte) (*Vectors, error) {
	f, err := weights.Open(data, vectorsKind)
	if err != nil {
		return nil, fmt.Errorf("token vectors: %w", err)
	}
	v := &Vectors{
		layout:    weights.Record[vectorsLayout](f, "layout"),
		spellings: f.Bytes("spellings"),
		entries:   f.Bytes("entries"),
		slots:     f.Bytes("slots"),
		rows:      f.Int8s("rows"),
	}
	if err := errors.Join(f.Err(), v.check()); err != nil {
		return nil, fmt.Errorf("token vectors: %w", err)
	}
	v.number, v.checksum = v.ID(Number), binary.LittleEndian.Uint32(data[len(data)-crc32.Size:])
	return v, nil
}

// check proves what the accessors assume, so that they need no error paths.
func (v *Vectors) check() error {
	dim := v.Dim()
	if dim < 1 || dim > maxDim || len(v.entries)%entrySize != 0 || len(v.rows) != v.Len()*dim {
		return errors.New("the tables disagree in size")
	}
	var start uint32
	for id := range int32(v.Len()) {
		end := v.field(id, entryEnd)
		scale, weight := math.Float32frombits(v.field(id, entryScale)), v.Weight(id)
		inRange := scale >= 0 && scale <= 1 && weight >= 0 && weight <= 1 // false for NaN
		if end < start || int(end) > len(v.spellings) || !inRange {
			return fmt.Errorf("entry %d is damaged", id)
		}
		start = end
	}
	return v.checkSlots()
}

func (v *Vectors) field(id int32, offset int) uint32 {
	return binary.LittleEndian.Uint32(v.entries[int(id)*entrySize+offset:])
}

func (v *Vectors) spelling(id int32) []byte {
	var start uint32
	if id > 0 {
		start = v.field(id-1, entryEnd)
	}
	return v.spellings[start:v.field(id, entryEnd)]
}

// Bytes returns a token's direction as it is stored, and the scale that gives it unit length.
func (v *Vectors) Bytes(id int32) (values []int8, scale float32) {
	dim := v.Dim()
	return v.rows[int(id)*dim:][:dim], math.Float32frombits(v.field(id, entryScale))
}

// Checksum tells tables apart. A model that was trained on one is useless with any other.
func (v *Vectors) Checksum() uint32 { return v.checksum }

// Dim is the length of a vector.
func (v *Vectors) Dim() int { return v.layout.Dim }

// Len is the number of tokens. Their ids run from 0 to Len-1.
func (v *Vectors) Len() int { return len(v.entries) / entrySize }

// Token returns a token's spelling. A short piece from inside a word starts with "##".
func (v *Vectors) Token(id int32) string { return string(v.spelling(id)) }

// Row writes a token's direction, of unit length, to dst[:Dim].
func (v *Vectors) Row(dst []float32, id int32) {
	values, scale := v.Bytes(id)
	dst = dst[:len(values)]
	clear(dst)
	kernel.AxpyInt8(scale, values, dst)
}

// Weight says, from 0 to 1, how much a token tells about the meaning of a text:
// little for articles and word endings, much for rare whole words.
func (v *Vectors) Weight(id int32) float32 { return math.Float32frombits(v.field(id, entryWeight)) }

// Embed returns the weighted mean of the tokens' directions, at unit length.
// It is all zeros if there are no tokens.
func (v *Vectors) Embed(ids []int32) []float32 {
	sum := make([]float32, v.Dim())
	v.addDirections(sum, ids)
	normalise(sum)
	return sum
}

// EmbedStarts returns a row for each count, with the embedding of so many of the first tokens. The counts must not fall.
func (v *Vectors) EmbedStarts(ids []int32, counts []int) kernel.Matrix {
	sums, from := kernel.New(len(counts), v.Dim()), 0
	for i, count := range counts {
		copy(sums.Row(i), sums.Row(max(i-1, 0)))
		v.addDirections(sums.Row(i), ids[from:count])
		from = count
	}
	for i := range counts {
		normalise(sums.Row(i))
	}
	return sums
}

func (v *Vectors) addDirections(sum []float32, ids []int32) {
	for _, id := range ids {
		values, scale := v.Bytes(id)
		kernel.AxpyInt8(scale*v.Weight(id), values, sum)
	}
}

// normalise scales x to unit length, unless it is zero.
func normalise(x []float32) {
	if squares := kernel.Dot(x, x); squares > 0 {
		kernel.Scale(float32(1/math.Sqrt(float64(squares))), x)
	}
}
