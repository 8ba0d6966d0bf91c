package fold

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestText(t *testing.T) {
	for _, c := range []struct {
		in, want string
		disguise Disguise
	}{
		{"Bestätigen  Sie\nIhre GRÖSSE, Straße!", "bestatigen sie ihre grosse, strasse!", Disguise{}},
		{"see https://a.example/x or <me@b.example> at 5 @ 10.50", "see or at 5 @ 10.50", Disguise{}},
		{"pass\u200bword ex\u2060pi\u200dred", "password expired", Disguise{Split: 2}},
		{"Dаtа lоss in your Іnbox", "data loss in your inbox", Disguise{LookAlike: 3}},
		{"ᴠᴇʀɪꜰʏ 𝐧𝐨𝐰", "verify now", Disguise{Styled: 2}},
		// Honest uses of the same characters.
		{"Ver\u00adsand\u00adkosten", "versandkosten", Disguise{}},
		{"Sale \u200c \u200c \u034f ends", "sale ends", Disguise{}},
		{"Ваш PDF-файл готов", "ваш pdf-файл готов", Disguise{}},
		{"took 5 μs", "took 5 μs", Disguise{}},
		{"Amazonでの注文", "amazonでの注文", Disguise{}},
		{"می\u200cخواهم", "میخواهم", Disguise{}},
		{"👩\u200d💻", "👩💻", Disguise{}},
	} {
		if got, disguise := Text(c.in, 1000); got != c.want || disguise != c.disguise {
			t.Errorf("Text(%q) = %q, %+v; want %q, %+v", c.in, got, disguise, c.want, c.disguise)
		}
	}
}

func TestNameKeepsAddresses(t *testing.T) {
	if got, _ := Name(" Café\tBilling@Shop.example "); got != "cafe billing@shop.example" {
		t.Errorf("got %q", got)
	}
}

func TestInvisibleCharactersChangeNoLatinText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := []rune(rapid.StringMatching(`[a-zA-Zäéß ,!]{1,40}`).Draw(t, "text"))
		at := rapid.IntRange(0, len(plain)).Draw(t, "at")
		mark := rapid.SampledFrom([]string{"\u200b", "\u200c", "\ufeff", "\u00ad", "\U000e0041"}).Draw(t, "mark")
		want, _ := Text(string(plain), 1000)
		if got, _ := Text(string(plain[:at])+mark+string(plain[at:]), 1000); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestPlainWordsAreFoldedLikeAnyOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringMatching(`([aZé.@\x01 \n\t\x{a0}]|www\.|://){0,30}`).Draw(t, "text")
		limit := rapid.IntRange(1, 40).Draw(t, "limit")
		var want []byte
		for _, word := range strings.Fields(s) {
			if len(want) < limit && !isAddress(word) {
				want = append(appendWord(want, word, len(want)+limit, new(Disguise)), ' ')
			}
		}
		got, _ := Text(s, limit)
		if added := Append([]byte("head"), s, limit, new(Disguise)); got != strings.TrimSuffix(string(want), " ") || string(added) != strings.TrimSuffix("head "+got, " ") {
			t.Fatalf("got %q and %q, want %q", got, added, want)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("Dаtа ᴠᴇʀ\u200bɪꜰʏ ﷺ a@b.c")
	f.Add(strings.Repeat("é", 5000))
	f.Fuzz(func(t *testing.T, s string) {
		const limit = 100
		// One ligature can stand for 33 bytes.
		if got, _ := Text(strings.ToValidUTF8(s, ""), limit); !utf8.ValidString(got) || len(got) > 30*limit {
			t.Fatalf("%d bytes: %q", len(got), got)
		}
	})
}
