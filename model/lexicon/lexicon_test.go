package lexicon

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	got := slices.Collect(Words("o'reilly, h4x0r 42 naïve—пароль\xff" + strings.Repeat("a", 40) + " end"))
	if want := []string{"o", "reilly", "naïve", "пароль", "end"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTableFindsItsWordsAndNoOthers(t *testing.T) {
	lemmaOf := map[string]string{}
	for size := range 200 {
		l := New(lemmaOf)
		word := strings.NewReplacer("0", "a", "1", "b").Replace(strconv.FormatInt(int64(size), 2))
		text := word + " " + strings.Join(slices.Collect(maps.Keys(lemmaOf)), ", unknown ")
		kept := l.AppendKept(nil, text)
		for _, w := range kept {
			if l.Lemmas()[w.Lemma] != lemmaOf[text[w.Start:w.End]] {
				t.Fatalf("of %d words, %q has the lemma %q", size, text[w.Start:w.End], l.Lemmas()[w.Lemma])
			}
		}
		if len(kept) != size || l.Len() != len(l.Lemmas()) {
			t.Fatalf("of %d words, %d are kept; %d lemmas, and %d in the list", size, len(kept), l.Len(), len(l.Lemmas()))
		}
		lemmaOf[word] = word[:1+len(word)/2]
	}
}
