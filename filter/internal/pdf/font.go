package pdf

import (
	"encoding/binary"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

// font turns the codes in a string into text, and knows how wide they are.
type font struct {
	codeSize     int // in bytes
	text         map[int]string
	widths       map[int]float64 // in thousandths of the font's size
	defaultWidth float64
}

// entryCost is charged for each entry in a font's tables.
const entryCost = 32

func (r *reader) loadFont(dictionary value) *font {
	if len(dictionary) == 0 {
		return &font{codeSize: 1, defaultWidth: 500}
	}
	if f := r.fonts[&dictionary[0]]; f != nil {
		return f
	}
	f := &font{codeSize: 1, text: map[int]string{}, widths: map[int]float64{}, defaultWidth: 500}
	r.fonts[&dictionary[0]] = f
	cmap, _ := r.decode(r.lookUp(r.raw(dictionary, "ToUnicode")))
	r.readCMap(f, cmap)
	for descendant := range r.get(dictionary, "DescendantFonts").items() {
		f.codeSize, f.defaultWidth = 2, 1000
		descendant = r.resolve(descendant)
		if width := r.get(descendant, "DW"); width != nil {
			f.defaultWidth = width.number()
		}
		r.readWidthRanges(f, r.get(descendant, "W"))
		return f
	}
	r.readWidths(f, r.get(dictionary, "FirstChar").integer(), r.get(dictionary, "Widths"))
	return f
}

func (r *reader) readWidths(f *font, code int, widths value) {
	for width := range widths.items() {
		if !r.quota.Keep(entryCost) {
			return
		}
		f.widths[code] = width.number()
		code++
	}
}

// readWidthRanges reads entries of the forms "first [w w …]" and "first last w" (9.7.4.3).
func (r *reader) readWidthRanges(f *font, ranges value) {
	const maxRange = 256 // longer ones are of ideographs, which have no spaces between them
	var entry []value
	for item := range ranges.items() {
		switch entry = append(entry, r.resolve(item)); {
		case len(entry) == 2 && entry[1].isArray():
			r.readWidths(f, entry[0].integer(), entry[1])
		case len(entry) == 3:
			first := entry[0].integer()
			for code := first; code <= min(entry[1].integer(), first+maxRange) && r.quota.Keep(entryCost); code++ {
				f.widths[code] = entry[2].number()
			}
		default:
			continue
		}
		entry = entry[:0]
	}
}

// readCMap reads a ToUnicode map (9.10.3).
func (r *reader) readCMap(f *font, cmap []byte) {
	if !r.quota.Spend(len(cmap)) {
		return
	}
	var entry []value
	size := 0 // of an entry in the current section
	for item, rest := operand(cmap); len(item) > 0 && r.quota.Spend(len(item)); item, rest = operand(rest) {
		switch {
		case string(item) == "beginbfchar":
			size, entry = 2, entry[:0]
		case string(item) == "beginbfrange":
			size, entry = 3, entry[:0]
		case !item.isString() && !item.isArray():
			size = 0
		case size > 0:
			if entry = append(entry, item); len(entry) == size {
				r.mapRange(f, code(entry[0].bytes()), code(entry[size-2].bytes()), entry[size-1])
				entry = entry[:0]
			}
		}
	}
}

func (r *reader) mapRange(f *font, first, last int, target value) {
	const maxRange, maxUnits = 0x600, 8 // of a range over all of Unicode, the alphabets are enough
	for item := range target.items() {
		data := item.bytes()
		units := make([]uint16, 0, maxUnits)
		for ; len(data) >= 2 && len(units) < maxUnits; data = data[2:] {
			units = append(units, binary.BigEndian.Uint16(data))
		}
		end := min(last, first+maxRange)
		if target.isArray() {
			end = first
		}
		for ; first <= end && len(units) > 0 && r.quota.Keep(entryCost); first++ {
			f.text[first] = string(utf16.Decode(units))
			units[len(units)-1]++
		}
	}
}

func code(data []byte) (n int) {
	for _, b := range data[:min(len(data), 2)] {
		n = n<<8 | int(b)
	}
	return n
}

// glyph is what a code in a font stands for.
type glyph struct {
	font  *font
	code  int
	text  string
	width float64 // as a multiple of the font's size
}

func (f *font) glyph(code int) glyph {
	text, ok := f.text[code]
	if !ok && f.codeSize == 1 {
		text = string(charmap.Windows1252.DecodeByte(byte(code)))
	}
	width, ok := f.widths[code]
	if !ok {
		width = f.defaultWidth
	}
	return glyph{f, code, text, width / 1000}
}

// recentGlyphs saves the look-ups for the few letters that a text is made of.
type recentGlyphs [256]glyph

// show appends the text of a string, and returns its width as a multiple of the font's size.
func (recent *recentGlyphs) show(f *font, text, codes []byte) (extended []byte, width float64) {
	for ; len(codes) >= f.codeSize; codes = codes[f.codeSize:] {
		c := code(codes[:f.codeSize])
		g := &recent[byte(c)]
		if g.font != f || g.code != c {
			*g = f.glyph(c)
		}
		if width += g.width; len(g.text) == 1 {
			text = append(text, g.text[0])
		} else {
			text = append(text, g.text...)
		}
	}
	return text, width
}
