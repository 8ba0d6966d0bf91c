package message_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/filter/internal/markup"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const (
	lure    = "https://evil.example/sign-in"
	anchor  = `<a href="` + lure + `">Pay now</a>`
	htmlTop = "Content-Type: text/html\n\n"
)

func parse(raw string) *message.Message { return message.Parse([]byte(raw)) }

func allText(m *message.Message) (text string) {
	for _, body := range m.Bodies {
		text += body.Text + "\n"
	}
	return text
}

func linkTo(m *message.Message, url string) (message.Link, bool) {
	i := slices.IndexFunc(m.Links, func(l message.Link) bool { return l.URL == url })
	if i < 0 {
		return message.Link{}, false
	}
	return m.Links[i], true
}

func encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func mixed(boundary string) string {
	return "Content-Type: multipart/mixed; boundary=" + boundary + "\n\n"
}

// In each of these some mail client shows the link "Pay now".
var awkward = map[string]struct {
	raw  string
	want message.Defect
}{
	"second alternative":           {"Content-Type: multipart/alternative; boundary=b\n\n--b\n\nHello\n--b\n" + htmlTop + anchor + "\n--b--\n", 0},
	"boundary begins with another": {mixed("b") + "--b\n" + mixed("b-5") + "--b-5\n" + htmlTop + anchor + "\n--b-5--\n--b--\n", 0},
	"inner part never closed":      {mixed("b") + "--b\n" + mixed("c") + "--c\n\nHello\n--b\n" + htmlTop + anchor, 0},
	"same boundary twice":          {mixed("b") + "--b\n" + mixed("b") + "--b\n\nHello\n--b--\n--b\n" + htmlTop + anchor + "\n--b--\n", message.BrokenMIME},
	"part after the end":           {mixed("b") + "--b\n\nHello\n--b--\n--c\n" + htmlTop + anchor + "\n--c--\n", message.BrokenMIME},
	"boundary never appears":       {mixed("b") + anchor, message.BrokenMIME},
	"another boundary appears":     {mixed("b") + "--c\nContent-Transfer-Encoding: base64\n" + htmlTop + encode(anchor) + "\n--c--", message.BrokenMIME},
	"no boundary declared":         {"Content-Type: multipart/mixed\n\n--c\n" + htmlTop + anchor, message.BrokenMIME},
	"unclosed quote":               {mixed(`"b`) + "--b\n" + htmlTop + anchor, message.BrokenMIME},
	"unquoted equals sign":         {"Content-Type: multipart/mixed;; boundary=--=_b\n\n----=_b \n" + htmlTop + anchor, 0},
	"boundary in sections":         {"Content-Type: multipart/mixed; boundary*0=a; boundary*1*=%62\n\n--ab\n" + htmlTop + anchor, 0},
	"two boundaries, first":        {mixed("a; boundary=b") + "--b\n\nHello\n--b--\n--a\n" + htmlTop + anchor + "\n--a--\n", message.Ambiguous},
	"two boundaries, last":         {mixed("b; boundary=a") + "--b\n\nHello\n--b--\n--a\n" + htmlTop + anchor + "\n--a--\n", message.Ambiguous},
	"two types":                    {"Content-Type: image/png\n" + htmlTop + anchor, message.Ambiguous},
	"two encodings":                {"Content-Transfer-Encoding: 7bit\nContent-Transfer-Encoding: base64\n" + htmlTop + encode(anchor), message.Ambiguous},
	"type without subtype":         {"Content-Type: text\n\n" + anchor, message.BrokenMIME},
	"missing semicolon":            {"Content-Type: TEXT/HTML charset=\n\n" + anchor, 0},
	"line that is no field":        {"Subject: a\nstray words\n" + htmlTop + anchor, message.BrokenHeader},
	"no blank line":                {"Content-Type: text/html\n" + anchor, message.BrokenHeader},
	"saved from a mailbox":         {"\uFEFFFrom a@b.example Mon Jan  5 10:00:00 2026\n" + htmlTop + anchor, 0},
	"unknown encoding":             {"Content-Transfer-Encoding: hexa\n" + htmlTop + anchor, message.BrokenEncoding},
	"unknown charset":              {"Content-Type: text/html; charset=x-none\n\n" + anchor, message.BrokenEncoding},
	"junk in base64":               {"Content-Transfer-Encoding: base64\n" + htmlTop + "!" + encode("<p>a") + "\x00 " + strings.TrimRight(encode(anchor), "="), message.BrokenEncoding},
	"rough quoted-printable": {"Content-Transfer-Encoding: quoted-printable\n" + htmlTop + "\x01=ZZ" + strings.Repeat(" ", 6000) +
		"<a href=3d\"https://evil.exa= \nmple/sign-in\">Pay=20now</a>=", 0},
	"encoded multipart": {"Content-Transfer-Encoding: base64\n" + mixed("b") + encode("--b\n"+htmlTop+anchor), 0},
	"digest":            {"Content-Type: multipart/digest; boundary=b\n\n--b\n\nSubject: a\n" + htmlTop + anchor, 0},
	"opaque signature": {"Content-Type: application/pkcs7-mime; smime-type=signed-data\nContent-Transfer-Encoding: base64\n\n" +
		encode(fmt.Sprintf("\x30\x80\x06\x01\x2a\xa0\x80\x24\x80\x04%c%s\x04%c%s\x00\x00", len(htmlTop), htmlTop, len(anchor), anchor)), 0},
}

