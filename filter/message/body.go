package message

import (
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/internal/markup"
	"github.com/phishgate/phishgate/filter/link"
)

// maxImageHosts is how many of a body's image hosts are kept.
const maxImageHosts = 32

// maxUnseen is how many bytes of hidden and of alternative text are kept.
const maxUnseen = 2 << 20

func (p *parser) readPlain(text string, at place) {
	p.addDrawings(markup.DrawnInText(text), at)
	if body := (Body{Where: at.where, Text: p.spendText(markup.Collapse(text), at)}); body.Text != "" {
		p.Bodies = append(p.Bodies, body)
		p.expectLinks(strings.Count(body.Text, "://"))
		p.findLinks(body.Text, at)
	}
}

// readHTML reads HTML that a mail client shows, where scripts do not run.
func (p *parser) readHTML(source string, at place) {
	doc := p.readMarkup(source, at, false)
	body := Body{Where: at.where, HTML: true, Markup: source}
	p.addDocument(&body, doc, at)
	page := Page{Title: truncate(doc.Title, maxShown)}
	p.addActions(&page, doc, at)
	if len(doc.Forms) > 0 || page.Password || len(page.Redirect) > 0 {
		page.Source = []byte(source)
		body.Page = &page
	}
	if body.Text != "" || body.HiddenText != "" || body.Images > 0 || body.Page != nil || len(doc.Anchors) > 0 {
		p.Bodies = append(p.Bodies, body)
	}
}

func (p *parser) readMarkup(source string, at place, browser bool) *markup.Document {
	options := markup.Options{MaxTags: p.available(tags, at), MaxCorners: maxCorners - p.corners, Browser: browser}
	if at.inFile {
		const byteCost = 3
		source = truncate(source, len(affordable(source, byteCost, p.quota)))
		options.MaxTags, options.Done = p.available(tags, at)*3/4, p.done // the rest is for its text and links
	}
	doc := markup.Read(source, options)
	if at.inFile && doc.Tags > options.MaxTags {
		p.quota.Exceeded = true
	}
	p.spend(tags, doc.Tags, at)
	if p.corners += doc.Corners; doc.Corners > 0 && p.corners > maxCorners {
		p.leaveUnsearched(at, tooManyDrawings)
	}
	if doc.TooDeep {
		p.exceed(at, "HTML nested more than %d deep", markup.MaxDepth)
	}
	return doc
}

// addDocument adds what a document shows to a body, and its links to the message.
func (p *parser) addDocument(body *Body, doc *markup.Document, at place) {
	text := p.spendText(doc.Text, at)
	body.Text = joinLines(body.Text, text)
	body.HiddenText = joinLines(body.HiddenText, truncate(doc.HiddenText, maxUnseen))
	body.Hidden += doc.Hidden
	p.addImages(body, doc, at)
	p.addDrawings(doc.Drawings, at)

	p.expectLinks(len(doc.Anchors))
	// Clients also make links of addresses in the text, but not in the text of another link.
	done := 0
	for _, a := range doc.Anchors {
		start, end := min(a.Start, len(text)), min(a.End, len(text))
		if start > done {
			p.findLinks(text[done:start], at)
		}
		done = max(done, end)
		label := truncate(strings.ReplaceAll(strings.TrimSpace(text[start:min(end, start+maxShown+4)]), "\n", " "), maxShown)
		p.addLink(doc.Base, a.Href, Link{Text: label, Image: a.Image && label == "", Hidden: a.Hidden}, at)
	}
	p.findLinks(text[done:], at)
}

func (p *parser) addImages(body *Body, doc *markup.Document, at place) {
	var alt strings.Builder
	alt.WriteString(body.AltText)
	const maxWork = 1 << 20
	var meter link.Meter
	previous := ""
	for _, image := range doc.Images {
		body.Images++
		if image.Alt != "" && alt.Len() < maxUnseen {
			alt.WriteByte('\n')
			alt.WriteString(image.Alt)
		}
		if data, ok := decodeDataURL(image.Source); ok {
			p.addInlineImage(data, at.within("an inline image"))
			continue
		}
		// Only the host is wanted, and the path is what makes parsing slow.
		origin := image.Source
		if slash := strings.IndexByte(origin[min(len("https://"), len(origin)):], '/'); slash >= 0 {
			origin = origin[:len("https://")+slash]
		}
		if origin == previous || len(body.ImageHosts) >= maxImageHosts || meter.Work > maxWork || len(origin) > link.MaxHost {
			continue
		}
		previous = origin
		if l, ok := meter.Resolve(truncate(doc.Base, link.MaxHost), origin); ok && !slices.Contains(body.ImageHosts, l.Host) {
			body.ImageHosts = append(body.ImageHosts, l.Host)
		}
	}
	p.spend(linkWork, meter.Work, at)
	body.AltText = markup.Collapse(alt.String())
}

// addActions adds a document's forms, redirects and frames.
func (p *parser) addActions(page *Page, doc *markup.Document, at place) {
	page.Password = page.Password || doc.Password
	page.Scripts += doc.ScriptTags
	for _, action := range doc.Forms {
		p.addTarget(&page.Posts, doc.Base, action, at)
	}
	for _, target := range doc.Refresh {
		p.addTarget(&page.Redirect, doc.Base, target, at)
	}
	for _, source := range doc.Frames {
		p.addLink(doc.Base, source, Link{}, at)
	}
}

func (p *parser) addTarget(targets *[]link.Link, base, href string, at place) {
	const maxTargets = 64
	l, ok := p.addLink(base, href, Link{}, at)
	if ok && len(*targets) < maxTargets && !slices.ContainsFunc(*targets, func(t link.Link) bool { return t.URL == l.URL }) {
		*targets = append(*targets, l)
	}
}

// spendText counts text against the limits and returns as much as they allow.
func (p *parser) spendText(text string, at place) string {
	if room := p.available(textBytes, at); !p.spend(textBytes, len(text), at) {
		return strings.Clone(truncate(text, room))
	}
	total := p.allowed[textBytes] - p.left[textBytes]
	if at.inFile || total < MaxPunctuation/10 { // ordinary mail is spared the count
		return text
	}
	for _, c := range []byte(text) {
		if ' ' < c && c < '0' || '9' < c && c < 'A' || 'Z' < c && c < 'a' || 'z' < c && c <= '~' {
			p.punctuation++
		}
	}
	if p.punctuation > max(MaxPunctuation, total/2) {
		p.exceed(at, "more than %d punctuation marks", MaxPunctuation)
	}
	return text
}

func joinLines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}
