package pasted_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func TestURLIsFoundInWhatSurroundsIt(t *testing.T) {
	for _, url := range []string{"http://login.bank.test/verify.php?id=1", "https://login.bank.test", "login.bank.test/a"} {
		for _, form := range []string{
			"%", "%,", "%.", "%\tphishing", "%,\tseen today", "%,phishing", "%;Phishing;2026", "% reported by Dana", `"%"`, `"%","x"`, "'%'", "<%>", "(%)", "“%”",
			"- %", "• %", "* %", "1. %", "17,%,2026-03-01", "0.93\t%", "URL: %", "[our site](%)", "\ufeff%\u200b",
		} {
			for _, defang := range [][]string{nil, {".", "[.]", "http", "hxxp"}, {".", "(dot)"}, {".", " [DOT] "}, {"://", "[://]", "http", "hXXp"}, {":", "[:]"}} {
				line := strings.Replace(form, "%", strings.NewReplacer(defang...).Replace(url), 1)
				if got := pasted.URL(line); got != url {
					t.Errorf("%q gives %q", line, got)
				}
			}
		}
	}
}

func TestWhatBelongsToAURLStays(t *testing.T) {
	for _, url := range []string{
		"https://maps.test/@52.1,13.4", "https://wiki.test/Go_(game)", "http://bank.test,x@evil.test/", "evil.test/r?to=http://bank.test",
		"http://[2001:db8::1]/a", "http://[2001:db8::1]", "https://bücher.test/ü", "http://a.test/x;jsessionid=1", "192.0.2.7/login",
	} {
		if got := pasted.URL(url); got != url {
			t.Errorf("%q gives %q", url, got)
		}
	}
}

func TestSenders(t *testing.T) {
	got := pasted.Senders("\ufeffa@x.test, b.test;Dana Roy <c@x.test>\r\n\r\n\"Roy, D. <x>\" <d@x.test>; Roy, Dana <e@x.test>\n- f[.]test\t.g.test, Ed <h@x.test>")
	if want := strings.Fields("a@x.test b.test c@x.test d@x.test e@x.test f.test .g.test h@x.test"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzURL(f *testing.F) {
	f.Add(`1,"hxxp://a[.]test/(x)",phishing`)
	testcost.Fuzz(f, func(t *testing.T, line string) {
		if url := pasted.URL(line); strings.ContainsAny(url, " \t\n") {
			t.Errorf("%q gives %q", line, url)
		}
		pasted.Senders(line)
	})
}
