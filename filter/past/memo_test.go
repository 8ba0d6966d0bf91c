package past_test

import (
	"testing"

	"github.com/phishgate/phishgate/filter/past"
)

func TestMemoAnswersOnlyWhatItHasRead(t *testing.T) {
	memory := &past.Memory{Records: past.Records{"a": {Released: 1}, "b": {Released: 2}}}
	memo := &past.Memo{Source: memory}
	check := func(want past.Time, keys ...past.Key) {
		t.Helper()
		if got, err := memo.Recall(keys...); err != nil || len(got) != len(keys) || got[0].Released != want {
			t.Errorf("%v: got %v and %v, want a release at %d", keys, got, err, want)
		}
	}
	check(1, "a", "b")
	memory.Records["a"].Released = 3
	check(1, "a")
	check(2, "b")
	check(3, "a", "b", "c")
}
