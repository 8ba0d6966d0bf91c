package filter

import (
	"math"

	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/text"
)

// asideOdds discounts a passage other than the main one. Taking the worst of
// several would otherwise count against a message for having attachments.
const asideOdds = 0.25

// openings are the numbers of tokens up to which a text is also judged as it stands
// so far. What follows a lure then cannot make it look innocent.
var openings = [...]int{24, 48, 96}

// A text of up to maxWhole tokens is also read as a whole. Of a longer one, what follows the second opening is, up to maxRead.
const maxWhole, maxRead = 128, 200

// tokenise fills in a passage's tokens, and returns how many of them each opening has. An
// opening stops at the end of a line if it can, because padding begins on a new one.
func (f *Filter) tokenise(p *passage) (tokens []int32, cuts []int) {
	const shortest = 8
	p.tokens, p.tokenEnds = f.vectors.PlacedTokens(p.Text, text.MaxTokens)
	tokens, ends := p.tokens, make([]int, len(p.lineEnds))
	for i, end := range p.lineEnds {
		ends[i] = p.tokensUpTo(end)
	}
	previous := shortest - 1
	for _, most := range openings {
		if most >= len(tokens) {
			break
		}
		cuts, previous = append(cuts, lineEndUpTo(ends, previous, most)), most
	}
	return tokens, cuts
}

// reading is a text, or its start, as the networks see it.
type reading struct {
	passage *passage
	tokens  []int32
	aside   bool // it is not what the reader sees first
}

// readText scores the reading that the network finds worst, so that an innocent part never excuses another.
func (s *scan) readText() {
	var whole, asked [][]int32
	var readings []reading
	for i, p := range passages(s.facts.Message, maxPassages) {
		s.facts.Disguise.Add(p.disguise)
		tokens, cuts := s.tokenise(&p)
		if i > 0 && repeats(tokens, whole[0]) {
			continue
		}
		for _, n := range cuts {
			readings = append(readings, reading{&p, tokens[:n], i > 0})
		}
		if len(tokens) <= maxWhole {
			readings = append(readings, reading{&p, tokens, i > 0})
		} else { // an innocent paragraph may stand above the lure
			readings = append(readings, reading{&p, tokens[cuts[1]:min(len(tokens), maxRead)], true})
		}
		s.facts.Passages, whole = append(s.facts.Passages, p.Passage), append(whole, tokens)
		if s.askVectors != s.vectors {
			tokens = s.askVectors.Tokens(nil, p.Text, text.MaxTokens)
		}
		asked = append(asked, tokens)
	}
	s.verdict.Fingerprint = fingerprint(whole[0])
	s.classify(readings)
	s.facts.Asks = s.asks.Find(asked...)
	s.verdict.Asks = s.facts.Asks.Labels(data.Asked)
}

func (s *scan) classify(readings []reading) {
	tokens := make([][]int32, len(readings))
	for i, r := range readings {
		tokens[i] = r.tokens
	}
	d, worst := &s.verdict.Detectors, readings[0].passage
	for i, style := range s.text.Classify(tokens) {
		if readings[i].aside {
			style = discounted(style)
		} else {
			s.facts.Digest = style[text.Newsletter] + style[text.Conversation]
		}
		if style[text.Lure] > d.Text {
			d.Text, worst = style[text.Lure], readings[i].passage
		}
		s.scam = max(s.scam, style[text.Scam])
		s.facts.Formal = max(s.facts.Formal, style[text.Lure]+style[text.Notice]+style[text.Newsletter]/2)
	}
	if d.Text > 0 {
		s.scam /= d.Text
	}
	s.wording = *worst
	d.Keywords, d.Semantic, s.matches = s.similarities(s.wording, s.options.Keywords, s.options.SemanticKeywords)
}

func discounted(p text.Probabilities) text.Probabilities {
	total := 1 - (1-asideOdds)*p[text.Lure]
	p[text.Lure] *= asideOdds
	p[text.Scam] *= asideOdds
	for i := range p {
		p[i] /= total
	}
	return p
}

// repeats reports whether a passage says little that the main one does not, as the plain twin of an HTML body does.
func repeats(tokens, main []int32) bool {
	var seen [4096]bool
	for _, token := range main {
		seen[int(token)%len(seen)] = true
	}
	fresh := 0
	for _, token := range tokens {
		if !seen[int(token)%len(seen)] {
			fresh++
		}
	}
	return fresh <= len(tokens)/5
}

// fingerprint joins four min-hashes of the tokens. Texts that share 95% of their
// words get the same one four times in five, and texts that share a third hardly ever.
func fingerprint(tokens []int32) uint64 {
	var joined uint64
	for _, seed := range [...]uint64{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0xd6e8feb86659fd93} {
		least := uint64(math.MaxUint64)
		for _, token := range tokens {
			h := (uint64(token) + 1) * seed
			least = min(least, (h^h>>32)*seed)
		}
		joined = joined*seed + least
	}
	if len(tokens) == 0 {
		return 0
	}
	return joined
}
