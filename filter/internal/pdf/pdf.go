// Package pdf reads the links, text, pictures and embedded files of a PDF (ISO 32000).
//
// It finds objects by searching for them and not through the cross-reference
// table, as viewers do with a damaged file, and charges all that it unpacks or
// parses to a quota. The PDF libraries for Go do neither.
package pdf

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phishgate/phishgate/filter/internal/qr"
	"github.com/phishgate/phishgate/filter/internal/quota"
)

// MaxPages is how many pages' text is read. Links and images are taken from all.
const MaxPages = 10

// frontPages is how many pages a reader sees without looking for more. Pictures elsewhere are buried.
const frontPages = 2

// Document is what a PDF holds.
type Document struct {
	Text      string
	Links     []string
	Scripts   []string
	Pictures  []qr.Picture // images, and drawings that may be QR codes
	Files     []File
	Pages     int
	Encrypted bool // it needs a password, so nothing else is set
	// Unsupported is set if an image is in JPEG 2000 or JBIG2, which are not decoded.
	Unsupported bool
}

// File is an embedded file.
type File struct {
	Name string
	Data []byte
}

// object is a numbered value, with its stream if it has one.
type object struct {
	value
	number, generation int
	stream             []byte
	content            []byte  // the decoded stream of a form
	offset, start      int     // of its number and of its value in the file
	container          *object // the object stream that it came out of
	inner              bool    // it lies inside another object
	clear              bool    // it needs no decrypting
	pictured           bool    // it is among the pictures already
}

type reader struct {
	Document
	data    []byte
	quota   *quota.Quota
	starved bool      // a job needed more than its share
	all     []*object // in the file's order, superseded ones too
	objects map[int]*object
	crypt   *decrypter
	fonts   map[*byte]*font // by where their dictionaries lie
	glyphs  *recentGlyphs
	names   map[*object]string // of embedded files
	page    int                // the one being read, from 0

	streamEnd      int // where the last search for the end of a stream stopped
	origin, newest int // the offsets of the header, and from there of the table
	trailer        value
	table          map[int]location
}

// Read reads a PDF. No step gets all of the quota, so junk that one step meets does not keep the next from the lure.
func Read(data []byte, q *quota.Quota) Document {
	r := &reader{data: data, quota: q, objects: map[int]*object{}, fonts: map[*byte]*font{}, names: map[*object]string{}}
	r.share(2, r.scan)
	r.readTrailer()
	for _, o := range r.all {
		r.define(o)
	}
	if !r.unlock() {
		return Document{Encrypted: true}
	}
	var found contents
	plain := len(r.all)
	r.share(2, func() { r.survey(r.all, &found) })
	r.share(2, func() { r.unpackAll(found.containers) })
	r.share(2, func() {
		r.survey(r.all[plain:], &found)
		for _, o := range r.all {
			r.findActions(o)
		}
	})
	r.readPages(&found)
	r.page = MaxPages
	for _, o := range found.images {
		r.addImage(o)
	}
	for i, o := range found.files {
		r.share(len(found.files)-i, func() {
			content, _ := r.decode(o)
			r.Files = append(r.Files, File{Name: r.names[o], Data: content})
		})
	}
	q.Exceeded = q.Exceeded || r.starved
	return r.Document
}

// share runs a job on one nth of what is left of the quota.
func (r *reader) share(n int, job func()) {
	whole := r.quota
	enough := whole.Share(n, func(q *quota.Quota) {
		r.quota = q
		job()
	})
	r.quota, r.starved = whole, r.starved || !enough
}

// contents is a file's objects by what they are.
type contents struct {
	root                             *object
	pages, containers, images, files []*object
}

func (r *reader) survey(objects []*object, found *contents) {
	for _, o := range objects {
		switch kind := r.get(o.value, "Type"); {
		case kind.is("Page"):
			found.pages = append(found.pages, o)
		case kind.is("Catalog"):
			found.root = o
		case kind.is("Filespec"):
			r.nameFile(o)
		case o.stream == nil:
		case kind.is("ObjStm"):
			found.containers = append(found.containers, o)
		case kind.is("EmbeddedFile"):
			found.files = append(found.files, o)
		case r.get(o.value, "Subtype").is("Image"):
			found.images = append(found.images, o)
		}
	}
}

