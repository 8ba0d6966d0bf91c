package filter

import (
	"slices"

	"github.com/phishgate/phishgate/keywords"
)

// lineEndUpTo returns the last of the ends that lies above least and not above most, or else most.
func lineEndUpTo(ends []int, least, most int) int {
	if after, _ := slices.BinarySearch(ends, most+1); after > 0 && ends[after-1] > least {
		return ends[after-1]
	}
	return most
}

// similarities returns the scores of the keyword and the semantic detector, with so many keywords each.
// Both are averages over a text, which padding would thin out, so its openings are scored too.
func (f *Filter) similarities(p passage, keywordCount, semanticCount int) (byWords, semantic float64, matches []keywords.Match) {
	var ends, counts []int
	previous := 80
	for _, most := range [...]int{200, 360, 640} {
		if most < len(p.Text) {
			ends, previous = append(ends, lineEndUpTo(p.lineEnds, previous, most)), most
		}
	}
	ends = append(ends, len(p.Text))
	for _, end := range ends {
		counts = append(counts, p.tokensUpTo(end))
	}
	byWords, matches = f.keywords.Greatest(p.Text, ends, keywordCount)
	return byWords, f.semantic.Greatest(f.vectors.EmbedStarts(p.tokens, counts), semanticCount), matches
}

// Similarities returns what the keyword and the semantic detector would have
// scored with each of the given numbers of keywords.
func (f *Filter) Similarities(e *Evidence, keywordCounts, semanticCounts []int) (byWords, semantic []float64) {
	for _, n := range keywordCounts {
		score, _, _ := f.similarities(e.wording, n, 0)
		byWords = append(byWords, score)
	}
	for _, n := range semanticCounts {
		_, score, _ := f.similarities(e.wording, 0, n)
		semantic = append(semantic, score)
	}
	return byWords, semantic
}
