// Package safetext makes text that came from mail safe to put in a terminal, a
// log line or a header field, where some characters act instead of showing.
package safetext

import (
	"mime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line of valid UTF-8. Line breaks and tabs become
// spaces. Other control characters, which drive terminals, and the two that
// override the reading order become U+FFFD. The direction marks of ordinary
// Hebrew and Arabic text are left out.
func Line(s string) string {
	if printable(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r == '\n', r == '\t', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), r == '\u202d', r == '\u202e':
			return utf8.RuneError
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// printable reports whether s is all printable ASCII.
func printable(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Text is Line for a text whose line breaks are kept.
func Text(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// Truncate shortens s to at most limit characters, the last of them an ellipsis.
func Truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count, cut := 0, 0
	for i := range s {
		if count++; count == limit {
			cut = i
		} else if count > limit {
			return s[:cut] + "…"
		}
	}
	return s
}

// ASCII returns s with everything but printable ASCII replaced by a question
// mark, for SMTP replies and for header fields that allow no encoded words.
func ASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, s)
}

// HeaderValue returns s as the value of an unstructured header field: one
// line of ASCII, in RFC 2047 encoded words if need be.
func HeaderValue(s string) string {
	// A literal "=?" would be decoded by the reader's client into anything at all.
	return mime.QEncoding.Encode("utf-8", strings.ReplaceAll(Line(s), "=?", "= ?"))
}
