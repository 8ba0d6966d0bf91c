package message

import (
	"slices"
	"strings"
)

// maxParameters is how many parameters of one field are read.
const maxParameters = 1000

// mediaType is a Content-Type or Content-Disposition. mime.ParseMediaType gives
// up on the faults that mail clients forgive, and drops repeated parameters.
type mediaType struct {
	name       string // lower case
	parameters []parameter
	broken     bool
}

type parameter struct{ name, value string }

func parseMediaType(value string) mediaType {
	value = strings.TrimLeft(value, ` "`)
	end := strings.IndexAny(value, "; \t(,\"")
	if end < 0 {
		end = len(value)
	}
	t := mediaType{name: strings.ToLower(value[:end])}
	for rest := value[end:]; len(t.parameters) < maxParameters; {
		name, after, found := strings.Cut(rest, "=")
		if !found {
			break
		}
		name = strings.TrimSpace(name)
		name = strings.ToLower(name[strings.LastIndexAny(name, "; \t)")+1:])
		var closed bool
		value, rest, closed = cutValue(strings.TrimLeft(after, " \t"))
		t.broken = t.broken || !closed
		t.parameters = append(t.parameters, parameter{name, value})
	}
	return t
}

func cutValue(s string) (value, rest string, closed bool) {
	quoted, isQuoted := strings.CutPrefix(s, `"`)
	for i := 0; isQuoted && i < len(quoted); i++ {
		switch quoted[i] {
		case '\\':
			i++
		case '"':
			return unquote(quoted[:i]), quoted[i+1:], true
		}
	}
	value, rest, _ = strings.Cut(quoted, ";")
	return strings.TrimSpace(value), rest, !isQuoted
}

// all returns the distinct values given for a parameter, that of RFC 2231's form last.
func (t mediaType) all(name string) (values []string) {
	var joined []byte
	charset := ""
	for _, p := range t.parameters {
		section, ok := strings.CutPrefix(p.name, name)
		switch {
		case !ok:
		case section == "":
			if !slices.Contains(values, p.value) {
				values = append(values, p.value)
			}
		case section[0] != '*':
		case strings.HasSuffix(section, "*"):
			if parts := strings.SplitN(p.value, "'", 3); len(parts) == 3 && joined == nil {
				charset, p.value = strings.ToLower(parts[0]), parts[2]
			}
			joined = append(joined, decodeEscapes([]byte(p.value), '%')...)
		default:
			joined = append(joined, p.value...)
		}
	}
	if joined != nil {
		if value := toText(joined, charset); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func (t mediaType) get(name string) string {
	if values := t.all(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (t mediaType) charset() string {
	label, _, _ := strings.Cut(strings.Trim(strings.ToLower(t.get("charset")), `'" `), " ")
	return label
}
