package auth

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/auth/dmarc"
	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testdns"
)

var origin = envelope.Origin{Client: netip.MustParseAddrPort("192.0.2.7:4000"), Helo: "bounce.bank.test"}

const text = "From: a@bank.test\r\nSubject: hello\r\n\r\nHello.\r\n"

func TestVerify(t *testing.T) {
	const here, elsewhere = "v=spf1 ip4:192.0.2.7 -all", "v=spf1 ip4:198.51.100.1 -all"
	server := testdns.Start(t, map[string]string{
		"TXT bank.test": elsewhere, "TXT bounce.bank.test": here, "TXT _dmarc.bank.test": "v=DMARC1; p=reject; sp=none",
		"TXT test._domainkey.bank.test": testdns.DKIMKey(), "TXT test._domainkey.flaky.bank.test": testdns.Broken,
		"TXT mail.strict.test": here, "TXT _dmarc.strict.test": "v=DMARC1; p=quarantine; aspf=s",
		"TXT crook.test": here, "TXT test._domainkey.crook.test": testdns.DKIMKey(),
		"TXT plain.test": elsewhere, "TXT slow.test": testdns.Silent,
		"TXT down.test": elsewhere, "TXT _dmarc.down.test": testdns.Broken,
		"TXT one.github.io": here, "TXT test._domainkey.slow.test": testdns.Silent, "TXT test._domainkey.slower.test": testdns.Silent,
		"TXT named.test": "v=spf1 ptr include:plain.test -all", "TXT _dmarc.named.test": "v=DMARC1; p=reject", "PTR 7.2.0.192.in-addr.arpa": "host.slow.test",
		"A host.slow.test": testdns.Silent,
	})
	dns := resolver.New(t.Context(), server.Address, time.Minute)
	signed := testdns.Sign(t, "bank.test", text)
	buried := signed
	for range maxSignatures {
		buried = testdns.Sign(t, "crook.test", buried)
	}
	stalled := func(raw string) string { return testdns.Sign(t, "slow.test", testdns.Sign(t, "slower.test", raw)) }
	from := func(value string) string { return strings.Replace(text, "a@bank.test", value, 1) }
	aligned, forged, failed := filter.Authentication{Aligned: true}, filter.Authentication{Forged: true}, filter.Authentication{Failed: true}
	unconfirmed := filter.Authentication{Unconfirmed: true}

	for _, c := range []struct {
		name, sender, from, raw string
		want                    filter.Authentication
		summary                 string
	}{
		{"SPF of a subdomain", "b@bounce.bank.test", "bank.test", text, aligned, "spf=pass smtp.mailfrom=bounce.bank.test; dkim=none; dmarc=pass header.from=bank.test"},
		{"null sender", "", "bank.test", text, aligned, "spf=pass smtp.helo=bounce.bank.test"},
		{"forwarded with its signature", "b@bank.test", "bank.test", signed, aligned, "spf=fail smtp.mailfrom=bank.test; dkim=pass header.d=bank.test; dmarc=pass"},
		{"altered body", "b@crook.test", "bank.test", signed + "Pay me.\r\n", forged, "dkim=fail header.d=bank.test; dmarc=fail"},
		{"another domain passes", "b@crook.test", "bank.test", testdns.Sign(t, "crook.test", text), forged, "dkim=pass header.d=crook.test; dmarc=fail"},
		{"a crook's own domain", "b@crook.test", "crook.test", text, aligned, "dmarc=none"},
		{"an @ in the local part", "b@crook.test#@bank.test", "bank.test", text, filter.Authentication{Forged: true, Failed: true}, "spf=fail"},
		{"strict alignment", "b@mail.strict.test", "strict.test", text, forged, "dmarc=fail"},
		{"subdomain policy", "b@crook.test", "news.bank.test", text, failed, "dmarc=fail"},
		{"SPF fails without DMARC", "b@plain.test", "plain.test", text, failed, "spf=fail"},
		{"nothing published", "b@new.test", "new.test", text, unconfirmed, "spf=none smtp.mailfrom=new.test; dkim=none; dmarc=none"},
		{"tenants of one host", "b@one.github.io", "two.github.io", text, unconfirmed, "spf=pass"},
		{"no From", "b@crook.test", "", "\r\n", unconfirmed, "dmarc=none"},
		{"a second From", "b@crook.test", "crook.test", "From: b@crook.test\r\n" + signed, forged, "dkim=policy header.d=bank.test; dmarc=fail header.from=bank.test"},
		{"a second From of the same domain", "b@bounce.bank.test", "bank.test", "From: b@bank.test\r\n" + text, unconfirmed, "dmarc=permerror"},
		{"a second Subject", "b@crook.test", "bank.test", "Subject: pay me\r\n" + signed, forged, "dkim=policy"},
		{"two authors", "b@crook.test", "crook.test", from("a@bank.test, <x@crook.test>"), forged, "dmarc=fail header.from=bank.test"},
		{"two authors, the other way", "b@crook.test", "crook.test", from("<x@crook.test> <a@(c)BANK.test>"), forged, "header.from=bank.test"},
		{"two authors in a group", "b@crook.test", "crook.test", from("Us: a@bank.test;\r\n Me <x@crook.test>"), forged, "header.from=bank.test"},
		{"two authors, no policy", "b@crook.test", "crook.test", from("a@new.test, x@crook.test"), unconfirmed, "dmarc=none"},
		{"too many authors", "b@crook.test", "crook.test", from(strings.Repeat("x@crook.test,", 6) + "a@bank.test"), failed, "dmarc=permerror"},
		{"an address as the name", "b@crook.test", "crook.test", from(`"a@bank.test, Inc." (b@bank.test) <x@crook.test>`), aligned, "dmarc=none"},
		{"an unquoted name", "b@crook.test", "crook.test", from("Sam @ Shop, x@crook.test <x@crook.test>"), aligned, "dmarc=none"},
		{"slow signatures excuse nothing", "b@crook.test", "bank.test", stalled(text), forged, "dkim=temperror header.d=slow.test"},
		{"slow signatures cancel nothing", "b@crook.test", "bank.test", stalled(signed), aligned, "dkim=pass header.d=bank.test"},
		{"a slow client name excuses nothing", "b@named.test", "named.test", text, filter.Authentication{Forged: true, Failed: true}, "spf=fail"},
		{"an altered body needs no key", "b@crook.test", "bank.test", testdns.Sign(t, "flaky.bank.test", text) + "x", forged, "dkim=fail"},
		{"DMARC lookup fails", "b@down.test", "down.test", text, unconfirmed, "dmarc=temperror"},
		{"key lookup fails", "b@bank.test", "bank.test", testdns.Sign(t, "flaky.bank.test", text), unconfirmed, "dkim=temperror header.d=flaky.bank.test; dmarc=temperror"},
		{"a slow sender domain excuses nothing", "b@slow.test", "bank.test", text, forged, "spf=temperror"},
		{"too many signatures", "b@crook.test", "bank.test", buried, aligned, "dkim=pass header.d=bank.test; dkim=pass header.d=crook.test; dmarc=pass"},
		{"an oversized co-signature", "b@crook.test", "bank.test", "DKIM-Signature: v=1; h=" + strings.Repeat("a:", 9000) + "\r\n" + signed, aligned, "dmarc=pass"},
		{"too many fields", "b@crook.test", "bank.test", strings.Repeat("X: y\r\n", 1000) + signed, forged, "dkim=permerror"},
		{"a domain that adds a clause", "b@x;dkim=pass", "bank.test", text, forged, "spf=none; dkim=none"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			got := Verify(ctx, dns, Message{Origin: origin, Sender: c.sender, FromDomain: c.from, Raw: []byte(c.raw)})
			if got.Authentication != c.want || !strings.Contains(got.Summary, c.summary) {
				t.Errorf("got %+v, want %+v and %q", got, c.want, c.summary)
			}
		})
	}
}

