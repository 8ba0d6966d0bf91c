package message_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

// checkInvariants also catches a panic in a decoder, which Parse turns into a note.
func checkInvariants(t *testing.T, m *message.Message) {
	texts := slices.Concat([]string{m.Subject, m.From.Name, m.From.String(), m.Limit, m.Wasteful, m.Program, m.Disguised}, m.Unread)
	for _, a := range m.ReplyTo {
		texts = append(texts, a.Name, a.String())
	}
	for _, b := range m.Bodies {
		texts = append(texts, b.Where, b.Text, b.HiddenText, b.AltText)
		if b.Page != nil {
			texts = append(texts, b.Page.Title)
		}
	}
	for _, l := range m.Links {
		texts = append(texts, l.URL, l.Text, l.Where)
	}
	for _, a := range m.Attachments {
		texts = append(texts, a.Name)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	}
	if strings.ContainsAny(m.Subject+m.From.Name+m.From.String(), "\r\n\x00") {
		t.Errorf("a control character in %q or %q", m.Subject, m.From)
	}
	if slices.ContainsFunc(m.Unread, func(note string) bool {
		return strings.HasSuffix(note, "made its decoder fail, so it was not fully read")
	}) {
		t.Errorf("a decoder panicked: %q", m.Unread)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range awkward {
		if len(c.raw) < 1000 {
			f.Add([]byte("From: \"A, =?utf-8?q?=C3=BC?=\" (b) <c@d.example>\nReply-To: e@f, g@h\nSubject: =?koi8-r?b?4Q==?=\n" + c.raw))
		}
	}
	testcost.Fuzz(f, func(t *testing.T, raw []byte) {
		m := message.Parse(raw)
		checkInvariants(t, m)
		if len(raw) > 64<<10 {
			return // the limit on cost is for one reading, and the two below repeat that of the header
		}
		if from := message.From(raw); from != m.From {
			t.Errorf("From gives %+v, Parse %+v", from, m.From)
		}
		message.Headers(raw)
	})
}

func FuzzAttachment(f *testing.F) {
	for _, c := range carriers() {
		f.Add(c.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkInvariants(t, message.Parse(append([]byte("Content-Type: application/octet-stream\n\n"), data...)))
	})
}
