package model_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/phishgate/phishgate/model"
	"github.com/phishgate/phishgate/model/combiner"
	"github.com/phishgate/phishgate/model/rnn"
	"github.com/phishgate/phishgate/model/sites"
	"github.com/phishgate/phishgate/model/weights"
)

func TestEmbeddedModelsFitTheirBudget(t *testing.T) {
	files, err := model.Load("")
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	for _, name := range []string{"asks", "brands", "combiner", "hosts", "keywords", "page", "semantic", "sites", "text", "url", "vectors"} {
		// Only a copy has its checksum checked.
		if _, err := weights.Open(slices.Clone(files.Bytes(name)), name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		total += len(files.Bytes(name))
	}
	if total > 40e6 {
		t.Errorf("%d bytes of weights", total)
	}
}

// FuzzOpen repairs the checksum, so that the damage reaches the readers behind it.
func FuzzOpen(f *testing.F) {
	w := weights.NewWriter("network")
	rnn.New(rnn.Config{Arch: rnn.BiGRU, Vocabulary: 2, Input: 2, Hidden: 2, Features: 2, FeatureSize: 2, Dense: 2, Classes: 2}, 1).Save(w, "")
	f.Add(w.Finish())
	f.Add(sites.Marshal([]string{"a.example", "b.example"}))
	f.Add((&combiner.Model{Weights: map[string]float64{"text": 1}}).Marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		body := slices.Clone(data[:max(0, len(data)-crc32.Size)])
		data = binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		if set, err := sites.Open(data); err == nil && set.Has("never.example") {
			t.Error("an unknown site is in the set")
		}
		if m, err := combiner.Open(data); err == nil && m == nil {
			t.Error("neither a model nor an error")
		}
		file, err := weights.Open(data, "network")
		if err != nil {
			return
		}
		n := rnn.Load(file, "")
		if n == nil != (file.Err() != nil) {
			t.Fatalf("network %v with error %v", n, file.Err())
		}
		if n != nil && n.Vocabulary > 0 && n.Features > 0 {
			if p := n.Predict([]rnn.Input{{Tokens: []int32{0, 0}, Features: []int32{0}}}); p.Cols != n.Classes {
				t.Errorf("%d probabilities for %d classes", p.Cols, n.Classes)
			}
		}
	})
}