func startDNS(t testing.TB) *resolver.Resolver {
	records := map[string]string{"TXT _dmarc.bank.test": "v=DMARC1; p=reject", "TXT list.test": "v=spf1 +all"}
	for _, domain := range []string{"bank.test", "list.test", "crook.test"} {
		records["TXT test._domainkey."+domain] = testdns.DKIMKey()
	}
	return resolver.New(t.Context(), testdns.Start(t, records).Address, time.Minute)
}

func TestResultNamesWhatPassed(t *testing.T) {
	raw := testdns.Sign(t, "keyless.test", testdns.Sign(t, "list.test", testdns.Sign(t, "bank.test", text)))
	got := Verify(t.Context(), startDNS(t), Message{Origin: origin, Sender: "b@List.test", FromDomain: "bank.test", Raw: []byte(raw)})
	if !slices.Equal(got.Signers, []string{"bank.test", "list.test"}) || got.SPF != (Check{"pass", "list.test"}) ||
		got.DMARC != (Check{"pass", "bank.test"}) || got.Policy.Request != dmarc.Reject || got.ARC != "none" || strings.Contains(got.Summary, " arc=") {
		t.Errorf("got %+v", got)
	}
}

func TestSealers(t *testing.T) {
	dns := startDNS(t)
	verify := func(raw string) Result {
		return Verify(t.Context(), dns, Message{Origin: origin, Sender: "b@list.test", FromDomain: "bank.test", Raw: []byte(raw)})
	}
	for said, want := range map[string]Sealer{
		"dmarc=pass (p=reject; sp=none) action=none header.from=Bank.test": {DMARC: "pass", Aligned: true},
		"dmarc=fail header.from=bank.test; dkim=pass header.d=bank.test":   {DMARC: "fail"},
		"dmarc=pass header.from=crook.test; dkim=pass header.d=crook.test": {},
		"odd clause; dkim=pass header.i=@mail.bank.test":                   {Aligned: true},
		`spf=pass smtp.mailfrom="a b"@bank.test`:                           {Aligned: true},
		"spf=pass (x; dmarc=pass header.from=bank.test ) smtp.helo=a.test": {},
		`spf=pass smtp.mailfrom="; dmarc=pass header.from=bank.test "@a.b`: {},
	} {
		want.Domain, want.Intact = "list.test", true
		got := verify(testdns.Seal("list.test", said, text))
		if !slices.Equal(got.Sealers, []Sealer{want}) || !strings.HasSuffix(got.Summary, "; arc=pass") || !got.Forged {
			t.Errorf("%s: got %+v", said, got)
		}
	}

	altered := testdns.Seal("list.test", "dmarc=pass header.from=bank.test", text) + "Pay me.\r\n"
	if got := verify(altered); got.Sealers != nil || !strings.HasSuffix(got.Summary, "; arc=fail") {
		t.Errorf("an altered message gives %+v", got)
	}
	want := []Sealer{{"list.test", false, "pass", true}, {"crook.test", true, "", false}}
	if got := verify(testdns.Seal("crook.test", "none", altered)); !slices.Equal(got.Sealers, want) {
		t.Errorf("an altered message that is sealed again gives %+v", got)
	}
}