func TestAwkwardMIME(t *testing.T) {
	for name, c := range awkward {
		for _, raw := range []string{c.raw, strings.ReplaceAll(c.raw, "\n", "\r\n")} {
			m := parse(raw)
			found := slices.ContainsFunc(m.Links, func(l message.Link) bool { return l.URL == lure && l.Text == "Pay now" })
			if !found || m.Defects&c.want != c.want || c.want == 0 && m.Defects != 0 || m.Limit != "" {
				t.Errorf("%s: links %+v, defects %05b, limit %q", name, m.Links, m.Defects, m.Limit)
			}
		}
	}
}

func TestCharsets(t *testing.T) {
	for _, c := range []struct{ charset, body, want string }{
		{"windows-1251", "\xd1\xf7\xb8\xf2", "Счёт"},
		{"ISO-8859-1", "5 \x80 f\xfcr", "5 € für"},
		{"us-ascii", strings.Repeat(" ", 2000) + "für", "für"},
		{"", "f\xfcr", "für"},
		{"utf-8", "f\xfcr", "f\uFFFDr"},
		{"iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"},
		{"utf-16", "\xff\xfeh\x00i\x00", "hi"},
	} {
		if got := allText(parse("Content-Type: text/plain; charset=\"" + c.charset + "\"\n\n" + c.body)); got != c.want+"\n" {
			t.Errorf("%s gave %q, want %q", c.charset, got, c.want)
		}
	}
}

