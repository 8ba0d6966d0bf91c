package feeds

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/policy/links"
)

// The limits on one feed.
const (
	maxBytes   = 1 << 30 // packed or unpacked
	maxEntries = 10_000_000
	maxLine    = 1 << 20
)

// minRows is how many entries it takes to tell CSV without a header from URLs that happen to hold a comma.
const minRows = 3

var errTooLarge = fmt.Errorf("it is larger than %d GB", maxBytes>>30)

// readFile reads a feed, which may be packed with gzip, bzip2 or zip.
func readFile(path string) (*list, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	text, err := unpack(file, info.Size())
	if err != nil {
		return nil, err
	}
	l, err := parse(text)
	if err != nil {
		return nil, err
	}
	l.file = info
	return l, nil
}

func unpack(file *os.File, size int64) (io.Reader, error) {
	in := bufio.NewReader(file)
	switch magic, _ := in.Peek(4); { // a failure shows again at the first read
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(in)
	case bytes.HasPrefix(magic, []byte("BZh")):
		return bzip2.NewReader(in), nil
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		archive, err := zip.NewReader(file, size)
		if err != nil {
			return nil, err
		} else if len(archive.File) != 1 {
			return nil, fmt.Errorf("it is a zip archive or a workbook of %d files; want one text or CSV file", len(archive.File))
		}
		return archive.File[0].Open()
	}
	return in, nil
}

func parse(text io.Reader) (*list, error) {
	limited := &io.LimitedReader{R: text, N: maxBytes + 1}
	lines := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(splitLines)
	l, form := &list{}, layout{buffer: bufio.NewReader(nil)}
	var firstBad string
	var keys keyBlocks
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if keys.count == 0 && form.readHeader(line) {
			l.skipped, firstBad = 0, "" // those lines were a title
			continue
		}
		if strings.Trim(line, separators+`" `) == "" || strings.ContainsAny(strings.TrimLeft(line, `"`)[:1], "#!") {
			continue
		}
		for entry := range form.entries(line) {
			if key := keyOf(entry); key != "" {
				keys.add(key)
			} else if l.skipped++; firstBad == "" {
				firstBad = line
			}
		}
		if keys.count > maxEntries {
			return nil, fmt.Errorf("it has more than %d entries", maxEntries)
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("a line is longer than %d MB; want one URL or domain a line, or CSV", maxLine>>20)
	case lines.Err() != nil:
		return nil, lines.Err()
	case limited.N == 0:
		return nil, errTooLarge
	case l.skipped > keys.count: // such as an error page
		return nil, fmt.Errorf("most lines hold no URL or domain, such as %.60q; want one a line, or CSV with a column named url", firstBad)
	case !form.named && keys.count >= minRows && form.withSeparator >= keys.count:
		return nil, errors.New("every line has a comma, semicolon or bar, so it seems to be CSV; add a header line that names one column url")
	}
	l.keys = keys.sorted()
	return l, nil
}

// splitLines ends a line at CR or LF. The empty line within a CRLF does no harm.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
		return i + 1, data[:i], nil
	} else if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

const separators = ",;\t|"

// layout is where a line has its entry. Without a separator, the feed is a plain list.
type layout struct {
	separator rune
	column    int
	buffer    *bufio.Reader
	// named is set after a header line. Without one, withSeparator counts the entries that may be several columns.
	named         bool
	withSeparator int
}

// readHeader takes the layout from a line of column names. URLhaus writes that as a comment.
func (f *layout) readHeader(line string) bool {
	line = strings.ToLower(strings.TrimLeft(line, "# "))
	for _, name := range []string{"url", "domain", "host", "hostname"} {
		for _, separator := range separators {
			if !strings.Contains(line, name) {
				break
			}
			names := f.fields(line, separator)
			column := slices.IndexFunc(names, func(field string) bool { return strings.Trim(field, `# "`) == name })
			if column >= 0 && len(names) > 1 {
				f.separator, f.column = separator, column
			}
			if column >= 0 {
				f.named = true
				return true
			}
		}
	}
	return false
}

// fields reads one line on its own, so that a stray quote spoils no other.
func (f *layout) fields(line string, separator rune) []string {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(separator))
	}
	f.buffer.Reset(strings.NewReader(line))
	reader := csv.NewReader(f.buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
	fields, _ := reader.Read() // none on failure
	return fields
}

// entries yields a line's entry without any remark after it, or all the names on a line of a hosts file.
func (f *layout) entries(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		first, rest := line, ""
		if i := strings.IndexAny(line, " \t"); i >= 0 {
			first, rest = line[:i], line[i:]
		}
		names, _, _ := strings.Cut(rest, "#")
		switch {
		case f.separator != 0:
			yield(f.cell(line))
		case slices.Contains(nowhere, first) && strings.TrimSpace(names) != "":
			strings.FieldsSeq(names)(yield)
		default:
			if first = strings.Trim(first, separators+`"`); strings.ContainsAny(first, separators) {
				f.withSeparator++
			}
			yield(first)
		}
	}
}

// nowhere are the addresses that a hosts file gives to the names it blocks.
var nowhere = []string{"127.0.0.1", "0.0.0.0", "::", "::1"}

func (f *layout) cell(line string) string {
	if fields := f.fields(line, f.separator); f.column < len(fields) {
		return strings.TrimSpace(fields[f.column])
	}
	return ""
}

// keyOf returns links.Key for a URL, the host for a domain, and nothing for other text.
func keyOf(text string) string {
	if !link.HasWebScheme(text) && strings.Contains(text, ":") || strings.ContainsAny(text, "[({") { // the rest is spared the cost
		text = pasted.Refang(text)
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "*"), ".")
	l, ok := link.ParseLoose(text)
	switch {
	case !ok || !links.Plausible(l) || l.UserInfo && !link.HasWebScheme(text):
		return ""
	case strings.Contains(text, "/"):
		return strings.TrimSuffix(links.Key(l), "/") + "/"
	case l.Kind == link.Address && !strings.Contains(text, l.Host): // a browser takes 1.5 for an address
		return ""
	}
	return l.Host
}
