package filter_test

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
	"github.com/phishgate/phishgate/model"
)

func TestEveryDetectorThresholdActs(t *testing.T) {
	f := embedded(t)
	m := lure(lureText + anchor(badLink, "Verify"))
	m.Files = []testmail.File{{Name: "form.html", Data: []byte(`<html><form action="` + badLink + `"><input type="password"></form></html>`)}}
	e := f.Examine(t.Context(), m.Bytes())
	for reason, set := range map[string]func(*filter.Thresholds, float64){
		"phishing keywords":   func(t *filter.Thresholds, v float64) { t.Keywords = v },
		"its meaning":         func(t *filter.Thresholds, v float64) { t.Semantic = v },
		"reads like phishing": func(t *filter.Thresholds, v float64) { t.Text = v },
		"looks like phish":    func(t *filter.Thresholds, v float64) { t.URL = v },
		"a phishing page":     func(t *filter.Thresholds, v float64) { t.Page = v },
	} {
		low, high := filter.DefaultThresholds(), filter.DefaultThresholds()
		set(&low, 0.001)
		set(&high, 1)
		strict, lax := f.Judge(e, low, filter.Context{}), f.Judge(e, high, filter.Context{})
		if strict.Score <= lax.Score || !says(strict, reason) || says(lax, reason) || strict.Features.Scores != lax.Features.Scores {
			t.Errorf("%s: %v for %q at a low threshold, %v for %q at a high one", reason, strict.Score, strict.Reasons, lax.Score, lax.Reasons)
		}
	}
}

func TestADetectorThatIsOffHasNoEffect(t *testing.T) {
	f := embedded(t)
	for _, d := range filter.AllDetectors() {
		thresholds := filter.DefaultThresholds()
		*d.Threshold(&thresholds) = math.Inf(1)
		low := f.Judge(f.Examine(t.Context(), lure(lureText+anchor(badLink, "Verify")).Bytes()), thresholds, filter.Context{}).Features
		high := *low
		*d.Score(&low.Scores), *d.Score(&high.Scores) = 0, 1
		if d.Name == "text" {
			low.Formal, low.Scam, high.Formal, high.Scam = 0, 0, 1, 1
		}
		if f.Weigh(low, thresholds) != f.Weigh(&high, thresholds) {
			t.Errorf("%s is off, and still moves the score from %v to %v", d.Name, f.Weigh(low, thresholds), f.Weigh(&high, thresholds))
		}
		// Off is neither a charge nor a credit: the score is that of a detector that found nothing.
		if on := f.Weigh(low, filter.DefaultThresholds()); math.Abs(on-f.Weigh(low, thresholds)) > 1e-3 {
			t.Errorf("%s gives %v when it finds nothing, and %v when off", d.Name, on, f.Weigh(low, thresholds))
		}
	}

	// Nor does the URL network act through the signals.
	thresholds := filter.DefaultThresholds()
	thresholds.URL = math.Inf(1)
	score := func(target string) float64 {
		m := testmail.Mail{From: "Netflix <info@netflix.com>", HTML: lureText + anchor("https://www.netflix.com/", "Home") + anchor(target, "Verify")}
		return f.Judge(f.Examine(t.Context(), m.Bytes()), thresholds, filter.Context{}).Score
	}
	if bad, plain := score(badLink), score("https://www.hollowbrook-seeds.com/"); bad != plain {
		t.Errorf("with the url detector off, a bad link scores %v and a plain one %v", bad, plain)
	}
}

func TestEachReasonHasItsCodeAndWeight(t *testing.T) {
	f := embedded(t)
	v := check(t, testmail.Mail{From: "Netflix <info@member-notice.net>", HTML: lureText + anchor("https://bit.ly/3xQz81P", "Verify")})
	if f.Weigh(v.Features, f.Thresholds()) != v.Score || len(v.Findings) != len(v.Reasons) {
		t.Fatalf("%+v", v)
	}
	i := slices.IndexFunc(v.Findings, func(f filter.Finding) bool { return f.Code == "brand-in-name" })
	if i < 0 || v.Findings[i].Text != v.Reasons[i] {
		t.Fatalf("%+v", v.Findings)
	}
	logit := func(p float64) float64 { return math.Log(p / (1 - p)) }
	delete(v.Features.Signals, "brand-in-name")
	if added := logit(v.Score) - logit(f.Weigh(v.Features, f.Thresholds())); math.Abs(added-v.Findings[i].Weight) > 1e-6 {
		t.Errorf("the reason added %v, and says %v", added, v.Findings[i].Weight)
	}
}