func TestSubject(t *testing.T) {
	for value, want := range map[string]string{
		"=?windows-1251?Q?=D1=F7=B8=F2_1?= due":    "Счёт 1 due",
		"=?utf-8?B?ZsM=?=\n =?UTF-8?b?vHI?=":       "für",
		"Re:=?x-none?q?a?= =?utf-8*en?q?=0D=0Ab?=": "Re:a b",
		"50% =? off f\xfcr":                        "50% =? off für",
	} {
		if got := parse("Subject: " + value + "\n\n").Subject; got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
}

func TestFrom(t *testing.T) {
	for _, c := range []struct {
		value, name, address string
		broken               bool
	}{
		{`Ann Lee <Ann@Shop.Example>`, "Ann Lee", "Ann@shop.example", false},
		{`"Lee, \"Ann\""<a@shop.example>`, `Lee, "Ann"`, "a@shop.example", false},
		{`a@shop.example (Ann)`, "Ann", "a@shop.example", false},
		{`=?koi8-r?q?=E1?= <a@bücher.example>`, "А", "a@xn--bcher-kva.example", false},
		{`"Bank <help@bank.example>" <a@evil.example>`, "Bank <help@bank.example>", "a@evil.example", false},
		{`=?utf-8?b?` + encode("<help@bank.example>") + `?= <a@evil.example>`, "<help@bank.example>", "a@evil.example", false},
		{`<"help@bank.example"@evil.example>`, "", "help@bank.example@evil.example", false},
		{`"Bank", <a@evil.example>`, "Bank", "a@evil.example", true},
		{`Bank, _ <a@evil.example.>`, "Bank, _", "a@evil.example", true},
		{`help@bank.example <a@evil.example>`, "help@bank.example", "a@evil.example", true},
		{`Bank <a@(bank.example)evil.example`, "Bank", "a@evil.example", true},
		{`"Bank <a@evil.example>`, "Bank", "a@evil.example", true},
		{`Bank,(<a@evil.example>)`, "Bank", "a@evil.example", true},
		{`Bank`, "Bank", "", true},
		{`<MAILER-DAEMON>`, "", "MAILER-DAEMON", true},
	} {
		raw := []byte("From: " + c.value + "\r\n\r\n")
		m := message.Parse(raw)
		if m.From.Name != c.name || m.From.String() != c.address || (m.Defects == message.BrokenFrom) != c.broken || message.From(raw) != m.From {
			t.Errorf("%s gave %+v with defects %05b", c.value, m.From, m.Defects)
		}
	}
	m := parse("From: a@a.example\nFrom: b@b.example\nReply-To: \"Lee, Ann\" <c@c.example>, Desk, Help <d@d.example>\n\n")
	if want := []message.Address{{"Lee, Ann", "c", "c.example"}, {"Desk, Help", "d", "d.example"}}; m.From.Local != "a" || m.Defects != message.Ambiguous || !slices.Equal(m.ReplyTo, want) {
		t.Errorf("got %+v", m)
	}
}

func TestHeaders(t *testing.T) {
	got := message.Headers([]byte("DKIM-Signature: a;\r\n\tb\r\nstray\r\nSubject : =?utf-8?q?=C3=BC?=\r\n\r\nBody: no\r\n"))
	if want := []message.Field{{Name: "DKIM-Signature", Value: "a; b"}, {Name: "Subject", Value: "ü"}}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinks(t *testing.T) {
	m := parse(htmlTop + `<base href="https://base.example/a/"><a href="../b?x=1&copy=2&amp;y">https://bank.example/login</a> or www.bare.example.
		<a href="https://image.example"><img src="https://cdn.example/i.png" alt="Logo"></a><map><area href="https://area.example"></map>
		<a href="https://image.example"><img src="https://cdn.example/j.png"></a><a href="mailto:a@b.example">Write</a>
		<a href="https://hidden.example" hidden>x</a><a href="https://town.example/?url=https://onward.example">Go</a>
		<form action="https://form.example"></form><meta http-equiv=refresh content="0;url=https://refresh.example">`)
	var got []string
	for _, l := range m.Links {
		got = append(got, fmt.Sprintf("%s %q image=%t hidden=%t forwarded=%t", l.URL, l.Text, l.Image, l.Hidden, l.Forwarded))
		got[len(got)-1] = strings.NewReplacer(" image=false", "", " hidden=false", "", " forwarded=false", "").Replace(got[len(got)-1])
	}
	want := []string{
		`https://base.example/b?x=1&copy=2&y "https://bank.example/login"`, `http://www.bare.example/ ""`,
		`https://image.example/ "" image=true`, `https://area.example/ "" image=true`, `https://hidden.example/ "" hidden=true`,
		`https://town.example/?url=https://onward.example "Go"`, `https://onward.example/ "" forwarded=true`,
		`https://form.example/ ""`, `https://refresh.example/ ""`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("links are\n%s", strings.Join(got, "\n"))
	}
	if b := m.Bodies[0]; b.Images != 2 || b.AltText != "Logo" || !slices.Equal(b.ImageHosts, []string{"cdn.example"}) || len(b.Page.Posts) != 1 || len(b.Page.Redirect) != 1 {
		t.Errorf("body is %+v", b)
	}
	if _, ok := linkTo(parse("Content-Type: text/plain; format=flowed; delsp=yes\n\nhttps://evil.exam \nple/sign-in"), lure); !ok {
		t.Error("a link in flowed text was lost")
	}
}

func TestBounceKeepsTheQuotedMessageApart(t *testing.T) {
	m := parse("From: <postmaster@mx.example>\nContent-Type: multipart/report; report-type=delivery-status; boundary=b\n\n--b\n\nNo such user\n" +
		"--b\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n--b\nContent-Type: message/rfc822\n\n" +
		"From: Bank <a@evil.example>\nSubject: Due\nContent-Transfer-Encoding: odd\n" + htmlTop + anchor + "\n--b--\n")
	const where = `attached message "Due"`
	want := []message.Enclosed{{Where: where, From: message.Address{Name: "Bank", Local: "a", Domain: "evil.example"}, Subject: "Due"}}
	if !m.Bounce || m.Defects != 0 || !slices.Equal(m.Enclosed, want) || m.Bodies[0].Where != "" || m.Bodies[1].Where != where || m.Links[0].Where != where {
		t.Errorf("got %+v", m)
	}
}

func TestParseHTMLAlwaysGivesAPage(t *testing.T) {
	for _, source := range []string{"", "\xff\xfe", "<title>Sign in</title><input type=password>"} {
		m := message.ParseHTML([]byte(source))
		if len(m.Bodies) != 1 || m.Bodies[0].Page == nil || m.Bodies[0].Page.Password != strings.Contains(source, "password") {
			t.Errorf("%q gave %+v", source, m)
		}
	}
}

// writeTree writes a random tree of parts with the standard library, and returns its header and texts.
func writeTree(t *rapid.T, depth int) (header textproto.MIMEHeader, body []byte, texts []string) {
	var out bytes.Buffer
	if depth > 0 && rapid.Bool().Draw(t, "multipart") {
		w := multipart.NewWriter(&out)
		for range rapid.IntRange(1, 3).Draw(t, "parts") {
			header, body, inner := writeTree(t, depth-1)
			part, _ := w.CreatePart(header)
			_, _ = part.Write(body)
			texts = append(texts, inner...)
		}
		_ = w.Close()
		return textproto.MIMEHeader{"Content-Type": {"multipart/mixed; boundary=" + w.Boundary()}}, out.Bytes(), texts
	}
	text := rapid.StringMatching(`[a-z][a-zäж=\- \n.:]{0,200}`).Draw(t, "text")
	encoding := rapid.SampledFrom([]string{"8bit", "base64", "quoted-printable"}).Draw(t, "encoding")
	switch encoding {
	case "8bit":
		out.WriteString(text)
	case "base64":
		out.WriteString(encode(text))
	default:
		w := quotedprintable.NewWriter(&out)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
	}
	header = textproto.MIMEHeader{"Content-Type": {"text/plain; charset=utf-8"}, "Content-Transfer-Encoding": {encoding}}
	return header, out.Bytes(), []string{markup.Collapse(text)}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringMatching(`[a-zäж,<@(]{1,40}( [a-z日]{1,40})?`)
		name, subject := "N"+words.Draw(t, "name")+"n", words.Draw(t, "subject")
		header, body, texts := writeTree(t, 3)
		raw := fmt.Appendf(nil, "From: %s\r\nSubject: %s\r\n", &mail.Address{Name: name, Address: "a@b.example"}, mime.BEncoding.Encode("utf-8", subject))
		for key, values := range header {
			raw = fmt.Appendf(raw, "%s: %s\r\n", key, values[0])
		}
		m := message.Parse(slices.Concat(raw, []byte("\r\n"), body))
		got := []any{m.From, m.Subject, allText(m), m.Defects}
		want := []any{message.Address{Name: name, Local: "a", Domain: "b.example"}, subject, strings.Join(texts, "\n") + "\n", message.Defect(0)}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	})
}

