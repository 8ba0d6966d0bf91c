package envelope

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

// checkPath holds for any argument: what is accepted is written as one path that reads back the same.
func checkPath(t interface{ Fatalf(string, ...any) }, argument string) {
	address, _, ok := CutPath(argument)
	if !ok {
		return
	}
	if again, rest, ok := CutPath(Path(address) + " SIZE=1"); !ok || again != address || rest != " SIZE=1" {
		t.Fatalf("%q is %q, whose path %s reads as %q and %q", argument, address, Path(address), again, rest)
	}
}

func TestAnAcceptedPathReadsBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b.test", "@", "<", ">", `"`, `\`, "(", ")", " ", ":", ".", ",", "[", "]"})
	rapid.Check(t, func(t *rapid.T) { checkPath(t, strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")) })
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{`<@a,@b:"c d"@e.test.> ORCPT=utf-8;\x{E9}`, "<Name <a(b)@[IPv6:::1]>> ENVID=+2B", "a", `<@[a]\:b>`} {
		f.Add(seed)
	}
	testcost.Fuzz(f, func(t *testing.T, argument string) {
		checkPath(t, argument)
		_, _ = ParseSender(argument)
		_, _ = ParseRecipient(argument)
	})
}
