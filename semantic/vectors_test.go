package semantic

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func packWords(t testing.TB, words string) []byte {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	var entries []Entry
	for word := range strings.FieldsSeq(words) {
		entries = append(entries, Entry{word, []float32{rng.Float32(), rng.Float32(), -rng.Float32()}, 0.5})
	}
	data, err := Pack(entries, true)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustOpen(t testing.TB, data []byte) *Vectors {
	t.Helper()
	v, err := OpenVectors(data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func spell(v *Vectors, text string, limit int) string {
	var tokens []string
	for _, id := range v.Tokens(nil, text, limit) {
		tokens = append(tokens, v.Token(id))
	}
	return strings.Join(tokens, " ")
}

const testWords = "0 ! € 🎁 a in pay konto sicherheit ##s ##in ##a 密码 密 请 пароль"

func TestTokens(t *testing.T) {
	v := mustOpen(t, packWords(t, testWords))
	for text, want := range map[string]string{
		"":                      "",
		"pay, in (konto).":      "pay in konto",
		"kontosicherheits":      "konto sicherheit ##s",
		"payin":                 "pay ##in",
		"pay 1.000,50€!!! 🎁️":   "pay 0 € ! 🎁",
		"555 0100 in 2.":        "0 in 0",
		"请的密码请请请请请":             "请 密码 请 请 请 请 请",
		"пароль\xff©zzz":        "пароль",
		"aaaaaaaaaaaaaaaaa pay": "a ##a ##a ##a ##a pay",
		"a1a2a3a4a5a6a7a8 pay":  "a 0 a 0 a pay",
	} {
		if got := spell(v, text, 100); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if got := spell(v, "pay kontosicherheit in", 2); got != "pay konto" {
		t.Errorf("a limit of 2 gives %q", got)
	}
	dst := make([]int32, 0, 10)
	if n := testing.AllocsPerRun(10, func() { v.Tokens(dst, "pay kontosicherheits 12!", 10) }); n != 0 {
		t.Errorf("Tokens allocates %v times", n)
	}
}

func TestKey(t *testing.T) {
	for _, c := range []struct {
		text  string
		inner bool
		want  string
	}{
		{"Größe", false, "grosse"}, {"ATENÇÃO", false, "atencao"}, {"hasło", false, "haslo"}, {"İş", false, "is"},
		{"Новый", false, "новый"}, {"パス", true, "パス"}, {"ão", true, "##ao"}, {"ción", true, "cion"},
		{"€", true, "€"}, {"e-mail", false, ""}, {"mp3", false, ""}, {"!!", false, ""},
	} {
		if got := Key(c.text, c.inner); got != c.want {
			t.Errorf("Key(%q, %v) = %q, want %q", c.text, c.inner, got, c.want)
		}
	}
}

func TestFromGloVe(t *testing.T) {
	data, err := FromGloVe(strings.NewReader("\uFEFFthe 3 4\r\n, 1 1\r\n\r\ncafé 0 -2\r\ncafe 9 9\r\n1999 1 0\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	v := mustOpen(t, data)
	if got := spell(v, "the cafes, cafe 7", 10); got != "the cafe 0" || v.Len() != 3 {
		t.Errorf("tokens are %q, of %d", got, v.Len())
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.005 }
	row := make([]float32, v.Dim())
	if v.Row(row, 0); !slices.EqualFunc(row, []float32{0.6, 0.8}, near) {
		t.Errorf("first row is %v", row)
	}
	x, y := 0.6*v.Weight(0), 0.8*v.Weight(0)-v.Weight(1)
	length := float32(math.Hypot(float64(x), float64(y)))
	if got := v.Embed([]int32{0, 1}); !slices.EqualFunc(got, []float32{x / length, y / length}, near) {
		t.Errorf("embedding is %v", got)
	}
	if got := v.Embed(nil); !slices.Equal(got, []float32{0, 0}) {
		t.Errorf("embedding of nothing is %v", got)
	}
	for _, bad := range []string{"", "a 1 x", "a 1 2\nb 1", "a 1 NaN", "a\nb"} {
		if _, err := FromGloVe(strings.NewReader(bad)); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

// resealed gives a changed file a correct checksum, to reach the checks behind it.
func resealed(data []byte) []byte {
	body := data[: len(data)-crc32.Size : len(data)-crc32.Size]
	return binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}

func TestDamagedVectorsAreRefusedOrUsable(t *testing.T) {
	good := packWords(t, testWords)
	for i := range len(good) - crc32.Size {
		for _, flip := range []byte{0x01, 0x40, 0xff} {
			data := slices.Clone(good)
			data[i] ^= flip
			if _, err := OpenVectors(data); err == nil {
				t.Fatalf("a change at byte %d passed the checksum", i)
			}
			v, err := OpenVectors(resealed(data))
			if err != nil {
				continue
			}
			if e := v.Embed(v.Tokens(nil, testWords+" payins unknown", 100)); math.IsNaN(float64(e[0])) {
				t.Fatalf("a change at byte %d gives %v", i, e)
			}
		}
	}
}

func FuzzTokens(f *testing.F) {
	v := mustOpen(f, packWords(f, testWords))
	f.Add(strings.Repeat("pay, kontos1 ", 40), uint8(99))
	f.Add("pay 1.000,50€ kontos 请密码\xe5\xaf", uint8(6))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		all := v.Tokens(nil, text, math.MaxInt32)
		if got := v.Tokens(nil, text, int(limit)); !slices.Equal(got, all[:min(len(all), int(limit))]) {
			t.Errorf("limit %d gives %v, which is not the start of %v", limit, got, all)
		}
		ids, ends := v.PlacedTokens(text, math.MaxInt32)
		if !slices.Equal(ids, all) || len(ends) != len(ids) || !slices.IsSorted(ends) {
			t.Fatalf("%v ends at %v, and is not %v", ids, ends, all)
		}
		for i, id := range ids {
			if spelling := strings.TrimPrefix(v.Token(id), innerPrefix); spelling != Number && !strings.HasSuffix(text[:ends[i]], spelling) {
				t.Errorf("%q does not end at %d", spelling, ends[i])
			}
		}
	})
}
