// Package markup reads HTML and SVG in one pass: the text that a person sees,
// the text that styling hides, links, images, forms and scripts. Nothing is
// fetched or run.
package markup

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/phishgate/phishgate/filter/internal/qr"
)

// MaxDepth is how deeply elements may nest.
const MaxDepth = 10000

// preheader is how many hidden letters at the top of a mail are its preview line in the inbox.
const preheader = 250

// Document is what was found in some markup. Addresses are as written.
type Document struct {
	Title      string
	Text       string // what is visible, with white space collapsed and lines kept
	HiddenText string // what styling hides, the preheader included
	Hidden     int    // the letters in HiddenText, less the preheader
	Base       string
	Anchors    []Anchor
	Images     []Image  // visible ones, without tracking pixels
	Forms      []string // each form's action
	Password   bool
	Refresh    []string // the targets of meta refresh
	Frames     []string // the addresses of embedded documents
	Scripts    []string // the code of script elements and event handlers
	ScriptTags int
	Stashed    []string   // long values that only a script could use: hidden inputs and data attributes
	Inner      []string   // markup in srcdoc attributes
	Drawings   [][]qr.Box // what cells, block characters or shapes draw, if it could be a QR code
	Corners    int
	Tags       int  // reading stops once there are more than Options.MaxTags
	TooDeep    bool // reading stopped at MaxDepth
}

// Anchor is something to click on.
type Anchor struct {
	Href       string
	Start, End int // its part of Text
	Image      bool
	Hidden     bool
}

// Image is a picture and its alternative text.
type Image struct{ Source, Alt string }

// Options say how to read.
type Options struct {
	MaxTags    int
	MaxCorners int // of SVG shapes, which are not drawn once there are more
	// Browser is set for a document that opens in a browser, not in a mail client.
	// Its scripts may reveal anything, so if it has any, all its text counts as visible.
	Browser bool
	Done    <-chan struct{} // reading stops soon after it is closed
}

type reader struct {
	tokenizer
	Options
	doc             Document
	sheet           sheet
	lateStyle       bool // rules came after text that they may apply to
	secondPass      bool // sheet is complete
	showAll         bool
	mayBeXML        bool // it begins as an SVG file does
	standardsMode   bool
	visible, hidden textBuilder
	leadingHidden   int      // the length of the hidden text before the first visible word
	outlookOnly     []string // the content of conditional comments
	unclosed        map[string]bool
	lifted          map[int32]look // what some blocks inherit, by their numbers
	looseAnchor     int32          // as element.anchor, of a link that was closed in passing
	inForm          bool
	collected       []byte

	tiles   int // tiles and shapes since the last visible text
	mayDraw bool
	canvas  *canvas // set in the reading that draws

	stack                               []element
	otherKinds                          map[string]*kind
	table, row, paragraph, heading, svg *kind

	// These are why readers are used again.
	kinds          [128]kind
	styles         [256]inlineStyle
	stackRoom      [48]element
	attributesRoom [16]attribute
}

// Read reads a document. Source must be valid UTF-8.
func Read(source string, options Options) *Document {
	r := newReader(source, options)
	r.run()
	if reveal := !r.showAll && r.hidden.text.Len() > 0 && (options.Browser && len(r.doc.Scripts)+r.doc.ScriptTags > 0 || r.sheet.size > maxSelectors); reveal || r.lateStyle || r.lifted != nil {
		again := newReader(source, options)
		again.sheet, again.lifted, again.secondPass, again.showAll = r.sheet, r.lifted, true, reveal || r.showAll
		again.run()
		r.release()
		r = again
	}
	defer r.release()
	r.doc.Drawings = r.draw(source)
	r.readOutlookOnly()
	doc := r.doc
	doc.Text, doc.HiddenText = r.visible.text.String(), r.hidden.text.String()
	doc.Hidden = countLetters(doc.HiddenText[r.leadingHidden:])
	if r.leadingHidden > preheader {
		doc.Hidden += max(countLetters(doc.HiddenText[:r.leadingHidden])-preheader, 0)
	}
	return &doc
}

// draw reads a document once more for its drawings, if the first reading found enough to make one of.
func (r *reader) draw(source string) [][]qr.Box {
	if !r.mayDraw && !hasBlocks(r.visible.text.String()) {
		return nil
	}
	again := newReader(source, r.Options)
	defer again.release()
	again.sheet, again.secondPass, again.showAll, again.canvas = r.sheet, true, r.showAll, newCanvas()
	again.run()
	r.doc.Corners += again.doc.Corners
	return again.canvas.end()
}

var idleReaders = sync.Pool{New: func() any { return new(reader) }}

