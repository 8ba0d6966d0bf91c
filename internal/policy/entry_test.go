package policy_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func TestEntriesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		" <News@Shop.test> ": "news@shop.test", "Shop.test.": "@shop.test", "@bücher.test": "@xn--bcher-kva.test",
		".shop.test": ".shop.test", "@.shop.test": ".shop.test", ".top": ".top", "o'neill+x@shop.test": "o'neill+x@shop.test",
		"root@localhost": "root@localhost", "jürgen@163.com": "jürgen@163.com",
	} {
		if got, err := policy.ParseEntry(text); got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestEntriesThatCannotMatchNameTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"not IP addresses":    {"192.0.2.7", "192.0.2.0/24", "192.0.2.", "2001:db8::1", "[192.0.2.7]", "x@[IPv6:2001:db8::1]", "x@192.0.2.7"},
		"without mailto:":     {"mailto:x@shop.test", "<MAILTO:x@shop.test>"},
		"wildcards":           {"*", "*@shop.test", "*.shop.test", "news*@shop.test", "/shop\\.test$/"},
		"invisible character": {"x\u200b@shop.test", "\ufeffshop.test", "x@sh\u00adop.test", "a\u00a0b@shop.test", "x\ufe0f@shop.test", "x\u3164@shop.test"},
		"not links":           {"https://shop.test/"},
		"without a name":      {"News <news@shop.test>"},
		"in each entry":       {"a@b.test, c@d.test", "a@b.test;c.test", "a@b@c.test"},
		"alone, without":      {"smtp:x@shop.test", `"x@shop.test"`, "shop.test:25"},
		"not a whole domain":  {"com", "dana@shop"},
		"not a domain name":   {"shop..test", "shop.test/news"},
		"want an address":     {"", "@", "dana@", "."},
		"leading dot":         {"dana@.shop.test"},
		"UTF-8":               {"j\xf6rg@shop.test"},
	} {
		for _, text := range texts {
			if _, err := policy.ParseEntry(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q: got %v, want %q", text, err, cause)
			}
		}
	}
}

func mustMatchSomething(t interface{ Fatalf(string, ...any) }, text string) {
	entry, err := policy.ParseEntry(text)
	if err != nil {
		return
	}
	sender := entry
	if !strings.Contains(entry, "@") {
		sender = "x@x" + entry
	} else if entry[0] == '@' {
		sender = "x" + entry
	}
	if policy.NewSenders(nil, []string{entry}).Rule(sender, "", false) != policy.Block {
		t.Fatalf("%q was taken as %q, which does not match %q", text, entry, sender)
	}
}

func TestEveryAcceptedEntryMatchesASender(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mustMatchSomething(t, rapid.StringMatching(`[aAü+.<]{0,3}@?[.]?[aÜ1_-]{1,3}(\.[aß1]{1,2}){0,2}[.>]?`).Draw(t, "entry"))
	})
}

func FuzzParseEntry(f *testing.F) {
	f.Add("<Dana+x@Bücher.test.>")
	testcost.Fuzz(f, func(t *testing.T, text string) { mustMatchSomething(t, text) })
}
