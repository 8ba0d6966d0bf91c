package mailbox_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/cli/mailbox"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const (
	separator = "From ann@example.org Mon Jan  5 10:00:00 2026\n"
	one       = "Subject: one\n\nfirst\n"
	two       = "Subject: two\n\nsecond\n"
)

func fromStdin(input string) (raws []string) {
	for m := range mailbox.Read(strings.NewReader(input), mailbox.Stdin) {
		raws = append(raws, string(m.Raw))
	}
	return raws
}

func TestMboxDialects(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	cr := strings.NewReplacer("\n", "\r").Replace
	mbox := separator + one + "\n" + separator + two + "\n"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(mbox)); err != nil || zipper.Close() != nil {
		t.Fatal("cannot compress")
	}
	prose := one + "\nFrom here on it is simple.\nNote: really\n"
	long := one + strings.Repeat("x", 64<<10) + separator + two
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"one message":           {one, []string{one}},
		"plain":                 {mbox, []string{one, two}},
		"CRLF":                  {crlf(mbox), []string{crlf(one), crlf(two)}},
		"CR":                    {cr(mbox), []string{one, two}},
		"CR in one message":     {cr(one), []string{one}},
		"CR, then CRLF":         {cr(separator+one+"\n\n\n") + separator + crlf(two), []string{one + "\n\n", two}},
		"a stray CR":            {"X: a\rb\n" + one, []string{"X: a\rb\n" + one}},
		"byte order mark":       {"\ufeff" + mbox, []string{one, two}},
		"a mark before Latin-1": {"\ufeff" + one + "\xe9", []string{one + "\xe9"}},
		"UTF-16":                {"\xff\xfe" + strings.Join(strings.Split(mbox, ""), "\x00") + "\x00", []string{one, two}},
		"blank line first":      {"\n" + mbox, []string{one, two}},
		"gzip":                  {zipped.String(), []string{one, two}},
		"no blank line":         {separator + one + separator + two, []string{one, two}},
		"bare separator":        {"From \n" + one + "\nFrom \n" + two, []string{one, two}},
		"unquoted sentence":     {separator + prose, []string{prose}},
		"inside a long line":    {separator + long, []string{long}},
	} {
		if got := fromStdin(c.input); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %.80q, want %.80q", name, got, c.want)
		}
	}
}

func TestMboxRoundTrip(t *testing.T) {
	quotable := regexp.MustCompile(`(?m)^>*From `)
	line := rapid.SampledFrom([]string{"\n", "text\n", separator, ">" + separator, "Subject: x\n", ">\n"})
	rapid.Check(t, func(t *rapid.T) {
		var mbox string
		var want []string
		for _, lines := range rapid.SliceOfN(rapid.SliceOf(line), 1, 5).Draw(t, "bodies") {
			raw := one + strings.Join(lines, "")
			want = append(want, raw)
			mbox += separator + quotable.ReplaceAllString(raw, ">$0") + "\n"
		}
		if got := fromStdin(mbox); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"mail/a.EML":                 separator + one + "\n" + separator + two,
		"mail/archive":               separator + one + "\n" + separator + two,
		"mail/17":                    one,
		"mail/README":                "Sorted by hand.\n",
		"mail/.hidden":               one,
		"mail/box/cur/1:2,S":         "no header at all\n",
		"mail/box/new/2":             two,
		"mail/box/tmp/3":             two,
		"mail/box/dovecot-uidlist":   "a: 1\n",
		"mail/box/.Junk/cur/4":       one,
		"mail/box/.Junk/new/.hidden": one,
		"other/README":               "Nothing here.\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("..", "mail/box/loop"); err != nil {
		t.Fatal(err)
	}
	var names []string
	var failures []error
	for m := range mailbox.Read(nil, "missing", "mail", "other") {
		if m.Err != nil {
			failures = append(failures, m.Err)
			continue
		}
		names = append(names, strings.TrimPrefix(m.Name(), "mail/"))
	}
	want := []string{"17", "a.EML", "archive#1", "archive#2", "box/.Junk/cur/4", "box/cur/1:2,S", "box/new/2"}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	if len(failures) != 2 || !errors.Is(failures[0], fs.ErrNotExist) || !errors.Is(failures[1], mailbox.ErrNoMail) {
		t.Errorf("failures: %v", failures)
	}
	read := 0
	for m := range mailbox.Read(nil, "mail/archive", "mail/box/.Junk") {
		read += m.Read
	}
	if size := mailbox.Size("mail/archive", "mail/box/.Junk"); read != size {
		t.Errorf("read %d of %d bytes", read, size)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(separator + one + "\n>From x\n" + separator + two)
	testcost.Fuzz(f, func(t *testing.T, input string) {
		most := len(input)
		if strings.HasPrefix(input, "\xff\xfe") || strings.HasPrefix(input, "\xfe\xff") || strings.HasPrefix(input, "\ufeff") {
			most *= 3 // decoding may turn one byte into U+FFFD
		}
		if got := strings.Join(fromStdin(input), ""); len(got) > most && !strings.HasPrefix(input, "\x1f\x8b") {
			t.Errorf("%q grew to %q", input, got)
		}
	})
}
