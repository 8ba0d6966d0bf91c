package spool

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLinesEndInCRLFHoweverTheyArrive(t *testing.T) {
	dir, lineEnd := t.TempDir(), regexp.MustCompile(`\r*\n`)
	pieces := rapid.SampledFrom([]string{"\r", "\n", "\r\n", ".", "a\rb", "\x00\xff", "a\r", "a\r\nb\r\n", "a\r\n\r\r\n", "a\r\nb", "a\rb\n", strings.Repeat("x", MemoryLimit/3)})
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOfN(pieces, 0, 20).Draw(t, "writes")
		b := New(dir, 1<<30)
		defer b.Close()
		for _, piece := range writes {
			_, _ = b.Write([]byte(piece))
		}
		lines := lineEnd.Split(strings.TrimRight(strings.Join(writes, ""), "\r"), -1)
		if lines[len(lines)-1] != "" {
			lines = append(lines, "")
		}
		want := strings.NewReplacer("\r", " ", "\n", "\r\n").Replace(strings.Join(lines, "\n"))
		got, err := b.Bytes()
		// The next message gets the same room.
		b.Close()
		_, _ = New(dir, 1<<30).Write([]byte("another message"))
		if err != nil || string(got) != want {
			t.Fatalf("got %.80q, %v; want %.80q", got, err, want)
		}
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
}

func TestAFailedMessageIsNeverReturned(t *testing.T) {
	line := []byte(strings.Repeat("x", MemoryLimit) + "\r\n")
	for _, c := range []struct {
		buffer *Buffer
		want   error
	}{
		{New(t.TempDir(), int64(len(line))), nil},
		{New(t.TempDir(), int64(len(line))-1), ErrTooLarge},
		{New(filepath.Join(t.TempDir(), "gone"), 1<<30), os.ErrNotExist},
	} {
		_, _ = c.buffer.Write(line)
		if raw, err := c.buffer.Bytes(); !errors.Is(err, c.want) || (raw == nil) != (c.want != nil) {
			t.Errorf("got %d bytes and %v, want %v", len(raw), err, c.want)
		}
		c.buffer.Close()
	}
}
