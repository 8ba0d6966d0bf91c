package message

import (
	"bytes"
	"strings"
)

// header is the fields of an entity, where they stand in the message. go-message
// copies and indexes every one, though few are ever asked for. The tests compare the two.
type header []rawField

// rawField has its value still folded, with its line ends.
type rawField struct{ name, value []byte }

func (f *rawField) is(name string) bool {
	return len(f.name) == len(name) && strings.EqualFold(string(f.name), name)
}

// unfolded returns the value's lines without the white space around them, joined by single spaces.
func (f *rawField) unfolded() string {
	var value strings.Builder
	value.Grow(len(f.value))
	for line := range bytes.Lines(f.value) {
		if content, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			line = bytes.TrimSuffix(content, []byte("\r"))
		}
		if line = bytes.Trim(line, " \t"); len(line) > 0 && value.Len() > 0 {
			value.WriteByte(' ')
		}
		value.Write(line)
	}
	return value.String()
}

// Get returns the value of the first field of a name.
func (h header) Get(name string) string {
	for i := range h {
		if h[i].is(name) {
			return h[i].unfolded()
		}
	}
	return ""
}

// Values returns those of all the fields of a name, in order.
func (h header) Values(name string) (values []string) {
	for i := range h {
		if h[i].is(name) {
			values = append(values, h[i].unfolded())
		}
	}
	return values
}
