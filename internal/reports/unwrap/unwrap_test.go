package unwrap_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/reports/unwrap"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

const (
	text      = "Note: your parcel waits.\nPay the fee at https://fee.parcel.test/pay\n"
	signature = "Is this real?\nAlice, https://intranet.example.com/alice\n\n"
	wanted    = `Parcel Desk <desk@parcel.test> "Your parcel" [fee.parcel.test]`
)

var lure = testmail.Mail{From: "Parcel Desk <desk@parcel.test>", Subject: "Your parcel", Text: text}

func open(m testmail.Mail) unwrap.Report {
	m.From, m.Subject = "Alice <alice@example.com>", "FW: Your parcel"
	return unwrap.Open(m.Bytes(), []string{"example.com"})
}

func describe(r unwrap.Report) string {
	var all []string
	for _, m := range r.Messages {
		parsed := message.Parse(m.Raw)
		var hosts []string
		for _, l := range parsed.Links {
			hosts = append(hosts, l.Host)
		}
		for _, a := range parsed.Attachments {
			hosts = append(hosts, a.Name)
		}
		all = append(all, fmt.Sprintf("%s: %s <%s> %q %v", m.Form, parsed.From.Name, parsed.From, parsed.Subject, hosts))
	}
	return strings.Join(all, "; ")
}

var quotes = map[string]string{
	"Outlook":     "-----Original Message-----\nFrom: Parcel Desk <desk@parcel.test>\nSent: 2 January 2027 09:14\nTo: Alice\nSubject: Your parcel\n\n" + text,
	"old Outlook": "________________________________\nFrom: Parcel Desk [mailto:desk@parcel.test]\nSent: Monday\nTo: a@example.com; Lee,\nDana\nSubject: Your parcel\n\n" + text,
	"Gmail":       "---------- Forwarded message ---------\nFrom: Parcel Desk <\ndesk@parcel.test>\nDate: Sat, 2 Jan 2027 at 09:14\nSubject: Your parcel\nTo: <alice@example.com>\n\n" + text,
	"Thunderbird": "-------- Forwarded Message --------\nSubject: \tYour parcel\nDate: \tSat, 2 Jan 2027\nFrom: \tParcel Desk <desk@parcel.test>\nTo: \talice@example.com\n\n" + text,
	"Apple Mail":  "> Begin forwarded message:\n>\n> From: \"Parcel Desk\" <desk@parcel.test>\n> Subject: Your parcel\n> Date: 2 January 2027\n>\n> " + text,
	"stars":       "*From:* Parcel Desk <desk@parcel.test<mailto:desk@parcel.test>>\n*Subject:* Your parcel\n" + text,
	"German":      "Von: Parcel Desk <desk@parcel.test>\nGesendet: Samstag\nAn: Alice\nBetreff: Your parcel\n\n" + text,
	"French":      "De\u00a0: Parcel Desk <desk@parcel.test>\nEnvoyé\u00a0: samedi\nÀ\u00a0: Alice\nObjet\u00a0: Your parcel\n\n" + text,
	"Chinese":     "发件人：Parcel Desk <desk@parcel.test>\n主题：Your parcel\n\n" + text,
	"handed on":   "From: Bob <bob@example.com>\nSubject: Fwd: Your parcel\n\nOdd, see https://wiki.example.com/\nFrom: Parcel Desk <desk@parcel.test>\nSubject: Your parcel\n\n" + text,
}

func TestInlineForwards(t *testing.T) {
	for client, quote := range quotes {
		r := open(testmail.Mail{Text: signature + quote})
		if got := describe(r); got != "inline: "+wanted || r.Comment != "Is this real? Alice, https://intranet.example.com/alice" || r.Reporter != "alice@example.com" {
			t.Errorf("%s: %s, from %s, who wrote %q", client, got, r.Reporter, r.Comment)
		}
		if body := message.Parse(r.Messages[0].Raw).Bodies[0].Text; !strings.HasPrefix(body, "Note: your parcel") {
			t.Errorf("%s: the text is %q", client, body)
		}
	}
}

