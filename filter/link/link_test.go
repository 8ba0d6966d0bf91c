package link

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func mustParse(t *testing.T, raw string) Link {
	t.Helper()
	l, ok := Parse(raw)
	if !ok {
		t.Fatalf("Parse(%q) found no link", raw)
	}
	return l
}

func TestHostIsTheOneABrowserVisits(t *testing.T) {
	for raw, want := range map[string]string{
		`https://evil.test\@bank.test/`:                               "evil.test",
		"https://bank.test@evil.test/":                                "evil.test",
		"https:evil.test/x":                                           "evil.test",
		"https://evil.test/%zz":                                       "evil.test",
		" \x01ht\ntps://ev\til.test":                                  "evil.test",
		"HTTPS://EVIL.Test.:8443/":                                    "evil.test",
		"http://%65vil。test":                                          "evil.test",
		"http://0xC0.0.2.01/":                                         "192.0.2.1",
		"http://3221225985/":                                          "192.0.2.1",
		"http://[2001:DB8:0::1]/":                                     "2001:db8::1",
		"https://bücher.example/":                                     "xn--bcher-kva.example",
		"https://xn--bcher-kva.example":                               "xn--bcher-kva.example",
		"https://bank.test" + strings.Repeat("@", 9000) + "evil.test": "evil.test",
	} {
		if got := mustParse(t, raw).Host; got != want {
			t.Errorf("host of %.60q is %q, want %q", raw, got, want)
		}
	}
	for _, raw := range []string{"", "mailto:a@b.test", "javascript:go()", "/path", "http://", "http://./", "ftp://a.test", "http://a b/"} {
		if l, ok := Parse(raw); ok {
			t.Errorf("Parse(%q) = %+v, want no link", raw, l)
		}
	}
}

func TestParseLoose(t *testing.T) {
	for raw, want := range map[string]string{
		"shop.test": "http://shop.test/", " shop.test:8080/a?b ": "http://shop.test:8080/a?b", "//shop.test": "http://shop.test/",
		"192.0.2.1/x": "http://192.0.2.1/x", "shop.test/?u=http://a.test": "http://shop.test/?u=http://a.test", "HTTPS://shop.test": "https://shop.test/",
		"word": "", "mailto:a@b.test": "", "ftp://a.test": "", "two words.": "", "": "",
	} {
		if l, _ := ParseLoose(raw); l.URL != want {
			t.Errorf("ParseLoose(%q) = %q, want %q", raw, l.URL, want)
		}
	}
}

func TestFastPathAgreesWithTheStandard(t *testing.T) {
	piece := rapid.SampledFrom(strings.Fields(`a b z 0 9 0x - _ . .. / / // ? # % %2e %2E %41 xn-- : @ [ ] | ~ & = + ; , ! $ ( ) * A ' ^ \ é com c:`))
	taken := 0
	for range 100 {
		rapid.Check(t, func(t *rapid.T) {
			raw := rapid.StringMatching(`https?://([a-z0-9._-]{0,6}(\.com)?|[0-9]{1,3}(\.[0-9]{1,3}){2,4})(:(80|443|[0-9]{0,5}))?/?`).Draw(t, "start") +
				strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "rest"), "")
			if fast, ok := splitNormal(raw); ok {
				taken++
				if full, ok := normaliseFully(raw); !ok || fast != full {
					t.Fatalf("%q: fast path %+v, standard %+v", raw, fast, full)
				}
			}
		})
	}
	if taken < 300 {
		t.Errorf("only %d samples took the fast path", taken)
	}
}

func TestAnOddOriginIsParsedAsInTheWholeAddress(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split("a|B|.com|.|*|é|xn--bcher-kva|@|:|:80|:81|0x7f|[::1]|%41|/|/|/|?|#|..|\\| |\t", "|"))
	taken := 0
	var meter Meter
	for range 100 {
		rapid.Check(t, func(t *rapid.T) {
			raw := rapid.SampledFrom([]string{"http://", "HTTPS://A", "http:", "hxxp://"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "rest"), "")
			if origin, rest, ok := cutOddOrigin(raw); ok {
				taken++
				fast, valid := meter.join(origin, rest)
				if full, ok := normaliseFully(raw); ok != valid || ok && fast != full {
					t.Fatalf("%q: in two steps %+v, whole %+v", raw, fast, full)
				}
			}
		})
	}
	if taken < 300 {
		t.Errorf("only %d samples were parsed in two steps", taken)
	}
}

