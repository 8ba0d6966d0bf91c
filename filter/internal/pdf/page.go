package pdf

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/internal/qr"
)

const (
	maxForms    = 8 // nested in each other
	maxOperands = 8
	maxSaved    = 64
	contentCost = 2 // for each byte of a page's content
)

// matrix is an affine transformation (8.3.4).
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) apply(x, y float64) (float64, float64) {
	return x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]
}

func (m matrix) then(n matrix) matrix {
	x, y := n.apply(m[4], m[5])
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], x, y}
}

// graphics is the state that q saves.
type graphics struct {
	transform     matrix
	font          *font
	size, spacing float64
	lightFill     bool
	lineWidth     float64
}

// painter follows a page's content as far as is needed to get its words and filled rectangles.
type painter struct {
	*reader
	graphics
	saved            []graphics
	line             matrix  // of the start of the current line of text
	advance          float64 // along that line
	endX, endY       float64 // where the last text ended on the page
	text             []byte
	penX, penY       float64
	path, lines      []qr.Box // not yet painted
	drawing, strokes []qr.Box

	external       map[*byte]map[string]*object // the forms and images of each resource dictionary
	hasInlineImage bool
}

func (r *reader) readPage(page *object, text *strings.Builder) {
	var resources value
	for node, depth := page.value, 0; resources == nil && depth < 32; node, depth = r.get(node, "Parent"), depth+1 {
		resources = r.get(node, "Resources")
	}
	contents := r.raw(page.value, "Contents")
	if array := r.resolve(contents); array.isArray() {
		contents = array
	}
	var content []byte
	room := r.quota.Room
	for part := range contents.items() {
		data, _ := r.decode(r.lookUp(part))
		if !r.quota.Spend(objectCost + contentCost*len(data)) {
			break
		}
		if content == nil {
			content = slices.Clip(data) // it may be part of the file
		} else if r.quota.Keep(len(data)) {
			content = append(append(content, '\n'), data...)
		}
	}
	unpacked := room - r.quota.Room
	p := painter{reader: r, graphics: graphics{transform: identity, lineWidth: 1, font: r.loadFont(nil)}, external: map[*byte]map[string]*object{}}
	p.paint(content, resources, 0)
	text.Write(append(p.text, '\n'))
	for _, boxes := range [...][]qr.Box{p.drawing, p.strokes} {
		if picture, ok := qr.Drawn(boxes); ok {
			r.addPicture(picture)
		}
	}
	if !p.hasInlineImage { // which would keep the content in memory
		r.quota.Room += unpacked
	}
}

func (p *painter) paint(content []byte, resources value, depth int) {
	operands := make([]value, 0, maxOperands)
	fonts := map[string]*font{}
	for v, rest := operand(content); len(v) > 0 && !p.quota.Exceeded; v, rest = operand(rest) {
		if classes[v[0]] == delimiter || isDigit(v[0]) || v[0] == '-' || v[0] == '.' || v[0] == '+' {
			if len(operands) < maxOperands {
				operands = append(operands, v)
			}
			continue
		}
		switch operator := string(v); {
		case operator == "BI":
			rest = p.inlineImage(rest)
		case operator == "Tf" && len(operands) == 2:
			if p.font = fonts[string(operands[0])]; p.font == nil {
				p.font = p.loadFont(p.get(p.get(resources, "Font"), operands[0].name()))
				fonts[string(operands[0])] = p.font
				p.quota.Spend(objectCost)
			}
			p.size = operands[1].number()
		case operator == "Do" && len(operands) == 1 && depth < maxForms:
			p.draw(p.externalObjects(resources)[operands[0].name()], resources, depth)
		default:
			p.operate(v, operands)
		}
		operands = operands[:0]
	}
}

// externalObjects indexes a resource dictionary once, since a page can draw thousands of images.
func (p *painter) externalObjects(resources value) map[string]*object {
	if len(resources) == 0 {
		return nil
	}
	named, ok := p.external[&resources[0]]
	if !ok {
		named = map[string]*object{}
		p.external[&resources[0]] = named
		var key value
		for item := range p.get(resources, "XObject").items() {
			if key == nil {
				key = item
			} else if p.quota.Keep(entryCost) {
				named[key.name()], key = p.lookUp(item), nil
			}
		}
	}
	return named
}

// draw draws an image or a form.
func (p *painter) draw(form *object, resources value, depth int) {
	if form == nil || form.pictured {
		return
	}
	if kind := p.get(form.value, "Subtype"); !kind.is("Form") {
		if kind.is("Image") {
			p.addImage(form)
		}
		return
	}
	if own := p.get(form.value, "Resources"); own != nil {
		resources = own
	}
	if form.content == nil { // a chart draws one form for each of its points
		form.content, _ = p.decode(form)
	}
	if p.quota.Spend(entryCost + contentCost*len(form.content)) {
		outer := p.graphics
		p.paint(form.content, resources, depth+1)
		p.graphics = outer
	}
}

