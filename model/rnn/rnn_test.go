package rnn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/phishgate/phishgate/model/weights"
)

func small(arch Arch) Config {
	return Config{Arch: arch, Vocabulary: 7, Input: 5, Hidden: 17, Features: 6, FeatureSize: 3, Dense: 9, Classes: 3}
}

func randomInput(rng *rand.Rand, c Config, length int) Input {
	var in Input
	for range length {
		in.Tokens = append(in.Tokens, rng.Int32N(int32(cmp.Or(c.Vocabulary, 100000))))
		if c.Features > 0 {
			in.Features = append(in.Features, rng.Int32N(int32(c.Features)))
		}
	}
	return in
}

func eachArch(t *testing.T, test func(t *testing.T, arch Arch, rng *rand.Rand)) {
	for _, arch := range Archs() {
		t.Run(string(arch), func(t *testing.T) { test(t, arch, rand.New(rand.NewPCG(3, 4))) })
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachArch(t, func(t *testing.T, arch Arch, rng *rand.Rand) {
		n := New(small(arch), 1)
		var batch []Sample
		var inputs []Input
		for i, length := range []int{3, 0, 6, 1} {
			inputs = append(inputs, randomInput(rng, n.Config, length))
			batch = append(batch, Sample{Input: inputs[i], Class: i % 3, Weight: float32(1 + i)})
		}
		// Away from zero, where the rectifier has no slope to compare with.
		for i := range n.hidden.bias {
			n.hidden.bias[i] = float32(i%3) - 0.7
		}
		l := newLearner(n)
		l.dropout = 0.25
		loss := func() float64 {
			l.rng = rand.New(rand.NewPCG(5, 6))
			l.forward(inputs)
			return l.loss(batch, 0)
		}
		centre := loss()
		l.backward()
		for which, p := range l.params {
			var difference, size float64
			for i, v := range p.Value {
				const h = 4e-3
				p.Value[i] = v + h
				right := (loss() - centre) / h
				p.Value[i] = v - h
				left := (centre - loss()) / h
				p.Value[i] = v
				// Where a unit's peak moves to another step, the loss has a corner and no slope.
				if slope := (left + right) / 2; math.Abs(left-right) < 2e-3+0.02*math.Abs(slope) {
					difference, size = math.Hypot(difference, slope-float64(p.Grad[i])), math.Hypot(size, slope)
				}
			}
			if !(difference < 0.02*size) {
				t.Errorf("tensor %d: the gradient is off by %g of %g", which, difference, size)
			}
		}
	})
}

// ordered makes a task that no bag of tokens solves: does token 1 come before token 2?
func ordered(rng *rand.Rand, count int) (samples []Sample, inputs []Input) {
	for range count {
		tokens := []int32{1, 2, 0, 3, 4, 5, 6, 0}[:2+rng.IntN(7)]
		rng.Shuffle(len(tokens), func(i, j int) { tokens[i], tokens[j] = tokens[j], tokens[i] })
		s := Sample{Input: Input{Tokens: tokens, Features: []int32{tokens[0] % 6}}}
		if slices.Index(tokens, 1) < slices.Index(tokens, 2) {
			s.Class = 1
		}
		samples, inputs = append(samples, s), append(inputs, s.Input)
	}
	return samples, inputs
}

func reload(t testing.TB, n *Network) *Network {
	w := weights.NewWriter("test")
	n.Save(w, "net.")
	f, err := weights.Open(w.Finish(), "test")
	if err != nil {
		t.Fatal(err)
	}
	loaded := Load(f, "net.")
	if f.Err() != nil {
		t.Fatal(f.Err())
	}
	return loaded
}

func TestLearnsOrderAndSurvivesSaving(t *testing.T) {
	eachArch(t, func(t *testing.T, arch Arch, rng *rand.Rand) {
		n := New(small(arch), 1)
		train, _ := ordered(rng, 600)
		n.Fit(train, Training{Epochs: 6, Batch: 16, Rate: 0.02})
		test, inputs := ordered(rng, 100)
		loaded := reload(t, n)
		before, after, again := n.Predict(inputs), loaded.Predict(inputs), loaded.Trainable().Predict(inputs)
		for i, s := range test {
			p := before.Row(i)[s.Class]
			if p < 0.5 {
				t.Fatalf("%v: probability %v for the right class", s.Tokens, p)
			}
			alone := loaded.Predict(inputs[i : i+1])
			for _, other := range [][]float32{after.Row(i), again.Row(i), alone.Row(0)} {
				if math.Abs(float64(other[s.Class]-p)) > 0.01 {
					t.Fatalf("%v: %v after saving, %v before", s.Tokens, other[s.Class], p)
				}
			}
		}
	})
}

// Two letters make inputs that begin alike, end alike, contain one another and repeat.
func TestSharingStepsChangesNoScore(t *testing.T) {
	eachArch(t, func(t *testing.T, arch Arch, rng *rand.Rand) {
		for _, vocabulary := range []int{2, 0} {
			n := reload(t, New(Config{Arch: arch, Vocabulary: vocabulary, Input: 2, Hidden: 16, Dense: 16, Classes: 3}, 1))
			n.Lookup = func(token int32) ([]int8, float32) { return []int8{int8(token), int8(1 - token)}, 1 }
			inputs := make([]Input, 3*batchSize)
			for i := range inputs {
				inputs[i] = randomInput(rng, Config{Vocabulary: 2}, rng.IntN(9))
			}
			together, exact := n.Predict(inputs), &pass{head: head{Network: n}}
			for i := range inputs {
				alone := n.Predict(inputs[i : i+1]).Data
				exact.forward(inputs[i : i+1])
				n.squash(exact.logits.Data)
				for class, got := range together.Row(i) {
					// Training computes with floats, and scoring with integers.
					if math.Abs(float64(got-alone[class])) > 1e-5 || math.Abs(float64(got-exact.logits.Data[class])) > 1e-4 {
						t.Fatalf("%v scores %v among others, %v alone and %v in training", inputs[i].Tokens, together.Row(i), alone, exact.logits.Data)
					}
				}
			}
		}
	})
}

func TestSavedFeaturesAddUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for size := 1; size < 20; size++ {
		saved := table{bytes: make([]byte, 3*size), scale: 1}
		for i := range saved.bytes {
			saved.bytes[i] = []byte{127, 128, byte(rng.Uint32())}[i/size]
		}
		// The longest runs of the greatest and of the least value, and then a mixture.
		features := slices.Concat(make([]int32, 300), slices.Repeat([]int32{1}, 600), randomInput(rng, Config{Features: 3}, 124).Features)
		got := make([]float32, size)
		saved.add(got, features)
		for j := range got {
			var want float32
			for _, feature := range features {
				want += float32(int8(saved.bytes[int(feature)*size+j])) / 32
			}
			if got[j] != want {
				t.Fatalf("column %d of %d is %v, want %v", j, size, got[j], want)
			}
		}
	}
}

func TestDistinctKeepsTheFirstOfEachValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for length := range 300 {
		var want []int32
		values := randomInput(rng, Config{Vocabulary: 200}, length).Tokens
		for _, v := range values {
			if !slices.Contains(want, v) {
				want = append(want, v)
			}
		}
		if got := Distinct(values); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestFitKeepsTheBestEpoch(t *testing.T) {
	n := New(small(GRU), 1)
	train, inputs := ordered(rand.New(rand.NewPCG(1, 1)), 50)
	var first []float32
	n.Fit(train, Training{Epochs: 3, Batch: 8, Rate: 0.02, Validate: func(epoch int, _ float64) float64 {
		if epoch == 1 {
			first = n.Predict(inputs).Data
		}
		return -float64(epoch)
	}})
	if !slices.Equal(first, n.Predict(inputs).Data) {
		t.Error("the weights are not those of the first epoch")
	}
}

func TestExplainPointsAtTheDecidingToken(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	c := Config{Arch: BiGRU, Vocabulary: 7, Input: 8, Hidden: 16, Dense: 16, Classes: 2}
	var train []Sample
	for range 400 {
		s := Sample{Input: randomInput(rng, c, 5)}
		if slices.Contains(s.Tokens, 6) {
			s.Class = 1
		}
		train = append(train, s)
	}
	n := New(c, 1)
	n.Fit(train, Training{Epochs: 4, Batch: 16, Rate: 0.02})
	shares := n.Explain(Input{Tokens: []int32{1, 6, 2, 3, 4}}, 1)
	if slices.Index(shares, slices.Max(shares)) != 1 {
		t.Errorf("shares %v do not peak at the second token", shares)
	}
}

func BenchmarkPredict(b *testing.B) {
	url := Config{Arch: BiLSTM, Vocabulary: 128, Input: 32, Hidden: 64, Dense: 64, Classes: 4}
	asks := Config{Arch: BiGRU, Input: 128, Hidden: 32, Dense: 48, Classes: 10}
	text := Config{Arch: BiGRU, Input: 128, Hidden: 64, Dense: 32, Classes: 2}
	for _, c := range []struct {
		name          string
		config        Config
		count, length int
	}{{"url", url, 1, 60}, {"24 urls", url, 24, 60}, {"text", text, 1, 200}, {"asks", asks, 12, 40}} {
		b.Run(c.name, func(b *testing.B) {
			n, rng := reload(b, New(c.config, 1)), rand.New(rand.NewPCG(1, 1))
			vector := slices.Repeat([]int8{1}, c.config.Input)
			n.Lookup = func(int32) ([]int8, float32) { return vector, 0.1 }
			var inputs []Input
			for range c.count {
				inputs = append(inputs, randomInput(rng, c.config, c.length))
			}
			for b.Loop() {
				n.Predict(inputs)
			}
		})
	}
}

func TestLearnsFromFeaturesAlone(t *testing.T) {
	samples := []Sample{{Input: Input{Features: []int32{0, 1}}}, {Input: Input{Features: []int32{0, 2}}, Class: 1}}
	n := New(small(GRU), 1)
	n.Fit(samples, Training{Epochs: 100, Batch: 2, Rate: 0.05})
	if p := n.Predict([]Input{samples[0].Input, samples[1].Input}); p.Row(0)[0] < 0.9 || p.Row(1)[1] < 0.9 {
		t.Errorf("probabilities %v", p.Data)
	}
}