func TestPaddingBeforeAnAtSignIsCheapInAReferenceAndItsBase(t *testing.T) {
	const home = "https://home.test/"
	padding := strings.Repeat("é", 12000)
	for _, c := range [][3]string{
		{home, "//" + padding + "@evil.test/", "evil.test"},
		{home, "\x01/\t\\u:" + padding + "@evil.test/", "evil.test"},
		{"https://" + padding + "@evil.test/", "page", "evil.test"},
		{home, "https://" + padding + "@no host/", ""},
	} {
		testcost.For(len(padding)).Check(t, func() {
			if l, ok := Resolve(c[0], c[1]); l.Host != c[2] || ok && !l.UserInfo {
				t.Errorf("%.20q in %.20q leads to %q, want %q", c[1], c[0], l.Host, c[2])
			}
		})
	}
	path := strings.Repeat("a", 300) + "@b"
	if l, _ := Resolve(home, "/"+path); l.URL != home+path {
		t.Errorf("a path became %q", l.URL)
	}
}

func TestWrappersAreRemoved(t *testing.T) {
	const target = "https://my-site.example/a/b?c=d"
	escaped := url.QueryEscape(target)
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	google := "https://www.google.co.uk/url?sa=t&q=" + escaped
	for _, raw := range []string{
		"https://eur01.safelinks.protection.outlook.com/?url=" + escaped + "&data=05",
		"https://nam02.safelinks.protection.outlook.com/?url=" + url.QueryEscape("https://l.facebook.com/l.php?u="+url.QueryEscape(google)),
		"https://urldefense.proofpoint.com/v1/url?u=" + escaped + "&k=1",
		"https://urldefense.proofpoint.com/v2/url?u=https-3A__my-2Dsite.example_a_b-3Fc-3Dd&d=x",
		"https://urldefense.com/v3/__" + target + "__;!!abc$",
		"https://urldefense.com/v3/__https:/my-site.example/a*b**A=d__;" + encode("/?c") + "!!abc$",
		google,
		"https://google.com//%75rl?%71=" + escaped,
		"https://www.google.com/amp/s/my-site.example/a/b?c=d",
		"https://my--site-example.cdn.ampproject.org/c/s/my-site.example/a/b?c=d",
		"https://my--site-example.translate.goog/a/b?c=d&_x_tr_sl=auto",
		"https://translate.google.com/translate?sl=auto&u=" + escaped,
		"https://www.bing.com/ck/a?!&&p=1&u=a1" + encode(target) + "&ntb=1",
		"https://www.linkedin.com/redir/redirect?url=" + escaped,
		"https://www.youtube.com/redirect?q=" + escaped,
		"https://slack-redir.net/link?url=" + escaped,
		"https://linkprotect.cudasvc.com/url?a=" + escaped + "&c=E",
		"https://secure-web.cisco.com/1abc/" + escaped,
		"https://eu-west-1.protection.sophos.com/?d=my-site.example&u=" + encode(target),
		"https://protect.checkpoint.com/v2/___" + target + "___.YzJ1",
		"https://abc.r.us-east-1.awstrack.me/L0/" + escaped + "/1/0100/sig=1",
		"https://mandrillapp.com/track/click/1/my-site.example?p=" + encode(`{"s":"x","p":"{\"u\":1,\"url\":\"`+target+`\"}"}`),
		"https://click.pstmrk.it/3s/my-site.example%2Fa%2Fb%3Fc%3Dd/abc/def",
		"https://x1.mjt.lu/lnk/AAA/1/sig/" + encode(target),
		"https://click.convertkit-mail2.com/abc/def/" + encode(target),
		"https://e.customeriomail.com/e/c/" + encode(`{"href":"`+target+`"}`) + "/sig",
		"https://adclick.g.doubleclick.net/pcs/click?xai=1&adurl=" + escaped,
		"https://ad.doubleclick.net/ddm/clk/1;2;x?" + target,
		"https://r.search.yahoo.com/_ylt=A/RV=2/RU=" + escaped + "/RK=2",
	} {
		if l := mustParse(t, raw); l.URL != target || !l.Wrapped || l.Kind != Ordinary {
			t.Errorf("%s\ngave %+v", raw, l)
		}
	}
}

func TestAHostCannotBeLaundered(t *testing.T) {
	for _, host := range []string{
		"evil.test", "safelinks.protection.outlook.com.evil.test", "xsafelinks.protection.outlook.test", "urldefense.com.evil.test",
		"google.evil.test", "www.google.com.evil.io", "google.co.com", "google.top", "notgoogle.com", "google", "u1.ct.sendgrid.net",
	} {
		if l := mustParse(t, "https://"+host+"/url?url=https://bank.example/"); l.Host != host || l.Wrapped {
			t.Errorf("%s became %+v", host, l)
		}
	}
}

func TestARedirectorWithUnknownTargetLendsNoReputation(t *testing.T) {
	deep := "https://evil.test/"
	for range maxWrappers + 1 {
		deep = "https://www.google.com/amp/s/" + strings.TrimPrefix(deep, "https://")
	}
	for _, raw := range []string{deep, "https://www.google.com/url?q=https://bank.example&url=https://evil.test", "https://www.linkedin.com/slink?code=a"} {
		if l := mustParse(t, raw); l.Kind != Shortener {
			t.Errorf("%s is %v", raw, l.Kind)
		}
	}
}

