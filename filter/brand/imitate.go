package brand

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

const (
	// Names this short turn up in host names by chance, as ordinary words do.
	shortLabel = 3
	// Below this length one edit gives real words: binance and finance.
	longLabel = 8
	// The most hyphenated parts that a name has: bank-of-america.
	maxParts = 3
)

// label is a brand's name as a host name spells it.
type label struct {
	brand *Brand
	weak  bool // counts only beside a bait word
}

// baitWords are what phishing hosts put beside a brand's name.
var baitWords = []string{
	"account", "accounts", "alert", "auth", "banking", "billing", "confirm", "delivery", "id", "konto", "login",
	"logon", "parcel", "paket", "recovery", "refund", "secure", "security", "sicherheit", "signin", "support",
	"track", "tracking", "update", "verification", "verify", "wallet",
}

// branchEndings are those under which a brand's bare name is no imitation in itself.
// That earns it no trust. Cheap and much abused endings are left out.
var branchEndings = strings.Fields(`com ca com.mx mx com.br com.ar cl com.co com.pe com.uy
	co.uk ie de at co.at ch nl be com.be lu fr es pt it se no dk fi pl cz sk hu ro gr com.tr
	ae co.il co.za co.jp jp co.kr com.hk com.tw sg com.sg com.my com.au co.nz`)

func (x *index) addLabel(b *Brand, plain string, common bool) {
	key := strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '\'' {
			return -1
		}
		return r
	}, plain)
	if _, taken := x.labels.get(key); taken || key == "" {
		return
	}
	l := label{b, common || len(key) <= shortLabel}
	x.labels.set(key, l)
	x.skeletons.set(Skeleton(key), l)
	if !common && len(key) >= longLabel {
		x.long[key[0]] = append(x.long[key[0]], key)
	}
}

// Imitated returns the brand whose name host borrows without being its domain,
// or nil. The name may be a label or a hyphenated part of one, be joined to a
// word such as "login", have digits for letters, or, if it is long, be one edit
// away. Short names and ordinary words count only beside a word such as
// "login". The host must be in lower case.
func (d *Directory) Imitated(host string) *Brand {
	// Most hosts have no brand's name anywhere, and are spared the search for their ending and owner.
	x := d.index()
	if x.borrowed(host, func(*Brand) bool { return true }) == nil {
		return nil
	}
	return x.borrowed(d.chosenPart(host), func(b *Brand) bool { return !d.Runs(b, host) })
}

// borrowed returns the first brand that is named in some labels of a host, and that counts.
func (x *index) borrowed(labels string, counts func(*Brand) bool) *Brand {
	parts, start := make([]string, 0, 8), 0
	for i := 0; i <= len(labels); i++ {
		if i == len(labels) || labels[i] == '.' || labels[i] == '-' || labels[i] == '_' {
			if i > start {
				parts = append(parts, labels[start:i])
			}
			start = i + 1
		}
	}
	baited, joined := slices.ContainsFunc(parts, isBait), make([]byte, 0, 64)
	for i := range parts {
		joined = joined[:0]
		for _, part := range parts[i:min(i+maxParts, len(parts))] {
			joined = append(joined, part...)
			if l, ok := x.labels.get(string(joined)); ok && (baited || !l.weak) && counts(l.brand) {
				return l.brand
			}
		}
		if b := x.disguised(parts[i]); b != nil && counts(b) {
			return b
		}
	}
	return nil
}

// chosenPart returns the part of host that a stranger could have chosen.
func (d *Directory) chosenPart(host string) string {
	if id, subdomain, listed := d.lookUp(ownerSpace, host); listed {
		if id&customersBit != 0 {
			return subdomain
		}
		return ""
	}
	ending, _ := publicsuffix.PublicSuffix(host)
	chosen := strings.TrimSuffix(strings.TrimSuffix(host, ending), ".")
	registered := chosen[strings.LastIndexByte(chosen, '.')+1:]
	// The bare name under a country's ending is a branch that the list lacks,
	// or a namesake, far more often than it is a fake.
	if _, ok := d.index().labels.get(strings.ReplaceAll(registered, "-", "")); ok && slices.Contains(branchEndings, ending) {
		return ""
	}
	return chosen
}

func isBait(word string) bool { return slices.Contains(baitWords, word) }

// disguised returns the brand whose name word alters or extends.
func (x *index) disguised(word string) *Brand {
	if _, exact := x.labels.get(word); exact || len(word) <= shortLabel {
		return nil
	}
	for _, one := range []rune{'l', 'i'} {
		if l, ok := x.labels.get(asLetters(word, one)); ok {
			return l.brand
		}
	}
	for _, bait := range baitWords {
		if len(word) < len(bait) || word[0] != bait[0] && word[len(word)-len(bait)] != bait[0] {
			continue
		}
		for _, rest := range []string{strings.TrimPrefix(word, bait), strings.TrimSuffix(word, bait)} {
			if l, ok := x.labels.get(rest); ok && !l.weak { // the whole word is no label
				return l.brand
			}
		}
	}
	for _, key := range x.long[word[0]] {
		if OneEditApart(word, key) {
			return x.labels.entries[key].brand
		}
	}
	return nil
}

// asLetters reads digits and letter pairs as the letters they resemble.
func asLetters(word string, one rune) string {
	for i, c := range []byte(word) {
		if '0' <= c && c <= '5' || c >= utf8.RuneSelf || i > 0 && (c == 'n' && word[i-1] == 'r' || c == 'v' && word[i-1] == 'v') {
			return strings.Map(func(r rune) rune { return asLetter(r, one) }, withoutPairs(word))
		}
	}
	return word
}

// OneEditApart reports whether one insertion, deletion, replacement or swap of
// neighbours turns a into b.
func OneEditApart(a, b string) bool {
	if len(a) > len(b)+1 || len(b) > len(a)+1 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// Resembles reports whether one label of a host name is made to be read as another.
func Resembles(fake, genuine string) bool {
	return fake != genuine && (asLetters(fake, 'l') == genuine || asLetters(fake, 'i') == genuine ||
		len(genuine) >= longLabel-1 && OneEditApart(fake, genuine))
}
