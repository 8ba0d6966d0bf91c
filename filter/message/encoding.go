package message

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/net/html/charset"
)

const byteOrderMark = "\uFEFF"

// toText converts text to UTF-8 as a browser would, given the declared charset.
func toText(data []byte, label string) string { return convert(data, label, false) }

// validText is toText for a string in no declared charset.
func validText(s string) string {
	if utf8.ValidString(s) {
		return strings.TrimPrefix(s, byteOrderMark)
	}
	return toText([]byte(s), "")
}

// convert is toText. If data is spare, nothing will write to it again, and the text may be made of it without a copy.
func convert(data []byte, label string, spare bool) string {
	// Valid UTF-8 needs no converting. Browsers would read ASCII as Windows-1252, but mail clients do not.
	if !isUTF8(label) || !utf8.Valid(data) {
		encoding, name, _ := charset.DetermineEncoding(data, `text/html; charset="`+label+`"`)
		if extendsASCII := strings.HasPrefix(name, "windows-") || strings.HasPrefix(name, "iso-8859-"); !extendsASCII || !isASCII(data) {
			data, _ = encoding.NewDecoder().Bytes(data) // decoders replace what they cannot read
			if spare = true; !utf8.Valid(data) {
				data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
			}
		}
	}
	if data = bytes.TrimPrefix(data, []byte(byteOrderMark)); spare {
		return unsafe.String(unsafe.SliceData(data), len(data))
	}
	return string(data)
}

func isUTF8(label string) bool { return label == "" || label == "utf-8" || label == "us-ascii" }

func isASCII(data []byte) bool {
	var all uint64
	for ; len(data) >= 8; data = data[8:] {
		all |= binary.LittleEndian.Uint64(data)
	}
	for _, c := range data {
		all |= uint64(c)
	}
	return all&0x8080808080808080 == 0
}

func isKnownCharset(label string) bool {
	if isUTF8(label) {
		return true
	}
	encoding, _ := charset.Lookup(label)
	return encoding != nil
}

// decodeTransfer undoes a Content-Transfer-Encoding, and reports whether it was known and intact.
func decodeTransfer(body []byte, encoding string) (data []byte, intact bool) {
	switch encoding = strings.ToLower(strings.Trim(encoding, `"; `)); {
	case strings.HasPrefix(encoding, "base64"):
		return decodeBase64(body)
	case strings.HasPrefix(encoding, "quoted-printable"):
		return decodeEscapes(body, '='), true
	}
	switch encoding {
	case "x-uuencode", "uuencode", "x-uue", "uue":
		if _, f, _, found := cutUuencoded(body); found {
			return f.data, true
		}
	case "", "7bit", "8bit", "binary", "7-bit", "8-bit":
		return body, true
	}
	return body, false
}

// decodeBase64 skips bytes outside the alphabet and starts afresh after padding (RFC 2045, 6.8).
func decodeBase64(text []byte) (data []byte, intact bool) {
	data = make([]byte, base64.RawStdEncoding.DecodedLen(len(text))+2)
	n, err := base64.StdEncoding.Decode(data, text)
	if err == nil {
		return data[:n], true
	}
	data, intact = data[:0], true
	var pending, count uint
	for _, c := range text {
		var value byte
		switch {
		case 'A' <= c && c <= 'Z':
			value = c - 'A'
		case 'a' <= c && c <= 'z':
			value = c - 'a' + 26
		case '0' <= c && c <= '9':
			value = c - '0' + 52
		case c == '+':
			value = 62
		case c == '/':
			value = 63
		case c == '=':
			count = 0
			continue
		default:
			intact = intact && c <= ' '
			continue
		}
		pending, count = pending<<6|uint(value), count+6
		if count >= 8 {
			count -= 8
			data = append(data, byte(pending>>count))
		}
	}
	return data, intact
}

// decodeEscapes decodes quoted-printable, whose mark is =, or percent escapes.
// A broken escape stays as it is.
func decodeEscapes(text []byte, mark byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data, n := make([]byte, len(text)), 0
	for i := 0; i < len(text); {
		// Marks stand so close that copying a word at a time beats a search and a copy for each.
		for i+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			binary.LittleEndian.PutUint64(data[n:], word)
			word ^= ones * uint64(mark)
			if marks := (word - ones) &^ word & highs; marks != 0 {
				before := bits.TrailingZeros64(marks) / 8
				i, n = i+before, n+before
				break
			}
			i, n = i+8, n+8
		}
		if i == len(text) {
			break
		}
		c := text[i]
		if i++; c == mark {
			if i+1 < len(text) && hexValues[text[i]]|hexValues[text[i+1]] < 16 {
				c, i = hexValues[text[i]]<<4|hexValues[text[i+1]], i+2
			} else if mark == '=' {
				end := i
				for end < len(text) && (text[end] == ' ' || text[end] == '\t' || text[end] == '\r') {
					end++
				}
				if end == len(text) || text[end] == '\n' { // a soft line break
					i = end + 1
					continue
				}
			}
		}
		data[n] = c
		n++
	}
	return data[:n]
}

// hexValues has 16 for a byte that is not a hexadecimal digit.
var hexValues = func() (table [256]byte) {
	for c := range table {
		table[c] = 16
	}
	for value := range byte(16) {
		table["0123456789abcdef"[value]], table["0123456789ABCDEF"[value]] = value, value
	}
	return table
}()

// decodeDataURL returns the content of a data: address.
func decodeDataURL(address string) (data []byte, ok bool) {
	if len(address) < len("data:") || !strings.EqualFold(address[:len("data:")], "data:") {
		return nil, false
	}
	mediaType, content, ok := strings.Cut(address, ",")
	if data = []byte(content); strings.Contains(content, "%") {
		data = decodeEscapes(data, '%')
	}
	if strings.HasSuffix(strings.ToLower(strings.TrimSpace(mediaType)), "base64") {
		data, _ = decodeBase64(data)
	}
	return data, ok
}
