package inflate_test

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/phishgate/phishgate/filter/internal/inflate"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

// sample has common and rare bytes, and repeats of every length and distance.
func sample(random *rand.Rand, size int) (data []byte) {
	rarity, repeats := 1+30*random.Float64(), random.Float64()/2
	for len(data) < size {
		if len(data) == 0 || random.Float64() > repeats {
			data = append(data, byte(random.ExpFloat64()*rarity))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(17)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data
}

// pack writes stored, fixed, dynamic and empty blocks.
func pack(random *rand.Rand, data []byte) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, random.IntN(12)-2)
	for piece := range slices.Chunk(data, 1+len(data)>>random.IntN(6)) {
		_, _ = w.Write(piece)
		if random.IntN(2) == 0 {
			_ = w.Flush()
		}
	}
	_ = w.Close()
	return packed.Bytes()
}

var reader inflate.Reader

func unpack(source io.Reader) ([]byte, error) {
	reader.Reset(source)
	return io.ReadAll(&reader)
}

func TestUnpacksWhatWasPacked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		want := sample(random, random.IntN(1<<random.IntN(21)))
		var source io.Reader = bytes.NewReader(pack(random, want))
		if i%4 == 0 {
			source = iotest.DataErrReader(iotest.OneByteReader(source))
		}
		if got, err := unpack(source); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("stream %d: %d bytes of %d: %v", i, len(got), len(want), err)
		}
	}
}

func agreeWithLibrary(t *testing.T, packed []byte) {
	want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	got, err := unpack(bytes.NewReader(packed))
	if errors.Is(wantErr, io.ErrUnexpectedEOF) { // the library may leave the last symbols unread
		got = got[:min(len(got), len(want))]
	}
	if (err == nil) != (wantErr == nil) || !bytes.Equal(got, want) {
		t.Fatalf("%x: %d bytes and %v, want %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamagedStreamsAreReadAsFarAsTheyGo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		whole := sample(random, random.IntN(3000))
		packed := pack(random, whole)
		for range 50 {
			at := random.IntN(min(len(packed), 2<<random.IntN(12)))
			if got, err := unpack(bytes.NewReader(packed[:at])); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(whole, got) {
				t.Fatalf("%x gave %x and %v", packed[:at], got, err)
			}
			agreeWithLibrary(t, packed[:at])
			damaged := slices.Clone(packed)
			damaged[at] ^= 1 << random.IntN(8)
			agreeWithLibrary(t, damaged)
		}
	}
}

func TestTheSourcesErrorIsPassedOn(t *testing.T) {
	if _, err := unpack(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 30 {
		f.Add(pack(random, sample(random, i*i*i/8)))
	}
	f.Fuzz(func(t *testing.T, packed []byte) { agreeWithLibrary(t, packed[:min(len(packed), 8<<10)]) })
}

// BenchmarkReader shows what this package gains over compress/flate.
func BenchmarkReader(b *testing.B) {
	picture := testmail.PNG(testmail.Screenshot(1280, 720, testmail.Photo(300, 200, 1)))
	var packed []byte
	for _, chunk := range bytes.Split(picture, []byte("IDAT"))[1:] {
		packed = append(packed, chunk[:len(chunk)-8]...) // up to the checksum and the next length
	}
	for name, open := range map[string]func(io.Reader) io.Reader{
		"inflate":        func(r io.Reader) io.Reader { reader.Reset(r); return &reader },
		"compress/flate": func(r io.Reader) io.Reader { return flate.NewReader(r) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := io.Copy(io.Discard, open(bytes.NewReader(packed[2:]))); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
