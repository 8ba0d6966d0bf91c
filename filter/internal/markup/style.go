package markup

import (
	"math"
	"strings"
	"unicode"
)

const (
	faint       = 0.05 // the opacity up to which nothing can be read
	legibleSize = 3    // the smallest font that can be read, in pixels
	defaultSize = 16
	offScreen   = -500 // pixels
)

// property is one way in which CSS can hide an element.
type property uint16

const (
	noDisplay property = 1 << iota
	invisible
	noOpacity
	noHeight
	noWidth
	clips
	movedAway
	indentedAway
	positioned
	blockDisplay
	inlineDisplay
	keepsLines
)

// style is what a list of declarations says about visibility.
type style struct {
	set, on           property // the properties declared, and those of them that hold
	hasSize, relative bool
	size              float32 // pixels, or a factor if relative
	color, background color
}

func (s *style) declare(p property, on bool) {
	s.set |= p
	s.on &^= p
	if on {
		s.on |= p
	}
}

// override applies declarations of higher priority.
func (s *style) override(o *style) {
	s.set, s.on = s.set|o.set, s.on&^o.set|o.on
	if o.hasSize {
		s.hasSize, s.relative, s.size = true, o.relative, o.size
	}
	if o.color != inherited {
		s.color = o.color
	}
	if o.background != inherited {
		s.background = o.background
	}
}

// revealing keeps only what could make text visible. It stands in for rules that
// apply in some clients or to some elements: text that anybody sees must be read.
func (s style) revealing() style {
	s.set &^= s.on | blockDisplay | inlineDisplay | keepsLines
	s.on = 0
	s.hasSize = s.hasSize && !s.relative && s.size >= legibleSize
	if s.color != inherited {
		s.color = unknown
	}
	if s.background != inherited {
		s.background = unknown
	}
	return s
}

// parseStyle reads declarations, and returns those marked !important apart.
func parseStyle(css string) (normal, important style) {
	css = withoutComments(css)
	for css != "" {
		declaration := css
		if end := strings.IndexByte(css, ';'); end >= 0 {
			declaration, css = css[:end], css[end+1:]
		} else {
			css = ""
		}
		declaration = declaration[skipSpace(declaration, 0):]
		if declaration == "" || keyLengths[declaration[0]] == 0 {
			continue
		}
		colon := strings.IndexByte(declaration, ':')
		if colon < 0 || !mayMatter(declaration[:colon]) {
			continue
		}
		key, value, target := declaration[:colon], declaration[colon+1:], &normal
		if mark := strings.IndexByte(value, '!'); mark >= 0 {
			value, target = value[:mark], &important
		}
		target.apply(plain(key), plain(value))
	}
	return normal, important
}

// keys are the properties that apply knows.
const keys = `display visibility opacity animation height max-height min-height width max-width min-width overflow position
	left top text-indent margin-left white-space font-size font color -webkit-text-fill-color background background-color background-image text-shadow`

// keyLengths has, for a first byte, a bit for the length of each of the keys that may begin with it.
var keyLengths = func() (table [256]uint32) {
	for key := range strings.FieldsSeq(keys) {
		table[key[0]] |= 1 << len(key)
		table[unicode.ToUpper(rune(key[0]))] |= 1 << len(key)
	}
	for _, c := range []byte("\v\xc2\xe1\xe2\xe3") { // these begin other white space
		table[c] = math.MaxUint32
	}
	return table
}()

// mayMatter passes over most declarations in mail by the first letter and the length of their key.
func mayMatter(key string) bool {
	return key != "" && (keyLengths[key[0]]>>min(len(key), 31)&1 != 0 || !isLetter(key[len(key)-1]))
}

// plain returns a key or value in lower case, without white space around it.
func plain(s string) string {
	if s = strings.TrimSpace(s); classesIn(s)&(upper|wide) != 0 {
		return strings.ToLower(s)
	}
	return s
}

