package message

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// maxReadings is how many different types, encodings or boundaries one part may declare.
const maxReadings = 4

// walk reads an entity in every way that a mail client might.
func (p *parser) walk(e *entity, at place) {
	if at.nesting++; at.nesting > MaxNesting {
		p.exceed(at, "parts nested more than %d deep", MaxNesting)
		return
	}
	if e.broken {
		p.defect(at, BrokenHeader)
	}
	encodings := p.readings(e.header.Values("Content-Transfer-Encoding"), at)
	for _, contentType := range p.readings(e.header.Values("Content-Type"), at) {
		for _, encoding := range encodings {
			if p.spend(parts, 1, at) && !p.stopped {
				p.read(e, parseMediaType(contentType), encoding, at)
			}
		}
	}
	if e.cut != nil {
		p.walk(e.cut, at)
	}
}

// readings returns the different values of something that should have one.
func (p *parser) readings(values []string, at place) []string {
	if len(values) == 0 {
		return []string{""}
	}
	slices.Sort(values[1:])
	if values = slices.Compact(values); len(values) > 1 {
		p.defect(at, Ambiguous)
	}
	if len(values) > maxReadings {
		p.exceed(at, "a part with more than %d types, encodings or boundaries", maxReadings)
		return values[:1]
	}
	return values
}

func (p *parser) read(e *entity, t mediaType, encoding string, at place) {
	if t.name == "" && at.digest {
		t.name = "message/rfc822"
	}
	at.digest = t.name == "multipart/digest"
	malformed := t.name != "" && !strings.Contains(strings.Trim(t.name, "/"), "/")
	if t.broken || malformed {
		p.defect(at, BrokenMIME)
	}
	multipart := strings.HasPrefix(t.name, "multipart")
	if t.name == "multipart/encrypted" {
		p.unread(at, "is encrypted")
	}
	if multipart && p.readMultipart(e.body, t, at) {
		return
	}
	data, intact := decodeTransfer(e.body, encoding)
	if e.isDecoded(data) {
		p.spend(searchedBytes, decodingCost*len(e.body), at)
		if at.inFile && !p.quota.Keep(len(data)) {
			return
		}
	} else {
		p.spend(searchedBytes, len(e.body)/2, at)
	}
	if !intact {
		p.defect(at, BrokenEncoding)
	}
	if multipart && len(data) != len(e.body) && p.readMultipart(data, t, at) {
		return
	}
	if multipart || malformed {
		p.defect(at, BrokenMIME)
		if t.name = "text/plain"; looksLikeHTML(data) {
			t.name = "text/html"
		}
	}
	p.readLeaf(e, t, data, at)
}

func (p *parser) readLeaf(e *entity, t mediaType, data []byte, at place) {
	disposition := parseMediaType(e.header.Get("Content-Disposition"))
	name := shown(decodeWords(cmp.Or(disposition.get("filename"), t.get("name"))))
	switch t.name {
	case "message/delivery-status", "message/global-delivery-status":
		p.Bounce = p.Bounce || !at.enclosed
		return
	case "text/rfc822-headers", "message/global-headers", "message/disposition-notification", "message/feedback-report":
		return
	case "message/rfc822", "message/global":
		p.Attachments = append(p.Attachments, Attachment{Name: name, Type: typeMessage, Size: len(data)})
		if at.inFile {
			p.readEnclosed(data, at)
		} else {
			p.messages = append(p.messages, file{data: data, at: at})
		}
		return
	case "application/pkcs7-mime", "application/x-pkcs7-mime":
		if p.readSecured(data, t, at) {
			return
		}
	case "", "text/plain", "text/html", "text/enriched", "text/x-amp-html", "text/watch-html":
		// Clients show a message's first text even if it has a file name.
		if disposition.name != "attachment" && (name == "" || len(p.Bodies) == 0) {
			p.readText(data, e.isDecoded(data), t, at)
			return
		}
	}
	p.attach(file{name: name, declared: t, data: data}, at)
}

// readText reads a part's text. See convert for spare.
func (p *parser) readText(data []byte, spare bool, t mediaType, at place) {
	if !p.spend(searchedBytes, readingCost*len(data), at) && len(p.Bodies) > 0 {
		return
	}
	label := t.charset()
	if !isKnownCharset(label) {
		p.defect(at, BrokenEncoding)
	}
	if strings.HasSuffix(t.name, "html") {
		p.readHTML(convert(data, label, spare), at)
		return
	}
	text := convert(p.attachUuencoded(data, at), label, spare)
	if strings.EqualFold(t.get("delsp"), "yes") { // RFC 3676: such a break may stand inside a word or link
		text = strings.NewReplacer(" \r\n", "", " \n", "").Replace(text)
	}
	p.readPlain(text, at)
}