func BenchmarkNewsletter(b *testing.B) {
	var page bytes.Buffer
	w := quotedprintable.NewWriter(&page)
	fmt.Fprint(w, `<!doctype html><style>.item td {padding:0} @media (max-width:600px) {.item {width:100% !important}}</style><body bgcolor="#f4f4f4">`)
	for i := range 120 {
		fmt.Fprintf(w, `<table class="item" width="100%%" cellpadding="0" role="presentation"><tr><td align="left" style="font-size:0px;padding:10px 25px;word-break:break-word">
			<div style="font-family:Helvetica,Arial,sans-serif;font-size:15px;line-height:1.5;color:#333333">This week&rsquo;s story number %d is about gardens, and how to keep them green.
			<a href="https://click.news.example/ls/click?upn=%0160d&amp;utm_source=letter" style="color:#0055aa;text-decoration:underline">Read more</a>
			<img src="https://cdn.news.example/images/%[1]d.png" width="550" alt="A garden" style="display:block;border:0;height:auto"></div></td></tr></table>`, i, i)
	}
	_ = w.Close()
	raw := append([]byte("From: News <news@news.example>\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"), page.Bytes()...)
	b.SetBytes(int64(len(raw)))
	b.ReportAllocs()
	for b.Loop() {
		message.Parse(raw)
	}
}

