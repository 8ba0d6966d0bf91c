package message

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/internal/pixel"
	"github.com/phishgate/phishgate/filter/internal/qr"
	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/filter/link"
)

const (
	// maxUnsearched is how many pixels that a reader would see may go unsearched before that is more than size.
	maxUnsearched = 200_000_000
	// maxPixels is more than any camera or scanner makes.
	maxPixels = 1_000_000_000
	// maxCorners is how many corners of SVG shapes are drawn. A QR code has a few thousand.
	maxCorners = 300_000

	tooManyDrawings = "has more drawings than are searched for QR codes"
)

// pictureQuota is for the search for QR codes. Photographs take less work than their bytes add to it.
func (p *parser) pictureQuota() quota.Quota {
	return quota.Quota{Left: p.scaled(56<<20, 32<<10, 1<<30), Room: p.scaled(64<<20, 8<<10, 400<<20), Done: p.done}
}

type picture struct {
	qr.Picture
	at place
}

var imageSeed = maphash.MakeSeed()

func (p *parser) addImage(data []byte, at place) {
	const openingCost = 2000
	hash := maphash.Bytes(imageSeed, data) // a thread has its logo once for each reply
	if p.images[hash] || at.inFile && !p.quota.Take(openingCost+len(data)/4, openingCost/4) {
		return
	}
	if p.images == nil {
		p.images = map[uint64]bool{}
	}
	p.images[hash] = true
	p.guard(at, func() {
		if picture, ok := qr.Open(data); ok {
			p.addPicture(picture, at)
		} else if sniff(data) == typeTIFF {
			p.leaveUnsearched(at, "is an image in a format that is not searched for QR codes")
		}
	})
}

// addInlineImage adds an image from a data: address. Shown as an image, an SVG has no links or scripts.
func (p *parser) addInlineImage(data []byte, at place) {
	if sniffMarkup(string(data[:min(len(data), sniffed)])) != typeSVG {
		p.addImage(data, at)
		return
	}
	doc := p.readMarkup(toText(data, ""), at, true)
	p.addDrawings(doc.Drawings, at)
	for _, image := range doc.Images {
		if inner, ok := decodeDataURL(image.Source); ok {
			p.addImage(inner, at)
		}
	}
}

func (p *parser) addDrawings(drawings [][]qr.Box, at place) {
	const boxCost = 40
	for _, boxes := range drawings {
		if !p.quota.Keep(boxCost * len(boxes)) {
			p.leaveUnsearched(at, tooManyDrawings)
			return
		}
		if picture, ok := qr.Drawn(boxes); ok {
			p.addPicture(picture, at.within("a drawing"))
		}
	}
}

func (p *parser) addPicture(found qr.Picture, at place) {
	at.inFile = true
	switch {
	case !found.CouldHoldCode():
	case found.Pixels() > maxPixels:
		p.waste(at, "claims more pixels than any picture has")
		p.skip(at, "has too large an image")
	default:
		p.pictures = append(p.pictures, picture{found, at})
	}
}

func (p *parser) leaveUnsearched(at place, why string) {
	p.Unsearched = true
	p.unread(at, why)
}

// searchPictures looks for QR codes: in the pictures that a reader sees first, and of those in the smallest first.
func (p *parser) searchPictures() {
	rank := func(p picture) int {
		if p.Buried {
			return maxPixels + p.Pixels()
		}
		return p.Pixels()
	}
	slices.SortStableFunc(p.pictures, func(a, b picture) int { return cmp.Compare(rank(a), rank(b)) })
	const pictureCost = 2000
	total, unsearched := p.pictureQuota(), 0
	for _, picture := range p.pictures {
		q := total // each has all the memory, since none is kept
		if q.Spend(pictureCost) {
			p.guard(picture.at, func() { p.search(picture, &q) })
		}
		if total.Left = q.Left; !q.Exceeded {
			continue
		}
		if !picture.Buried {
			unsearched = min(unsearched+picture.Pixels(), maxPixels)
		}
		switch p.Unsearched = true; {
		case q.Cancelled():
			p.skip(picture.at, tooLate)
			return
		case unsearched > maxUnsearched:
			p.skip(picture.at, "comes after too many images")
			return
		}
		p.unread(picture.at, "has a large image that was not searched for QR codes")
	}
}

func (p *parser) search(picture picture, q *quota.Quota) {
	img, err := picture.Decode(q)
	if err != nil || q.Exceeded {
		if !q.Exceeded {
			p.unread(picture.at, "has a damaged image")
		}
		return
	}
	texts, complete := qr.Find(img, q)
	pixel.Release(img)
	if !complete {
		p.skip(picture.at, "has too many shapes like QR codes")
	}
	p.quota = p.fileQuota() // the search has paid for what it found
	for _, text := range texts {
		// A phone opens a bare host too, but tickets and payment slips hold numbers with dots in them.
		candidates := slices.Collect(link.Find(text))
		if text = strings.TrimSpace(text); link.HasWebScheme(text) || link.IsBareHost(text) {
			candidates = []string{text}
		}
		for _, candidate := range candidates {
			if l, ok := link.ParseLoose(candidate); ok {
				p.keepLink(Link{Link: l, QR: true}, picture.at)
			}
		}
	}
}
