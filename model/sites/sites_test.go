package sites

import (
	"strconv"
	"testing"
)

func TestASetHasItsDomainsAndNoOthers(t *testing.T) {
	name := func(i int) string { return "site" + strconv.Itoa(i) + ".example" }
	for _, size := range []int{0, 1, 2, 3, 50, 20000} {
		var domains []string
		for i := range size {
			domains = append(domains, name(i))
		}
		s, err := Open(Marshal(domains))
		if err != nil {
			t.Fatal(err)
		}
		for i := range 2*size + 100 {
			if s.Has(name(i)) != (i < size) {
				t.Fatalf("in a set of %d, Has(%q) is %v", size, name(i), i >= size)
			}
		}
	}
}
