package jpegluma_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/phishgate/phishgate/filter/internal/jpegluma"
	"github.com/phishgate/phishgate/filter/internal/quota/quotatest"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

// The files in testdata were written by libjpeg, since image/jpeg cannot write their kinds.
func samples(t testing.TB) map[string][]byte {
	code := testmail.QR("https://parcel.example/track", 3)
	samples := map[string][]byte{"grey": testmail.JPEG(code), "colour": testmail.JPEG(testmail.Screenshot(203, 181, code))}
	for _, name := range []string{"progressive", "restarts"} {
		data, err := os.ReadFile("testdata/" + name + ".jpg")
		if err != nil {
			t.Fatal(err)
		}
		samples[name] = data
	}
	return samples
}

func TestAgreesWithImageJPEG(t *testing.T) {
	for name, data := range samples(t) {
		want, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		if colour, ok := want.(*image.YCbCr); ok {
			want = &image.Gray{Pix: colour.Y, Stride: colour.YStride, Rect: colour.Rect}
		}
		size := want.Bounds().Size()
		got, err := jpegluma.Decode(data, size.X, size.Y, quotatest.Plenty())
		if err != nil || got.Rect != want.Bounds() {
			t.Fatalf("%s: %v", name, err)
		}
		total := 0
		for i := range size.X * size.Y {
			d := int(got.GrayAt(i%size.X, i/size.X).Y) - int(want.(*image.Gray).GrayAt(i%size.X, i/size.X).Y)
			total += max(d, -d)
		}
		limit := 1.0
		if name == "progressive" { // the low bits are left out
			limit = 20
		}
		if mean := float64(total) / float64(size.X*size.Y); mean > limit {
			t.Errorf("%s: pixels differ by %.1f on average", name, mean)
		}
	}
}

// Noise has detail in every block. At high quality it also has the longest codes, and many bytes of 0xff.
func TestEveryPixelOfNoiseAgreesWithImageJPEG(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 40 {
		noise := image.NewRGBA(image.Rect(0, 0, 8+8*random.IntN(30), 8+8*random.IntN(30)))
		_, _ = source.Read(noise.Pix)
		var file bytes.Buffer
		quality := 100 - random.IntN(1+random.IntN(50))
		if err := jpeg.Encode(&file, noise, &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		width, height := noise.Rect.Dx(), noise.Rect.Dy()
		got, err := jpegluma.Decode(file.Bytes(), width, height, quotatest.Plenty())
		want, wantErr := jpeg.Decode(&file)
		if err != nil || wantErr != nil {
			t.Fatal(err, wantErr)
		}
		for i := range width * height {
			x, y := i%width, i/width
			if d := int(got.GrayAt(x, y).Y) - int(want.(*image.YCbCr).YCbCrAt(x, y).Y); d < -2 || d > 2 {
				t.Fatalf("%d×%d at quality %d: pixel %d, %d is off by %d", width, height, quality, x, y, d)
			}
		}
	}
}

func TestSizeMustBeTheOneThatWasChecked(t *testing.T) {
	if _, err := jpegluma.Decode(samples(t)["grey"], 10, 10, quotatest.Plenty()); err == nil {
		t.Error("an image of another size was decoded")
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := jpeg.DecodeConfig(bytes.NewReader(data))
		if err != nil || config.Width*config.Height > 1<<18 {
			return
		}
		if img, err := jpegluma.Decode(data, config.Width, config.Height, quotatest.Plenty()); err == nil && img.Rect.Dx() != config.Width {
			t.Errorf("width %d, want %d", img.Rect.Dx(), config.Width)
		}
	})
}

// BenchmarkDecode shows what this package gains over image/jpeg.
func BenchmarkDecode(b *testing.B) {
	const width, height = 4032, 3024
	data := testmail.JPEG(testmail.Photo(width, height, 1))
	b.Run("jpegluma", func(b *testing.B) {
		for b.Loop() {
			_, _ = jpegluma.Decode(data, width, height, quotatest.Plenty())
		}
	})
	b.Run("image/jpeg", func(b *testing.B) {
		for b.Loop() {
			_, _ = jpeg.Decode(bytes.NewReader(data))
		}
	})
}
