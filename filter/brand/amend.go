package brand

import (
	"errors"
	"maps"
	"slices"

	"golang.org/x/net/publicsuffix"

	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/model/table"
)

// Amendment is a site's own addition or correction. It makes the brand of that
// name prominent, and adds one if there is none.
type Amendment struct {
	Name string
	// Aliases are its other names, and Domains further ones that speak for it.
	Aliases, Domains []string
	// Ignore stops the search for a listed brand's names.
	Ignore bool
}

// Amend changes a directory that is not in use yet. customers reports whether strangers publish under a domain.
func (d *Directory) Amend(a Amendment, customers func(domain string) bool) error {
	x := d.index()
	if d.site == nil {
		d.site, x.amended = map[table.Key]uint16{}, map[uint16]*Brand{}
	}
	name, _ := fold.Name(a.Name)
	b := d.Named(name)
	if b == nil {
		b = x.skeletons.entries[Skeleton(name)].brand // a name that is an ordinary word too
	}
	switch {
	case Skeleton(name) == "":
		return errors.New("a brand needs a name")
	case a.Ignore && len(a.Aliases)+len(a.Domains) > 0:
		return errors.New("an ignored brand takes no domains or aliases")
	case a.Ignore && b == nil:
		return errors.New("no listed brand has this name, so there is none to ignore")
	case a.Ignore:
		x.ignore(b)
		return nil
	case b == nil && len(a.Domains) == 0:
		return errors.New("no listed brand has this name, so list its domains")
	case b == nil && len(x.lines) >= customersBit:
		return errors.New("there are too many brands")
	case b == nil:
		b = &Brand{Name: a.Name, Domain: a.Domains[0], id: uint16(len(x.lines))}
		x.lines = append(x.lines, "")
	}
	spellings := a.Aliases
	if !b.Prominent {
		b.Prominent, x.amended[b.id], spellings = true, b, append([]string{a.Name}, spellings...)
	}
	for _, spelling := range spellings {
		if spelling, _ = fold.Name(spelling); Skeleton(spelling) != "" {
			x.addName(b, spelling, false)
			d.site[table.NewKey(nameSpace, Skeleton(spelling))] = b.id
		}
	}
	x.sortNames()
	return d.addDomains(b, a.Domains, customers)
}

func (d *Directory) addDomains(b *Brand, domains []string, customers func(string) bool) error {
	for _, domain := range domains {
		if suffix, _ := publicsuffix.PublicSuffix(domain); suffix == domain {
			return errors.New("anybody can register a name under " + domain + ", so it cannot speak for a brand")
		}
		d.site[table.NewKey(runsSpace+uint32(b.id), domain)] = 0
		owner := table.NewKey(ownerSpace, domain)
		if _, taken := d.get(owner); !taken && customers(domain) {
			d.site[owner] = b.id | customersBit
		} else if !taken {
			d.site[owner] = b.id
		}
	}
	return nil
}

func (d *Directory) get(key table.Key) (uint16, bool) {
	if value, ok := d.site[key]; ok {
		return value, true
	}
	return d.keys.Get(key)
}

// ignore forgets a brand's names. Its domains stay its own.
func (x *index) ignore(b *Brand) {
	b.ignored, x.amended[b.id] = true, b
	for first, names := range x.names.entries {
		x.names.entries[first] = slices.DeleteFunc(names, func(n name) bool { return n.brand == b })
	}
	for first, keys := range x.long {
		x.long[first] = slices.DeleteFunc(keys, func(key string) bool { return x.labels.entries[key].brand == b })
	}
	its := func(_ string, l label) bool { return l.brand == b }
	maps.DeleteFunc(x.labels.entries, its)
	maps.DeleteFunc(x.skeletons.entries, its)
}
