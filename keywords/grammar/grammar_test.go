package grammar_test

import (
	"strings"
	"testing"

	"github.com/phishgate/phishgate/keywords/grammar"
)

func TestPipeline(t *testing.T) {
	const text = "we have suspended three accounts. the children sent urgent news! please check 'login' quickly, id7"
	// These crash or stall prose when they reach it.
	hostile := " ȺȺȺȺ's " + strings.Repeat("?,", 50000)
	lexicon, err := grammar.Build([]string{text + hostile, text + hostile, "rare"}, grammar.Options{WordNet: "testdata/wordnet"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, word := range lexicon.AppendKept(nil, text+" rare") {
		got = append(got, lexicon.Lemmas()[word.Lemma])
	}
	if want := "suspend account child send urgent news please check login quickly"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMissingWordNetSaysWhatToInstall(t *testing.T) {
	_, err := grammar.Build(nil, grammar.Options{WordNet: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "wordnet-base") {
		t.Errorf("got %v", err)
	}
}
