package keywords_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/keywords"
	"github.com/phishgate/phishgate/model/lexicon"
)

const lure = "please verify your suspended account"

func train(t testing.TB) *keywords.Model {
	t.Helper()
	docs := []keywords.Doc{
		{Text: lure, Phish: true},
		{Text: "please verify the password of both accounts", Phish: true},
		{Text: "please send the agenda of the meeting"},
		{Text: "please come to lunch after the meeting"},
	}
	lemmaOf := map[string]string{"accounts": "account", "suspended": "suspend"}
	for word := range lexicon.Words("please verify account password send agenda meeting lunch") {
		lemmaOf[word] = word
	}
	m, err := keywords.Train(docs, docs, lexicon.New(lemmaOf))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func matches(m *keywords.Model, text string, n int) []keywords.Match {
	_, all := m.Greatest(text, []int{len(text)}, n)
	return all
}

func TestKeywordsAreWhatSetsPhishingApart(t *testing.T) {
	m := train(t)
	if got := m.Keywords(2); !slices.Equal(got, []string{"account", "verify"}) {
		t.Errorf("keywords are %q", got)
	}
	if tuned := m.Tuned(); tuned.BalancedAccuracy != 1 || m.Similarity("accounts, passwords: verify", 0) < tuned.Threshold ||
		m.Similarity("lunch meeting", 0) != 0 {
		t.Errorf("%+v does not separate new texts", tuned)
	}
	if m.Similarity("password", 2) != 0 || m.Similarity("password", 5000) == 0 {
		t.Error("the number of keywords has no effect")
	}
	if got := matches(m, "suspended accounts accounts", 0); len(got) != 2 || got[0].Word != "accounts" {
		t.Errorf("matches are %v", got)
	}
}

func TestMatchesAddUpToTheSimilarity(t *testing.T) {
	m := train(t)
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields(lure)))
	rapid.Check(t, func(t *rapid.T) {
		text, n := strings.Join(rapid.SliceOf(word).Draw(t, "words"), " "), rapid.IntRange(0, 8).Draw(t, "n")
		sum := 0.0
		for _, match := range matches(m, text, n) {
			sum += match.Weight
		}
		if got := m.Similarity(text, n); got < 0 || got > 1 || math.Abs(got-sum) > 1e-6 {
			t.Fatalf("similarity %v, matches %v", got, sum)
		}
	})
}

func TestGreatestIsThatOfTheBestStart(t *testing.T) {
	const text = "lunch verify password password agenda meeting send lunch account"
	m := train(t)
	for _, ends := range [][]int{{0, 5}, {5, 12, len(text)}, {12, 30, 30, 45}, {len(text)}} {
		want := 0.0
		for _, end := range ends {
			want = max(want, m.Similarity(text[:end], 0))
		}
		if got, _ := m.Greatest(text, ends, 0); got != want {
			t.Errorf("up to %v: got %v, want %v", ends, got, want)
		}
	}
}

func TestFileRoundTrip(t *testing.T) {
	m := train(t)
	data := m.Marshal()
	opened, err := keywords.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	if opened.Similarity(lure, 0) != m.Similarity(lure, 0) || !bytes.Equal(opened.Marshal(), train(t).Marshal()) {
		t.Error("the model changed on its way through a file, or between two trainings")
	}
	if _, err := keywords.Open(data[:len(data)-9]); err == nil {
		t.Error("a cut file was opened")
	}
}

func TestOneClassIsRefused(t *testing.T) {
	docs := []keywords.Doc{{Text: lure, Phish: true}}
	if _, err := keywords.Train(docs, docs, lexicon.New(nil)); err == nil {
		t.Error("trained without legitimate mail")
	}
}

func BenchmarkSimilarity(b *testing.B) {
	m, text := train(b), strings.Repeat(lure+" ", 100)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		m.Similarity(text, 0)
	}
}
