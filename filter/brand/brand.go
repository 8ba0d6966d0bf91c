// Package brand knows companies and authorities: what they are called, and
// which domains speak for them.
//
// A few hundred are prominent. Phishing impersonates them so often that their
// names are looked for in running text and in host names. Thousands more are
// recognised when a whole name is theirs.
package brand

import (
	"errors"
	"strings"
	"sync"

	"github.com/phishgate/phishgate/model/table"
	"github.com/phishgate/phishgate/model/weights"
)

// Kind names this model in a weights file.
const Kind = "brands"

// Brand is one company or authority.
type Brand struct {
	Name      string // as the brand writes it
	Domain    string // its main one
	Prominent bool

	id      uint16
	ignored bool
}

// The spaces of the table's keys.
const (
	ownerSpace = iota // a domain gives its first brand, and customersBit
	nameSpace         // a Skeleton gives its first brand
	runsSpace         // plus a brand's id: each of its domains is present
)

// customersBit marks a domain under which the brand's customers publish or send.
const customersBit = 1 << 15

// Directory is the compiled list of brands. It is safe for concurrent use.
type Directory struct {
	keys table.Table
	site map[table.Key]uint16 // see Amend
	// index is built on first use, which a command that reads no mail never makes.
	index func() *index
}

type index struct {
	lines     []string // one for each brand: see Marshal
	prominent []*Brand
	amended   map[uint16]*Brand
	names     *sieve[[]name] // by first word, longest first
	labels    *sieve[label]  // names as a host name spells them
	skeletons *sieve[label]
	long      map[byte][]string // the labels checked for misspellings, by first letter
}

// Open reads a file made by Marshal, and keeps referring to data.
func Open(data []byte) (*Directory, error) {
	f, err := weights.Open(data, Kind)
	if err != nil {
		return nil, err
	}
	list, prominent := f.Bytes("list"), weights.Record[int](f, "prominent")
	d := &Directory{index: sync.OnceValue(func() *index { return newIndex(string(list), prominent) })}
	d.keys, err = table.Open(f.Bytes("keys"))
	return d, errors.Join(f.Err(), err)
}

func newIndex(list string, prominent int) *index {
	x := &index{
		lines: strings.Split(list, "\n"), names: newSieve[[]name](),
		labels: newSieve[label](), skeletons: newSieve[label](), long: make(map[byte][]string),
	}
	for id := range min(prominent, len(x.lines)) {
		b, names := x.parse(uint16(id))
		b.Prominent = true
		x.prominent = append(x.prominent, b)
		for spelling := range strings.SplitSeq(names, ",") {
			if spelling, common := strings.CutPrefix(spelling, commonMark); spelling != "" {
				x.addName(b, spelling, common)
			}
		}
	}
	x.sortNames()
	return x
}

func (x *index) parse(id uint16) (b *Brand, names string) {
	b = &Brand{id: id}
	b.Name, names, _ = strings.Cut(x.lines[id], "\t")
	b.Domain, names, _ = strings.Cut(names, "\t")
	return b, names
}

// brand returns nil for an id that a damaged file made up.
func (x *index) brand(id uint16) *Brand {
	switch {
	case x.amended[id] != nil:
		return x.amended[id]
	case int(id) < len(x.prominent):
		return x.prominent[id]
	case int(id) >= len(x.lines):
		return nil
	}
	b, _ := x.parse(id)
	return b
}

// Prominent returns the prominent brands. The caller must not change the slice.
func (d *Directory) Prominent() []*Brand { return d.index().prominent }

// Named returns the brand of which a folded text is the whole name, or nil.
func (d *Directory) Named(folded string) *Brand {
	if id, ok := d.get(table.NewKey(nameSpace, Skeleton(folded))); ok {
		if b := d.index().brand(id); b != nil && !b.ignored {
			return b
		}
	}
	return nil
}
