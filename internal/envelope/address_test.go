package envelope

import (
	"testing"

	"golang.org/x/net/idna"
	"pgregory.net/rapid"
)

func TestAFoldedDomainIsOneThatIDNALeavesAlone(t *testing.T) {
	for range 20 {
		rapid.Check(t, func(t *rapid.T) {
			domain := rapid.StringMatching(`(a|9|\.|-|xn--|bcher-kva|ü|[ -~]){0,8}`).Draw(t, "domain")
			if ascii, err := idna.Lookup.ToASCII(domain); isFolded(domain) && err == nil && ascii != domain {
				t.Fatalf("%q is %q", domain, ascii)
			}
		})
	}
}
