package filter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter/fold"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/signals"
)

const (
	// maxText is how many bytes of a passage are read: room for the network's tokens in any script.
	maxText = 2000
	// maxHead is how many are read of the sender's name and the subject, and of the pictures' alternative texts.
	maxHead = 200
	// maxPassages is how many of a message's bodies are read.
	maxPassages = 16
)

// passage is one text that the reader may see, folded.
type passage struct {
	signals.Passage
	disguise fold.Disguise
	lineEnds []int // in Text

	tokens, tokenEnds []int32
}

// tokensUpTo returns how many tokens lie within so many bytes of the text.
func (p *passage) tokensUpTo(end int) int {
	n, _ := slices.BinarySearch(p.tokenEnds, int32(end)+1)
	return n
}

// passages returns the message's texts. The first is what a client shows on
// opening it: the sender's name, the subject, and the HTML body if there is one.
func passages(m *message.Message, limit int) []passage {
	bodies := slices.Clone(m.Bodies)
	rank := func(b message.Body) int {
		switch {
		case b.Where != "":
			return 0
		case b.HTML && (b.Text != "" || b.Images > 0):
			return 2
		}
		return 1
	}
	// Longer before shorter, so that many tiny parts cannot use up the limit.
	slices.SortStableFunc(bodies, func(a, b message.Body) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(min(len(b.Text), maxText), min(len(a.Text), maxText)))
	})
	if len(bodies) == 0 {
		bodies = append(bodies, message.Body{})
	}
	head, _ := fold.Text(m.From.Name+"\n"+m.Subject, maxHead)
	var all, captions []passage
	for _, b := range bodies[:min(len(bodies), limit)] {
		p := newPassage(head, b.Text, b.Where)
		// Where there is little else, the pictures' texts are the message. More text must not hide them.
		if len(p.Text)-len(head) < maxHead {
			if alt, _ := fold.Text(b.AltText, maxHead); alt != "" {
				p.Text += " " + alt
			}
		} else if b.AltText != "" && len(captions) == 0 {
			captions = append(captions, newPassage(head, b.AltText[:min(len(b.AltText), maxHead)], b.Where))
		}
		all = append(all, p)
	}
	return append(all, captions...)
}

func newPassage(head, text, where string) passage {
	p := passage{Passage: signals.Passage{Where: where}, lineEnds: []int{len(head)}}
	folded := append(make([]byte, 0, len(head)+min(len(text), maxText)+32), head...)
	for line := range strings.Lines(text) {
		room := maxText - (len(folded) - len(head))
		if room <= 0 {
			break
		}
		before := len(folded)
		if folded = fold.Append(folded, line, room, &p.disguise); len(folded) == before {
			continue
		}
		p.lineEnds = append(p.lineEnds, len(folded))
	}
	p.Text = string(folded)
	return p
}

// Text returns the text that the word detectors score. Training reads mail through it too.
func Text(m *message.Message) string { return passages(m, 1)[0].Text }
