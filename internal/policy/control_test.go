package policy_test

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/policy/rules"
	"github.com/phishgate/phishgate/internal/testkit/testenv"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

var scanner = sync.OnceValue(func() *filter.Filter {
	f, err := filter.New(filter.Options{})
	if err != nil {
		panic(err)
	}
	return f
})

func policyOf(t testing.TB, text string) policy.Policy {
	t.Helper()
	c, err := config.Parse("", []byte(text))
	if err == nil {
		err = c.LoadFeeds()
	}
	if err != nil {
		t.Fatal(err)
	}
	return c.Policy(policy.Learnt{})
}

func manual(t testing.TB, page string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func tenRules(t testing.TB) string {
	match := regexp.MustCompile("(?s)# Ten examples\n+```yaml\n(.*?)```").FindStringSubmatch(manual(t, "policy.md"))
	if match == nil {
		t.Fatal("policy.md lacks the ten examples")
	}
	return match[1]
}

// arrival is a message and its context. What is left out is ordinary.
type arrival struct {
	from, subject, text, header, to, client string
	file                                    testmail.File
	aligned                                 bool
	history                                 past.Source
}

func (a arrival) build() ([]byte, filter.Context) {
	m := testmail.Mail{From: "Sam Reed <sam@reed-timber.example>", Subject: a.subject, Text: "Hello,\n\n" + a.text + "\n\nSam"}
	if a.from != "" {
		m.From = a.from
	}
	if a.file.Name != "" {
		m.Files = []testmail.File{a.file}
	}
	c := filter.Context{Recipients: strings.Fields(a.to), Authentication: filter.Authentication{Aligned: a.aligned}}
	c.History = a.history
	c.Client, _ = netip.ParseAddr(a.client)
	return append([]byte(a.header), m.Bytes()...), c
}

func (a arrival) decide(t *testing.T, p policy.Policy) *filter.Verdict {
	raw, c := a.build()
	v := scanner().Score(t.Context(), raw, c)
	p.Decide(v, raw, c)
	return v
}

// met returns a history in which Sam first wrote some days ago.
func met(days past.Time) past.Source {
	const start = 20_000 * past.Day
	sam := &past.Record{Received: past.Activity{Count: 2, First: start, Last: start}}
	return &past.Memory{Records: past.Records{past.Address("sam@reed-timber.example"): sam}, Clock: start + days*past.Day}
}

func TestWithoutAHistoryNobodyIsAStranger(t *testing.T) {
	p := policyOf(t, "rules: [{name: a, when: history.domain.received == 0, action: quarantine}]")
	if v := (arrival{}).decide(t, p); v.Findings[0].Code != policy.CodeRuleFailed || policy.RuleOf(v.Findings) != policy.NoRule {
		t.Errorf("%s %q", v.Action, v.Reasons)
	}
}

func qr(url string) testmail.File {
	return testmail.File{Name: "code.png", Data: testmail.PNG(testmail.QR(url, 4))}
}

func TestTheTenDocumentedRules(t *testing.T) {
	const (
		bank   = "We have changed banks. Please use our new account details for all future payments."
		cards  = "Could you buy five gift cards for me and send me the codes on the back?"
		signIn = "Please log in and verify your account to keep your mailbox."
	)
	p := policyOf(t, tenRules(t))
	code := qr("https://portal.example/")
	pairs := map[string][2]arrival{
		"security desk":              {{to: "Security@example.com"}, {to: "kim@example.com"}},
		"phishing drill":             {{client: "198.51.100.7", header: "x-drill: 4\r\n"}, {client: "198.51.100.17", header: "X-Drill: 4\r\n"}},
		"new bank details":           {{text: bank, to: "accounts@example.com"}, {text: "The timber is ready.", to: "accounts@example.com"}},
		"new contact asks for money": {{text: cards, history: met(3)}, {text: cards, history: met(30)}},
		"our bank, unverified":       {{from: "a@Mail.Bank.example"}, {from: "a@mail.bank.example", aligned: true}},
		"risky attachment":           {{file: testmail.File{Name: "Scan.ISO.", Data: []byte("x")}}, {file: testmail.File{Name: "iso.txt", Data: []byte("x")}}},
		"QR code to sign in":         {{text: signIn, file: code}, {text: signIn + " https://portal.example/"}},
		"invoice answered elsewhere": {{subject: "INVOICE 7", header: "Reply-To: a@other.example\r\n"}, {subject: "Invoice 7", header: "Reply-To: a@ap.reed-timber.example\r\n"}},
		"abused endings":             {{text: "https://files.zip/a"}, {text: "https://laptop.example/a.zip"}},
		"our ticket system":          {{from: "a@tickets.example", aligned: true}, {from: "a@tickets.example"}},
	}
	if len(p.Rules) != len(pairs) {
		t.Fatalf("the page has %d rules", len(p.Rules))
	}
	for _, r := range p.Rules {
		for i, a := range pairs[r.Name] {
			v := a.decide(t, p)
			acted := slices.ContainsFunc(v.Findings, func(f filter.Finding) bool {
				return strings.Contains(f.Text, `"`+r.Name+`"`) && f.Weight == r.Score && f.Code != policy.CodeRuleFailed
			})
			if acted != (i == 0) || acted && r.Action != "" && v.Action != r.Action && r.Action != filter.Tag || acted && r.Action == filter.Tag && v.Action == filter.Deliver {
				t.Errorf("%s, message %d: %s %q", r.Name, i, v.Action, v.Reasons)
			}
		}
	}
}

func TestTheManualIsComplete(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[rules.Facts]()) {
		if name := field.Tag.Get("expr"); !regexp.MustCompile("`" + name + "[`(]").MatchString(manual(t, "policy.md")) {
			t.Errorf("policy.md lacks %s", name)
		}
	}
}