// nameFile notes the name that a file specification gives to an embedded file (7.11.3).
func (r *reader) nameFile(specification *object) {
	if file := r.lookUp(r.raw(r.get(specification.value, "EF"), "F")); file != nil {
		r.names[file] = textString(r.crypt.decrypt(specification, r.get(specification.value, "UF", "F").bytes()))
	}
}

func (r *reader) readPages(found *contents) {
	pages := found.pages
	if root := cmp.Or(r.lookUp(r.raw(r.trailer, "Root")), found.root); root != nil {
		if ordered := r.pagesUnder(r.lookUp(r.raw(root.value, "Pages")), map[*object]bool{}, nil); len(ordered) > 0 {
			pages = ordered
		}
	}
	r.Pages = len(pages)
	r.glyphs = new(recentGlyphs)
	var text strings.Builder
	for i, page := range pages[:min(len(pages), MaxPages)] {
		r.page = i
		r.readPage(page, &text)
	}
	r.Text = text.String()
}

// lookUp returns the object that a reference names, or nil.
func (r *reader) lookUp(reference value) *object {
	if !reference.isReference() {
		return nil
	}
	return r.objects[reference.integer()]
}

// resolve follows a reference. The value is charged, since the caller will go over it.
func (r *reader) resolve(v value) value {
	if o := r.lookUp(v); o != nil {
		if v = o.value; !r.quota.Spend(4 + len(v)/2) {
			return nil
		}
	}
	return v
}

// raw returns a dictionary's entry as it is written.
func (r *reader) raw(dictionary value, key string) value {
	if !dictionary.isDictionary() || !r.quota.Spend(4+len(dictionary)/2) {
		return nil
	}
	isKey, wanted := true, false
	for item := range dictionary.items() {
		if wanted {
			return item
		}
		wanted, isKey = isKey && item.is(key), !isKey
	}
	return nil
}

// get returns the entry for the first of the keys that a dictionary has.
func (r *reader) get(dictionary value, keys ...string) value {
	for _, key := range keys {
		if v := r.raw(dictionary, key); v != nil {
			return r.resolve(v)
		}
	}
	return nil
}

func (r *reader) pagesUnder(node *object, seen map[*object]bool, pages []*object) []*object {
	const maxNodes = 20000 // which also bounds the recursion
	if node == nil || seen[node] || len(seen) > maxNodes {
		return pages
	}
	seen[node] = true
	kids := r.get(node.value, "Kids")
	if kids == nil {
		return append(pages, node)
	}
	for kid := range kids.items() {
		pages = r.pagesUnder(r.lookUp(kid), seen, pages)
	}
	return pages
}

// findActions finds the addresses and scripts in an object, at any depth (12.6.4).
func (r *reader) findActions(o *object) {
	for key, rest := token(o.value); len(key) > 0 && !r.quota.Exceeded; key, rest = token(rest) {
		if key[0] != '/' {
			continue
		}
		isScript := key.is("JS")
		if !isScript && !key.is("URI") && !key.is("F") && !key.is("Base") {
			continue
		}
		if rest = skipSpace(rest); value(rest).isDictionary() || value(rest).isArray() {
			continue
		}
		v, _ := next(rest)
		if !r.quota.Spend(entryCost + len(v)) {
			return
		}
		owner := o
		if target := r.lookUp(v); target != nil {
			v, owner = r.resolve(v), target
		}
		var content []byte
		switch {
		case v.isString() && r.quota.Keep(objectCost+len(v)):
			content = r.crypt.decrypt(owner, v.bytes())
		case isScript && owner != o:
			content, _ = r.decode(owner)
		}
		if text := textString(content); isScript {
			r.Scripts = append(r.Scripts, text)
		} else if strings.Contains(text, ":") || key.is("URI") && text != "" {
			r.Links = append(r.Links, text)
		}
	}
}

// textString decodes a string that has a byte order mark or else one byte to a character (7.9.2.2).
func textString(s []byte) string {
	if len(s) == 0 {
		return ""
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), s)
	return string(text)
}
