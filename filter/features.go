package filter

import (
	"sync"

	"github.com/phishgate/phishgate/filter/signals"
	"github.com/phishgate/phishgate/model/combiner"
)

// Features is all that a message's score rests on. It is small enough to keep,
// so that the message can be weighed again under other thresholds.
type Features struct {
	// Scores holds the detectors' scores as their thresholds meet them.
	Scores Detectors `json:"scores"`
	// Formal is the probability that the text speaks for an organisation, as a lure or a notice does.
	Formal float64 `json:"formal"`
	// Scam is the share of the text's score that is for wording which no honest mail has.
	Scam float64 `json:"scam"`
	// Asks is the probability of the likeliest request in the text.
	Asks float64 `json:"asks"`
	// Signals holds the strength of each signal that is present, by its code.
	Signals map[string]float64 `json:"signals"`
}

// factor is what the text does, by which a feature may be multiplied. It matters
// little who speaks in a discussion, or where the links in it lead.
type factor int

const (
	alone factor = iota
	bait         // how much the text asks its reader to trust the sender and act
	lure         // how much it reads like a lure
	scam         // how much it reads like a lure that no honest mail resembles
	factors
)

var suffixes = [factors]string{bait: "*bait", lure: "*lure", scam: "*scam"}

// feature is one row of the table: a value, and the factors with which it enters the combiner.
type feature struct {
	code   string                               // of the reason that it counts toward
	value  func(*Features, *Thresholds) float64 // nil for a signal, whose value is its strength
	inputs []input
	first  int // the place of its first input among all
}

// input is one weight of a feature.
type input struct {
	factor      factor
	least, most float64
}

type featureTable struct {
	rows   []feature
	byCode map[string][]*feature
	inputs int
}

// features is the one table that serving and training both weigh by.
var features = sync.OnceValue(func() featureTable {
	// No single fitted weight may decide a message.
	const most = 4
	table := []feature{{code: "text", value: func(*Features, *Thresholds) float64 { return 1 }, inputs: []input{{lure, 0, most}}}}
	for _, d := range detectors {
		value := func(x *Features, t *Thresholds) float64 { return margin(*d.Score(&x.Scores), *d.Threshold(t)) }
		table = append(table, feature{code: d.Name, value: value, inputs: d.inputs})
	}
	for _, s := range signals.All() {
		row := feature{code: s.Code, inputs: []input{{alone, 0, most}, {bait, 0, most}, {lure, 0, most}}}
		switch {
		case s.Fixed != 0:
			row.inputs = []input{{alone, s.Fixed, s.Fixed}}
		case s.Credit:
			row.inputs = []input{{alone, -most, 0}}
		}
		table = append(table, row)
	}
	t := featureTable{rows: table, byCode: make(map[string][]*feature, len(table))}
	for i := range table {
		row := &table[i]
		row.first, t.inputs = t.inputs, t.inputs+len(row.inputs)
		t.byCode[row.code] = append(t.byCode[row.code], row)
	}
	return t
})

// Inputs lists the combiner's inputs with the bounds on their weights, for training.
func Inputs() []combiner.Input {
	var all []combiner.Input
	for _, row := range features().rows {
		for _, in := range row.inputs {
			all = append(all, combiner.Input{Name: row.code + suffixes[in.factor], Least: in.least, Most: in.most})
		}
	}
	return all
}

// Values returns the value of each of Inputs under the detectors' thresholds.
func (x *Features) Values(t Thresholds) []float64 {
	by := [factors]float64{alone: 1, bait: x.Asks}
	if !off(t.Text) {
		by[bait] = max(x.Asks, x.Formal)
		by[lure] = combiner.Sigmoid(combiner.Logit(x.Scores.Text) - combiner.Logit(t.Text))
		by[scam] = x.Scam * by[lure]
	}
	table := features()
	values := make([]float64, table.inputs)
	set := func(row *feature, value float64) {
		for i, in := range row.inputs {
			values[row.first+i] = value * by[in.factor]
		}
	}
	for i := 0; table.rows[i].value != nil; i++ { // the signals come last, and few of them are present
		set(&table.rows[i], table.rows[i].value(x, &t))
	}
	for code, strength := range x.Signals {
		for _, row := range table.byCode[code] {
			if row.value == nil {
				set(row, strength)
			}
		}
	}
	return values
}

// weightOf returns the log-odds that the features with a code add, given all the Values.
func (f *Filter) weightOf(code string, values []float64) (weight float64) {
	for _, row := range features().byCode[code] {
		for i := row.first; i < row.first+len(row.inputs); i++ {
			weight += f.combiner.Weights[i] * values[i]
		}
	}
	return weight
}

// Weigh returns the score of some features under the detectors' thresholds.
func (f *Filter) Weigh(x *Features, t Thresholds) float64 {
	return combiner.Sigmoid(f.combiner.Logit(x.Values(t)))
}