func (r *reader) release() {
	*r = reader{}
	idleReaders.Put(r)
}

func newReader(source string, options Options) *reader {
	r := idleReaders.Get().(*reader)
	r.Options, r.rest, r.stack, r.attributes = options, source, r.stackRoom[:1], r.attributesRoom[:0]
	r.showAll = options.Browser && strings.Contains(source, "<script")
	r.visible.text.Grow(min(len(source)/4, 16<<10))
	r.stack[0] = element{kind: new(kind), look: look{size: defaultSize, color: black, background: white}}
	r.table, r.row, r.paragraph, r.heading, r.svg = r.kindOf("table"), r.kindOf("tr"), r.kindOf("p"), r.kindOf("h1"), r.kindOf("svg")
	return r
}

func (r *reader) run() {
	defer r.popTo(1)
	for {
		if top := r.top(); (top.foreign || top.collects) && r.readCDATA() {
			continue
		}
		switch r.next() {
		case endOfInput:
			return
		case textToken:
			if r.top().collects {
				r.collect(r.data, true)
			} else {
				r.text(r.data)
			}
			continue
		case startTag:
			r.open()
		case endTag:
			r.end()
		case commentToken:
			r.readComment()
		}
		r.doc.Tags++
		if r.doc.TooDeep = len(r.stack) > MaxDepth; r.doc.TooDeep || r.doc.Tags > r.MaxTags || r.doc.Tags%4096 == 0 && r.cancelled() {
			return
		}
	}
}

func (r *reader) cancelled() bool {
	select {
	case <-r.Done:
		return true
	default:
		return false
	}
}

func (r *reader) text(s string) {
	e := r.parent(0)
	if r.canvas != nil {
		r.canvas.drawText(s, e)
		return
	}
	if e.hidesText() && !r.showAll {
		r.hidden.writeEscaped(s, false)
		if r.visible.text.Len() == 0 {
			r.leadingHidden = r.hidden.text.Len()
		}
		if !e.gone && e.size >= legibleSize { // it still takes room
			r.visible.space()
		}
		return
	}
	before := r.visible.text.Len()
	r.visible.writeEscaped(s, e.keepsLines)
	if after := r.visible.text.Len(); after > before {
		r.hidden.space()
		if !strings.HasSuffix(s, "█") {
			r.tiles = 0
		}
		anchor := e.anchor
		if loose := r.looseAnchor; anchor == 0 && loose > 0 && r.doc.Anchors[loose-1].Start == r.doc.Anchors[loose-1].End {
			anchor = loose // it has shown nothing yet
		}
		if anchor > 0 {
			a := &r.doc.Anchors[anchor-1]
			if a.Start == a.End {
				a.Start = before
			}
			a.End, a.Hidden = after, false
		}
	}
}

func (r *reader) open() {
	tag := r.data
	if r.top().foreign {
		r.leaveForeign(tag)
	}
	k, foreign := r.kindOf(tag), r.top().foreign
	if k.traits&tablePart != 0 && (r.table.open == 0 || foreign) {
		r.visible.space()
		return
	}
	if tag == "form" && !foreign {
		// A form within a form, or between a table's cells, gets no content, and so hides none.
		empty := r.inForm || r.betweenCells()
		if r.inForm = true; empty {
			r.doc.Forms = append(r.doc.Forms, r.get("action"))
			return
		}
	}
	if !foreign {
		r.closeImplied(tag, k)
	}
	e := r.prepare(k)
	if r.secondPass {
		if inherited, ok := r.lifted[e.number]; ok {
			e.look = inherited
		}
	}
	if foreign {
		e.foreign, e.math = !r.holdsHTML(tag), r.top().math && (tag != "svg" || r.top().kind != r.kindOf("annotation-xml"))
		e.collects = tag == "style" || tag == "script" || tag == "title"
	} else if k == r.svg || tag == "math" {
		foreign, e.foreign, e.math = true, true, k != r.svg
		r.mayBeXML = r.mayBeXML || r.Browser && k == r.svg && len(r.stack) == 1
	}
	r.applyStyle(e, tag)
	r.separate(e)
	if k.traits&active != 0 {
		r.activate(e, tag)
	}
	if r.canvas != nil {
		r.drawElement(e, tag)
	} else if e.foreign || e.isTile() {
		r.tiles++
		r.mayDraw = r.mayDraw || r.tiles >= minTiles || tag == "path" && len(r.get("d")) >= minPath
	}
	switch {
	case foreign:
		if !r.selfClosing {
			r.push()
		}
	case k.traits&void != 0, r.selfClosing && r.mayBeXML:
	case (tag == "body" || tag == "html") && (k.open > 0 || r.visible.text.Len() > 0): // a browser opens no second one
	default:
		r.push()
		if k.traits&raw != 0 {
			r.readRaw(tag)
		}
	}
}

