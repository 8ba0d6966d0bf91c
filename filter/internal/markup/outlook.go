package markup

import (
	"strconv"
	"strings"
	"unicode"
)

// readConditional keeps the content of a comment such as [if gte mso 9]>…<![endif], if some Outlook shows it.
func (r *reader) readConditional(comment string) {
	condition, content, _ := strings.Cut(comment, ">")
	if text, target := whatShows(content, r.attributes); (target || text && !r.top().gone) && outlookShows(condition) {
		r.outlookOnly = append(r.outlookOnly, strings.TrimSuffix(content, "<![endif]"))
	}
	// Outlook draws a picture behind what follows.
	if strings.Contains(content, "<v:fill") || strings.Contains(content, "<v:image") {
		r.top().background = unknown
	}
}

// whatShows tells a conditional comment with words, or with something that leads
// elsewhere, from the usual ones, which hold layout and settings. It overwrites attributes.
func whatShows(markup string, attributes []attribute) (text, target bool) {
	cells, closed := 0, true
	for t := (tokenizer{rest: markup, attributes: attributes[:0]}); ; {
		switch t.next() {
		case endOfInput:
			return text, cells >= minTiles
		case startTag:
			switch t.data {
			case "style", "xml":
				if closed { // one search that fails is enough
					_, closed = t.rawText()
				}
			case "td":
				cells++
			}
			for _, a := range t.attributes {
				if a.name == "href" && t.data != "link" || a.name == "action" || a.name == "src" && strings.HasPrefix(a.value, "data:") {
					return text, true
				}
			}
		case textToken:
			text = text || len(strings.TrimSpace(t.data)) > 0 && strings.ContainsFunc(unescapeAttribute(t.data), unicode.IsLetter)
		}
	}
}

// version is a version of Outlook. Up to 2003 it showed mail with Internet Explorer, and since then with Word.
type version struct{ mso, ie float64 }

var outlooks = [...]version{{9, 5}, {10, 6}, {11, 7}, {11, 8}, {12, 0}, {14, 0}, {15, 0}, {16, 0}}

// outlookShows reports whether a condition holds in any version. One that is not understood may.
func outlookShows(condition string) bool {
	const longest = 200
	if len(condition) > longest {
		return true
	}
	_, condition, _ = strings.Cut(strings.ToLower(condition), "if")
	condition = strings.TrimRight(condition, "] \t\r\n")
	for _, v := range outlooks {
		if c := (expression{rest: condition, version: v}); c.either() || c.unclear || c.word() != "" {
			return true
		}
	}
	return false
}

// expression evaluates a condition for one version.
type expression struct {
	version
	rest    string
	unclear bool
}

func (e *expression) either() bool {
	holds := e.both()
	for e.accept("|") {
		holds = e.both() || holds
	}
	return holds
}

func (e *expression) both() bool {
	holds := e.term()
	for e.accept("&") {
		holds = e.term() && holds
	}
	return holds
}

func (e *expression) term() bool {
	if e.accept("!") {
		return !e.term()
	}
	if e.accept("(") {
		holds := e.either()
		e.unclear = !e.accept(")") || e.unclear
		return holds
	}
	comparison, feature := "", e.word()
	switch feature {
	case "lt", "lte", "gt", "gte":
		comparison, feature = feature, e.word()
	}
	var version float64
	switch feature {
	case "mso":
		version = e.mso
	case "ie":
		version = e.ie
	case "vml", "true":
		version = 1
	case "false":
	default:
		e.unclear = true
	}
	before := e.rest
	wanted, err := strconv.ParseFloat(e.word(), 64)
	if err != nil {
		e.rest = before
		return version > 0
	}
	return version > 0 && (version < wanted && strings.HasPrefix(comparison, "lt") || version > wanted && strings.HasPrefix(comparison, "gt") ||
		version == wanted && comparison != "lt" && comparison != "gt")
}

func (e *expression) accept(sign string) (found bool) {
	e.rest, found = strings.CutPrefix(strings.TrimSpace(e.rest), sign)
	return found
}

// word returns the next name or number, or else the next sign.
func (e *expression) word() string {
	rest := strings.TrimSpace(e.rest)
	end := strings.IndexAny(rest, " \t\r\n!&|()")
	if end < 0 {
		end = len(rest)
	}
	end = min(max(end, 1), len(rest))
	e.rest = rest[end:]
	return rest[:end]
}

// readOutlookOnly adds what Outlook alone shows. Mostly that repeats a button
// that other clients get as plain HTML, so its text is added only if it is new.
func (r *reader) readOutlookOnly() {
	if len(r.outlookOnly) == 0 || r.doc.Tags > r.MaxTags || r.doc.TooDeep {
		return
	}
	source := strings.Join(r.outlookOnly, "<br>")
	outlook := newReader(source, Options{MaxTags: r.MaxTags - r.doc.Tags, MaxCorners: r.MaxCorners - r.doc.Corners, Done: r.Done})
	defer outlook.release()
	outlook.showAll, outlook.kindOf("xml").traits = true, raw // settings
	outlook.run()
	doc := &r.doc
	doc.Drawings, doc.Forms = append(doc.Drawings, outlook.draw(source)...), append(doc.Forms, outlook.doc.Forms...)
	for _, image := range outlook.doc.Images {
		if strings.HasPrefix(image.Source, "data:") { // others repeat those that all clients get
			doc.Images = append(doc.Images, image)
		}
	}
	doc.Corners += outlook.doc.Corners
	doc.Tags += outlook.doc.Tags
	doc.TooDeep = outlook.doc.TooDeep
	seen := make(map[string]bool, len(doc.Anchors))
	for _, a := range doc.Anchors {
		seen[a.Href] = true
	}
	lines := map[string]bool{}
	for line := range strings.SplitSeq(r.visible.text.String(), "\n") {
		lines[line] = true
	}
	text, isNew := outlook.visible.text.String(), false
	for line := range strings.SplitSeq(text, "\n") {
		isNew = isNew || !lines[line]
	}
	if isNew {
		r.visible.lineBreak()
		r.visible.write(text, true)
	}
	offset := r.visible.text.Len() - len(text)
	for _, a := range outlook.doc.Anchors {
		if seen[a.Href] {
			continue
		}
		if a.Start, a.End = a.Start+offset, a.End+offset; !isNew {
			a.Start, a.End = r.visible.text.Len(), r.visible.text.Len()
		}
		doc.Anchors = append(doc.Anchors, a)
	}
}
