package message

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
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
	var bits, count uint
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
		bits, count = bits<<6|uint(value), count+6
		if count >= 8 {
			count -= 8
			data = append(data, byte(bits>>count))
		}
	}
	return data, intact
}

// decodeEscapes decodes quoted-printable, whose mark is =, or percent escapes.
// A broken escape stays as it is.
func decodeEscapes(text []byte, mark byte) []byte {
	data, n := make([]byte, len(text)), 0
	for {
		i := bytes.IndexByte(text, mark)
		if i < 0 {
			return data[:n+copy(data[n:], text)]
		}
		copyAtLeast(data[n:], text, i)
		n, text = n+i, text[i+1:]
		if len(text) >= 2 && hexValues[text[0]]|hexValues[text[1]] < 16 {
			data[n], n, text = hexValues[text[0]]<<4|hexValues[text[1]], n+1, text[2:]
			continue
		}
		end := 0
		for end < len(text) && (text[end] == ' ' || text[end] == '\t' || text[end] == '\r') {
			end++
		}
		if mark == '=' && (end == len(text) || text[end] == '\n') { // a soft line break
			text = text[min(end+1, len(text)):]
		} else {
			data[n], n = mark, n+1
		}
	}
}

// copyAtLeast copies n bytes or more. A whole line each time is quicker than pieces whose lengths cannot be foreseen.
func copyAtLeast(to, from []byte, n int) {
	const line = 80
	copy(to, from[:min(max(n, line), len(from))])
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
