package check

import (
	"strings"
	"testing"
)

func TestLinesForPostfixCanBePastedAsPrinted(t *testing.T) {
	var out strings.Builder
	c := &checker{out: &out}
	c.fail("Set this:"+toCopy("a = b\n")+"And this:"+toCopy("c inet\n  -o d=e"), "wrong")
	if want := "FAIL  wrong\n      Set this:\n\na = b\n\n      And this:\n\nc inet\n  -o d=e\n\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
