package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/phishgate/phishgate/internal/safetext"
)

// decoder fills a Config from a YAML tree. The library's own decoder cannot
// name the key and line of a value that parses but makes no sense.
type decoder struct {
	config  *Config
	dir     string
	anchors map[string]ast.Node
	// mistakes are those of the keys and list entries so far. Decoding goes on after each.
	mistakes []error
}

func newDecoder(c *Config, dir string) *decoder {
	return &decoder{config: c, dir: dir, anchors: map[string]ast.Node{}}
}

// setting is a struct field that a key sets.
type setting struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

func settings(section reflect.Value) []setting {
	var all []setting
	for _, field := range reflect.VisibleFields(section.Type()) {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" && !field.Anonymous {
			all = append(all, setting{name, field.Tag, section.FieldByIndex(field.Index)})
		}
	}
	return all
}

func isSection(v reflect.Value) bool { return v.Kind() == reflect.Struct && len(settings(v)) > 0 }

func (d *decoder) decode(node ast.Node, v reflect.Value, key string, tag reflect.StructTag) error {
	switch n := node.(type) {
	case nil, *ast.NullNode, *ast.DirectiveNode:
		return nil
	case *ast.LiteralNode:
		return d.decode(n.Value, v, key, tag)
	case *ast.TagNode:
		if !strings.HasPrefix(n.Start.Value, "!!") {
			return d.fail(node, key, errors.New("put a value that begins with ! in quotes"))
		}
	case *ast.AnchorNode:
		// Recorded afterwards, so that a value cannot contain itself.
		defer func() { d.anchors[n.Name.String()] = n.Value }()
		return d.decode(n.Value, v, key, tag)
	case *ast.AliasNode:
		if d.anchors[n.Value.String()] == nil {
			return d.fail(node, key, fmt.Errorf("no anchor is named %q; patterns with * are not supported", n.Value))
		}
		return d.decode(d.anchors[n.Value.String()], v, key, tag)
	}
	switch {
	case isSection(v), v.Kind() == reflect.Map:
		return d.decodeMapping(node, v, key, tag)
	case v.Kind() == reflect.Slice:
		return d.decodeList(node, v, key, tag)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(node, v.Elem(), key, tag)
	}
	scalar, ok := node.(ast.ScalarNode)
	if !ok {
		return d.fail(node, key, errors.New("want one value; put it in quotes if it holds brackets or a colon"))
	}
	text, isString := scalar.GetValue().(string)
	if !isString {
		text = scalar.GetToken().Value
	}
	if err := d.set(v, text, tag); err != nil {
		return d.fail(node, key, err)
	}
	return nil
}

// itemKey names an entry of a list, counting from 1.
func itemKey(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index+1) }

// decodeList takes a single value for a list of one.
func (d *decoder) decodeList(node ast.Node, v reflect.Value, key string, tag reflect.StructTag) error {
	items := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		items = list.Values
	} else if text, ok := unquoted(node); ok && looksLikeSeveral(text, tag) {
		return d.fail(node, key, errors.New("put a list in brackets, as in [a, b], or one value that has a comma in quotes"))
	}
	v.SetZero()
	for _, item := range items {
		element := reflect.New(v.Type().Elem()).Elem()
		name := itemKey(key, v.Len())
		d.config.lines[name] = item.GetToken().Position.Line
		if !isSection(element) {
			name = key
		}
		err := d.decode(item, element, name, tag)
		if text, _ := unquoted(item); strings.Contains(text, "\n") {
			err = d.fail(item, name, errors.New(`YAML joins these lines into one entry; begin each with "- ", indented alike`))
		}
		d.note(err)
		// An entry with keys is kept even if they are empty, so that its check can say what it lacks.
		if !element.IsZero() || item.Type() == ast.MappingType || err != nil {
			v.Set(reflect.Append(v, element))
		}
	}
	return nil
}

// unquoted returns a value as it is written, if it is a text without quotes.
func unquoted(node ast.Node) (string, bool) {
	if node.Type() != ast.StringType || node.GetToken().Type != token.StringType {
		return "", false
	}
	return strings.TrimSpace(node.GetToken().Origin), true
}

// looksLikeSeveral finds a list that is written as in main.cf. "Roy, Dana" and "Dana Roy, CEO" are one person each.
func looksLikeSeveral(text string, tag reflect.StructTag) bool {
	first, rest, found := strings.Cut(text, ", ")
	return found && (tag.Get("is") != "person" || strings.Contains(first, " ") && strings.Contains(rest, " "))
}

func (d *decoder) decodeMapping(node ast.Node, v reflect.Value, parent string, tag reflect.StructTag) error {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		err := fmt.Errorf("want lines of the form \"key: value\", not %.40q", node.GetToken().Value)
		if isSection(v) && parent != "" {
			err = fmt.Errorf("%w; the keys here are %s", err, keysOf(v))
		}
		return d.fail(node, parent, err)
	}
	for _, entry := range mapping.Values {
		name := entry.Key.GetToken().Value
		key := strings.TrimPrefix(parent+"."+name, ".")
		if first := d.config.lines[key]; first > 0 {
			d.note(d.fail(entry.Key, key, fmt.Errorf("is already set on line %d", first)))
			continue
		}
		d.config.lines[key] = entry.Key.GetToken().Position.Line
		decodeEntry := d.decodeSetting
		if v.Kind() == reflect.Map {
			decodeEntry = d.decodeMapEntry
		}
		d.note(decodeEntry(entry, v, key, tag))
	}
	return nil
}

func (d *decoder) decodeSetting(entry *ast.MappingValueNode, section reflect.Value, key string, _ reflect.StructTag) error {
	name := entry.Key.GetToken().Value
	outer, inner, _ := strings.Cut(name, ".")
	for _, s := range settings(section) {
		if s.name == name {
			return d.decode(entry.Value, s.value, key, s.tag)
		} else if s.name == outer && isSection(s.value) {
			return d.fail(entry.Key, key, fmt.Errorf(`write "%s:" on a line of its own, and "%s:" indented below it`, outer, safetext.Line(inner)))
		}
	}
	return d.fail(entry.Key, key, fmt.Errorf("unknown key; the keys here are %s", keysOf(section)))
}

func keysOf(section reflect.Value) string {
	var names []string
	for _, s := range settings(section) {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (d *decoder) decodeMapEntry(entry *ast.MappingValueNode, m reflect.Value, key string, tag reflect.StructTag) error {
	name, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
	if err := d.decode(entry.Key, name, key, tag); err != nil {
		return err
	}
	if m.MapIndex(name).IsValid() {
		return d.fail(entry.Key, key, errors.New("is listed twice"))
	}
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	err := d.decode(entry.Value, value, key, "")
	m.SetMapIndex(name, value)
	return err
}

func (d *decoder) note(err error) {
	if err != nil {
		d.mistakes = append(d.mistakes, err)
	}
}

func (d *decoder) fail(node ast.Node, key string, err error) error {
	if key == "" {
		key = "top level"
	}
	d.config.lines[key] = node.GetToken().Position.Line
	return d.config.Errorf(key, "%w", err)
}
