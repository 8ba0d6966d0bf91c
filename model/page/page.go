// Package page scores a web page for phishing by its words, its markup and what it does.
//
// The words go through the keyword pipeline and GloVe into a recurrent network.
// The markup goes, as byte-pair tokens weighted by TF-IDF, into a random forest,
// and as fourteen views into a linear model.
// A second forest reads the page's layout and behaviour.
// A logistic regression, fitted on out-of-fold scores, combines the four
// with the behaviour.
package page

import (
	"math"

	"github.com/phishgate/phishgate/model/bpe"
	"github.com/phishgate/phishgate/model/combiner"
	"github.com/phishgate/phishgate/model/forest"
	"github.com/phishgate/phishgate/model/lexicon"
	"github.com/phishgate/phishgate/model/rnn"
	"github.com/phishgate/phishgate/model/weights"
)

// Kind names this model in a weights file.
const Kind = "page"

// Input is a page as the model sees it.
type Input struct {
	HTML []byte
	Text string // the title and the visible text, in lower case and without diacritics
	Behaviour
}

// Behaviour is what a page does.
type Behaviour struct {
	Password  bool // it asks for a password
	Posts     bool // it sends data to a host that it names
	Redirects bool // a script or meta refresh sends the reader on
	Encoded   bool // it hides markup or a link in base64 or escapes
	Brand     bool // its title, or the start of its text, names a well-known brand
	// Impostor is true if it claims a brand and asks for a password, but does not send it to that brand.
	Impostor bool
}

const behaviours = 6

func (b Behaviour) levels() []uint8 {
	row := make([]uint8, behaviours)
	for i, yes := range [behaviours]bool{b.Password, b.Posts, b.Redirects, b.Encoded, b.Brand, b.Impostor} {
		if yes {
			row[i] = 1
		}
	}
	return row
}

// Scores are a page's combined score and those of its parts, each from 0 to 1.
type Scores struct {
	Combined float64
	Words    float64 // the recurrent network
	Markup   float64 // the forest on byte-pair tokens
	Linear   float64 // the linear model on the views
	Layout   float64 // the forest on layout and behaviour
}

// inputs names what the combiner reads. Every part keeps some weight, so that no
// one of them decides alone. Behaviour may count either way: most pages that ask
// for a password are honest.
func inputs() []combiner.Input {
	const least, most = 0.15, 3
	var all []combiner.Input
	for _, name := range []string{"words", "markup", "linear", "layout"} {
		all = append(all, combiner.Input{Name: name, Least: least, Most: most})
	}
	for _, name := range []string{"password", "posts", "redirects", "encoded", "brand", "impostor"} {
		all = append(all, combiner.Input{Name: name, Least: -most, Most: most})
	}
	return all
}

// evidence returns a value for each of the inputs.
func (s Scores) evidence(b Behaviour) []float64 {
	values := []float64{combiner.Logit(s.Words), combiner.Logit(s.Markup), combiner.Logit(s.Linear), combiner.Logit(s.Layout)}
	for _, level := range b.levels() {
		values = append(values, float64(level))
	}
	return values
}

func (m *Model) combine(evidence []float64) float64 {
	logit := m.combiner.Bias
	for i, input := range inputs() {
		logit += m.combiner.Weights[input.Name] * evidence[i]
	}
	return combiner.Sigmoid(logit)
}

// Model scores pages. It is safe for concurrent use.
type Model struct {
	encoder
	parts
	combiner combiner.Model
}

// encoder turns a page into features. It knows nothing of labels.
type encoder struct {
	lexicon    *lexicon.Lexicon
	length     int // how many words the network reads
	vocabulary *bpe.Vocabulary
	idf        []float32 // by byte-pair token
	dictionary dictionary
}

// features is a page ready for the parts.
type features struct {
	words  []int32
	tokens sparse // by byte-pair token, one more than the logarithm of its count
	clues  sparse
	layout []uint8
}

