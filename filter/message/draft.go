package message

import (
	"bytes"
	"io"
	"strings"

	gomessage "github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
)

// Draft is what is left of a message that was not kept as one. Any field may be empty.
type Draft struct {
	From               Address
	Subject, MessageID string
	Text, HTML         string
	Files              []File
}

// Bytes returns the draft as a mail.
func (d Draft) Bytes() []byte {
	// The library takes time with the square of a field's length to fold it.
	for _, field := range []*string{&d.From.Name, &d.From.Local, &d.From.Domain, &d.Subject, &d.MessageID} {
		*field = truncate(*field, maxShown)
	}
	var header mail.Header
	if d.From.Domain != "" {
		header.SetAddressList("From", []*mail.Address{{Name: d.From.Name, Address: d.From.String()}})
	} else if d.From.Name != "" {
		header.SetText("From", d.From.Name)
	}
	header.SetSubject(d.Subject)
	if d.MessageID != "" {
		header.SetText("Message-ID", d.MessageID)
	}
	header.SetContentType("multipart/mixed", nil)

	// Writing to a buffer fails only for a line break in a field, and the setters encode those.
	var out bytes.Buffer
	whole, err := gomessage.CreateWriter(&out, header.Header)
	if err != nil {
		return nil
	}
	var alternative gomessage.Header
	alternative.SetContentType("multipart/alternative", nil)
	if texts, err := whole.CreatePart(alternative); err == nil {
		for _, text := range [...]File{{Type: "text/plain", Data: []byte(d.Text)}, {Type: "text/html", Data: []byte(d.HTML)}} {
			var header gomessage.Header
			header.SetContentType(text.Type, map[string]string{"charset": "utf-8"})
			writePart(texts, header, "quoted-printable", bytes.ToValidUTF8(text.Data, []byte(" ")))
		}
		_ = texts.Close()
	}
	for _, f := range d.Files {
		var header mail.AttachmentHeader
		header.SetFilename(strings.ToValidUTF8(f.Name[max(len(f.Name)-maxShown, 0):], "")) // its ending matters most
		kind, _, _ := strings.Cut(f.Type, ";")
		header.SetContentType(truncate(kind, maxShown), nil)
		writePart(whole, header.Header, "base64", f.Data)
	}
	_ = whole.Close()
	return out.Bytes()
}

func writePart(parent *gomessage.Writer, header gomessage.Header, encoding string, data []byte) {
	if len(data) == 0 {
		return
	}
	header.Set("Content-Transfer-Encoding", encoding)
	if part, err := parent.CreatePart(header); err == nil {
		_, _ = io.Copy(part, bytes.NewReader(data))
		_ = part.Close()
	}
}

// ParseAddress reads a mailbox as Parse reads a From field.
func ParseAddress(text string) Address { return mailbox(text) }
