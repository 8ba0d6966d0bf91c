package pdf

import (
	"bytes"
	"iter"
	"strconv"
)

// value is a PDF object as it is written. Nothing is parsed until it is asked
// for, and nesting is only counted, so depth costs neither stack nor memory.
type value []byte

const (
	space = 1 + iota
	delimiter
)

var classes = [256]uint8{
	0: space, '\t': space, '\n': space, '\f': space, '\r': space, ' ': space,
	'(': delimiter, ')': delimiter, '<': delimiter, '>': delimiter, '[': delimiter, ']': delimiter,
	'{': delimiter, '}': delimiter, '/': delimiter, '%': delimiter,
}

func skipSpace(data []byte) []byte {
	for comment := false; len(data) > 0; data = data[1:] {
		switch c := data[0]; {
		case c == '\n' || c == '\r':
			comment = false
		case c == '%':
			comment = true
		case !comment && classes[c] != space:
			return data
		}
	}
	return data
}

// token returns the next word, string or bracket. It is empty only at the end.
func token(data []byte) (t value, rest []byte) {
	if data = skipSpace(data); len(data) == 0 {
		return nil, nil
	}
	end := 1
	switch c := data[0]; {
	case (c == '<' || c == '>') && len(data) > 1 && data[1] == c:
		end = 2
	case c == '<':
		if end = bytes.IndexByte(data, '>') + 1; end == 0 {
			end = len(data)
		}
	case c == '(':
		for depth := 1; end < len(data) && depth > 0; end++ {
			switch data[end] {
			case '\\':
				end++
			case '(':
				depth++
			case ')':
				depth--
			}
		}
		end = min(end, len(data))
	case c == '/' || classes[c] == 0:
		return word(data)
	}
	return data[:end], data[end:]
}

// word returns the first byte and the ordinary ones after it.
func word(data []byte) (w value, rest []byte) {
	end := 1
	for end < len(data) && classes[data[end]] == 0 {
		end++
	}
	return data[:end], data[end:]
}

// operand returns the next value, a whole array or dictionary included.
func operand(data []byte) (v value, rest []byte) {
	data = skipSpace(data)
	if len(data) > 0 && classes[data[0]] == 0 {
		return word(data)
	}
	rest = data
	for depth := 0; ; {
		v, rest = token(rest)
		switch string(v) {
		case "[", "<<":
			depth++
		case "]", ">>":
			depth--
		case "", "endobj":
			depth = 0
		}
		if depth <= 0 {
			return data[:len(data)-len(rest)], rest
		}
	}
}

// next is operand for places where a reference, "12 0 R", may stand.
func next(data []byte) (v value, rest []byte) {
	data = skipSpace(data)
	if v, rest = operand(data); len(v) > 0 && isDigit(v[0]) {
		if after := skipSpace(rest); len(after) > 0 && isDigit(after[0]) {
			_, after = token(after)
			if after = skipSpace(after); len(after) > 0 && after[0] == 'R' {
				return data[:len(data)-len(after)+1], after[1:]
			}
		}
	}
	return v, rest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (v value) isArray() bool      { return len(v) > 0 && v[0] == '[' }
func (v value) isDictionary() bool { return bytes.HasPrefix(v, []byte("<<")) }
func (v value) isReference() bool  { return len(v) > 0 && isDigit(v[0]) && v[len(v)-1] == 'R' }
func (v value) isString() bool {
	return len(v) > 0 && (v[0] == '(' || v[0] == '<' && !v.isDictionary())
}

// items yields an array's elements, a dictionary's keys and values, or any other value itself.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		rest := []byte(v)
		if v.isArray() || v.isDictionary() {
			_, rest = token(rest)
		}
		for {
			var item value
			if item, rest = next(rest); len(item) == 0 || item[0] == ']' || item[0] == '>' || !yield(item) {
				return
			}
		}
	}
}

// is reports whether v is the name, in which any letter may be written as #xx.
func (v value) is(name string) bool {
	if len(v) <= len(name) || v[0] != '/' {
		return false
	}
	return string(v[1:]) == name || len(v) > len(name)+2 && bytes.IndexByte(v, '#') > 0 && v.name() == name
}

func (v value) name() string {
	if len(v) == 0 || v[0] != '/' {
		return ""
	}
	name := make([]byte, 0, len(v))
	for i := 1; i < len(v); i++ {
		if v[i] == '#' && i+2 < len(v) {
			name = append(name, fromHex(v[i+1:i+3])...)
			i += 2
		} else {
			name = append(name, v[i])
		}
	}
	return string(name)
}

// number returns the number that v begins with, or 0.
func (v value) number() float64 {
	n, scale, sign := 0.0, 0.0, 1.0
	for i, c := range v[:min(len(v), 18)] {
		switch {
		case isDigit(c):
			n, scale = n*10+float64(c-'0'), scale*10
		case c == '.' && scale == 0:
			scale = 1
		case c == '-' && i == 0:
			sign = -1
		case c != '+':
			return sign * n / max(scale, 1)
		}
	}
	return sign * n / max(scale, 1)
}

// integer is number, bounded so that products of two cannot overflow.
func (v value) integer() int { return int(min(max(v.number(), -1<<30), 1<<30)) }

// bytes returns the content of a string.
func (v value) bytes() []byte {
	if !v.isString() {
		return nil
	}
	if v[0] == '<' {
		return fromHex(v)
	}
	s := bytes.TrimSuffix(v[1:], []byte(")"))
	if bytes.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			out = append(out, s[i])
			continue
		}
		i++
		octal := i
		for octal < min(i+3, len(s)) && '0' <= s[octal] && s[octal] <= '7' {
			octal++
		}
		switch letter := bytes.IndexByte([]byte("nrtbf"), s[i]); {
		case octal > i:
			n, _ := strconv.ParseUint(string(s[i:octal]), 8, 16)
			out, i = append(out, byte(n)), octal-1
		case letter >= 0:
			out = append(out, "\n\r\t\b\f"[letter])
		case bytes.HasPrefix(s[i:], []byte("\r\n")):
			i++
		case s[i] != '\n' && s[i] != '\r':
			out = append(out, s[i])
		}
	}
	return out
}

// fromHex skips what is not a digit, and takes a missing last digit for 0.
func fromHex(text []byte) []byte {
	out := make([]byte, 0, len(text)/2+1)
	high := true
	for _, c := range text {
		digit := c - '0'
		if lower := c | 0x20; 'a' <= lower && lower <= 'f' {
			digit = lower - 'a' + 10
		} else if !isDigit(c) {
			continue
		}
		if high {
			out = append(out, digit<<4)
		} else {
			out[len(out)-1] |= digit
		}
		high = !high
	}
	return out
}