func TestForms(t *testing.T) {
	attached := testmail.File{Name: "x.eml", Type: "message/rfc822", Data: lure.Bytes()}
	outlook := testmail.Outlook{Name: "Parcel Desk", Address: "desk@parcel.test", Subject: "Your parcel", Text: text}
	decoy := testmail.File{Name: "decoy.eml", Data: testmail.Mail{From: "a@shop.test", Subject: "Receipt", Text: "Thanks"}.Bytes()}
	files := func(files ...testmail.File) testmail.Mail { return testmail.Mail{Text: signature, Files: files} }
	for name, c := range map[string]struct {
		report testmail.Mail
		want   string
	}{
		"attached":           {files(attached), "attached: " + wanted},
		"as a file":          {files(testmail.File{Name: "x.eml", Data: lure.Bytes()}), "attached: " + wanted},
		"msg":                {files(testmail.File{Name: "x.msg", Data: outlook.MSG()}), "attached: " + wanted},
		"winmail.dat":        {files(testmail.File{Name: "winmail.dat", Data: testmail.Outlook{Text: "See", Files: []testmail.File{{Data: outlook.TNEF()}}}.TNEF()}), "attached: " + wanted},
		"two":                {files(attached, decoy), "attached: " + wanted + `; attached:  <a@shop.test> "Receipt" []`},
		"quoted and whole":   {testmail.Mail{Text: quotes["Outlook"], Files: []testmail.File{attached}}, "attached: " + wanted},
		"lure with a decoy":  {testmail.Mail{Text: quotes["Outlook"], Files: []testmail.File{decoy}}, "inline: " + wanted + `; attached:  <a@shop.test> "Receipt" []`},
		"inline with a file": {testmail.Mail{Text: quotes["Gmail"], Files: []testmail.File{{Name: "fee.bin", Data: []byte{0, 1}}}}, "inline: " + strings.Replace(wanted, "]", " fee.bin]", 1)},
		"a reply":            {testmail.Mail{Text: "Odd\nOn 2 Jan 2027, Desk <desk@parcel.test> wrote:\n> " + text}, "inline: " + strings.TrimPrefix(wanted, "Parcel Desk")},
		"a note":             {testmail.Mail{Text: "From: a text message I got https://fee.parcel.test/pay"}, `note:  <> "FW: Your parcel" [fee.parcel.test]`},
		"HTML": {testmail.Mail{HTML: `<p>Odd <a href="https://social.test/alice"><img src=x></a></p><hr><div><b>From:</b> Parcel Desk &lt;<a href="mailto:desk@parcel.test">desk@parcel.test</a>&gt;<br>
			<b>Sent:</b> Saturday<br><b>Subject:</b> Your
			parcel</div><p><a href="https://fee.parcel.test/pay">Pay</a></p>`}, "inline: " + wanted},
		"HTML table": {testmail.Mail{HTML: `<a href="https://social.test/alice">Alice</a><div>-------- Forwarded Message --------<table><tr><th>Subject: </th><td>Your parcel</td></tr>
			<tr><th>From: </th><td>Parcel Desk &lt;desk@parcel.test&gt;</td></tr></table><br><a href="https://fee.parcel.test/pay">Pay</a></div>`}, "inline: " + wanted},
	} {
		if got := describe(open(c.report)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	r := unwrap.Open(append([]byte("Resent-From: Bob <bob@example.com>\r\n"), lure.Bytes()...), nil)
	if got := describe(r); got != "attached: "+wanted || r.Reporter != "bob@example.com" {
		t.Errorf("redirected: %s, by %s", got, r.Reporter)
	}
}

func alwaysYieldsAMessage(t *testing.T, body string) {
	r := open(testmail.Mail{Text: body, HTML: strings.ReplaceAll(body, "\n", "<br>")})
	if len(r.Messages) == 0 || len(r.Messages[0].Raw) == 0 {
		t.Fatalf("no message for %q", body)
	}
	for _, field := range message.Headers(r.Messages[0].Raw) {
		if r.Messages[0].Form != unwrap.Attached && !strings.Contains("from subject content-type mime-version", strings.ToLower(field.Name)) {
			t.Fatalf("%q adds the field %s", body, field.Name)
		}
	}
}

func TestShuffledQuotes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := strings.Split(quotes["Thunderbird"]+quotes["stars"]+quotes["handed on"]+"From: a\rBcc: x@y\nFrom:\nSubject:\nFrom: \"<@>\nFrom: é\x00@é", "\n")
	for range 300 {
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		alwaysYieldsAMessage(t, strings.Join(lines[:random.IntN(len(lines))], "\n"))
	}
}

func TestHugeQuotedHeadersCostLittle(t *testing.T) {
	for _, body := range []string{
		strings.Repeat("-\nFrom: Parcel Desk <", 50_000),
		"From: Desk\n" + strings.Repeat(" a@b", 60_000) + " desk@parcel.test\nSubject: x\n",
		"From: " + strings.Repeat("Desk<b>", 30_000) + " desk@parcel.test\nSubject: x\n",
	} {
		testcost.For(len(body)).Check(t, func() { alwaysYieldsAMessage(t, body) })
	}
}

func FuzzOpen(f *testing.F) {
	for _, quote := range quotes {
		f.Add(quote)
	}
	testcost.Fuzz(f, alwaysYieldsAMessage)
}