func TestDefaultThresholdsAreThoseOfTheEmbeddedModels(t *testing.T) {
	tuned, defaults := embedded(t).TunedThresholds(), filter.DefaultThresholds()
	if math.Abs(tuned.Keywords-defaults.Keywords) > 0.001 || math.Abs(tuned.Semantic-defaults.Semantic) > 0.001 {
		t.Errorf("tuned %+v, defaults %+v", tuned, defaults)
	}
}

func TestAuthentication(t *testing.T) {
	f := embedded(t)
	judge := func(m testmail.Mail, auth filter.Authentication) *filter.Verdict {
		return f.Check(t.Context(), m.Bytes(), auth)
	}
	brand := testmail.Mail{From: "PayPal <service@paypal.com>", Subject: "Account limited", HTML: lureText + anchor("https://www.paypal.com/signin", "Sign in")}
	var scores []float64
	for _, auth := range []filter.Authentication{{Aligned: true}, {}, {Failed: true}, {Forged: true}} {
		scores = append(scores, judge(brand, auth).Score)
	}
	if !slices.IsSorted(scores) || len(slices.Compact(scores)) != 4 {
		t.Errorf("aligned, unknown, failed and forged score %v", scores)
	}
	delivered(t, judge(brand, filter.Authentication{Aligned: true}))
	flagged(t, judge(brand, filter.Authentication{Forged: true}), "DMARC policy of paypal.com")

	own := lure(lureText + anchor(badLink, "Verify"))
	if judge(own, filter.Authentication{Aligned: true}).Score != judge(own, filter.Authentication{}).Score {
		t.Error("a phisher gains by authenticating his own domain")
	}
	boss := testmail.Mail{From: "Ingrid Okafor <ingrid@brightwater-labs.com>", Subject: "Quick one", Text: "I need you to pay a supplier today. Are you at your desk?"}
	flagged(t, judge(boss, filter.Authentication{Forged: true}), "your own domain from outside")
	// A mailing list breaks the signature of a discussion, and that alone must not flag it.
	list := testmail.Mail{From: "Sam Reed <sam@reed-timber.co.uk>", Subject: "Re: [joinery] glue", Text: "I tried that last year and the joint held, thanks."}
	delivered(t, judge(list, filter.Authentication{Failed: true}))
}

type followerFunc func(link.Link) (link.Link, []byte, error)

func (f followerFunc) Follow(_ context.Context, l link.Link) (link.Link, []byte, error) { return f(l) }

