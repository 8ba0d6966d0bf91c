package signals

import (
	"slices"
	"strings"
	"unicode"

	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/filter/signals/data"
)

// unbranded reports whether the display name is the sender's own choice, and is not already counted as a brand's.
func (f *Facts) unbranded() bool { return len(f.claimed) == 0 && !f.Message.Bounce }

// unrelatedName finds the claim of any organisation, on a list or not.
func unrelatedName(f *Facts) (float64, string) {
	if !f.unbranded() || f.platform {
		return 0, ""
	}
	name := func() string { return "the sender's name \"" + f.Message.From.Name + "\"" }
	switch {
	case f.naming == otherCompany:
		return 1, name() + " has nothing in common with the domain " + f.Sender.Host
	case f.freeMail:
	case f.naming == otherScript:
		return data.Slight, name() + " is in another script than the domain " + f.Sender.Host + ", so the two cannot be compared"
	case f.naming == perhapsPerson:
		return data.Slight, name() + " fits the mailbox, but not the domain " + f.Sender.Host
	}
	return 0, ""
}

func listedName(f *Facts) (float64, string) {
	if f.naming != otherCompany && f.naming != otherScript || !f.unbranded() {
		return 0, ""
	}
	if b := f.listedName(); b != nil {
		return 1, "the sender's name is that of " + b.Name + ", but the address is at " + f.Sender.Host
	}
	return 0, ""
}

func institutionName(f *Facts) (float64, string) {
	named := data.Institutions.Any(f.speaker) || data.EastAsianInstitutions.In(f.name)
	return when(named && f.unbranded() && f.naming != unjudged && !f.established,
		"the sender's name is that of a bank or an authority, but ", f.Sender.Host, " is not known as one")
}

func unrelatedPerson(f *Facts) (float64, string) {
	return when(f.naming == otherPerson && f.unbranded() && !f.platform, "the sender's name has nothing in common with the address ", f.Message.From.String())
}

// nameless finds the sender who leaves it to the reader to guess whose helpdesk or accounts department writes.
func nameless(f *Facts) (float64, string) {
	if f.naming != anonymous || !f.unbranded() || f.freeMail || f.namesSender(data.Words(f.subject)) {
		return 0, ""
	}
	reason := "neither the sender's name nor the subject says who at " + f.Sender.Domain + " is writing"
	if f.name == "" {
		return data.Half, reason // the reader is then shown the address
	}
	return 1, reason
}

// signatures yields the folded words with which the main text's writers sign:
// those after a copyright mark, and those around the word "team".
func (f *Facts) signatures(yield func(signature string) bool) {
	for signature := range f.copyrights {
		if !yield(signature) {
			return
		}
	}
	for _, p := range f.Passages[:min(len(f.Passages), 1)] {
		for _, team := range data.Teams {
			at := strings.Index(p.Text, team)
			if at >= 0 && !yield(head(p.Text[max(0, at-data.Signature/2):], data.Signature)) {
				return
			}
		}
	}
}

// copyrights yields what follows the first copyright mark of each kind in each of the message's own bodies.
func (f *Facts) copyrights(yield func(holder string) bool) {
	for _, b := range f.Message.Bodies {
		for _, mark := range data.Copyrights {
			if _, after, found := strings.Cut(b.Text, mark); found && b.Where == "" {
				line, _, _ := strings.Cut(head(after, data.Signature), "\n")
				if holder, _ := fold.Name(line); !yield(holder) {
					return
				}
			}
		}
	}
}

func unrelatedSignature(f *Facts) (float64, string) {
	if f.naming == unjudged || f.platform {
		return 0, ""
	}
	for holder := range f.copyrights {
		words := slices.DeleteFunc(data.Words(holder), func(word string) bool { return isDigit(word[0]) || data.Rights.Has(word) })
		if proper := data.Proper(words); len(proper) > 0 && proper[0][0] < 0x80 && !f.namesSender(words) {
			return 1, "it is signed by \"" + strings.Join(words[:min(len(words), 3)], " ") + "\", but comes from " + f.Sender.Host
		}
	}
	return 0, ""
}

func addressInName(f *Facts) (float64, string) {
	if f.naming == unjudged || f.naming == fitting || strings.Contains(f.name, " via ") {
		return 0, ""
	}
	for word := range strings.FieldsSeq(f.name) {
		// The site's own domain has a signal of its own.
		if shown := shownDomain(word); shown != "" && !f.Site.Owns(shown) && label(shown) != label(f.Sender.Domain) {
			return 1, "the sender's name shows " + shown + ", but the address is at " + f.Sender.Host
		}
	}
	return 0, ""
}

// decoratedName finds the display name that is made to catch the eye, or to slip past a list of names.
func decoratedName(f *Facts) (float64, string) {
	name := f.Message.From.Name
	decorated := strings.ContainsFunc(name, func(r rune) bool {
		return strings.ContainsRune("_#*!~$", r) || unicode.Is(unicode.So, r) && !strings.ContainsRune("®™©\ufffd", r)
	})
	return when(decorated && !strings.Contains(name, "@"), "the sender's name is decorated with symbols")
}
