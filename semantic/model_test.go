package semantic

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const topics, wordsPerTopic = 12, 8

// topicVectors has words such as "topicac", which lie near the axis of their topic, here a.
func topicVectors(t testing.TB, seed uint64) *Vectors {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 2))
	var entries []Entry
	for id := range topics * wordsPerTopic {
		vector := make([]float32, topics)
		for i := range vector {
			vector[i] = 0.02 * float32(rng.NormFloat64())
		}
		vector[id/wordsPerTopic]++
		entries = append(entries, Entry{fmt.Sprintf("topic%c%c", 'a'+id/wordsPerTopic, 'a'+id%wordsPerTopic), vector, 1})
	}
	data, err := Pack(entries, false)
	if err != nil {
		t.Fatal(err)
	}
	return mustOpen(t, data)
}

// topicDocs draws phishing from the first six topics and other mail from the
// rest, and uses of each topic only the four words that start at first.
func topicDocs(seed uint64, first int32) []Doc {
	rng := rand.New(rand.NewPCG(seed, 3))
	docs := make([]Doc, 200)
	for i := range docs {
		docs[i].Phish = i%2 == 0
		for range 12 {
			topic := rng.Int32N(6) + int32(i%2*6)
			docs[i].Tokens = append(docs[i].Tokens, topic*wordsPerTopic+first+rng.Int32N(4))
		}
	}
	return docs
}

func trainTopics(t testing.TB, v *Vectors) *Model {
	t.Helper()
	m, err := Train(v, topicDocs(1, 0), topicDocs(2, 0), 1)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKeywordsCoverThePhishingTopics(t *testing.T) {
	m := trainTopics(t, topicVectors(t, 1))
	var covered []byte
	for _, word := range m.Keywords(6) {
		covered = append(covered, word[len("topic")])
	}
	if slices.Sort(covered); string(covered) != "abcdef" {
		t.Errorf("keywords are %v", m.Keywords(6))
	}
	for n, want := range map[int]int{-1: MinCount, 0: m.Tuned().Count, 17: 17, 99: 24} { // phishing has only 24 words
		if got := m.Keywords(n); len(got) != want {
			t.Errorf("Keywords(%d) has %d words, want %d", n, len(got), want)
		}
	}
}

func TestMeaningCarriesToWordsThatTrainingNeverSaw(t *testing.T) {
	v := topicVectors(t, 1)
	data := trainTopics(t, v).Marshal()
	if !bytes.Equal(data, trainTopics(t, v).Marshal()) {
		t.Error("the same seed gives another model")
	}
	m, err := Open(data, v)
	if err != nil {
		t.Fatal(err)
	}
	for _, doc := range topicDocs(3, 4) {
		for _, n := range append(Counts(), 0) {
			if s := m.Similarity(v.Embed(doc.Tokens), n); s < 0 || s > 1 || s >= m.Tuned().Threshold != doc.Phish {
				t.Fatalf("%+v scores %v with %d keywords, against a threshold of %v", doc, s, n, m.Tuned().Threshold)
			}
		}
	}
	ids, greatest := []int32{3, 0, 7, 1, 2, 3, 9}, 0.0
	counts := []int{0, 1, 1, 5, len(ids)}
	for _, count := range counts {
		greatest = max(greatest, m.Similarity(v.Embed(ids[:count]), 0))
	}
	if got := m.Greatest(v.EmbedStarts(ids, counts), 0); greatest == 0 || math.Abs(got-greatest) > 1e-5 {
		t.Errorf("the starts of a text score %v together, and at most %v alone", got, greatest)
	}
	if s := m.Similarity(v.Embed(nil), 0); s != 0 {
		t.Errorf("an empty text scores %v", s)
	}
	if _, err := Open(data, topicVectors(t, 2)); err == nil || !strings.Contains(err.Error(), "other token vectors") {
		t.Errorf("opening with other vectors gives %v", err)
	}
	if _, err := Open(data[:len(data)/2], v); err == nil {
		t.Error("half a file was accepted")
	}
}

func TestTrainRefusesTextsThatTeachNothing(t *testing.T) {
	v, good := topicVectors(t, 1), topicDocs(1, 0)
	for name, sets := range map[string][2][]Doc{
		"one class":  {good[:1], good},
		"no dev":     {good, nil},
		"no tokens":  {{{Phish: true}, {}}, good},
		"same words": {{{[]int32{1}, true}, {[]int32{1}, false}}, good},
	} {
		if _, err := Train(v, sets[0], sets[1], 1); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func BenchmarkScore(b *testing.B) {
	v := topicVectors(b, 1)
	m, text := trainTopics(b, v), strings.Repeat("topicaa topicgb, 12 topickc. ", 50)
	var ids []int32
	for b.Loop() {
		ids = v.Tokens(ids[:0], text, 200)
		m.Similarity(v.Embed(ids), 0)
	}
}