func TestAFollowedLinkIsJudgedWhereItLands(t *testing.T) {
	landing, _ := link.Parse(badLink)
	for name, c := range map[string]struct {
		follow followerFunc
		lands  bool
	}{
		"redirect": {func(link.Link) (link.Link, []byte, error) {
			return landing, []byte(`<title>Outlook</title>Sign in<form method="post" action="next.php"><input type="password"></form>`), nil
		}, true},
		"site down": {func(link.Link) (link.Link, []byte, error) { return link.Link{}, nil, errors.New("refused") }, false},
	} {
		f, err := filter.New(filter.Options{Follow: c.follow})
		if err != nil {
			t.Fatal(err)
		}
		v := f.Check(t.Context(), lure(lureText+anchor("https://bit.ly/3xQz81P", "Verify")).Bytes(), filter.Authentication{})
		if v.Unscanned != "" || says(v, "reached from bit.ly") != c.lands || v.Detectors.Page > 0 != c.lands {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestAScanCutShortIsNeverClean(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	flagged(t, embedded(t).Check(ctx, newsletter("").Bytes(), filter.Authentication{}), "not fully scanned")

	f, err := filter.New(filter.Options{Follow: followerFunc(func(link.Link) (link.Link, []byte, error) { panic("broken") })})
	if err != nil {
		t.Fatal(err)
	}
	flagged(t, f.Check(t.Context(), newsletter(anchor("https://bit.ly/3xQz81P", "Map")).Bytes(), filter.Authentication{}), "link follower failed")
	if v := f.Check(t.Context(), lure(lureText+anchor(badLink, "Verify")).Bytes(), filter.Authentication{}); v.Action != filter.Quarantine {
		t.Errorf("what was scored before the fault no longer holds the message: %+v", v)
	}
}

func TestAMessagePastALimitIsHeld(t *testing.T) {
	raw := strings.Repeat("Content-Type: message/rfc822\r\n\r\n", 2000)
	if v := embedded(t).Check(t.Context(), []byte(raw), filter.Authentication{}); v.Action != filter.Quarantine || !says(v, "structural limit") {
		t.Errorf("%s for %q", v.Action, v.Reasons)
	}
}

func TestURLs(t *testing.T) {
	got := embedded(t).URLs([]string{
		badLink, "en.wikipedia.org/wiki/Leek", "https://u81.ct.sendgrid.net/ls/click?upn=Zm9v", "two words",
		"https://www.google.com/url?q=" + badLink, "http://192.168.1.1/login.php",
	})
	for i, want := range []string{"phishing", "benign", "benign", "", "phishing", "benign"} {
		if v := got[i]; v.Class != want || v.Score >= 0.5 != (want == "phishing") || v.Error != "" != (want == "") {
			t.Errorf("%+v, want class %q", v, want)
		}
	}
}

func TestWordsAreSpelledAsInTheMessage(t *testing.T) {
	const text = "Ihr Konto wurde gesperrt. Bestätigen Sie sofort Ihre Daten, sonst wird es gelöscht."
	words := embedded(t).Words(testmail.Mail{From: "a@b.example", Text: text}.Bytes())
	if len(words) == 0 || words[0].Weight != 1 {
		t.Fatalf("got %v", words)
	}
	for _, w := range words {
		if !strings.Contains(strings.ToLower(text), w.Text) || w.Weight <= 0 || w.Weight > 1 {
			t.Errorf("%+v", w)
		}
	}
}

func TestACampaignSharesAFingerprint(t *testing.T) {
	one, other := check(t, lure(lureText+" Case 4411.")), check(t, lure(lureText+" Case 9032."))
	if one.Fingerprint != other.Fingerprint || one.Fingerprint == check(t, newsletter("")).Fingerprint {
		t.Error("fingerprints do not follow the wording")
	}
}

func TestADamagedModelIsNamed(t *testing.T) {
	files, err := model.Load("")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if _, err := filter.New(filter.Options{ModelDir: dir}); !errors.Is(err, model.ErrNone) {
		t.Errorf("an empty folder gives %v", err)
	}
	damaged := slices.Clone(files.Bytes("url"))
	damaged[len(damaged)/2]++
	if err := os.WriteFile(model.Path(dir, "url"), damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := filter.New(filter.Options{ModelDir: dir}); err == nil || !strings.Contains(err.Error(), "url.safetensors: wrong checksum") {
		t.Errorf("a damaged file gives %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(lure(lureText + anchor(badLink, "www.paypal.com")).Bytes())
	f.Add([]byte("From: \"a@b.c via é\" <x@xn--.>\r\nReply-To: @\r\nSubject: ᴀᴀ x@y.de\r\n\r\nhttp://[::1]/ http://a@1.2.3.4"))
	f.Add([]byte("Content-Type: text/plain; charset=utf-8\r\n\r\n˜ a spacing accent folds to a space ˜"))
	embedded(f) // loading the models is no part of an input's cost
	testcost.Fuzz(f, func(t *testing.T, raw []byte) {
		if v := embedded(t).Check(t.Context(), raw, filter.Authentication{}); v.Unscanned != "" || !(v.Score >= 0 && v.Score <= 1) {
			t.Errorf("%+v", v)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	for name, m := range map[string]testmail.Mail{
		"lure": lure(lureText + anchor(badLink, "Verify")), "newsletter": newsletter(strings.Repeat(newsText, 50) + honestLinks(120)),
	} {
		b.Run(name, func(b *testing.B) {
			f, raw := embedded(b), m.Bytes()
			for b.Loop() {
				f.Check(b.Context(), raw, filter.Authentication{})
			}
		})
	}
}
