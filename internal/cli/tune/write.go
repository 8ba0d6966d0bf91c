package tune

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/safetext"
)

// Save makes the changes in a configuration file. Only the values change:
// comments, layout, line ends, owner and permissions stay.
func (r *Result) Save(path string) error {
	if len(r.Suspects) > 0 {
		return fmt.Errorf("%s is unchanged, since tuning on this mail would let much phishing through; check the messages listed, %s first",
			path, safetext.Line(r.Suspects[0].Name))
	}
	if !r.Enough {
		return fmt.Errorf("%s is unchanged, since nothing can be recommended from this mail", path)
	}
	if len(r.Changes) == 0 {
		return nil
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := edit(string(old), r.Changes)
	if err != nil {
		return fmt.Errorf("%s is unchanged; make the changes by hand: %w", path, err)
	}
	return replaceFile(path, []byte(text))
}

// edit works on the text, at the places that the parser names, because printing
// a parsed file back moves comments and drops blank lines.
func edit(text string, changes []Change) (string, error) {
	if !utf8.ValidString(text) {
		return "", errors.New("it is not in UTF-8")
	}
	want, err := config.Parse("", []byte(text))
	if err != nil {
		return "", err
	}
	body, hasMark := strings.CutPrefix(text, "\ufeff")
	for _, c := range changes {
		if body, err = set(body, c.Section, c.Key, c.format(c.To)); err != nil {
			return "", err
		}
		c.apply(want)
	}
	if hasMark {
		body = "\ufeff" + body
	}
	got, err := config.Parse("", []byte(body))
	if err != nil || got.Thresholds != want.Thresholds || got.KeywordCounts != want.KeywordCounts {
		return "", errors.New("its thresholds are written in a form that cannot be edited safely")
	}
	return body, nil
}

func (c Change) apply(cfg *config.Config) {
	if c.Section == "keyword_counts" {
		*map[string]*int{"keywords": &cfg.KeywordCounts.Keywords, "semantic": &cfg.KeywordCounts.Semantic}[c.Key] = int(c.To)
		return
	}
	t := &cfg.Thresholds
	*map[string]*policy.Threshold{
		"tag": &t.Tag, "quarantine": &t.Quarantine, "reject": &t.Reject, "keywords": &t.Keywords, "semantic": &t.Semantic,
	}[c.Key] = policy.Threshold(c.To)
}

func find(node ast.Node, key string) *ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, entry := range mapping.Values {
			if entry.Key.GetToken().Value == key {
				return entry
			}
		}
	}
	return nil
}

// YAML ends a line at CRLF, LF or CR.
var (
	lineEnd   = regexp.MustCompile(`\r\n?|\n`)
	wholeLine = regexp.MustCompile(`[^\r\n]*(?:` + lineEnd.String() + `)`)
)

// set gives section.key a value, adding the key or the section if it is missing.
func set(text, section, key, value string) (string, error) {
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(text, "\r\n", "\n")), 0)
	if err != nil {
		return "", err
	}
	end := cmp.Or(lineEnd.FindString(text), "\n")
	if text != "" && text == strings.TrimRight(text, "\r\n") {
		text += end
	}
	var entry *ast.MappingValueNode
	for _, document := range file.Docs {
		if found := find(document.Body, section); found != nil {
			entry = found
		}
	}
	if entry == nil {
		return text + end + section + ":" + end + "  " + key + ": " + value + end, nil
	}
	lines := wholeLine.FindAllString(text, -1)
	// rewrite replaces the first match from a node's start to the end of its line.
	rewrite := func(node ast.Node, pattern, replacement string) {
		at := node.GetToken().Position
		line := []rune(lines[at.Line-1])
		column := min(at.Column-1, len(line))
		lines[at.Line-1] = string(line[:column]) + regexp.MustCompile("^"+pattern).ReplaceAllString(string(line[column:]), replacement)
	}
	const keyAndValue = `([^:]*:)([ \t]*[^\s,}#]+)?`
	mapping, _ := entry.Value.(*ast.MappingNode)
	switch existing := find(entry.Value, key); {
	case existing != nil:
		rewrite(existing.Key, `([^:]*:)(?:([ \t]*)[ \t][^\s,}#]+)?`, "${1}${2} "+value)
	case mapping != nil && mapping.IsFlowStyle && len(mapping.Values) == 0:
		rewrite(entry.Key, `([^{]*\{)`, "${1}"+key+": "+value)
	case mapping != nil && mapping.IsFlowStyle:
		rewrite(mapping.Values[0].Key, "", key+": "+value+", ")
	case mapping != nil:
		last := mapping.Values[len(mapping.Values)-1].Key.GetToken().Position
		lines = slices.Insert(lines, last.Line, strings.Repeat(" ", last.Column-1)+key+": "+value+end)
	default:
		at := entry.Key.GetToken().Position
		rewrite(entry.Key, keyAndValue, "${1}") // drops a null that is spelled out
		lines = slices.Insert(lines, at.Line, strings.Repeat(" ", at.Column+1)+key+": "+value+end)
	}
	return strings.Join(lines, ""), nil
}

// replaceFile swaps the contents in one step, so that neither a full disk nor a
// reload at the wrong moment meets half a configuration.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		err = errors.Join(err, file.Chown(int(owner.Uid), int(owner.Gid)))
	}
	if err := errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
