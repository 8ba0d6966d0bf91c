package dkim

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	random "math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-msgauth/authres"
	peer "github.com/emersion/go-msgauth/dkim"

	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testdns"
)

func publish(t *testing.T, record string) *resolver.Resolver {
	return resolver.New(t.Context(), testdns.Start(t, map[string]string{"TXT test._domainkey.shop.test": record}).Address, time.Minute)
}

func verify(t *testing.T, dns resolver.TXT, raw string) authres.ResultValue {
	m := NewMessage([]byte(raw), dns)
	return m.Verify(t.Context(), m.Signatures()[0])
}

func TestTagsAndKeys(t *testing.T) {
	const text = "From: a@shop.test\r\nSubject: hello\r\n\r\nHello.\r\n"
	good := testdns.DKIMKey()
	for _, c := range []struct {
		tags, key, before, after string
		want                     authres.ResultValue
	}{
		{tags: "l=8", want: "pass"},
		{tags: "l=8", after: "\r\n\r\n", want: "pass"},
		{tags: "l=8", after: "Pay me.\r\n", want: "policy"},
		{tags: "l=9", want: "permerror"},
		{tags: "l=-8", want: "permerror"},
		{tags: "t=1; x=99999999999; q=other:dns/txt; zb=b", want: "pass"},
		{tags: "t=1; x=2", want: "permerror"},
		{tags: "t=1; t=1", want: "permerror"},
		{tags: "i=a@news.Shop.test", want: "pass"},
		{tags: "i=a@myshop.test", want: "permerror"},
		{tags: "i=@news.shop.test", key: good + "; t=y:s", want: "permerror"},
		{tags: "i=@shop.test", key: good + "; t=y:s; h=sha1:sha256; s=*;", want: "pass"},
		{key: good + "; h=sha1", want: "permerror"},
		{key: good + "; s=chat", want: "permerror"},
		{key: "v=DKIM1; k=ed25519; p=", want: "permerror"},
		{key: "v=DKIM1; p=", want: "permerror"},
		{key: "v=spf1 -all\n" + good, want: "pass"},
		{key: testdns.Broken, want: "temperror"},
		{before: "Received: by a.test\r\nReply-To: list@a.test\r\n", want: "pass"},
		{before: "subject : pay me\r\n", want: "policy"},
		{after: "x", want: "fail"},
	} {
		if c.key == "" {
			c.key = good
		}
		field := testdns.SignWith("DKIM-Signature", strings.TrimSuffix("v=1; d=SHOP.test; "+c.tags, "; "), text)
		if got := verify(t, publish(t, c.key), c.before+field+text+c.after); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Another implementation signs messages that are mostly odd white space, in each canonicalization.
func TestAgreesWithAnotherSigner(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	wrapped, _ := x509.MarshalPKIXPublicKey(&private.PublicKey)
	servers := []*resolver.Resolver{
		publish(t, "p="+base64.StdEncoding.EncodeToString(wrapped)),
		publish(t, "v=DKIM1; k=rsa; p="+base64.StdEncoding.EncodeToString(x509.MarshalPKCS1PublicKey(&private.PublicKey))),
	}
	rng := random.New(random.NewPCG(1, 2))
	jumble := func(pieces ...string) (text string) {
		for range rng.IntN(12) {
			text += pieces[rng.IntN(len(pieces))]
		}
		return text
	}
	forms := []peer.Canonicalization{peer.CanonicalizationSimple, peer.CanonicalizationRelaxed}
	for i := range 400 {
		value := func() string { return jumble(" ", "\t", "\r\n x", "\r\n\ty", "é", "B:") + "\r\n" }
		text := "X-Note:" + value() + "FROM:" + value() + "x-note:" + value() + "\r\n" + jumble(" ", "\t", "\r\n", "\r\n", "word") + "\r\n"
		var signed strings.Builder
		if err := peer.Sign(&signed, strings.NewReader(text), &peer.SignOptions{
			Domain: "shop.test", Selector: "test", Signer: private, HeaderKeys: []string{"From", "X-Note", "From", "x-note", "To"},
			HeaderCanonicalization: forms[i%2], BodyCanonicalization: forms[i/2%2],
		}); err != nil {
			t.Fatal(err)
		}
		dns := servers[i/4%2]
		if got := verify(t, dns, signed.String()); got != "pass" {
			t.Fatalf("%q: got %s", signed.String(), got)
		}
		if got := verify(t, dns, strings.Replace(signed.String(), "FROM:", "FROM:z", 1)); got != "fail" {
			t.Fatalf("%q with another From: got %s", signed.String(), got)
		}
	}
}

func FuzzKey(f *testing.F) {
	private, err := rsa.GenerateKey(rand.Reader, minRSABits)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(testdns.DKIMKey() + "; t=y:s; h=sha1:sha256; s=*;")
	f.Add("p=" + base64.StdEncoding.EncodeToString(x509.MarshalPKCS1PublicKey(&private.PublicKey)))
	testcost.Fuzz(f, func(t *testing.T, record string) {
		hash := bytes.Repeat([]byte{1}, sha256.Size)
		if k, ok := parseKey(record); ok && k.verify(hash, bytes.Repeat([]byte{2}, private.Size())) {
			t.Errorf("%q accepts a made-up signature", record)
		}
	})
}