// readSecured reads S/MIME. Signed data holds its message in clear after a short binary preamble.
func (p *parser) readSecured(data []byte, t mediaType, at place) bool {
	if !strings.EqualFold(t.get("smime-type"), "signed-data") {
		p.unread(at, "is encrypted")
		return false
	}
	content := signedContent(data)
	if content == nil {
		p.unread(at, "is signed in a form that could not be opened")
		return false
	}
	p.walk(p.split(content, at), at)
	return true
}

// readMessages reads the attached messages, and those attached to them.
func (p *parser) readMessages() {
	for i := 0; i < len(p.messages) && !p.stopped; i++ {
		m := p.messages[i]
		if p.messages[i].data = nil; p.cancelled() {
			p.skip(m.at.within("an attached message"), tooLate)
			return
		}
		p.readEnclosed(m.data, m.at)
	}
}

func (p *parser) readEnclosed(data []byte, at place) {
	e := p.split(withoutPreface(data), at)
	p.walk(e, p.enclose(mailbox(e.header.Get("From")), subject(e.header), at))
}

// enclose lists an attached message and returns its place.
func (p *parser) enclose(from Address, subject string, at place) place {
	if !at.enclosed { // deeper ones share the name
		at = at.within(named("attached message", subject))
	}
	at.enclosed = true
	p.Enclosed = append(p.Enclosed, Enclosed{Where: at.where, From: from, Subject: subject})
	return at
}

// readMultipart reports whether it found any parts.
func (p *parser) readMultipart(body []byte, t mediaType, at place) (found bool) {
	for _, boundary := range p.readings(t.all("boundary"), at) {
		found = p.readParts(body, strings.TrimSpace(boundary), at) || found
	}
	return found || p.readUndeclaredParts(body, at)
}

// readUndeclaredParts takes for a boundary the first line that looks like one and has a part's header after it.
func (p *parser) readUndeclaredParts(body []byte, at place) bool {
	p.spend(searchedBytes, 4*len(body), at)
	for rest := body; len(rest) > 0 && !p.stopped; {
		line := firstLine(rest)
		rest = rest[len(line):]
		if bytes.HasPrefix(line, []byte("--")) && len(rest) > 8 && bytes.EqualFold(rest[:8], []byte("content-")) {
			p.defect(at, BrokenMIME)
			if at.nesting++; at.nesting > MaxNesting {
				p.exceed(at, "parts nested more than %d deep", MaxNesting)
			}
			return p.readParts(body, string(bytes.TrimSpace(line[2:])), at)
		}
	}
	return false
}

// readParts reads what stands between the boundary's lines. It goes on after
// the closing one, since some clients do, and does not need one.
func (p *parser) readParts(body []byte, boundary string, at place) (found bool) {
	if boundary == "" {
		return false
	}
	p.spend(searchedBytes, len(body), at)
	delimiter := []byte("--" + boundary)
	for inPart := false; !p.stopped; {
		content, rest, closing, ok := cutDelimiter(body, delimiter)
		switch {
		case inPart && len(content) > 0:
			p.walk(p.split(content, at), at)
		case inPart:
			p.spend(parts, 1, at)
		case ok || found: // a preamble or an epilogue, where parts of broken nesting end up
			p.readUndeclaredParts(content, at)
		}
		if !ok {
			break
		}
		if !inPart && found {
			p.defect(at, BrokenMIME)
			p.spend(parts, 1, at)
		}
		if closing && !found {
			return false
		}
		body, inPart, found = rest, !closing, true
	}
	return found || p.stopped
}

// cutDelimiter cuts at the first line that is the delimiter and nothing else, so
// that one boundary may begin with another.
func cutDelimiter(body, delimiter []byte) (before, after []byte, closing, found bool) {
	for from := 0; ; {
		i := bytes.Index(body[from:], delimiter)
		if i < 0 {
			return body, nil, false, false
		}
		i += from
		tail := firstLine(body[i+len(delimiter):])
		from = i + len(delimiter) + len(tail)
		tail, closing = bytes.CutPrefix(tail, []byte("--"))
		if (i == 0 || body[i-1] == '\n') && len(bytes.TrimSpace(tail)) == 0 {
			before = bytes.TrimSuffix(bytes.TrimSuffix(body[:i], []byte("\n")), []byte("\r"))
			return before, body[from:], closing, true
		}
	}
}
