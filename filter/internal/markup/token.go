package markup

import (
	"html"
	"strings"
	"unicode/utf8"
)

// tokenizer splits HTML as the HTML Standard does, without copying. It is
// several times faster than x/net/html, which the tests compare it with.
type tokenizer struct {
	rest        string
	data        string // the text, the comment, or the tag's name in lower case
	attributes  []attribute
	selfClosing bool
}

// attribute has its name in lower case and its value still escaped.
type attribute struct{ name, value string }

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	textToken
	startTag
	endTag
	commentToken
)

// maxAttributes bounds the memory for one tag. Further attributes are kept only if they are links.
const maxAttributes = 256

const (
	space    = 1 << iota
	endsName // space, / and >
	endsKey  // those and =
	upper
	wide // not ASCII
	// The rest are for style sheets.
	curly
	combinator
	condition
	nameMark
)

var classes = func() (table [256]uint16) {
	for _, c := range []byte(" \t\n\f\r") {
		table[c] = space | endsName | endsKey
	}
	table['/'], table['>'], table['='] = endsName|endsKey, endsName|endsKey, endsKey
	for c := 'A'; c <= 'Z'; c++ {
		table[c] = upper
	}
	for c := utf8.RuneSelf; c < len(table); c++ {
		table[c] = wide
	}
	for class, members := range map[uint16]string{curly: "{}", combinator: " >+~\n\t", condition: ":[", nameMark: ".#"} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

func classesIn(s string) (seen uint16) {
	for _, c := range []byte(s) {
		seen |= classes[c]
	}
	return seen
}

// firstOfClass and lastOfClass return -1 if no byte has the class.
func firstOfClass(s string, class uint16) int {
	for i := range len(s) {
		if classes[s[i]]&class != 0 {
			return i
		}
	}
	return -1
}

func lastOfClass(s string, class uint16) int {
	i := len(s) - 1
	for i >= 0 && classes[s[i]]&class == 0 {
		i--
	}
	return i
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func (t *tokenizer) next() tokenKind {
	s := t.rest
	if s == "" {
		return endOfInput
	}
	if end := markupStart(s); end > 0 {
		t.data, t.rest = s[:end], s[end:]
		return textToken
	}
	switch {
	case isLetter(s[1]):
		return t.tag(s[1:], startTag)
	case s[1] == '/' && isLetter(s[2]):
		return t.tag(s[2:], endTag)
	case strings.HasPrefix(s, "<!--"):
		t.comment(s[len("<!--"):])
	default:
		t.data, t.rest, _ = strings.Cut(s[2:], ">")
	}
	return commentToken
}

// markupStart returns where the next tag or comment begins, or the end of s.
func markupStart(s string) int {
	for i := 0; ; i++ {
		if i < len(s) && s[i] != '<' {
			n := strings.IndexByte(s[i:], '<')
			if n < 0 {
				return len(s)
			}
			i += n
		}
		if i+1 >= len(s) {
			return len(s)
		}
		if c := s[i+1]; isLetter(c) || c == '!' || c == '?' || c == '/' && i+2 < len(s) {
			return i
		}
	}
}

func (t *tokenizer) comment(s string) {
	for _, abrupt := range [...]string{">", "->"} {
		if rest, ok := strings.CutPrefix(s, abrupt); ok {
			t.data, t.rest = "", rest
			return
		}
	}
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], '>')
		if n < 0 {
			t.data, t.rest = s, ""
			return
		}
		i += n
		if data, ok := strings.CutSuffix(strings.TrimSuffix(s[:i], "!"), "--"); ok {
			t.data, t.rest = data, s[i+1:]
			return
		}
	}
}

// name reads from s[i], which always belongs to the name, up to a byte of the class end.
func name(s string, i int, end uint16) (lower string, next int) {
	seen := classes[s[i]]
	for next = i + 1; next < len(s) && classes[s[next]]&end == 0; next++ {
		seen |= classes[s[next]]
	}
	if seen&upper != 0 {
		return lowerASCII(s[i:next]), next
	}
	return s[i:next], next
}

func lowerASCII(s string) string {
	var lower strings.Builder
	lower.Grow(len(s))
	for _, c := range []byte(s) {
		if classes[c]&upper != 0 {
			c |= 0x20
		}
		lower.WriteByte(c)
	}
	return lower.String()
}

