package message

import (
	"bytes"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/internal/markup"
)

// maxShown is the most bytes kept of a subject, a name or a link's text.
const maxShown = 1000

// entity is a message or one of its parts.
type entity struct {
	header header
	body   []byte
	broken bool // a line of the header is not a field
	// cut is how Postfix reads a broken header: the body begins at the bad line.
	// Mail clients skip that line instead.
	cut *entity
}

// isDecoded reports whether what decodeTransfer made of the body is in memory of its own.
func (e *entity) isDecoded(data []byte) bool { return len(data) > 0 && &data[0] != &e.body[0] }

// withoutPreface drops what saving a message to a file may have put before it.
func withoutPreface(raw []byte) []byte {
	raw = bytes.TrimPrefix(raw, []byte("\xef\xbb\xbf"))
	if line := firstLine(raw); bytes.HasPrefix(line, []byte("From ")) && !isField(line) {
		return raw[len(line):]
	}
	return raw
}

// firstLine returns the first line with its line end.
func firstLine(data []byte) []byte {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return data[:end+1]
	}
	return data
}

func isBlank(line []byte) bool {
	return len(line) <= 2 && len(bytes.Trim(line, "\r\n")) == 0
}

// isField reports whether a line begins a header field.
func isField(line []byte) bool { return len(cutField(line).name) > 0 }

// cutField returns the field that a line begins (RFC 5322, 3.6.8 and 4.5), or one without a name.
func cutField(line []byte) rawField {
	end := 0
	for end < len(line) && line[end] > ' ' && line[end] <= '~' && line[end] != ':' && line[end] != '<' {
		end++
	}
	colon := end
	for colon < len(line) && (line[colon] == ' ' || line[colon] == '\t') {
		colon++
	}
	if colon == len(line) || line[colon] != ':' || bytes.HasPrefix(line[colon:], []byte("://")) {
		return rawField{}
	}
	return rawField{line[:end], line[colon+1:]}
}

// split separates a header from its body.
func (p *parser) split(data []byte, at place) *entity {
	const usual = 48
	fields := make(header, 0, usual)
	var cut *entity
	end, firstBad, inField := 0, 0, false
	for end < len(data) {
		line := firstLine(data[end:])
		if isBlank(line) {
			break
		}
		var field rawField
		if line[0] != ' ' && line[0] != '\t' {
			field = cutField(line)
			inField = len(field.name) > 0
		}
		if inField && (!p.spend(headerLines, 1, at) || !p.spend(headerBytes, len(line), at)) {
			data = data[:end]
			break
		}
		switch {
		case len(field.name) > 0:
			fields = append(fields, field)
		case inField: // the line follows the value in data
			last := &fields[len(fields)-1]
			last.value = last.value[:len(last.value)+len(line)]
		case cut == nil:
			cut, firstBad = &entity{header: slices.Clone(fields), broken: true}, end
		}
		end += len(line)
	}
	if cut != nil {
		if cut.body = data[firstBad:]; len(cut.header) == len(fields) {
			return cut
		}
	}
	return &entity{header: slices.Clone(fields), body: data[end+len(firstLine(data[end:])):], broken: cut != nil, cut: cut}
}

func subject(h header) string {
	return shown(decodeWords(h.Get("Subject")))
}

// shown returns text as one line of bounded length.
func shown(text string) string {
	return truncate(markup.OneLine(text), maxShown)
}

func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}

// decodeWords decodes the encoded words of RFC 2047. Unlike mime.WordDecoder, and
// like mail clients, it accepts damaged base64 and a character split over two words.
func decodeWords(value string) string {
	if !strings.Contains(value, "=?") {
		return validText(value)
	}
	var out strings.Builder
	var run []byte // adjacent words in one charset
	runCharset := ""
	flush := func() {
		if len(run) > 0 {
			out.WriteString(toText(run, runCharset))
		}
		run = run[:0]
	}
	for afterWord := false; ; afterWord = true {
		before, charset, data, rest, found := cutWord(value)
		if !afterWord || !found || strings.TrimSpace(before) != "" {
			flush()
			out.WriteString(validText(before))
		}
		if !found {
			return out.String()
		}
		// Each ISO 2022 word ends in an escape sequence, and two in a row are an error.
		if charset != runCharset || strings.HasPrefix(charset, "iso-2022") {
			flush()
		}
		run, runCharset, value = append(run, data...), charset, rest
	}
}

// cutWord finds the first =?charset?encoding?text?= in s.
func cutWord(s string) (before, charset string, data []byte, after string, found bool) {
	for from := 0; ; {
		start := strings.Index(s[from:], "=?")
		if start < 0 {
			return s, "", nil, "", false
		}
		from += start + len("=?")
		charset, rest, _ := strings.Cut(s[from:], "?")
		if len(rest) < 2 || rest[1] != '?' || rest[0]|0x20 != 'b' && rest[0]|0x20 != 'q' {
			continue
		}
		text, after, _ := strings.Cut(rest[2:], "?=")
		if rest[0]|0x20 == 'b' {
			data, _ = decodeBase64([]byte(text))
		} else {
			data = decodeEscapes([]byte(strings.ReplaceAll(text, "_", " ")), '=')
		}
		charset, _, _ = strings.Cut(strings.ToLower(charset), "*") // a language may follow
		return s[:from-len("=?")], charset, data, after, true
	}
}
