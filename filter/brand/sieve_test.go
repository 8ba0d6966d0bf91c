package brand

import (
	"testing"

	"pgregory.net/rapid"
)

func TestASieveAnswersAsAMapDoes(t *testing.T) {
	key := rapid.StringMatching(`[abé]{0,3}(x{32})?`)
	rapid.Check(t, func(t *rapid.T) {
		s, want := newSieve[int](), rapid.MapOf(key, rapid.Int()).Draw(t, "entries")
		for k, v := range want {
			s.set(k, v)
		}
		for _, k := range rapid.SliceOfN(key, 20, 20).Draw(t, "keys") {
			got, found := s.get(k)
			if v, ok := want[k]; got != v || found != ok {
				t.Fatalf("%q gave %d, %v", k, got, found)
			}
		}
	})
}
