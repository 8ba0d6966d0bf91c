package history_test

import (
	"slices"
	"testing"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/history"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

var site = history.Site{Config: &config.Config{Domains: []string{"example.com"}}}

const (
	alice   = "From: Alice Moreau <alice@example.com>\n"
	martha  = "m.quill@fennwick.test"
	outside = "Received: from x.test (x.test [203.0.113.9]) by mx.example.com; Tue, 3 Mar 2026 09:00:00 +0000\n"
)

func TestOnlyAPersonsOwnMailShowsTrust(t *testing.T) {
	type taught struct{ written, trusted bool }
	for header, want := range map[string]taught{
		alice:                          {true, true},
		alice + "Auto-Submitted: no\n": {true, true},
		alice + "In-Reply-To: <1@fennwick.test>\n": {written: true},
		alice + "Subject: AW: Angebot\n":           {written: true},
		alice + "Subject: [Desk #4711] Printer\n":  {written: true},
		alice + "Subject: We got your enquiry\n":   {written: true},
		"From: support@example.com\n":              {written: true},
		alice + "Auto-Submitted: auto-replied\n":   {},
		alice + "Subject: Out of Office\n":         {},
		alice + "Precedence: bulk\n":               {},
		alice + "X-Mailer: PHPMailer 6\n":          {},
		"From: no-reply@example.com\n":             {},
		"From: Forwarded <x@elsewhere.test>\n":     {},
	} {
		var got taught
		if r := site.Sent([]byte(header+"\n"), "alice@example.com", []string{"M.Quill@Fennwick.test"}, 9*past.Day)[past.Address(martha)]; r != nil {
			got = taught{r.Written.Count == 1, r.Trusted()}
		}
		if got != want {
			t.Errorf("%q teaches %+v", header, got)
		}
	}
	if bounce := site.Sent([]byte(alice+"Message-ID: <1@example.com>\n\n"), "", []string{martha}, 9*past.Day); len(bounce) != 1 || bounce[past.Sent("1@example.com")] == nil {
		t.Errorf("a bounce teaches %v", bounce)
	}
}

func TestWhatStoredMailIsTrustedFor(t *testing.T) {
	const results, from = "Authentication-Results: mx.example.com; ", "From: " + martha + "\n"
	type taught struct{ address, route bool }
	for header, want := range map[string]taught{
		"": {address: true},
		results + "spf=pass (ip; ok) smtp.mailfrom=a@mail.fennwick.test\n":                       {address: true},
		results + "spf=none\n" + results + "dkim=pass\n header.d=fennwick.test\n":                {address: true},
		"Authentication-Results: dmarc=pass action=none header.from=fennwick.test\n":             {address: true},
		results + "dkim=pass header.d=mailer.test; dmarc=fail header.from=fennwick.test\n":       {route: true},
		"DKIM-Signature: v=1; d=mailer.test; s=a\n":                                              {true, true},
		results + "spf=fail\nAuthentication-Results: x.test; dkim=pass header.d=fennwick.test\n": {},
	} {
		lesson := site.Stored([]byte(outside+header+from+"\nAuthentication-Results: in the body\n"), "inbox").Kept(&past.Traits{From: martha})
		if got := (taught{lesson[past.Address(martha)] != nil, lesson[past.Route(martha, "mailer.test")] != nil}); got != want {
			t.Errorf("%q teaches %+v", header, got)
		}
	}
}

func TestAForgeryInTheInboxIsNotSentMail(t *testing.T) {
	own := func(raw, path string) bool { return site.Stored([]byte(raw+"\n"), path).Own }
	if got := []bool{own(alice, "all.mbox"), own("\ufeff"+alice, "a.eml"), own(outside+alice, "Maildir/.Sent/cur/1"), own(outside+alice, "Maildir/cur/1")}; !slices.Equal(got, []bool{true, true, true, false}) {
		t.Errorf("own: %v", got)
	}
}

func TestDraftsAndDeletedMailAreLeftOut(t *testing.T) {
	for path, want := range map[string]bool{
		"Maildir/.Drafts/cur/1:2,S": true, "mail/Drafts": true, "Maildir/.Entw&APw-rfe/new/1": true, "Maildir/cur/1:2,DS": true, "Maildir/cur/1:2,STa": true,
		"Maildir/cur/1.HOST,S=9:2,RSdt": false, "drafts/Maildir/.Sent/cur/1:2,S": false, "Maildir/.Draftsmen/cur/1": false,
	} {
		if got := site.Stored([]byte(alice+"\n"), path).Flagged; got != want {
			t.Errorf("%s is left out: %v", path, got)
		}
	}
}

func TestOnlyCleanVerifiedMailCounts(t *testing.T) {
	counts := func(verified bool, action filter.Action, score float64) bool {
		v := &filter.Verdict{Action: action, Score: score, Traits: &past.Traits{From: martha, Accounts: []string{"sealed"}}}
		r := history.Judged(past.Arrival{At: past.Day, Verified: verified}, v, 0.5)[past.Address(martha)]
		return r != nil && r.Received.Count > 0
	}
	got := []bool{counts(true, filter.Deliver, 0.1), counts(false, filter.Deliver, 0.1), counts(true, filter.Tag, 0.6), counts(true, filter.Deliver, 0.99)}
	if !slices.Equal(got, []bool{true, false, false, false}) {
		t.Errorf("clean, unverified, tagged and allowed mail count: %v", got)
	}
}

func FuzzStored(f *testing.F) {
	f.Add(outside + "Authentication-Results: mx.example.com; spf=pass (a (b)) smtp.mailfrom=a@x.test; dkim=pass header.d=x.test; dmarc=pass header.from=x.test\n" +
		"From: X <a@x.test>\nMessage-ID: <1@x.test>\n\n")
	f.Add("Return-Path: <a@x.test>\nDKIM-Signature: v=1; d=x.test\nDate: 3 Mar 2026 09:00 +0100\nFrom: a@x.test\n\n")
	f.Add("Received: from pc ([10.0.0.2]) by mx.example.com with ESMTPSA id 1\n" + alice + "To: M <" + martha + ">\nSubject: Re: a\nReferences: <1@x.test>\n\n")
	testcost.Fuzz(f, func(t *testing.T, raw string) {
		m := site.Stored([]byte(raw), "cur/1")
		if m.Authentication.Aligned && m.Authentication.Failed || slices.ContainsFunc(m.Via, func(via string) bool { return !envelope.IsDomain(via) }) {
			t.Errorf("got %+v by way of %q", m.Authentication, m.Via)
		}
		for _, record := range m.Sent() {
			if _, err := past.Decode(record.Encode()); err != nil {
				t.Errorf("%+v does not read back: %v", record, err)
			}
		}
	})
}