// inlineImage reads what follows BI (8.9.7), and returns what follows the image.
func (p *painter) inlineImage(content []byte) (rest []byte) {
	dictionary, content, _ := bytes.Cut(content, []byte("ID"))
	content = content[min(1, len(content)):]
	end := 0
	for {
		i := bytes.Index(content[end:], []byte("EI"))
		if i < 0 {
			return nil
		}
		end += i + len("EI")
		if end > len("EI") && classes[content[end-3]] != 0 && (end == len(content) || classes[content[end]] == space) {
			break
		}
	}
	if p.hasInlineImage = true; p.quota.Spend(objectCost) {
		p.addImage(&object{value: slices.Concat([]byte("<<"), dictionary, []byte(">>")), stream: content[:end-len("EI")], clear: true})
	}
	return content[end:]
}

func (p *painter) operate(operator value, operands []value) {
	numbers := func() (n matrix) {
		for i, operand := range operands[:min(len(operands), len(n))] {
			n[i] = operand.number()
		}
		return n
	}
	switch string(operator) {
	case "q":
		if len(p.saved) < maxSaved {
			p.saved = append(p.saved, p.graphics)
		}
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.graphics, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.transform = numbers().then(p.transform)
	case "BT":
		p.line, p.advance = identity, 0
	case "Tm":
		p.line, p.advance = numbers(), 0
	case "Td", "TD":
		n := numbers()
		p.line, p.advance = matrix{1, 0, 0, 1, n[0], n[1]}.then(p.line), 0
	case "Tc":
		p.spacing = numbers()[0]
	case "T*", "'", `"`:
		p.line, p.advance = matrix{1, 0, 0, 1, 0, -p.size}.then(p.line), 0
		p.show(operands)
	case "Tj", "TJ":
		p.show(operands)
	case "g", "rg", "sc", "scn":
		n := numbers()
		p.lightFill = n[0]+n[1]+n[2] > 0.7*float64(len(operands))
	case "k":
		n := numbers()
		p.lightFill = n[0]+n[1]+n[2]+n[3] < 0.3
	case "w":
		p.lineWidth = numbers()[0]
	case "re":
		n := numbers()
		p.path = p.addBox(p.path, n[0], n[1], n[2], n[3])
	case "m", "l": // some libraries draw each run of a code as a thick line
		n := numbers()
		if operator[0] == 'l' && n[1] == p.penY {
			p.lines = p.addBox(p.lines, p.penX, p.penY-p.lineWidth/2, n[0]-p.penX, p.lineWidth)
		}
		p.penX, p.penY = n[0], n[1]
	case "f", "F", "f*", "B", "B*":
		if !p.lightFill {
			p.drawing = append(p.drawing, p.path...)
		}
		p.path, p.lines = p.path[:0], p.lines[:0]
	case "S", "s":
		p.strokes = append(p.strokes, p.lines...)
		fallthrough
	case "n":
		p.path, p.lines = p.path[:0], p.lines[:0]
	}
}

func (p *painter) addBox(boxes []qr.Box, x, y, width, height float64) []qr.Box {
	const largest = 200 // points; a larger box may be clipped or faint, which is not followed
	x0, y0 := p.transform.apply(x, y)
	x1, y1 := p.transform.apply(x+width, y+height)
	b := qr.Box{X: min(x0, x1), Y: -max(y0, y1), Width: math.Abs(x1 - x0), Height: math.Abs(y1 - y0)}
	if len(boxes)+len(p.drawing)+len(p.strokes) >= qr.MaxBoxes || min(b.Width, b.Height) > largest || !p.quota.Spend(entryCost) {
		return boxes
	}
	return append(boxes, b)
}

// show adds text. A PDF places words and need not have spaces, so those are inferred from the gaps.
func (p *painter) show(operands []value) {
	if len(operands) == 0 {
		return
	}
	onPage := p.line.then(p.transform)
	em := math.Abs(p.size) * math.Hypot(onPage[0], onPage[1])
	for item := range operands[len(operands)-1].items() {
		if !item.isString() {
			p.advance -= item.number() / 1000 * p.size
			continue
		}
		switch x, y := onPage.apply(p.advance, 0); {
		case math.Abs(y-p.endY) > em/2:
			p.text = append(p.text, '\n')
		case x-p.endX > em/7 || p.endX-x > em:
			p.text = append(p.text, ' ')
		}
		codes, before := item.bytes(), len(p.text)
		var width float64
		if !p.quota.Spend(4 * len(codes)) {
			return
		}
		p.text, width = p.glyphs.show(p.font, p.text, codes)
		p.quota.Take(4+len(p.text)-before, 1+len(p.text)-before)
		p.advance += width*p.size + p.spacing*float64(len(codes)/p.font.codeSize)
		p.endX, p.endY = onPage.apply(p.advance, 0)
	}
}
