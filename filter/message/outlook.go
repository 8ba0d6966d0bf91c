package message

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/phishgate/phishgate/filter/internal/office"
)

// IsOutlook reports whether raw is an Outlook .msg file.
func IsOutlook(raw []byte) bool { return newParser(len(raw)).openOutlook(raw) != nil }

// openOutlook returns the message if raw is an Outlook .msg file.
func (p *parser) openOutlook(raw []byte) *office.Mail {
	if !bytes.HasPrefix(raw, []byte(compoundSignature)) {
		return nil
	}
	q := p.fileQuota()
	q.Done = nil // the message's own text is in there
	var doc office.Document
	p.guard(place{}, func() { doc, _ = office.ReadCompound(raw, q) })
	switch {
	case q.Exceeded:
		p.skip(place{}, tooComplex)
	case doc.Mail == nil:
		p.skip(place{}, "is an Office document or a damaged Outlook message")
	}
	return doc.Mail
}

func (p *parser) readOutlookHeader(m *office.Mail) {
	header := p.split([]byte(m.Header), place{}).header
	p.From, p.ReplyTo = outlookSender(m, p.from(header)), addressList(header.Get("Reply-To"))
	p.Subject = cmp.Or(shown(m.Subject), subject(header))
}

// outlookSender returns the sender that Outlook shows, given the one in the header that the message came with.
func outlookSender(m *office.Mail, inHeader Address) Address {
	from := inHeader
	if m.SenderAddress != "" {
		from = mailbox("<" + shown(m.SenderAddress) + ">")
	}
	if from.Name = cmp.Or(shown(m.SenderName), inHeader.Name); strings.EqualFold(from.Name, from.String()) {
		from.Name = inHeader.Name // Outlook repeats the address where there was no name
	}
	return from
}

func (p *parser) readEnclosedOutlook(m *office.Mail, at place) {
	at.nesting++
	if !p.spend(parts, 1, at) {
		return
	}
	header := p.split([]byte(m.Header), at).header
	p.readOutlook(m, p.enclose(outlookSender(m, mailbox(header.Get("From"))), cmp.Or(shown(m.Subject), subject(header)), at))
}

// readOutlook reads the bodies and attachments of a .msg or a winmail.dat.
func (p *parser) readOutlook(m *office.Mail, at place) {
	p.readPlain(strings.ToValidUTF8(m.Text, " "), at)
	if len(m.HTML) > 0 {
		p.readHTML(toText(m.HTML, m.Charset), at)
	}
	p.addOffice(m.RTF, at)
	for _, f := range m.Files {
		if at.inFile {
			p.embed(f, at)
		} else if p.spend(parts, 1, at) {
			p.attach(fileOf(f), at)
		}
	}
	for _, inner := range m.Mails {
		if !at.inFile {
			p.Attachments = append(p.Attachments, Attachment{Name: shown(inner.Subject), Type: typeMessage})
		}
		p.readEnclosedOutlook(inner, at)
	}
}
