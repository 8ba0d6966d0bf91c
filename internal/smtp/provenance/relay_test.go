package provenance

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const (
	backup = "192.0.2.40"
	// claimed is what a forger writes below the relay's field.
	claimed = "from out.bank.test (out.bank.test [198.51.100.1]) by mx2 with ESMTP"
)

func originOf(peer string, hops ...string) string {
	s := Site{Internal: site.Internal, Config: &config.Config{Networks: config.Networks{Relays: []netip.Prefix{netip.MustParsePrefix(backup + "/31")}}}}
	o := s.Origin(envelope.Origin{Client: netip.AddrPortFrom(netip.MustParseAddr(peer), 25), Helo: "peer"}, func() ([]byte, bool) {
		return []byte("X-Other: 1\r\nReceived: " + strings.Join(hops, "; Sat, 02 Jan 2027 09:14:03 +0000\r\nReceived: ") + "\r\n"), true
	})
	if o.Peer().Helo != "peer" {
		return "the peer is lost"
	}
	return strings.TrimSpace(o.Client.Addr().String() + " " + o.Helo)
}

func TestEachServersWayToNameItsClient(t *testing.T) {
	for hop, want := range map[string]string{
		"from a.test (b.test [203.0.113.9])\r\n\t(using TLSv1.3)\r\n\tby mx2 (Postfix) with ESMTPS": "203.0.113.9 a.test",
		"from [198.51.100.1] (unknown [203.0.113.9]) by mx2 (Postfix)":                              "203.0.113.9 [198.51.100.1]",
		"from by (unknown [IPv6:2001:DB8::1]) by mx2 (Postfix)":                                     "2001:db8::1 by",
		"from a.test (root@b.test [203.0.113.9] (may be forged)) by mx2 (8.17.1/8.17.1)":            "203.0.113.9 a.test",
		"from a.test ([203.0.113.9]:4711) by mx2 with esmtp (Exim 4.96)":                            "203.0.113.9 a.test",
		"from b.test ([203.0.113.9] helo=a.test) by mx2 with esmtp (Exim 4.96)":                     "203.0.113.9 a.test",
		"from [203.0.113.9] (port=4711 helo=[198.51.100.1]) by mx2 with esmtp (Exim 4.96)":          "203.0.113.9 [198.51.100.1]",
		"from [203.0.113.9] by mx2 with esmtp (Exim 4.96)":                                          "203.0.113.9",
		"from a.test (203.0.113.9) by mx2 (10.1.1.1) with Microsoft SMTP Server id 15.2.111.20":     "203.0.113.9 a.test",
		"from unknown (HELO [198.51.100.1]) (203.0.113.9) by mx2 with SMTP":                         "203.0.113.9 [198.51.100.1]",
		"from somewhere by mx2 with SMTP":                                                           "0.0.0.0",
		"by mx2 (Postfix, from userid 0) id 1F":                                                     backup + " peer",
		"from root by mx2 with local (Exim 4.96)":                                                   backup + " peer",
	} {
		if got := originOf(backup, hop, claimed); got != want {
			t.Errorf("%s: got %s, want %s", hop, got, want)
		}
	}
}

func TestOnlyTrustedHostsFieldsAreRead(t *testing.T) {
	from := func(ip string) string { return "from a.test (a.test [" + ip + "]) by mx2" }
	const sender = "203.0.113.9"
	for name, c := range map[string]struct{ got, want string }{
		"a stranger":             {originOf(sender, claimed), sender + " peer"},
		"a stranger names relay": {originOf(sender, from(backup), claimed), sender + " peer"},
		"two relays":             {originOf(backup, from("192.0.2.41"), from(sender), claimed), sender + " a.test"},
		"a relay's own filter":   {originOf(backup, from("127.0.0.1"), from(sender), claimed), sender + " a.test"},
		"a relay's neighbour":    {originOf(backup, from("10.0.0.9"), claimed), "10.0.0.9 a.test"},
		"the site's machines":    {originOf("10.0.0.5", from("10.0.0.6"), from(backup), from(sender), claimed), sender + " a.test"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", name, c.got, c.want)
		}
	}
}

func TestNoHeloNameChoosesTheClient(t *testing.T) {
	words := rapid.SliceOf(rapid.SampledFrom([]string{
		" ", "x", " by mx2", " with local ", "[198.51.100.1]", " (x [198.51.100.1])", " (198.51.100.1)", "[203.0.113.9]", "(", ")", ";", " (helo=", " (HELO ",
	}))
	rapid.Check(t, func(t *rapid.T) {
		hop := "from " + strings.Join(words.Draw(t, "helo"), "") + " (x.test [203.0.113.9]) by mx2 with ESMTP"
		if got, _, _ := strings.Cut(originOf(backup, hop, claimed), " "); got != "203.0.113.9" && got != "0.0.0.0" {
			t.Fatalf("%s gives %s", hop, got)
		}
	})
}

func FuzzClientIn(f *testing.F) {
	f.Add(claimed)
	testcost.Fuzz(f, func(t *testing.T, text string) {
		if client, helo := clientIn(unfold([]byte(text))); !client.IsValid() || strings.ContainsAny(helo, " \r\n") {
			t.Errorf("got %v and %q", client, helo)
		}
	})
}
