package markup

// This file keeps the stack of open elements. It follows those of the HTML
// Standard's rules that decide where a hidden element ends, each in constant time.

type traits uint16

const (
	block      traits = 1 << iota // begins and ends a line, and closes a paragraph
	void                          // has no content
	scope                         // an end tag inside it does not close what is outside
	tablePart                     // is ignored outside a table
	tableFrame                    // holds only other table parts: anything else is moved before the table
	cell
	raw        // its content is not markup
	active     // does something besides showing text
	formatting // is opened again if something other than its end tag closes it
)

// kind is shared by the elements with one tag name.
type kind struct {
	tag    string
	traits traits
	open   int32 // the place in the stack of the innermost one; 0 if none is open
	// reopened is the place from which a browser has one open again, since it was closed in passing.
	reopened int32
}

func traitsOf(tag string) traits {
	switch tag {
	case "div", "p", "h1", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "center", "pre", "section", "article", "header",
		"footer", "nav", "aside", "main", "address", "figure", "figcaption", "fieldset", "details", "summary":
		return block
	case "table":
		return block | scope | tableFrame
	case "tr", "tbody", "thead", "tfoot":
		return block | tablePart | tableFrame
	case "td", "th", "caption":
		return scope | tablePart | cell
	case "hr":
		return block | void
	case "br", "col", "wbr", "param", "source", "track", "colgroup", "head", "basefont", "bgsound", "keygen":
		return void
	case "img", "image", "input", "meta", "link", "base", "area", "embed", "frame":
		return void | active
	case "script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes":
		return raw | active
	case "form":
		return block | active
	case "a":
		return active | formatting
	case "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		return formatting
	case "button", "object", "v:roundrect", "v:rect", "v:shape", "v:image":
		return active
	}
	return 0
}

// look is the computed style that an element's content inherits.
type look struct {
	gone, invisible, keepsLines bool
	size                        float32
	color, background           color
}

func (l *look) hidesText() bool {
	return l.gone || l.invisible || l.size < legibleSize || l.color.blendsInto(l.background)
}

type element struct {
	look
	kind          *kind
	number        int32 // of its tag in the document
	outer         int32 // kind.open before this element
	scope         int32 // the place of the innermost element with that trait
	anchor        int32 // 1 + the index of the link that its content belongs to
	breaks        bool
	inlineBox     bool // it stands in a line but has a size of its own
	foreign, math bool // its content is SVG or MathML; which of them it belongs to
	collects      bool // its text is code or a title
}

// isTile reports whether an element is a box in a row, of which a picture can be made.
func (e *element) isTile() bool { return e.kind.traits&cell != 0 || e.inlineBox }

func (r *reader) kindOf(tag string) *kind {
	if len(tag) == 2 && tag[0] == 'h' && isDigit(tag[1]) {
		tag = "h1" // any heading's end tag closes any heading
	}
	// A document has few kinds, so a place by a cheap hash is nearly always free.
	k := &r.kinds[(uint(len(tag))*11+uint(tag[0])*5+uint(tag[len(tag)-1]))%uint(len(r.kinds))]
	if k.tag != tag && k.tag != "" {
		if k = r.otherKinds[tag]; k == nil {
			if k = new(kind); r.otherKinds == nil {
				r.otherKinds = map[string]*kind{}
			}
			r.otherKinds[tag] = k
		}
	}
	if k.tag == "" {
		k.tag, k.traits = tag, traitsOf(tag)
	}
	return k
}

func (r *reader) top() *element { return &r.stack[len(r.stack)-1] }

// parent returns the element that new content inherits from.
func (r *reader) parent(child traits) *element {
	if r.top().kind.traits&tableFrame != 0 && child&tablePart == 0 {
		return &r.stack[r.table.open-1]
	}
	return r.top()
}

// prepare makes an element just above the top of the stack, where push finds it.
func (r *reader) prepare(k *kind) *element {
	r.stack = append(r.stack, element{})[:len(r.stack)]
	e, parent := &r.stack[:len(r.stack)+1][len(r.stack)], r.parent(k.traits)
	e.kind, e.look, e.anchor, e.breaks, e.number = k, parent.look, parent.anchor, k.traits&block != 0, int32(r.doc.Tags)
	return e
}

