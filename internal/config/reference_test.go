package config

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/phishgate/phishgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite config.example.yaml and docs/configuration.md")

const exampleIntro = `# Every setting of Phishgate, with its default. Only domains is required: leave out
# what you do not change, so that new models bring their own thresholds.
`

const referenceIntro = "<!-- Written by `go generate ./internal/config` from the tags in that package. -->" + `
# Configuration

The gateway reads ` + "`" + DefaultPath + "`, or the YAML file that `--config` names. `scan` and the other offline\n" +
	"commands take the same file with `--config`. This is a whole configuration:\n\n" +
	"```yaml\ndomains: [example.com]\n```\n\n" +
	"- An unknown key is an error. Errors name the line and the key; `phishgate check` lists them without starting anything.\n" +
	"- Times take a unit (`30s`, `5m`, `12h`, `30d`), and sizes may (`KB`, `MB`, `GB`, in powers of 1024).\n" +
	"- A single value stands for a list of one. Relative paths start at the file's folder.\n" +
	"- SIGHUP [reloads](operations.md#reload) the file. [config.example.yaml](../config.example.yaml) has every setting.\n"

func TestReferenceIsCurrent(t *testing.T) {
	c := Default()
	c.Domains = []string{"example.com"}
	example := exampleIntro + exampleOf(reflect.ValueOf(c).Elem(), "")
	for name, want := range map[string]string{"config.example.yaml": example, "docs/configuration.md": reference()} {
		path := filepath.Join(testenv.Root(), name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is out of date: run go generate ./internal/config", name)
		}
	}
	loaded, err := Parse("", []byte(example))
	if err != nil {
		t.Fatal(err)
	}
	if loaded.lines = nil; !reflect.DeepEqual(loaded, c) {
		t.Errorf("the example loads as\n%+v\nbut the defaults are\n%+v", loaded, c)
	}
}

func exampleOf(section reflect.Value, indent string) string {
	var out strings.Builder
	for _, s := range settings(section) {
		if indent == "" {
			out.WriteString("\n")
		}
		line := indent + "#"
		for word := range strings.FieldsSeq(s.tag.Get("doc")) {
			if len(line)+len(word) >= 100 {
				out.WriteString(line + "\n")
				line = indent + "#"
			}
			line += " " + word
		}
		if isSection(s.value) {
			fmt.Fprintf(&out, "%s\n%s%s:\n%s", line, indent, s.name, exampleOf(s.value, indent+"  "))
		} else {
			fmt.Fprintf(&out, "%s\n%s%s: %s\n", line, indent, s.name, show(s.value, s.tag))
		}
	}
	return out.String()
}

func reference() string {
	const head = "\n| Key | Default | Meaning |\n|---|---|---|\n"
	general, sections := "", ""
	for _, s := range settings(reflect.ValueOf(Default()).Elem()) {
		if isSection(s.value) {
			sections += "\n## " + s.name + "\n\n" + s.tag.Get("doc") + "\n" + head + rows(s, "")
		} else {
			general += rows(s, "")
		}
	}
	return referenceIntro + "\n## General\n" + head + general + sections
}

func rows(s setting, prefix string) string {
	if !isSection(s.value) {
		return fmt.Sprintf("| `%s%s` | `%s` | %s |\n", prefix, s.name, show(s.value, s.tag), s.tag.Get("doc"))
	}
	var out strings.Builder
	if prefix != "" {
		fmt.Fprintf(&out, "| `%s%s` | | %s |\n", prefix, s.name, s.tag.Get("doc"))
	}
	for _, inner := range settings(s.value) {
		out.WriteString(rows(inner, prefix+s.name+"."))
	}
	return out.String()
}

// show writes a value as YAML.
func show(v reflect.Value, tag reflect.StructTag) string {
	text := fmt.Sprint(v.Interface())
	switch {
	case v.Kind() == reflect.Map:
		return "{}"
	case v.Kind() == reflect.Slice && tag.Get("is") == "address":
		return show(v.Index(0), "")
	case v.Kind() == reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = show(v.Index(i), "")
		}
		return "[" + strings.Join(items, ", ") + "]"
	case v.Type() == reflect.TypeFor[time.Duration]():
		if d := time.Duration(v.Int()); d > 0 && d%day == 0 {
			return fmt.Sprintf("%dd", d/day)
		}
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
	case text == "" && tag.Get("is") == "listener":
		return "off"
	case text == "" || strings.HasPrefix(text, ":"):
		return strconv.Quote(text)
	case v.Kind() != reflect.String && v.CanInt() && v.Type() != reflect.TypeFor[Size]():
		return strings.ToLower(text)
	}
	return text
}
