package past

import "slices"

// Memo is the Source of one message, so that a rule need not read again what the filter has.
// It is not safe for concurrent use.
type Memo struct {
	Source
	answers []answer
}

type answer struct {
	keys    []Key
	records []Record
}

// Recall asks the Source, unless an earlier question began with the same keys. The records must not be changed.
func (m *Memo) Recall(keys ...Key) ([]Record, error) {
	for _, a := range m.answers {
		if n := len(keys); n <= len(a.keys) && slices.Equal(a.keys[:n], keys) {
			return a.records[:n:n], nil
		}
	}
	records, err := m.Source.Recall(keys...)
	if err == nil {
		m.answers = append(m.answers, answer{slices.Clone(keys), records})
	}
	return records, err
}