func (r *reader) push() {
	place, outerScope := int32(len(r.stack)), r.top().scope
	r.stack = r.stack[:place+1]
	e := r.top()
	e.outer, e.kind.open = e.kind.open, place
	if e.scope = outerScope; e.kind.traits&scope != 0 {
		e.scope = place
	}
}

// popTo closes the element at a place in the stack and all inside it.
func (r *reader) popTo(place int32) {
	for int32(len(r.stack)) > place {
		e := r.top()
		e.kind.open = e.outer
		if e.kind.traits&formatting != 0 && int32(len(r.stack)) > place+1 && (e.scope < place || r.stack[e.scope].kind.traits&cell == 0) {
			e.kind.reopened = place
			if e.kind.traits&active != 0 {
				r.looseAnchor = e.anchor
			}
		}
		r.separate(e)
		if e.collects {
			r.endCollecting(e)
		}
		if c := r.canvas; c != nil && e.kind == r.svg && e.outer == 0 {
			c.keep(c.shapes.boxes)
			c.shapes.boxes = nil
		}
		r.stack = r.stack[:len(r.stack)-1]
	}
}

// separate keeps an element's words apart from its neighbours'. One that is not
// displayed takes no room, so it does not split the word that it stands in.
func (r *reader) separate(e *element) {
	switch {
	case e.gone && !r.showAll:
		r.hidden.space()
	case e.kind.traits&cell != 0:
		r.visible.space()
	case e.breaks:
		r.visible.lineBreak()
		if r.canvas != nil {
			r.canvas.endLine()
		}
	}
}

// close closes the innermost element of a kind, if an end tag here can reach it.
func (r *reader) close(k *kind) {
	limit := r.top().scope
	if k.traits&tablePart != 0 || k == r.table {
		limit = r.table.open
	}
	switch {
	case k.open > 0 && k.open >= limit:
		if k.traits&formatting != 0 {
			r.liftBlock(k.open)
		}
		r.popTo(k.open)
	case k.traits&tableFrame != 0 && limit > 0 && r.top().scope > limit: // a row whose start tag was left out
		r.popTo(limit + 1)
	case k.reopened > 0:
		for int32(len(r.stack)) > k.reopened && r.top().kind.traits&(block|scope) == 0 {
			r.popTo(int32(len(r.stack) - 1))
		}
		k.reopened = 0
	}
	if k.traits&(formatting|active) == formatting|active {
		r.looseAnchor = 0
	}
}

// liftBlock notes a block that is still open when an element such as <b> ends. A browser
// moves it out of what stands between them, so if that hid it, it is read again.
func (r *reader) liftBlock(outer int32) {
	for place := outer + 1; place < int32(len(r.stack)) && !r.secondPass; place++ {
		if e := &r.stack[place]; e.kind.traits&block != 0 && r.stack[place-1].hidesText() && !r.stack[outer].hidesText() {
			if r.lifted == nil {
				r.lifted = map[int32]look{}
			}
			r.lifted[e.number] = r.stack[outer].look
			return
		}
	}
}

// betweenCells reports whether the innermost table is open, but none of its cells.
func (r *reader) betweenCells() bool { return r.table.open > 0 && r.top().scope == r.table.open }

// closeImplied closes the elements that a start tag ends.
func (r *reader) closeImplied(tag string, k *kind) {
	switch {
	case k.traits&cell != 0:
		r.popTo(max(r.row.open, r.table.open) + 1)
	case k == r.row:
		r.close(k)
		if r.top().scope > r.table.open { // a cell without a row
			r.popTo(r.table.open + 1)
		}
	case k.traits&tablePart != 0:
		r.popTo(r.table.open + 1)
	case k == r.table && r.betweenCells():
		r.close(k)
	case tag == "a", tag == "li", tag == "option", tag == "button", tag == "nobr", tag == "select", k == r.heading:
		r.close(k)
	case tag == "dd", tag == "dt":
		r.close(r.kindOf("dd"))
		r.close(r.kindOf("dt"))
	}
	if k.traits&block != 0 {
		r.close(r.paragraph)
	}
}