// panicky panics when it is asked for one name.
type panicky struct {
	*resolver.Resolver
	name string
}

func (p panicky) LookupTXT(ctx context.Context, name string) ([]string, error) {
	if name == p.name {
		panic("odd record")
	}
	return p.Resolver.LookupTXT(ctx, name)
}

func TestAPanicCostsOnlyItsOwnCheck(t *testing.T) {
	dns := startDNS(t)
	raw := testdns.Seal("list.test", "none", testdns.Sign(t, "crook.test", testdns.Sign(t, "bank.test", text)))
	for name, clause := range map[string]string{
		"list.test": "spf=temperror", "_dmarc.bank.test": "dmarc=temperror",
		"test._domainkey.crook.test": "dkim=permerror", "test._domainkey.list.test": "arc=fail",
	} {
		got := Verify(t.Context(), panicky{dns, name}, Message{Origin: origin, Sender: "b@list.test", FromDomain: "bank.test", Raw: []byte(raw)})
		if got.Fault == nil || !got.Aligned || !strings.Contains(got.Summary, clause) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzVerify(f *testing.F) {
	dns := startDNS(f)
	f.Add(testdns.Seal("list.test", `spf=pass (a) smtp.mailfrom="b"@c.test`, testdns.Sign(f, "bank.test", text)))
	f.Add("From: (a@b.test) \"c\\\"\" <d@e.test>, f@g.test\r\nDKIM-Signature: v=1; l=2; bh=AA; h=from")
	testcost.Fuzz(f, func(t *testing.T, raw string) {
		got := Verify(t.Context(), dns, Message{FromDomain: "bank.test", Raw: []byte(raw)})
		if got.Fault != nil || strings.ContainsAny(got.Summary, "\r\n(\"") || got.Aligned && !strings.Contains(raw, "Hello.") {
			t.Errorf("got %+v", got)
		}
	})
}
