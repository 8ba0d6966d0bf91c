package links_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ entry, covers, spares string }{
		{"Evil.Example.", "https://evil.example http://a.b.EVIL.example.:8080/x https://bank.test@evil.example/", "https://notevil.example https://evil.example.org"},
		{"hxxps://evil[.]example/", "http://www.evil.example/x", "https://a.test/evil.example"},
		{"“evil.example”", "http://evil.example/", "http://example/"},
		{"*.evil.example", "http://a.evil.example/", "http://example/"},
		{"bücher.example", "http://xn--bcher-kva.example/ http://BÜCHER.example/", "http://bucher.example/"},
		{"203.0.113.9", "http://203.0.113.9:81/x http://3405803785/", "http://203.0.113.90/"},
		{"[2001:db8::1]", "http://[2001:db8:0::1]/x", "http://[2001:db8::2]/"},
		{"zip/*", "https://invoice.zip/", "https://a.test/invoice.zip"},
		{
			"<https://www.shop.example/wp/Login>",
			"http://shop.example/wp/login.php?u=1 https://www.shop.example:443//wp/x/../%4cogin#top",
			"https://shop.example/wp/ https://a.shop.example/wp/login https://shop.example/?/wp/login",
		},
		{"shop.example/wp/", "http://shop.example/wp http://shop.example/wp?x http://shop.example/wp/a", "http://shop.example/wpx"},
		{"shop.example/go?id=7#x", "http://shop.example/go?id=7&u=a", "http://shop.example/go?id=8"},
		{"https://www.google.com/url?q=https://evil.example/a", "https://evil.example/a", "https://www.google.com/url"},
	} {
		entry, err := links.ParseEntry(c.entry)
		if err != nil {
			t.Fatalf("%s: %v", c.entry, err)
		}
		for want, urls := range map[bool]string{true: c.covers, false: c.spares} {
			for url := range strings.FieldsSeq(urls) {
				if l, ok := link.Parse(url); !ok || (links.NewSet([]string{entry.Pattern}).Match(l) != "") != want {
					t.Errorf("%s covers %s: want %v", entry.Pattern, url, want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	hosts, err := filter.NewHosts(filter.Options{Domains: []string{"ours.example"}})
	if err != nil {
		t.Fatal(err)
	}
	for cause, texts := range map[string][]string{
		"want a host":  {"", "evil", "ftp://evil.example/", "http://", "a..example"},
		"wildcards":    {"*", "evil*.example", "evil.*", "a.example/*/login"},
		"one host":     {"a.example b.example", "a.example,b.example"},
		"mail address": {"sam@evil.example"},
		"invisible":    {"evil\u200b.example"},
		"legitimate mail too": {
			"bit.ly", "https://bit.ly/", "sendgrid.net", "ct.sendgrid.net", "github.io", "co.uk", "weebly.com", "sharepoint.com", "google.com",
			"www.paypal.com", "login.microsoftonline.com", "sites.google.com", "sites.google.com/view/", "https://docs.google.com/forms/d/e/",
			"s3.amazonaws.com", "amazonaws.com", "storage.googleapis.com", "raw.githubusercontent.com", "blob.core.windows.net",
			"dl.dropboxusercontent.com", "www.dropbox.com/scl/fi/", "forms.office.com/r/", "ours.example",
		},
		"<nil>": {
			"bit.ly/*", "bit.ly/3xYz", "docs.google.com/forms/*", "sites.google.com/view/pay-portal", "evil.github.io", "evil.weebly.com",
			"evil-my.sharepoint.com", "evil.s3.amazonaws.com", "evil.blob.core.windows.net", "old.ours.example", "evil.example/view/",
		},
	} {
		for _, text := range texts {
			entry, err := links.ParseEntry(text)
			if err == nil {
				err = entry.Check(hosts)
			}
			if !strings.Contains(fmt.Sprint(err), cause) {
				t.Errorf("%q: got %v, want %s", text, err, cause)
			}
		}
	}
}

// A link that was copied from a message is blocked by its own entry.
// around is what ParseEntry drops from the ends of a pasted entry.
func around(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(",;“”„‘’«»", r)
}

func FuzzEntryCoversItsLink(f *testing.F) {
	for _, seed := range []string{"https://a.example/x//y%41%2f?q=%zz#f", "http://u@www.a.example:1/", "http://[::1]/%", "http://www.com/x"} {
		f.Add(seed)
	}
	testcost.Fuzz(f, func(t *testing.T, text string) {
		entry, err := links.ParseEntry(text)
		l, ok := link.Parse(text)
		if err == nil && ok && pasted.Refang(text) == text && !strings.ContainsAny(text, `*<>"`) && text == strings.TrimFunc(text, around) &&
			links.NewSet([]string{entry.Pattern}).Match(l) == "" {
			t.Errorf("%q does not cover %q", entry.Pattern, text)
		}
	})
}
