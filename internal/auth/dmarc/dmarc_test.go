package dmarc

import (
	"testing"
	"time"

	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testdns"
)

func TestLookup(t *testing.T) {
	reject, absent, broken := Policy{Request: Reject}, Policy{Missing: "none"}, Policy{Missing: "permerror"}
	for _, c := range []struct {
		own, parent string
		want        Policy
	}{
		{own: "v=DMARC1; p=Reject", want: reject},
		{own: "V = DMARC1 ;P = QUARANTINE; aspf=S; adkim=s;", want: Policy{Request: Quarantine, StrictSPF: true, StrictDKIM: true}},
		{own: "v=DMARC1; p=reject; fo=1,d; ri=0; rf=odd; aspf=x; pct=lots; rua=nobody; stray;; p=none", want: reject},
		{own: "v=DMARC1; p=reject; pct=200; sp=none", want: reject},
		{own: "v=DMARC1; p=reject; pct=0", want: Policy{Request: Quarantine}},
		{own: "v=DMARC1; p=quarantine; pct=0", want: Policy{Request: None}},
		{own: "v=spf1 -all\nv=DMARC1; p=reject", want: reject},
		{own: "v=DMARC1; p=reject\nv=DMARC1; p=none", want: broken},
		{own: "v=DMARC1; p=block", want: broken},
		{own: "v=DMARC1; rua=mailto:reports@shop.test", want: Policy{Request: None}},
		{own: "v=DMARC1; p=reject; sp=block; rua=mailto:reports@shop.test", want: Policy{Request: None}},
		{own: "p=reject; v=DMARC1", want: absent},
		{own: "v=DMARC10; p=reject", want: absent},
		{own: "v=spf1 -all", parent: "v=DMARC1; p=reject", want: reject},
		{parent: "v=DMARC1; p=none; sp=Reject", want: reject},
		{own: testdns.Broken, parent: "v=DMARC1; p=reject", want: Unknown()},
		{want: absent},
	} {
		records := map[string]string{}
		for name, value := range map[string]string{"news.shop.test": c.own, "shop.test": c.parent} {
			if value != "" {
				records["TXT _dmarc."+name] = value
			}
		}
		dns := resolver.New(t.Context(), testdns.Start(t, records).Address, time.Minute)
		if got := Lookup(t.Context(), dns, "news.shop.test"); got != c.want {
			t.Errorf("%q under %q: got %+v, want %+v", c.own, c.parent, got, c.want)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add("v=DMARC1; p=reject; sp=none; pct=0; aspf=s; rua=mailto:a@shop.test,b")
	testcost.Fuzz(f, func(t *testing.T, record string) {
		for _, forSubdomain := range []bool{false, true} {
			if p := parse(record, forSubdomain); p.Request.valid() == (p.Missing != "") {
				t.Errorf("%q gives %+v", record, p)
			}
		}
	})
}