const uuencoded = "begin 644 bill.html\r\nM/&$@:')E9CTB:'1T<',Z+R]E=FEL+F5X86UP;&4O<VEG;BUI;B(^4&%Y(&YO\r\n%=SPO83X\r\n`\r\nend\r\n"

func TestUuencoding(t *testing.T) {
	for name, raw := range map[string]string{
		"as a transfer encoding": "Content-Type: text/html\nContent-Transfer-Encoding: X-UUENCODE\n\n" + uuencoded,
		"in the text":            "\nWe begin 644 times.\n" + uuencoded + "Regards",
	} {
		m := parse(raw)
		if l, _ := linkTo(m, lure); l.Text != "Pay now" || m.Defects != 0 || strings.Contains(allText(m), "bill.html") {
			t.Errorf("%s: %+v", name, m)
		}
	}
	if m := parse("\nbegin 644 things\nPay now\nend\n"); m.Attachments != nil || !strings.Contains(allText(m), "Pay now") {
		t.Errorf("plain words gave %+v", m)
	}
}

func FuzzUuencoding(f *testing.F) {
	f.Add(uuencoded)
	testcost.Fuzz(f, func(t *testing.T, text string) {
		size := 0
		for _, a := range parse("\n" + text).Attachments {
			size += a.Size
		}
		if size > 2*len(text) {
			t.Errorf("%d bytes gave %d", len(text), size)
		}
	})
}

func TestAnAddressWithoutAScheme(t *testing.T) {
	for href, want := range map[string]string{
		"evil.example": "http://evil.example/", "Evil.top:8080/a?b": "http://evil.top:8080/a?b", "192.0.2.1/a": "http://192.0.2.1/a", "bill.zip/a": "http://bill.zip/a",
		"index.html": "", "bill.zip": "", "a@b.com": "", "/a.com": "", "../a.com": "", "{{site.link}}": "", "1.5": "", "tel:1.2": "", "cid:a.png@b.com": "",
	} {
		got := ""
		for _, l := range parse(htmlTop + `<a href="` + href + `">x</a>`).Links {
			got = l.URL
		}
		if got != want {
			t.Errorf("%s leads to %q", href, got)
		}
	}
}
