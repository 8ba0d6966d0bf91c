package message

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"
	"pgregory.net/rapid"
)

// madeOf draws texts from some pieces, which are separated by |.
func madeOf(pieces string, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Split(pieces, "|")), 0, most), func(s []string) string { return strings.Join(s, "") })
}

func TestFieldsAgreeWithGoMessage(t *testing.T) {
	value := madeOf("a|b c|:| |\t|\r|\xff|\n |\r\n\t|\r\n  \r\n ", 8)
	for range 20 {
		rapid.Check(t, func(t *rapid.T) {
			var raw string
			for range rapid.IntRange(1, 5).Draw(t, "fields") {
				raw += rapid.StringMatching(`(To|to|TO|X-To|Cc)[ \t]?:`).Draw(t, "name") + value.Draw(t, "value") + rapid.StringMatching(`\r?\n`).Draw(t, "end")
			}
			raw = strings.TrimSuffix(raw, "\n") + rapid.SampledFrom([]string{"", "\n", "\n\r\nTo: body"}).Draw(t, "rest")
			got := newParser(len(raw)).split([]byte(raw), place{}).header
			want, _ := textproto.ReadHeader(bufio.NewReader(strings.NewReader(raw)))
			if len(got) != want.Len() || !slices.Equal(got.Values("To"), want.Values("To")) || got.Get("Cc") != want.Get("Cc") {
				t.Fatalf("%q gave %q, want %q", raw, got, want.Map())
			}
		})
	}
}

func TestEscapesAreDecodedWhereverTheyStand(t *testing.T) {
	text := madeOf("=|=|%|3|D|f|g|<|abcdefg| |\t|\r|\n|\r\n|\xbd", 30)
	for mark, pattern := range map[byte]string{'=': `=([[:xdigit:]]{2}|[ \t\r]*(\n|$))`, '%': `%[[:xdigit:]]{2}`} {
		escape := regexp.MustCompile(pattern)
		for range 20 {
			rapid.Check(t, func(t *rapid.T) {
				encoded := []byte(text.Draw(t, "text"))
				want := escape.ReplaceAllFunc(encoded, func(found []byte) []byte {
					if c, err := strconv.ParseUint(string(found[1:]), 16, 8); err == nil {
						return []byte{byte(c)}
					}
					return nil
				})
				if got := decodeEscapes(encoded, mark); !bytes.Equal(got, want) {
					t.Fatalf("%q gave %q, want %q", encoded, got, want)
				}
			})
		}
	}
}

func TestConversionAgreesWithTheCharsetsDecoder(t *testing.T) {
	text := madeOf("a|abcdefgh|~|\\|\x00|\x1b$B|\xe9|é|\xef\xbb\xbf|\xff\xfe", 6)
	labels := rapid.SampledFrom(strings.Fields("iso-8859-1 iso-8859-8-i windows-1251 windows-874 ascii utf8 utf-16 iso-2022-jp shift_jis none"))
	for range 20 {
		rapid.Check(t, func(t *rapid.T) {
			data, label := []byte(text.Draw(t, "text")), labels.Draw(t, "label")
			encoding, _, _ := charset.DetermineEncoding(data, "text/html; charset="+label)
			decoded, _ := encoding.NewDecoder().Bytes(data)
			want := strings.TrimPrefix(strings.ToValidUTF8(string(decoded), "\uFFFD"), byteOrderMark)
			got := toText(data, label)
			if clear(data); got != want { // the text must not depend on the caller's bytes
				t.Fatalf("got %q, want %q", got, want)
			}
		})
	}
}
