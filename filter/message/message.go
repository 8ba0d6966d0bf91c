// Package message turns the bytes of a mail into what its reader would see:
// sender, subject, visible text, links and attachments.
package message

import (
	"context"

	"github.com/phishgate/phishgate/filter/link"
)

// Message is a parsed mail. All strings are valid UTF-8.
type Message struct {
	Subject     string
	From        Address
	ReplyTo     []Address
	To          []Address // with those in Cc
	References  []string  // the Message-IDs that it claims to answer, the nearest first
	Bodies      []Body    // every text that a reader may be shown, attachments' included
	Links       []Link    // each distinct pair of target and shown text, in order
	Attachments []Attachment
	Defects     Defect
	Limit       string   // the structural limit that the message passed, if any
	Unread      []string // what could not be read and why, in words for an admin
	// Skipped is set if an attachment that could have been read was left, wholly or
	// in part, because of a limit or a fault. Encrypted content does not set it.
	Skipped bool
	// Unsearched is set if a picture was not searched for QR codes, for its format or
	// because the message has more pixels than its size pays for. Ordinary mail can set it.
	Unsearched bool
	// Locked is set if an attachment is encrypted with a password. Mail that is
	// encrypted for its recipient, with S/MIME or PGP, does not set it.
	Locked bool
	// Wasteful says where and how an attachment is built to waste work or to hide
	// behind padding, in a way that no ordinary program writes. Size alone never sets it.
	Wasteful string
	// Program names the first attachment, or file inside one, that is a program,
	// script, shortcut or disk image: `attachment "a.js" is a script`.
	Program string
	// Disguised names the first such file that poses as a document, and says how.
	Disguised string
	// Bounce is set if the message has the form of a delivery report. Anybody can imitate that.
	Bounce   bool
	Enclosed []Enclosed // the messages attached to this one
}

// Heading is the subject and the addresses of a message, which can be kept without the rest.
type Heading struct {
	Subject     string
	From        Address
	ReplyTo, To []Address
}

// Heading returns that of the message.
func (m *Message) Heading() Heading { return Heading{m.Subject, m.From, m.ReplyTo, m.To} }

// Enclosed is the header of an attached message. Its bodies and links have a Where that ends in this one.
type Enclosed struct {
	Where   string
	From    Address
	Subject string
}

// Address is a mailbox as a mail client shows it.
type Address struct {
	Name   string
	Local  string
	Domain string // lower case, punycode
}

// String returns the bare address, or as much of one as there is.
func (a Address) String() string {
	if a.Domain == "" {
		return a.Local
	}
	return a.Local + "@" + a.Domain
}

// Body is one text of a message.
type Body struct {
	Where      string // empty for the message's own text, else such as `attachment "invoice.pdf"`
	HTML       bool
	Markup     string   // the decoded source of HTML that a mail client shows; see Page for attached documents
	Text       string   // what is visible, with white space collapsed and lines kept
	Hidden     int      // letters that styling hides from the reader, a preheader not counted
	HiddenText string   // the text that styling hides
	Images     int      // visible images, tracking pixels not counted
	AltText    string   // the alternative texts of those images
	ImageHosts []string // the distinct hosts they load from
	Page       *Page    // set for an attached HTML or SVG document, or a body with a form or redirect
}

// Page is what an HTML or SVG document does besides showing text.
type Page struct {
	Source   []byte // the markup, with encoded strings decoded
	Title    string
	Password bool        // it asks for a password
	Posts    []link.Link // where its forms and scripts send data
	Redirect []link.Link // where a script or meta refresh sends the reader
	Scripts  int
	Encoded  bool // markup or a link was hidden in base64 or escapes
	// Opaque is set if a script runs code or goes to an address that could not be decoded.
	Opaque bool
	SVG    bool // it is a picture, which has no honest use for scripts in mail
}

// Link is a link and how it was presented.
type Link struct {
	link.Link
	Text  string // the text shown for it; empty for a bare URL in plain text
	Image bool   // an image is what the reader clicks
	Where string // as in Body, or such as `QR code in attachment "scan.png"`
	QR    bool
	// Hidden is set if styling hides the link.
	Hidden bool
	// Forwarded is set if this is only the Onward of the link before it, whose server may or may not go there.
	Forwarded bool
}

// Attachment describes a part that is not the message's own text.
type Attachment struct {
	Name string `json:"name"`
	Type string `json:"type"` // by content, not as declared
	Size int    `json:"size"`
	// SHA256 is the hash of the decoded file, in hexadecimal. An empty file or a message/rfc822 part has none.
	SHA256 string `json:"sha256,omitempty"`
}

// Defect is a set of ways in which a message breaks the standards.
type Defect uint16

// The defects.
const (
	BrokenFrom     Defect = 1 << iota // From is present but is not one valid mailbox
	BrokenHeader                      // a header line that is not a field
	BrokenMIME                        // a boundary or Content-Type had to be guessed
	BrokenEncoding                    // an unknown or damaged transfer encoding or charset
	Ambiguous                         // clients may disagree: two From or Content-Type fields, or two boundaries
)

// Parse reads a message, or an Outlook .msg file. It never fails: what is broken is read as a mail client would show it.
func Parse(raw []byte) *Message {
	return ParseContext(context.Background(), raw)
}

// ParseContext is Parse that stops reading attachments once ctx is done, and then
// sets Skipped. The header and the message's own bodies are read in any case.
func ParseContext(ctx context.Context, raw []byte) *Message {
	p := newParser(len(raw))
	p.done = ctx.Done()
	if m := p.openOutlook(raw); m != nil {
		p.readOutlookHeader(m)
		p.readOutlook(m, place{})
	} else {
		e := p.split(withoutPreface(raw), place{})
		p.readNames(e)
		p.References = references(e)
		p.walk(e, place{})
	}
	p.readMessages()
	p.readFiles()
	return p.Message
}

// ParseHeader is Parse for the subject and the addresses alone.
func ParseHeader(raw []byte) *Message {
	p := newParser(len(raw))
	if m := p.openOutlook(raw); m != nil {
		p.readOutlookHeader(m)
	} else {
		p.readNames(p.split(withoutPreface(raw), place{}))
	}
	return p.Message
}

func (p *parser) readNames(e *entity) {
	p.Subject = subject(e.header)
	p.From, p.ReplyTo = p.from(e.header), addressList(e.header.Get("Reply-To"))
	p.To = append(addressList(e.header.Get("To")), addressList(e.header.Get("Cc"))...)
}

// ParseHTML reads a page on its own. The result has one Body, whose Page is never nil.
func ParseHTML(html []byte) *Message {
	p := newParser(len(html))
	p.readPage(toText(html, ""), place{})
	return p.Message
}

// From returns what Parse would find as the sender, from the header alone.
func From(raw []byte) Address {
	p := newParser(len(raw))
	if m := p.openOutlook(raw); m != nil {
		p.readOutlookHeader(m)
		return p.From
	}
	return mailbox(p.split(withoutPreface(raw), place{}).header.Get("From"))
}

// Field is a header field with its value unfolded and decoded.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Headers returns a message's header fields, in order.
func Headers(raw []byte) []Field {
	p := newParser(len(raw))
	if m := p.openOutlook(raw); m != nil {
		raw = []byte(m.Header)
	}
	e := p.split(withoutPreface(raw), place{})
	var fields []Field
	for _, f := range e.header {
		fields = append(fields, Field{Name: string(f.name), Value: decodeWords(f.unfolded())})
	}
	return fields
}
