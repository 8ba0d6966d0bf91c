package markup

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestTextAgreesWithOneCharacterAtATime(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split("a|Z|@|[|`|{|~|plain words|longerthaneight| | |         |\n|\r\n|\t|\x00|\x1f|\x7f|é|©|…|日|\u0085|\u00a0|\u034f|\u1680|\u2003|\u200c|\u3000", "|"))
	for range 50 {
		rapid.Check(t, func(t *rapid.T) {
			text, keepLines := strings.Join(rapid.SliceOfN(piece, 0, 20).Draw(t, "text"), ""), rapid.Bool().Draw(t, "lines")
			want, pending, letters := "", "", 0
			for _, r := range text {
				switch {
				case r == 0:
				case r == '\n' && keepLines:
					pending = "\n"
				case r < ' ' || r == 0x7f || unicode.IsSpace(r):
					pending = cmp.Or(pending, " ")
				default:
					want, pending = want+pending+string(r), ""
				}
				if unicode.IsLetter(r) {
					letters++
				}
			}
			var got textBuilder
			if got.write(text, keepLines); got.text.String() != strings.TrimSpace(want) || countLetters(text) != letters {
				t.Fatalf("got %q with %d letters, want %q with %d", got.text.String(), countLetters(text), want, letters)
			}
		})
	}
}

func TestAKeyCountsInAnyCaseAndWithSpaceAroundIt(t *testing.T) {
	for key := range strings.FieldsSeq(keys) {
		var want style
		if want.apply(key, "0"); want == (style{}) && !strings.HasPrefix(key, "min") {
			t.Errorf("%s has no effect", key)
		}
		for _, written := range []string{key, strings.ToUpper(key), "\n " + key + "\t ", "\v" + key, "\u00a0" + key + "\u2003"} {
			if got, _ := parseStyle("padding:0;" + written + ": 0 "); got != want {
				t.Errorf("%q gave %+v, want %+v", written, got, want)
			}
		}
	}
}

func TestMoreTagsAndStylesThanAreRemembered(t *testing.T) {
	var source strings.Builder
	const elements = 1000
	for i := range elements {
		fmt.Fprintf(&source, `<x%d style="top:%[1]dpx;display:%s">%s</x%[1]d>`, i, [...]string{"none", "block"}[i%2], [...]string{"h", "v"}[i%2])
	}
	doc := Read(source.String(), Options{MaxTags: 2 * elements})
	if doc.Text != strings.TrimSpace(strings.Repeat("v\n", elements/2)) || strings.Count(doc.HiddenText, "h") != elements/2 {
		t.Errorf("shows %q and hides %q", doc.Text, doc.HiddenText)
	}
}
