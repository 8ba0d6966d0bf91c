package urltable

import (
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "url\tlabel\na.test/x,y\tbenign\nb.test\tphishing\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := []Row{{"a.test/x,y", Benign, "list"}, {"b.test", Phishing, "list"}}
	for name, table := range map[string]string{
		"clean":           clean,
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"BOM and CRLF":    "\ufeffURL,Type\r\n\"a.test/x,y\",Benign\r\n\r\nb.test,PHISHING",
		"title":           "\"Our links;\n;;\nNo;Label ;URL\n1;legitimate;a.test/x,y\n;;\n2; phish ; b.test\n",
		"no header":       "a.test/x,y\tgood\nb.test\tbad\n",
		"repeated header": "url|class\na.test/x,y|benign\n# more\nurl|class\nb.test|phishing\n",
		"source":          "url\tlabel\tsource\na.test/x,y\tbenign\tlist\nb.test\tphishing\n",
	} {
		if got, err := read(strings.NewReader(table), "list", 0); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if got, err := read(strings.NewReader(clean), "list", 1); err != nil || !slices.Equal(got, want[:1]) {
		t.Errorf("limit: got %v, %v", got, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for table, want := range map[string]string{
		"":                                    "no header",
		"url,label\n":                         "no rows",
		"Title\nurl,label\na.test,1\n":        `line 3: the label is "1"`,
		"url,label\na.test/x,y,benign\n":      "needs quotation marks",
		"url,label\na.test\n":                 "has no label",
		"url,label\n,benign\n":                "URL is missing",
		"url,label\n\"a.test,bad\nb.test,bad": "line 2: a quotation mark",
		"a.test,benin\nb.test,bad\n":          "line 1",
	} {
		if _, err := read(strings.NewReader(table), "", 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", table, err, want)
		}
	}
}

func TestBatchesDoNotWaitForMoreInput(t *testing.T) {
	in, out := io.Pipe()
	next, stop := iter.Pull2(Batches(in, 2))
	defer stop()
	go func() { _, _ = io.WriteString(out, "\ufeffa.test\r\n\r\n b.test\u00a0\rc.test\nd.te") }()
	expect := func(want ...string) {
		t.Helper()
		if got, err, _ := next(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	}
	expect("a.test", "b.test")
	expect("c.test")
	go func() { _, _ = io.WriteString(out, "st"); _ = out.Close() }()
	expect("d.test")
}

func FuzzRead(f *testing.F) {
	f.Add("title\nurl;label\n\"a.test\";bad\n")
	testcost.Fuzz(f, func(t *testing.T, table string) {
		rows, _ := read(strings.NewReader(table), "list", 0)
		for _, row := range rows {
			if row.URL == "" || label(row.Label) != row.Label {
				t.Errorf("%q gave %+v", table, row)
			}
		}
	})
}
