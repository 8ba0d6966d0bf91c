package message

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/filter/link"
)

// The structural limits of a message, its attached messages included. No ordinary
// mail comes near them. Past one, reading stops and Message.Limit names it. Most
// are reached only by a large message: see limits.
const (
	MaxParts       = 10000
	MaxNesting     = 200
	MaxHeaderBytes = 8 << 20 // of all parts together
	MaxHeaderLines = 200000
	MaxTags        = 8000000
	MaxLinks       = 200000   // distinct pairs of target and text
	MaxLinkUses    = 1000000  // repeats included
	MaxText        = 64 << 20 // bytes of visible text
	MaxPunctuation = 1000000  // marks, in text that has more of them than of anything else

	// What a byte counts for as searchedBytes when it is decoded, and when it is read as text.
	decodingCost, readingCost = 4, 12
)

// counted is one of the things that are limited over a whole message.
type counted int

const (
	parts counted = iota
	headerBytes
	headerLines
	searchedBytes // each level of nesting, and each reading of an ambiguous part, goes over them again
	tags
	links
	linkUses
	linkWork
	textBytes
	kindsCounted
)

// limits grow with a message's size, faster than ordinary mail uses them up. So a
// large message is read whole, and a small one cannot be made to cost as much.
var limits = [kindsCounted]struct {
	base, perKB, most int
	// In an attached file, four of them take so much work and memory from its quota instead.
	work, memory int
	unit         int
	format       string
}{
	parts:         {2000, 1, MaxParts, 1600, 1200, 1, "more than %d parts"},
	headerBytes:   {2 << 20, 256, MaxHeaderBytes, 16, 8, 1 << 20, "more than %d MB of headers"},
	headerLines:   {50000, 8, MaxHeaderLines, 160, 400, 1, "more than %d lines of headers"},
	searchedBytes: {64 << 20, 96 << 10, 1500 << 20, 1, 0, 1 << 20, "nested or ambiguous parts that add up to more than %d MB"},
	tags:          {250000, 350, MaxTags, 64, 0, 1, "more than %d HTML tags"},
	links:         {5000, 48, MaxLinks, 400, 1000, 1, "more than %d different links"},
	linkUses:      {50000, 64, MaxLinkUses, 240, 0, 1, "more than %d links"},
	linkWork:      {16 << 20, 24 << 10, 500 << 20, 4, 0, 16 << 20, "more than %d MB of odd links"},
	textBytes:     {2 << 20, 3 << 10, MaxText, 4, 4, 1 << 20, "more than %d MB of text"},
}

// allowance is an amount of each thing that is counted.
type allowance [kindsCounted]int

// parser holds what has been found so far and how much more may be.
type parser struct {
	*Message
	size     int             // of the message
	done     <-chan struct{} // closed when the caller has given up
	meter    link.Meter
	seen     map[linkKey]struct{}
	expected int // see expectLinks

	allowed, left allowance    // for the message's parts; negative once a limit is passed
	quota         *quota.Quota // for the file being read
	stopped       bool         // a limit has ended the reading of parts
	punctuation   int
	corners       int

	// What waits until the message's own text has been read.
	messages []file
	files    []file
	pictures []picture
	images   map[uint64]bool // the hashes of those that were files
	// attached, if set, collects the attachments for Open.
	attached *[]file
}

// place says where in a message something is.
type place struct {
	where     string
	nesting   int
	depth     int  // how many files enclose it
	inFile    bool // it is in an attached file, which the client does not show by itself
	inBrowser bool // it is in a page that a browser opens
	enclosed  bool // it is in an attached message, whose defects are not the sender's
	digest    bool // parts are messages unless they say otherwise (RFC 2046, 5.1.5)
}

// within returns the place of something inside this one. Deep down places share
// a name, or it would grow with each level.
func (at place) within(what string) place {
	const longest = 400
	switch {
	case what == "":
	case at.where == "":
		at.where = what
	case len(at.where) < longest:
		at.where = what + " in " + at.where
	}
	return at
}

func newParser(size int) *parser {
	p := &parser{Message: new(Message), size: size}
	for kind, limit := range limits {
		p.allowed[kind] = p.scaled(limit.base, limit.perKB, limit.most)
	}
	p.left, p.quota = p.allowed, p.fileQuota()
	return p
}

// scaled returns a limit for a message of this size.
func (p *parser) scaled(base, perKB, most int) int {
	return base + min(p.size>>10, (most-base)/perKB)*perKB
}

// available returns how many of something may still be read.
func (p *parser) available(kind counted, at place) int {
	if !at.inFile {
		return max(p.left[kind], 0)
	}
	limit := &limits[kind]
	n := p.quota.Left / limit.work * 4
	if limit.memory > 0 {
		n = min(n, p.quota.Room/limit.memory*4)
	}
	return n
}

// spend counts n of something, and reports whether its limit allows that.
func (p *parser) spend(kind counted, n int, at place) bool {
	limit := &limits[kind]
	if at.inFile {
		if p.quota.Take(n*limit.work/4, n*limit.memory/4) {
			return true
		}
		p.quota.Left = max(p.quota.Left-n*limit.work/4, 0) // some things are counted when they have been done
		p.stopped = true
		return false
	}
	if p.left[kind] < 0 {
		return false
	}
	if p.left[kind] -= n; p.left[kind] < 0 {
		p.exceed(at, limit.format, p.allowed[kind]/limit.unit)
	}
	return p.left[kind] >= 0
}

// exceed records a passed limit. Honest files can be of any size, so in a file
// it only ends the reading.
func (p *parser) exceed(at place, format string, limit int) {
	p.stopped = true
	switch {
	case at.inFile:
		p.skip(at, tooComplex)
	case p.Limit == "":
		p.Limit = fmt.Sprintf(format, limit)
	}
}

const tooComplex, tooLate = "is too large or complex", "was reached too late"

// skip records that something was not read to its end.
func (p *parser) skip(at place, why string) {
	p.Skipped = true
	p.unread(at, why+", so it was not fully read")
}

// waste records a file that is built to waste work or to hide behind padding.
func (p *parser) waste(at place, how string) {
	if p.Wasteful == "" {
		p.Wasteful = cmp.Or(at.where, "the message") + " " + how
	}
}

func (p *parser) cancelled() bool { return (&quota.Quota{Done: p.done}).Cancelled() }

// lock records a file that needs a password.
func (p *parser) lock(at place) {
	p.Locked = true
	p.unread(at, "is encrypted")
}

func (p *parser) unread(at place, why string) {
	const maxNotes, more = 8, "more parts were not fully read"
	switch note := cmp.Or(at.where, "the message") + " " + why; {
	case slices.Contains(p.Unread, note):
	case len(p.Unread) < maxNotes:
		p.Unread = append(p.Unread, note)
	case len(p.Unread) == maxNotes:
		p.Unread = append(p.Unread, more)
	}
}

func (p *parser) defect(at place, d Defect) {
	if !at.enclosed {
		p.Defects |= d
	}
}
