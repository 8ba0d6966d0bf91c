package tune

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestEditChangesNothingButTheValues(t *testing.T) {
	changes := []Change{{Section: "thresholds", Key: "tag", To: 0.62}, {Section: "thresholds", Key: "keywords", To: 0.05}}
	for name, c := range map[string][2]string{
		"comments": {
			"# Ours\ndomains: [a.test]\n\nthresholds:   # tuned in May\n    # why\n    tag:   0.5   # on the score\n\n    keywords: \"0.2\"\n# end\n",
			"# Ours\ndomains: [a.test]\n\nthresholds:   # tuned in May\n    # why\n    tag:   0.62   # on the score\n\n    keywords: 0.05\n# end\n",
		},
		"lines that end in CR": {"listen: :25\rthresholds:\r  tag: 0.5\r", "listen: :25\rthresholds:\r  tag: 0.62\r  keywords: 0.05\r"},
		"key missing, BOM and CRLF": {
			"\ufeffthresholds:\r\n   tag: never # off\r\n   # keywords: 0.2\r\nlisten: :25",
			"\ufeffthresholds:\r\n   tag: 0.62 # off\r\n   keywords: 0.05\r\n   # keywords: 0.2\r\nlisten: :25\r\n",
		},
		"section missing": {
			"recipients:\n  abuse@: {tag: 0.9}\n",
			"recipients:\n  abuse@: {tag: 0.9}\n\nthresholds:\n  tag: 0.62\n  keywords: 0.05\n",
		},
		"section commented out": {
			"thresholds: # none yet\n#  tag: 0.5\nlisten: :25\n",
			"thresholds: # none yet\n  tag: 0.62\n  keywords: 0.05\n#  tag: 0.5\nlisten: :25\n",
		},
		"value missing": {"thresholds:\n  tag: # later\n", "thresholds:\n  tag: 0.62 # later\n  keywords: 0.05\n"},
		"flow":          {"thresholds: {url: 0.4, tag: 0.5} # é\n", "thresholds: {keywords: 0.05, url: 0.4, tag: 0.62} # é\n"},
		"empty flow":    {"thresholds: {}\n", "thresholds: {keywords: 0.05, tag: 0.62}\n"},
		"JSON":          {`{"thresholds": {"tag": 0.5, "keywords": 0.2}}` + "\n", `{"thresholds": {"tag": 0.62, "keywords": 0.05}}` + "\n"},
	} {
		if got, err := edit(c[0], changes); got != c[1] {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c[1])
		}
	}
}

func TestSaveKeepsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "real.yaml"), filepath.Join(dir, "link.yaml")
	const before = "thresholds:\n  tag:\n    0.5\n"
	if err := errors.Join(os.WriteFile(file, []byte(before), 0o600), os.Chmod(file, 0o640), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	for name, r := range map[string]Result{
		"too little data":       {Changes: []Change{{Section: "keyword_counts", Key: "semantic", To: 9}}},
		"value on another line": {Enough: true, Changes: []Change{{Section: "thresholds", Key: "tag", To: 0.6}}},
	} {
		if r.Save(link) == nil {
			t.Errorf("%s: saved", name)
		}
	}
	r := Result{Enough: true, Changes: []Change{{Section: "keyword_counts", Key: "semantic", To: 9}}}
	if err := r.Save(link); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(file); err != nil || string(text) != before+"\nkeyword_counts:\n  semantic: 9\n" {
		t.Errorf("got %q, %v", text, err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o640 {
		t.Errorf("got %v, %v", info, err)
	}
}
