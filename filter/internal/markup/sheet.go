package markup

import "strings"

// maxSelectors bounds the memory for a document's style sheets. Past it, styling hides nothing.
const maxSelectors = 20000

// sheet holds a document's rules by the class, id or tag that they select.
type sheet struct {
	classes, ids, tags map[string]*rule
	qualified          map[[2]string]*rule // by tag and class
	size               int
	every              *rule // for *
}

// rule is the sum of the declarations for one class, id or tag.
type rule struct {
	normal, important style
	revealing         style // from rules whose conditions are not checked
}

func (r *rule) override(o *rule) {
	if o != nil {
		r.add(o)
	}
}

func (r *rule) add(o *rule) {
	// Which of two classes wins depends on their order in the sheet, which is not kept.
	shown := r.normal.set &^ r.normal.on & (noDisplay | invisible | noOpacity)
	r.normal.override(&o.normal)
	r.normal.on &^= shown
	r.important.override(&o.important)
	r.revealing.override(&o.revealing)
}

func (s *sheet) add(css string) {
	css = withoutComments(css)
	if s.classes == nil {
		const most = 48
		s.classes, s.ids, s.tags = make(map[string]*rule, min(strings.Count(css, "{")/2, most)), map[string]*rule{}, map[string]*rule{}
		s.qualified = map[[2]string]*rule{}
	}
	conditions := 0 // open @media and @supports blocks
	for s.size <= maxSelectors {
		brace := firstOfClass(css, curly)
		if brace < 0 {
			return
		}
		selectors, closes := css[:brace], css[brace] == '}'
		selectors = strings.Trim(selectors[strings.LastIndexByte(selectors, ';')+1:], " \t\r\n<!-")
		css = css[brace+1:]
		switch {
		case closes:
			conditions = max(conditions-1, 0)
		case strings.HasPrefix(selectors, "@"):
			conditions++
		default:
			var declarations string
			declarations, css, _ = strings.Cut(css, "}")
			s.addRule(selectors, declarations, conditions > 0)
		}
	}
}

func (s *sheet) addRule(selectors, declarations string, conditional bool) {
	normal, important := parseStyle(declarations)
	if normal == (style{}) && important == (style{}) {
		return
	}
	both := normal
	both.override(&important)
	revealing := both.revealing()
	for selector := range strings.SplitSeq(selectors, ",") {
		r, exact := s.ruleFor(strings.TrimSpace(selector))
		switch {
		case s.size > maxSelectors:
			return
		case exact && !conditional:
			r.normal.override(&normal)
			r.important.override(&important)
		default:
			r.revealing.override(&revealing)
		}
	}
}

// ruleFor finds the rule for the last class, id or tag of a selector, and
// reports whether that is all the selector asks for.
func (s *sheet) ruleFor(selector string) (r *rule, exact bool) {
	defer func() { s.size = len(s.classes) + len(s.ids) + len(s.tags) + len(s.qualified) }()
	last := selector[lastOfClass(selector, combinator)+1:]
	if end := firstOfClass(last, condition); end >= 0 {
		if class, ok := strings.CutPrefix(strings.TrimLeft(last[end:], "["), "class"); ok { // td[class="note"]
			last = "." + strings.Trim(class, `~*^="']`)
		} else if last = last[:end]; last == "" {
			return new(rule), false
		}
	}
	mark := lastOfClass(last, nameMark)
	exact = last == selector && firstOfClass(last, nameMark) == mark
	switch key := last[mark+1:]; {
	case mark < 0:
		tag := strings.ToLower(key)
		if r = ruleIn(s.tags, tag); tag == "*" {
			s.every = r
		}
		return r, exact
	case last[mark] == '#':
		return ruleIn(s.ids, key), exact && mark == 0
	case mark > 0 && exact:
		return ruleIn(s.qualified, [2]string{strings.ToLower(last[:mark]), key}), true
	default:
		return ruleIn(s.classes, key), exact
	}
}

func ruleIn[K comparable](table map[K]*rule, key K) *rule {
	r := table[key]
	if r == nil {
		r = new(rule)
		table[key] = r
	}
	return r
}

// match sums the rules for an element, in order of specificity.
func (s *sheet) match(r *rule, tag, classes, id string) {
	r.override(s.every)
	r.override(s.tags[tag])
	if classes != "" {
		for class := range strings.FieldsSeq(classes) {
			r.override(s.classes[class])
			r.override(s.qualified[[2]string{tag, class}])
		}
	}
	if id != "" {
		r.override(s.ids[id])
	}
}