// parts are the classifiers whose scores are combined.
type parts struct {
	network        *rnn.Network
	markup, layout *forest.Forest
	linear         linear
}

// Score judges one page. Its time is bounded, since it reads only the first megabyte.
func (m *Model) Score(in Input) Scores {
	scores := m.score(&m.encoder, m.encode(in))
	scores.Combined = m.combine(scores.evidence(in.Behaviour))
	return scores
}

// words returns the first lemmas of a text.
func (e *encoder) words(text string) []int32 {
	var ids []int32
	for _, word := range e.lexicon.AppendKept(nil, text) {
		if ids = append(ids, word.Lemma); len(ids) == e.length {
			break
		}
	}
	return ids
}

func (e *encoder) encode(in Input) features {
	m, counts := readMarkup(in.HTML), make([]int32, e.vocabulary.Len())
	var tokens []uint16
	for piece, n := range m.pieces {
		tokens = e.vocabulary.Append(tokens[:0], piece)
		for _, token := range tokens {
			counts[token] += int32(*n)
		}
	}
	var x sparse
	for token, n := range counts {
		if n > 0 {
			x = append(x, entry{uint32(token), 1 + float32(math.Log(float64(n)))})
		}
	}
	return features{e.words(in.Text), x, e.dictionary.vector(&m.clues), append(m.layout.levels(), in.levels()...)}
}

// row returns the tokens' TF-IDF weights at unit length. They are mostly below
// 0.1, and their root spreads them over a forest's levels.
func (e *encoder) row(tokens sparse) []uint8 {
	var squares float64
	weight := func(t entry) float64 { return float64(t.value * e.idf[t.index]) }
	for _, t := range tokens {
		squares += weight(t) * weight(t)
	}
	row := make([]uint8, len(e.idf))
	for _, t := range tokens {
		row[t.index] = uint8(min(forest.Levels-1, 1+80*math.Sqrt(weight(t)/math.Sqrt(squares))))
	}
	return row
}

func (p *parts) score(e *encoder, f features) Scores {
	return Scores{
		Words:  wordScore(p.network, f.words),
		Markup: p.markup.Score(e.row(f.tokens)),
		Linear: p.linear.score(f.clues),
		Layout: p.layout.Score(f.layout),
	}
}

func wordScore(network *rnn.Network, words []int32) float64 {
	return float64(network.Predict([]rnn.Input{{Tokens: words}}).Row(0)[1])
}

// Marshal returns the model as a weights file.
func (m *Model) Marshal() []byte {
	w := weights.NewWriter(Kind)
	m.lexicon.Write(w)
	weights.SetRecord(w, "length", m.length)
	m.vocabulary.Write(w)
	w.SetFloats("idf", m.idf)
	m.dictionary.write(w)
	m.network.Save(w, "words.")
	m.markup.Write(w, "markup.")
	m.layout.Write(w, "layout.")
	m.linear.write(w)
	weights.SetRecord(w, "combiner", m.combiner)
	return w.Finish()
}

// Open reads a file made by Marshal, and keeps referring to data.
func Open(data []byte) (*Model, error) {
	f, err := weights.Open(data, Kind)
	if err != nil {
		return nil, err
	}
	m := &Model{encoder: encoder{lexicon: lexicon.Read(f), length: weights.Record[int](f, "length"), vocabulary: bpe.Read(f)}}
	tokens := m.vocabulary.Len()
	m.idf, m.dictionary = f.Floats("idf", tokens), readDictionary(f)
	m.parts = parts{
		network: rnn.Load(f, "words."),
		markup:  forest.Read(f, "markup.", tokens),
		layout:  forest.Read(f, "layout.", len(new(layout).levels())+behaviours),
		linear:  readLinear(f, len(m.dictionary.clues)),
	}
	m.combiner = weights.Record[combiner.Model](f, "combiner")
	if f.Err() == nil && (m.network.Vocabulary != m.lexicon.Len() || m.length < 1) {
		f.Fail("the network does not fit the word table")
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return m, nil
}