func TestOnward(t *testing.T) {
	for raw, want := range map[string]string{
		"https://town.example/out.php?url=https%3A%2F%2Fevil.test%2F":             "evil.test",
		"https://town.example/go?redirect_to=https%253A%252F%252Fevil.test":       "evil.test",
		"https://town.example/go?r=//evil.test":                                   "evil.test",
		"https://link.shop.example/click/1.2/aHR0cHM6Ly9ldmlsLnRlc3Qv/abc":        "evil.test",
		"https://link.shop.example/CL0/https:%2F%2Fevil.test%2F/1/abc":            "evil.test",
		"https://town.example/go?url=https://www.town.example/":                   "",
		"https://www.facebook.com/sharer/sharer.php?u=https://news.example/":      "",
		"https://twitter.com/intent/tweet?url=https://news.example/":              "",
		"https://accounts.google.com/ServiceLogin?continue=https://youtube.com/x": "",
		"https://shop.example/?utm_source=https://news.example":                   "",
	} {
		got := ""
		if l := mustParse(t, raw); l.Onward != nil {
			got = l.Onward.Host
		}
		if got != want {
			t.Errorf("%s leads on to %q, want %q", raw, got, want)
		}
	}
}

func TestKinds(t *testing.T) {
	for raw, want := range map[string]Kind{
		"www.example.com": Ordinary, "a.github.io": Shared, "gateway.example/ipfs/bafy": Shared, "192.0.2.1": Address, "[::1]": Address,
	} {
		if l, _ := ParseLoose(raw); l.Kind != want {
			t.Errorf("%s is %v, want %v", raw, l.Kind, want)
		}
	}
	if l := mustParse(t, "https://links.shop.example/ls/click?upn=u001.abcdefghijklmnop"); !l.TrackerPath || l.Kind != Ordinary {
		t.Errorf("a tracker's path on another host gave %+v", l)
	}
}

func TestDomain(t *testing.T) {
	for host, want := range map[string]string{
		"r.Mail.Shop.co.uk.": "shop.co.uk", "a.b.github.io": "b.github.io", "co.uk": "co.uk", "192.0.2.1": "192.0.2.1", "": "",
		"www.bücher.de": "xn--bcher-kva.de", "www.xn--bcher-kva.de": "xn--bcher-kva.de",
	} {
		if got := Domain(host); got != want {
			t.Errorf("Domain(%q) = %q, want %q", host, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	text := `See https://a.test/x, (HTTP://b.test/y_(z)) or <https://c.test>. Try www.d.test! [e](https://e.test/1)
		shop.com/sale and/or me@www.f.test, setup.py/x, 1.5/2, 请点击https://g.test/a。谢谢`
	want := []string{"https://a.test/x", "HTTP://b.test/y_(z)", "https://c.test", "www.d.test", "https://e.test/1", "shop.com/sale", "https://g.test/a"}
	if got := slices.Collect(Find(text)); !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		Parse("https://news.shop.example/articles/2024/spring-sale?utm_source=newsletter&utm_medium=email&id=0123456789abcdef")
	}
}

func TestAPathOfManySegmentsCountsAsMoreWork(t *testing.T) {
	work := func(piece string) int {
		var m Meter
		m.Parse("https://a.test/é" + strings.Repeat(piece, 8000))
		return m.Work
	}
	if one, many := work("aa"), work("/a"); many < 10*one {
		t.Errorf("8,000 segments count as %d, and one of the same length as %d", many, one)
	}
}

func FuzzParse(f *testing.F) {
	for _, raw := range []string{
		"https://a.test/b?c=d#e", "http:\\\\u:p@0x7f.1:80/%2e./", "see www.bücher.example/x).", "https://urldefense.com/v3/__https://a.test/**B__;4oKs!!x$",
		"https://www.google.com/amp/s/a-b.translate.goog/?url=aHR0cDovL2EudGVzdA", "https://t.yesware.com/tt/1/2/3/a.test", "https://safe.menlosecurity.com/https://a.test",
	} {
		f.Add(raw)
	}
	testcost.Fuzz(f, func(t *testing.T, raw string) {
		fast, ok := splitNormal(raw)
		if origin, rest, odd := cutOddOrigin(raw); odd && !ok && len(raw) <= MaxHost {
			fast, ok = new(Meter).join(origin, rest)
		}
		// The full parser's cost grows with the square of a path's length, and it is never given more than this.
		if ok && len(raw) <= MaxLength {
			if full, _ := normaliseFully(raw); fast != full {
				t.Errorf("fast path %+v, standard %+v", fast, full)
			}
		}
		for _, written := range append(slices.Collect(Find(raw)), raw) {
			if l, ok := ParseLoose(written); ok && (!HasWebScheme(l.URL) || l.Host == "" || !strings.HasSuffix(l.Host, l.Domain)) {
				t.Errorf("%q gave %+v", written, l)
			}
		}
		Resolve("https://a.test/b/", raw)
		Home(raw).Path()
	})
}