func (s *style) apply(key, value string) {
	switch key {
	case "display":
		s.declare(noDisplay, value == "none")
		s.declare(blockDisplay, value == "block")
		s.declare(inlineDisplay, value == "inline" || value == "contents")
	case "visibility":
		s.declare(invisible, value == "hidden" || value == "collapse")
	case "opacity":
		n, _, ok := number(value)
		s.declare(noOpacity, ok && n <= faint)
	case "animation": // it may fade the element in
		s.declare(noOpacity|invisible, false)
	case "height", "max-height", "min-height":
		s.declareExtent(noHeight, key, value)
	case "width", "max-width", "min-width":
		s.declareExtent(noWidth, key, value)
	case "overflow":
		s.declare(clips, value == "hidden" || value == "clip")
	case "position":
		s.declare(positioned, value == "absolute" || value == "fixed")
	case "left", "top":
		if n, _, _ := number(value); n <= offScreen || s.on&movedAway == 0 {
			s.declare(movedAway, n <= offScreen)
		}
	case "text-indent", "margin-left":
		n, _, _ := number(value)
		s.declare(indentedAway, n <= 2*offScreen)
	case "white-space":
		s.declare(keepsLines, strings.HasPrefix(value, "pre"))
	case "font-size":
		s.declareSize(value)
	case "font":
		s.declareSize(sizeInShorthand(value))
	case "color", "-webkit-text-fill-color":
		s.color = parseColor(value)
	case "background", "background-color", "background-image", "text-shadow":
		s.declareBackground(key, value)
	}
}

func (s *style) declareExtent(p property, key, value string) {
	n, unit, ok := number(value)
	tiny := ok && (n == 0 || n <= 1 && unit == "px")
	switch {
	case strings.HasPrefix(key, "min"):
		if !tiny {
			s.declare(p, false)
		}
	case tiny, s.on&p == 0: // either of height and max-height is enough to collapse it
		s.declare(p, tiny)
	}
}

func (s *style) declareSize(value string) {
	n, unit, ok := number(value)
	s.hasSize, s.relative, s.size = true, false, defaultSize
	switch {
	case value == "inherit":
		s.relative, s.size = true, 1
	case !ok || n < 0:
	case unit == "px", n == 0:
		s.size = n
	case unit == "pt":
		s.size = n * 4 / 3
	case unit == "rem":
		s.size = n * defaultSize
	case unit == "em":
		s.relative, s.size = true, n
	case unit == "%":
		s.relative, s.size = true, n/100
	}
}

// sizeInShorthand finds the size in "bold 12px/1.5 Arial". A bare number other than 0 is a weight.
func sizeInShorthand(value string) string {
	for field := range strings.FieldsSeq(value) {
		size, _, _ := strings.Cut(field, "/")
		if n, unit, ok := number(size); ok && (unit != "" || n == 0) {
			return size
		}
	}
	return ""
}

func (s *style) declareBackground(key, value string) {
	c := parseColor(value)
	switch {
	case c == inherited, c == transparent:
	case key == "background-color" && s.background == unknown: // a picture lies over it
	case key == "background-color", key == "background":
		s.background = c
	default:
		s.background = unknown
	}
}

// number splits a CSS value such as "-1.5em".
func number(s string) (n float32, unit string, ok bool) {
	s, negative := strings.CutPrefix(s, "-")
	i, scale := 0, float32(0)
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case c == '.' && scale == 0:
			scale = 1
			continue
		case isDigit(c) && scale == 0:
			n, ok = n*10+float32(c-'0'), true
			continue
		case isDigit(c):
			scale /= 10
			n, ok = n+scale*float32(c-'0'), true
			continue
		}
		break
	}
	if negative {
		n = -n
	}
	return n, s[i:], ok
}

func withoutComments(css string) string {
	if !strings.Contains(css, "/*") {
		return css
	}
	var out strings.Builder
	out.Grow(len(css))
	for css != "" {
		var before string
		before, css, _ = strings.Cut(css, "/*")
		out.WriteString(before)
		_, css, _ = strings.Cut(css, "*/")
	}
	return out.String()
}