func (r *reader) end() {
	if r.top().foreign && (r.data == "p" || r.data == "br") {
		r.leaveForeign(r.data)
	}
	switch r.data {
	case "body", "html": // what follows still belongs to them
	case "br":
		r.visible.lineBreak()
	default:
		r.inForm = r.inForm && r.data != "form"
		r.close(r.kindOf(r.data))
	}
}

// applyStyle computes an element's look from its tag, its attributes and the style sheet.
func (r *reader) applyStyle(e *element, tag string) {
	var own style
	var inline, classes, id string
	switch tag {
	case "a":
		own.color = unknown // the client's link colour
	case "br", "option", "text":
		e.breaks = true
	case "pre", "textarea", "xmp":
		e.keepsLines = true
	case "template":
		e.gone = e.gone || r.get("shadowrootmode") == ""
	case "desc", "metadata":
		e.gone = e.gone || r.svg.open > 0
	case "svg", "button", "select", "mark", "v:rect", "v:roundrect", "v:textbox":
		own.background, e.size = unknown, defaultSize
	case "table":
		if !r.standardsMode { // in quirks mode a table does not inherit the font size
			e.size = defaultSize
		}
	}
	for _, a := range slices.Backward(r.attributes) { // of two with one name, the first counts
		switch a.name {
		case "style":
			inline = a.value
		case "class":
			classes = a.value
		case "id":
			id = a.value
		case "hidden":
			own.declare(noDisplay, !r.top().foreign && !e.foreign) // only HTML has it
		default:
			r.presentation(&own, tag, a)
		}
	}
	var matched rule
	if r.sheet.size > 0 {
		r.sheet.match(&matched, tag, classes, id)
		own.override(&matched.normal)
	}
	if inline != "" {
		parsed := r.parseInline(inline)
		own.override(&parsed.normal)
		matched.important.override(&parsed.important)
	}
	own.override(&matched.important)
	own.override(&matched.revealing)
	if own != (style{}) {
		e.compute(&own)
	}
}

// inlineStyle is a style attribute, and what it declares.
type inlineStyle struct {
	written           string
	normal, important style
}

var styleSeed = maphash.MakeSeed()

// parseInline remembers its answers, since mail repeats a few long styles throughout.
func (r *reader) parseInline(written string) *inlineStyle {
	s := &r.styles[maphash.String(styleSeed, written)%uint64(len(r.styles))]
	if s.written != written {
		s.written = written
		s.normal, s.important = parseStyle(unescapeAttribute(written))
	}
	return s
}

// presentation reads an attribute other than style, class and id.
func (r *reader) presentation(own *style, tag string, a attribute) {
	switch a.name {
	case "bgcolor":
		if own.background != unknown && (tag == "body" || traitsOf(tag)&(tablePart|tableFrame) != 0) {
			own.background = attributeColor(a.value)
		}
	case "background":
		own.background = unknown
	case "color", "text":
		if tag == "font" && a.name == "color" || tag == "body" && a.name == "text" {
			own.color = attributeColor(a.value)
		}
	case "size":
		if tag == "font" { // even the smallest is legible
			own.hasSize, own.size = true, defaultSize
		}
	default:
		r.scriptAttribute(a)
	}
}

func (e *element) compute(s *style) {
	has := func(p property) bool { return s.on&p == p }
	// Table cells and inline elements grow to fit their content whatever their height.
	collapses := e.kind.traits&(tablePart|tableFrame) == 0 && (e.breaks || s.set&noDisplay != 0 && !has(inlineDisplay) || has(positioned))
	e.gone = e.gone || has(noDisplay) || has(noOpacity) || has(positioned|movedAway) || has(indentedAway) ||
		collapses && (has(clips|noHeight) || has(clips|noWidth))
	if s.set&invisible != 0 {
		e.invisible = has(invisible)
	}
	if s.set&keepsLines != 0 {
		e.keepsLines = has(keepsLines)
	}
	e.breaks = has(blockDisplay) || e.breaks && !has(inlineDisplay)
	e.inlineBox = s.set&noDisplay != 0 && s.on&(noDisplay|blockDisplay|inlineDisplay) == 0
	switch {
	case s.relative:
		e.size *= s.size
	case s.hasSize:
		e.size = s.size
	}
	if s.color != inherited {
		e.color = s.color
	}
	if s.background != inherited {
		e.background = s.background
	} else if has(positioned) {
		e.background = unknown
	}
}
