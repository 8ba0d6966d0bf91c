package page

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/model/lexicon"
	"github.com/phishgate/phishgate/model/rnn"
)

func pieces(source string) map[string]int {
	counts := map[string]int{}
	for piece, n := range readMarkup([]byte(source)).pieces {
		counts[piece] = *n
	}
	return counts
}

func TestHowAPageWasSavedDoesNotShow(t *testing.T) {
	const server = "<!DOCTYPE html>\r\n<!-- v2 --><TITLE>Q &#38; A</TITLE>\r\n<table><tr><td><input TYPE=password required name='p1' /></table>"
	const browser = `<html><head><title>Q &amp; A</title></head><body><table><tbody><tr><td><input name="p27" required="" type="password"></td></tr></tbody></table></body></html>`
	if a, b := pieces(server), pieces(browser); !maps.Equal(a, b) || a["type=password"] != 1 {
		t.Errorf("got %v and %v", a, b)
	}
	if a, b := readMarkup([]byte(server)).layout.levels(), readMarkup([]byte(browser)).layout.levels(); !slices.Equal(a, b) {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestLayoutSortsLinks(t *testing.T) {
	l := readMarkup([]byte(`<a href="#"></a><a></a><a href=/about></a><a href="//x.test/a"></a><a href="go?u=http://y"></a><form action="Next.PHP?x">`)).layout
	if l.links != (targets{dead: 2, rooted: 1, absolute: 1, relative: 1}) || l.actions != (targets{relative: 1, script: 1}) {
		t.Errorf("links are %+v and forms %+v", l.links, l.actions)
	}
}

// noVectors knows no word.
type noVectors struct{}

func (noVectors) Dim() int             { return 8 }
func (noVectors) ID(string) int32      { return -1 }
func (noVectors) Row([]float32, int32) {}

func example(i int) Example {
	filler := strings.Repeat("<p>hello</p>", i%7)
	if i%2 == 0 {
		html := filler + `<a href="#">help</a><form action="post.php"><input type="password"></form>`
		return Example{Input{[]byte(html), "hello verify password", Behaviour{Password: true}}, true, fmt.Sprint(i / 4 * 2)}
	}
	return Example{Input: Input{HTML: []byte(filler + `<nav><a href="/recipes">recipes</a></nav>`), Text: "hello recipes"}}
}

func small() ([]Example, Options) {
	var examples []Example
	for i := range 80 {
		examples = append(examples, example(i))
	}
	words := lexicon.New(map[string]string{"hello": "hello", "verify": "verify", "password": "password", "recipes": "recipe"})
	return examples, Options{Lexicon: words, Vectors: noVectors{}, Arch: rnn.BiGRU, Length: 10, Epochs: 12, Trees: 10, Seed: 1}
}

func trained(t testing.TB) []byte {
	t.Helper()
	m, _, err := Train(small())
	if err != nil {
		t.Fatal(err)
	}
	return m.Marshal()
}

func TestEveryPartLearnsAndSurvivesItsFile(t *testing.T) {
	data := trained(t)
	if !bytes.Equal(data, trained(t)) {
		t.Error("two trainings with one seed differ")
	}
	m, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	for i := 100; i < 102; i++ {
		e := example(i)
		s := m.Score(e.Input)
		for _, score := range []float64{s.Combined, s.Words, s.Markup, s.Linear, s.Layout} {
			if score >= 0.5 != e.Phish {
				t.Errorf("phishing is %v, and the scores are %+v", e.Phish, s)
			}
		}
	}
}

func TestCrossValidation(t *testing.T) {
	examples, o := small()
	folds, err := assignFolds(examples, 1)
	if err != nil || folds[0] != folds[2] || slices.Max(folds) != Folds-1 {
		t.Errorf("folds are %v, %v", folds, err)
	}
	for _, p := range []Protocol{{Grouped: true}, {Frozen: true}} {
		scores, _, err := CrossValidate(examples, p, o)
		if err != nil || len(scores) != Folds {
			t.Fatal(scores, err)
		}
		for _, fold := range scores {
			if outcome := fold.At(0.5); outcome.Accuracy() != 1 {
				t.Errorf("%+v gives %+v", p, outcome)
			}
		}
	}
	if _, _, err := Train(examples[:9], o); err == nil {
		t.Error("trained on nine pages")
	}
}

func TestFrozenVectorsAreThePretrainedOnesAfterTraining(t *testing.T) {
	_, o := small()
	network := frozen(newNetwork(o), o.Seed)
	fitNetwork(network, []sample{{features: features{words: []int32{1}}, phish: true}}, o)
	if got := network.Frozen.Row(1); network.Vocabulary != 0 || !slices.Equal(got, newNetwork(o).Embedding.Row(1)) {
		t.Errorf("the network learns %d vectors, and reads %v", network.Vocabulary, got)
	}
}

// Each page has a word of its own and nothing else, so only a network that has met a page can know its class.
func TestOnlyCarryingOverRemembersPages(t *testing.T) {
	_, o := small()
	var examples []Example
	words := map[string]string{}
	for i := range 200 {
		word := fmt.Sprintf("word%c%c", 'a'+i/26, 'a'+i%26)
		words[word], examples = word, append(examples, Example{Input: Input{Text: word}, Phish: i%2 == 0})
	}
	o.Lexicon = lexicon.New(words)
	for _, carry := range []bool{false, true} {
		scores, _, err := CrossValidate(examples, Protocol{CarryOver: carry}, o)
		if err != nil {
			t.Fatal(err)
		}
		if accuracy := scores[Folds-1].At(0.5).Accuracy(); accuracy > 0.8 != carry {
			t.Errorf("carrying over is %v, and the last fold's accuracy %v", carry, accuracy)
		}
	}
}

func FuzzScore(f *testing.F) {
	m, err := Open(trained(f))
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(""), "")
	f.Add([]byte("<a href=data:x,y "+strings.Repeat("z", 99)+"=1><script>\xff"), "verify")
	f.Fuzz(func(t *testing.T, html []byte, text string) {
		if score := m.Score(Input{HTML: html, Text: text}).Combined; !(score >= 0 && score <= 1) {
			t.Errorf("the score is %v", score)
		}
	})
}
