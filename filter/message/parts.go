package message

import (
	"cmp"
	"slices"

	"github.com/phishgate/phishgate/filter/internal/office"
)

// Parts is a message taken apart, one level deep.
type Parts struct {
	// Message has the header and the message's own bodies. No attachment has been read into it.
	*Message
	// Attached are the attached messages, each as a mail or an Outlook .msg file, and Files the other attachments.
	Attached [][]byte
	Files    []File
}

// File is an attachment with its content. Its Type is by content, not as declared.
type File struct {
	Name, Type string
	Data       []byte
}

// Open takes a message apart, within the limits of Parse.
func Open(raw []byte) Parts {
	p := newParser(len(raw))
	p.attached = new([]file)
	e := p.split(withoutPreface(raw), place{})
	p.readNames(e)
	p.walk(e, place{})
	parts := Parts{Message: p.Message}
	for _, m := range p.messages {
		parts.Attached = append(parts.Attached, m.data)
	}
	// A winmail.dat adds its own files to the list.
	for i := 0; i < len(*p.attached); i++ {
		switch f := (*p.attached)[i]; {
		case f.kind == typeMessage, f.kind == typeCompound && IsOutlook(f.data):
			parts.Attached = append(parts.Attached, f.data)
		case f.kind == typeTNEF:
			p.guard(place{}, func() { parts.openTNEF(p, office.ReadTNEF(f.data, p.quota)) })
		default:
			parts.Files = append(parts.Files, File{f.name, f.kind, f.data})
		}
	}
	parts.Attached = slices.DeleteFunc(parts.Attached, func(data []byte) bool { return len(data) == 0 })
	return parts
}

// openTNEF reads a winmail.dat, in which an attached message is another one.
func (parts *Parts) openTNEF(p *parser, m *office.Mail) {
	m.Files = slices.DeleteFunc(m.Files, func(f office.File) bool {
		if sniff(f.Data) != typeTNEF {
			return false
		}
		inner := office.ReadTNEF(f.Data, p.quota)
		header := p.split([]byte(inner.Header), place{}).header
		draft := Draft{
			From: outlookSender(inner, mailbox(header.Get("From"))), Subject: cmp.Or(shown(inner.Subject), subject(header)),
			MessageID: header.Get("Message-ID"), Text: cmp.Or(inner.Text, inner.RTF.Text), HTML: cmp.Or(toText(inner.HTML, inner.Charset), inner.RTF.HTML),
		}
		for _, f := range inner.Files {
			draft.Files = append(draft.Files, File{fileOf(f).name, sniff(f.Data), f.Data})
		}
		parts.Attached = append(parts.Attached, draft.Bytes())
		return true
	})
	p.readOutlook(m, place{})
}
