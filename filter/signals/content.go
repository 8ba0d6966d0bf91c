package signals

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals/data"
)

func borrowedImages(f *Facts) (float64, string) {
	for _, b := range f.Message.Bodies {
		for _, host := range b.ImageHosts {
			if data.PictureBoards.Has(link.Domain(host)) {
				return 1, "its images are borrowed from " + host
			}
		}
	}
	return 0, ""
}

func hiddenText(f *Facts) (float64, string) {
	for _, b := range f.Message.Bodies {
		if b.Where == "" && b.Hidden > data.HiddenLetters && !repeatsShown(b) {
			return float64(b.Hidden) / (4 * data.HiddenLetters), fmt.Sprintf("%d letters are hidden from the reader", b.Hidden)
		}
	}
	return 0, ""
}

// repeatsShown reports whether a body's hidden text is a second copy of what it shows, as responsive layouts have.
func repeatsShown(b message.Body) bool {
	const samples, length = 4, 24
	repeated := 0
	for i := range samples {
		if strings.Contains(b.Text, head(b.HiddenText[i*len(b.HiddenText)/samples:], length)) {
			repeated++
		}
	}
	return repeated > samples/2
}

func disguisedWords(f *Facts) (float64, string) {
	head, body := f.headDisguise, f.Disguise
	// One odd word in a body is an accident of pasting. Advertisers do like styled letters in a subject.
	score := 3*(head.Split+head.LookAlike) + head.Styled + body.Split + body.LookAlike + body.Styled/2
	if score < 2 {
		return 0, ""
	}
	head.Add(body)
	how := "look-alike letters"
	if head.Split > head.LookAlike+head.Styled {
		how = "invisible characters"
	}
	return float64(score) / 4, "words are disguised with " + how
}

// stampedSubject finds what bulk senders add to make each copy differ or look personal.
func stampedSubject(f *Facts) (float64, string) {
	heading := f.Message.From.Name + " " + f.Message.Subject
	// Honest reference numbers are in one case.
	stamp := func(word string) bool {
		return len(word) >= data.StampLength && isRandom(word) && word != strings.ToUpper(word) && word != strings.ToLower(word)
	}
	if slices.ContainsFunc(data.Words(head(heading, 512)), stamp) {
		return 1, "the subject or name carries a random code"
	}
	address := func(word string) bool { return strings.Index(word, "@") > 0 && shownDomain(word) != "" }
	return when(strings.Contains(f.subject, "@") && slices.ContainsFunc(strings.Fields(f.subject), address), "the subject greets a mail address")
}

func malformed(f *Facts) (float64, string) {
	switch defects := f.Message.Defects; {
	case f.Message.Bounce:
		return 0, "" // reports cut the original short
	case defects&message.Ambiguous != 0:
		return 1, "mail programs may disagree on what this message says: a field or boundary is given twice"
	case defects&^message.BrokenFrom != 0:
		return data.Half, "the message's headers or encoding are malformed"
	}
	return 0, ""
}