func TestWhatComesFirst(t *testing.T) {
	feed := filepath.Join(t.TempDir(), "feed")
	if err := os.WriteFile(feed, []byte("fed.example\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p := policyOf(t, `
thresholds: {tag: 0.5, quarantine: 0.8, reject: 0.99}
recipients: {abuse@: {quarantine: never}}
allow: [friend.test]
block_links: [evil.example]
feeds: [{source: `+feed+`}]
rules:
  - {name: a, when: 'subject contains "tag"', action: tag}
  - {name: b, when: 'recipient == "desk@a.test"', action: deliver}
  - {name: c, when: 'subject contains "hold" or subject contains "add" and score > 0.7', action: quarantine}
  - {name: d, when: 'subject contains "add"', score: 2.2}
  - {name: e, when: 'subject == "fail" and links[0].qr', action: quarantine}`)
	const stranger, friend = "x@other.test", "x@friend.test"
	for _, c := range []struct {
		from, subject string
		score         float64
		has, to, want string
	}{
		{stranger, "tag", 0, "", "user desk", "[tag tag] rule-deliver rule-tag"},
		{stranger, "tag", 0.9, "", "user desk", "[quarantine tag] rule-deliver rule-tag"},
		{stranger, "hold", 0, "", "user desk abuse", "[quarantine deliver tag] rule-quarantine rule-deliver"},
		{stranger, "", 1, "", "user desk", "[quarantine deliver] rule-deliver"},
		{stranger, "add", 0.1, "", "user", "[tag] rule-score"},
		{stranger, "add", 0.25, "", "user", "[quarantine] rule-quarantine rule-score"},
		{stranger, "fail", 0, "", "user", "[deliver] rule-failed"},
		{stranger, "", 0, "https://evil.example/", "user desk abuse", "[quarantine quarantine tag] blocked-link"},
		{stranger, "", 0, "https://fed.example/", "user desk", "[quarantine deliver] rule-deliver feed-link"},
		{stranger, "", 0.001, "listed-link", "user desk", "[tag deliver] rule-deliver listed-link"},
		{stranger, "", 0.1, "listed-client", "user", "[tag] listed-client"},
		{friend, "", 0.9, "listed-client", "user", "[deliver] allowed-sender listed-client"},
		{friend, "", 0.2, "listed-link", "user", "[quarantine] allow-ignored listed-link"},
		{friend, "hold", 0, "", "user", "[quarantine] rule-quarantine allowed-sender"},
		{friend, "", 0, "https://evil.example/", "user", "[quarantine] allow-ignored blocked-link"},
		{friend, "", 0, "https://fed.example/", "user", "[quarantine] allow-ignored feed-link"},
	} {
		v, known := &filter.Verdict{Score: c.score}, filter.Context{Authentication: filter.Authentication{Aligned: true}}
		for name := range strings.FieldsSeq(c.to) {
			known.Recipients = append(known.Recipients, name+"@a.test")
		}
		v.Links = []filter.LinkVerdict{{URL: c.has}}[:min(len(c.has), 1)]
		policy.AddListings(v, []filter.Finding{{Code: c.has, Weight: 3}})
		got := fmt.Sprint(p.Decide(v, []byte("Subject: "+c.subject+"\r\n"+string(from(c.from))), known).Actions)
		for _, f := range v.Findings {
			got += " " + f.Code
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnAllowedSenderIsStillHeldForWhatIsDangerous(t *testing.T) {
	p := policyOf(t, "allow: [reed-timber.example]\nblock_links: [evil.example/pay]")
	const bad = "https://evil.example/pay?u=1"
	file := func(name, text string) testmail.File { return testmail.File{Name: name, Data: []byte(text)} }
	for _, c := range []struct {
		arrival
		code string
	}{
		{arrival{text: "https://eur01.safelinks.protection.outlook.com/?url=" + url.QueryEscape(bad) + "&data=1"}, policy.CodeBlockedLink},
		{arrival{file: qr(bad)}, policy.CodeBlockedLink},
		{arrival{file: testmail.File{Name: "a.pdf", Data: testmail.PDF("Invoice", bad, nil)}}, policy.CodeBlockedLink},
		{arrival{file: testmail.File{Name: "a.docx", Data: testmail.DOCX("Invoice", bad)}}, policy.CodeBlockedLink},
		{arrival{file: file("a.html", `<html><form action="https://collect.example/p"><input type="password"></form></html>`)}, policy.CodeAllowedHeld},
		{arrival{file: file("a.svg", `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`)}, policy.CodeAllowedHeld},
		{arrival{file: file("a.pdf.js", `WScript.Echo(1)`)}, policy.CodeAllowedHeld},
		{arrival{text: "Verify your account now at https://evil.example/other"}, policy.CodeAllowed},
	} {
		c.aligned = true
		v := c.decide(t, p)
		held := c.code != policy.CodeAllowed
		if !slices.ContainsFunc(v.Findings, func(f filter.Finding) bool { return f.Code == c.code }) ||
			(v.Action == filter.Quarantine) != held || (policy.RuleOf(v.Findings) == policy.Block) != held {
			t.Errorf("%s%s: %s %q", c.text, c.file.Name, v.Action, v.Reasons)
		}
	}
}

func TestLesserDangersLeaveAnAllowedSenderToTheScore(t *testing.T) {
	p := policyOf(t, "allow: [friend.test]")
	for code, strength := range map[string]float64{"password-form": 0.5, "attached-redirect": 1, "device-code": 1, "consent-link": 1, "wasteful-attachment": 1, "new-account": 0.8} {
		if _, err := rules.Compile(rules.Source{Name: "known", When: `signals["` + code + `"] > 0`, Score: 1}, nil); err != nil {
			t.Error(err)
		}
		for score, want := range map[float64]filter.Action{0: filter.Deliver, 1: filter.Quarantine} {
			v := &filter.Verdict{Score: score, Features: &filter.Features{Signals: map[string]float64{code: strength}}}
			if p.Decide(v, from("x@friend.test"), filter.Context{Authentication: filter.Authentication{Aligned: true}}); v.Action != want {
				t.Errorf("%s at %v: %s %q", code, score, v.Action, v.Reasons)
			}
		}
	}
}

func BenchmarkRules(b *testing.B) {
	raw, c := arrival{history: met(30), subject: "Minutes", text: "https://a.example/1 https://b.example/2 https://c.example/3", to: "kim@example.com", client: "192.0.2.1"}.build()
	scored := scanner().Score(b.Context(), raw, c)
	for _, n := range []int{0, 10, 100} {
		p := policyOf(b, tenRules(b))
		p.Rules = slices.Repeat(p.Rules, n/len(p.Rules))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				v := *scored
				p.Decide(&v, raw, c)
			}
		})
	}
}

func TestRulesMatchTextThatLooksTheSame(t *testing.T) {
	spellings := []string{"\u00dcber weisung", "U\u0308ber weisung", "\u00dcber\u00a0weisung"}
	for _, written := range spellings {
		p := policyOf(t, `rules: [{name: a, when: 'subject == "`+written+`"', action: quarantine}]`)
		for _, subject := range spellings {
			raw, known := arrival{subject: subject}.build()
			v := scanner().Score(t.Context(), raw, known)
			if p.Decide(v, raw, known); v.Action != filter.Quarantine {
				t.Errorf("%+q does not match %+q", written, subject)
			}
		}
	}
}