func skipSpace(s string, i int) int {
	for i < len(s) && classes[s[i]]&space != 0 {
		i++
	}
	return i
}

func (t *tokenizer) tag(s string, kind tokenKind) tokenKind {
	var i int
	t.data, i = name(s, 0, endsName)
	t.attributes = t.attributes[:0]
	for {
		t.selfClosing = false
		for i < len(s) && s[i] != '>' && classes[s[i]]&endsName != 0 {
			t.selfClosing = s[i] == '/'
			i++
		}
		if i >= len(s) {
			t.rest = ""
			return endOfInput // a browser drops an unfinished tag
		}
		if s[i] == '>' {
			t.rest = s[i+1:]
			return kind
		}
		var a attribute
		a.name, i = name(s, i, endsKey)
		if i = skipSpace(s, i); i < len(s) && s[i] == '=' {
			a.value, i = value(s, skipSpace(s, i+1))
		}
		if n := len(t.attributes); n < maxAttributes || n < 2*maxAttributes && (a.name == "href" || a.name == "action") {
			t.attributes = append(t.attributes, a)
		}
	}
}

func value(s string, i int) (v string, next int) {
	if i < len(s) && (s[i] == '"' || s[i] == '\'') {
		n := strings.IndexByte(s[i+1:], s[i])
		if n < 0 {
			return "", len(s)
		}
		return s[i+1 : i+1+n], i + n + 2
	}
	for next = i; next < len(s) && s[next] != '>' && classes[s[next]]&space == 0; {
		next++
	}
	return s[i:next], next
}

// rawText consumes the content of the element just opened, in which tags are
// not markup. If the element is never closed it consumes nothing.
func (t *tokenizer) rawText() (text string, closed bool) {
	s := t.rest
	for i := 0; ; i += len("</") {
		n := strings.Index(s[i:], "</")
		if n < 0 {
			return "", false
		}
		i += n
		end := i + len("</") + len(t.data)
		if end < len(s) && classes[s[end]]&endsName != 0 && strings.EqualFold(s[i+len("</"):end], t.data) {
			t.rest = s[i:]
			return s[:i], true
		}
	}
}

// get returns the value of the tag's first attribute of that name.
func (t *tokenizer) get(name string) string {
	for _, a := range t.attributes {
		if a.name == name {
			return unescapeAttribute(a.value)
		}
	}
	return ""
}

// referenceLength returns the length of what may be a character reference at the start of s.
func referenceLength(s string) int {
	n := 1
	if n < len(s) && s[n] == '#' {
		n++
	}
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
		n++
	}
	if n < len(s) && s[n] == ';' {
		n++
	}
	return n
}

func unescapeReference(reference string) string {
	switch reference { // the usual ones, without an allocation
	case "&amp;":
		return "&"
	case "&nbsp;", "&#160;":
		return "\u00a0"
	case "&quot;":
		return `"`
	case "&zwnj;", "&#8204;":
		return "\u200c"
	case "&#847;": // this and the next three pad preheaders by the hundred
		return "\u034f"
	case "&#8199;":
		return "\u2007"
	case "&#65279;":
		return "\ufeff"
	case "&shy;", "&#173;":
		return "\u00ad"
	}
	return html.UnescapeString(reference)
}

// unescapeAttribute differs from unescaping text in that "?a=1&copy=2" stays as it is.
func unescapeAttribute(s string) string {
	amp := strings.IndexByte(s, '&')
	if amp < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for ; amp >= 0; amp = strings.IndexByte(s, '&') {
		out.WriteString(s[:amp])
		n := referenceLength(s[amp:])
		reference := s[amp : amp+n]
		s = s[amp+n:]
		numeric := strings.HasPrefix(reference, "&#")
		if numeric || reference[n-1] == ';' || !strings.HasPrefix(s, "=") {
			// Anything left over means that only the start of the name was a reference.
			if text := unescapeReference(reference); numeric || utf8.RuneCountInString(text) == 1 || text[len(text)-1] >= utf8.RuneSelf {
				reference = text
			}
		}
		out.WriteString(reference)
	}
	out.WriteString(s)
	return out.String()
}
