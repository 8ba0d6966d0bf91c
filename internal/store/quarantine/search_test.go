package quarantine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/internal/database"
	"github.com/phishgate/phishgate/internal/store/maillog"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func parse(t testing.TB, query string) quarantine.Query {
	t.Helper()
	values, err := url.ParseQuery(query)
	Must(t, err)
	q, err := quarantine.ParseQuery(values)
	Must(t, err)
	return q
}

func subjects(t *testing.T, db *store.Store, query string) (found []string) {
	t.Helper()
	for summary, err := range db.Quarantine.All(t.Context(), parse(t, query)) {
		Must(t, err)
		found = append(found, summary.Subject)
	}
	return found
}

func logged(t *testing.T, db *store.Store, query string) (found []string) {
	t.Helper()
	values, _ := url.ParseQuery(query)
	q, err := maillog.ParseQuery(values)
	Must(t, err)
	entries, err := db.Log.Entries(t.Context(), q, 100)
	Must(t, err)
	for _, e := range entries {
		found = append(found, e.Subject)
	}
	return found
}

func TestQuarantineAndLogAreSearchedAlike(t *testing.T) {
	const invoice, russian, chinese = "O'Neill: in\u200bvoice 100% due", "ВАШ СЧЁТ заблокирован", "您的账户已被冻结"
	Both(t, func(t *testing.T, options store.Options) {
		db := Open(t, options)
		for day, m := range []*quarantine.Message{
			Message(invoice, "bob@example.com", "Carol@Bücher.example"),
			Message(russian, "jim.bob@example.com"),
			Message(chinese, "bob@example.com.au"),
		} {
			m.Received, m.Verdict.Score = time.Date(2026, 3, 1+day, 12, 0, 0, 0, time.Local), []float64{0.91, 0.95, 0.99}[day]
			m.Verdict.From = fmt.Sprintf("from%d@sender%[1]d.test", day)
			Hold(t, db, m)
			db.Log.Add(maillog.Entry{
				Time: m.Received, Subject: m.Verdict.Subject, Score: m.Verdict.Score, Sender: m.Sender.Address, From: m.Verdict.From,
				Recipients: m.Report().Recipients, Outcome: maillog.Quarantined,
			})
		}
		db.Log.Flush(t.Context())
		searches := map[string][]string{
			"":                     {chinese, russian, invoice},
			"q=INVOI":              {invoice},
			"q=due+o'neill":        {invoice},
			"q=счёт":               {russian},
			"q=账户":                 {chinese},
			"q=from1@sender1.test": {russian},
			"q=FW:+Re:+invoice":    {invoice},
			"q=invoíce":            {invoice},
			"q=іnvоісе":            {invoice},
			"q=carol+bucher":       {invoice},
			"recipient=jim.bob":    {russian},
			"recipient=com.au":     {chinese},
			"recipient=.com.au":    {chinese},
			"recipient=@com.au":    nil,
			"since=2026-03-01&since_time=12:01&until=2026-03-02+12:00": {russian},
			"q=%25":                             nil,
			`q="+OR+1=1+--`:                     nil,
			"recipient=BOB@example.com":         {invoice},
			"recipient=carol@bücher.example":    {invoice},
			"recipient=xn--bcher-kva.example":   {invoice},
			"recipient=example.com":             {russian, invoice},
			"recipient=bob":                     {chinese, invoice},
			"sender=@sender2.test":              {chinese},
			"sender=bounce@parcel-desk.test":    {chinese, russian, invoice},
			"sender=bob@example.com":            nil,
			"since=2026-03-02&until=2026-03-02": {russian},
			"min_score=0,95":                    {chinese, russian},
			"max_score=0.95&recipient=bob":      {invoice},
		}
		check := func() {
			for query, want := range searches {
				Equal(t, "held: "+query, subjects(t, db, query), want)
				Equal(t, "logged: "+query, logged(t, db, query), want)
			}
		}
		check()
		tables := raw(t, options)
		Must(t, tables.Write(t.Context(), search.NewIndex(tables, "messages", "message_terms").Merge))
		Must(t, tables.Write(t.Context(), search.NewIndex(tables, "verdicts", "verdict_terms").Merge))
		for _, probe := range []int{10, 1, 0} {
			db.Quarantine.SetProbe(probe)
			check()
		}
		Equal(t, "by outcome", logged(t, db, "outcome=delivered"), nil)

		rapid.Check(t, func(t *rapid.T) {
			text := rapid.String().Draw(t, "text") + rapid.SampledFrom([]string{"", `"`, "'", `\`, "*", "\x00", "\xff", " AND", ":"}).Draw(t, "end")
			if _, err := db.Quarantine.List(t.Context(), quarantine.Query{Query: search.Query{Text: text, Sender: text}}, 10); err != nil {
				t.Fatal(err)
			}
		})
	})
}

// raw opens the database under a store.
func raw(t *testing.T, options store.Options) *database.DB {
	db, err := database.Open(t.Context(), database.Options{Dir: options.Dir, URL: options.URL})
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db
}

// Their times are shuffled, so the rows whose terms wait come to lie among those in the index.
func TestAnotherProcessFindsEachMessageAtOnce(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		const total = 300
		db, other, tables, start := Open(t, options), Open(t, options), raw(t, options), time.Now()
		other.Quarantine.SetProbe(3)
		newestFirst := make([]record.ID, total)
		for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(total) {
			m := Message(fmt.Sprintf("parcel %dx", n))
			m.Received = start.Add(-time.Duration(n) * time.Second)
			newestFirst[n] = Hold(t, db, m)
			Equal(t, "at once", subjects(t, other, fmt.Sprintf("q=%dx", n)), []string{m.Verdict.Subject})
		}
		rows := func(table string) int {
			size, err := database.One(t.Context(), tables, database.Column[int], "SELECT count(*) FROM "+table)
			Must(t, err)
			return size
		}
		Equal(t, "indexed and waiting", []int{rows("message_terms"), rows("new_message_terms")}, []int{257, 43})
		q := parse(t, "q=parcel")
		for want := range slices.Chunk(newestFirst, 7) {
			page, err := other.Quarantine.IDs(t.Context(), q, 7)
			Must(t, err)
			Equal(t, "page", page, want)
			q.Before = want[len(want)-1]
		}
		_, err := db.Quarantine.Expire(t.Context(), start.Add(time.Second))
		Must(t, err)
		Equal(t, "terms after the expiry", rows("message_terms")+rows("new_message_terms"), 0)
	})
}

func TestBadFiltersNameTheirCause(t *testing.T) {
	for name, value := range map[string]string{"state": "gone", "since": "yesterday", "min_score": "95", "max_score": "NaN", "before": "7", "outcome": "lost", "campaign": "x"} {
		_, heldErr := quarantine.ParseQuery(url.Values{name: {value}})
		_, logErr := maillog.ParseQuery(url.Values{name: {value}})
		if err := errors.Join(heldErr, logErr); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}

func TestCampaignTakesOneRow(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db := Open(t, options)
		var ids []record.ID
		for n, fingerprint := range []uint64{1 << 63, 0, 1 << 63, 0, 1 << 63} {
			m := Message(fmt.Sprint("m", n))
			m.Verdict.Fingerprint = fingerprint
			ids = append(ids, Hold(t, db, m))
		}
		rows := func(state quarantine.State, before record.ID) (rows []string) {
			summaries, err := db.Quarantine.Campaigns(t.Context(), state, before, 10)
			Must(t, err)
			for _, s := range summaries {
				rows = append(rows, fmt.Sprint(s.Subject, "×", s.Alike.Size))
			}
			return rows
		}
		Equal(t, "first page", rows(quarantine.Held, 0), []string{"m4×3", "m3×1", "m1×1"})
		Equal(t, "later page", rows(quarantine.Held, ids[3]), []string{"m1×1"})
		Equal(t, "members", subjects(t, db, fmt.Sprint("campaign=", Get(t, db, ids[0]).Campaign)), []string{"m4", "m2", "m0"})
		Release(t, db, ids[4])
		Must(t, db.Quarantine.Delete(t.Context(), ids[1], "admin"))
		Equal(t, "held", rows(quarantine.Held, 0), []string{"m3×1", "m2×2"})
		Equal(t, "released", rows(quarantine.Released, 0), []string{"m4×1"})
	})
}

func TestStatistics(t *testing.T) {
	Both(t, func(t *testing.T, options store.Options) {
		db, now := Open(t, options), time.Now()
		for _, e := range []maillog.Entry{
			{Score: 0.29, Outcome: maillog.Delivered}, {Score: 0.2905, Outcome: maillog.Delivered},
			{Score: 1, Outcome: maillog.Quarantined}, {Score: 0.29, Outcome: maillog.Deferred}, {Score: 1, Outcome: maillog.Delivered, Extra: true},
		} {
			e.Time = now
			db.Log.Add(e)
		}
		db.Log.Add(maillog.Entry{Time: now.Add(-72 * time.Hour), Score: 0.29, Outcome: maillog.Delivered})
		db.Log.Flush(t.Context())
		Release(t, db, Hold(t, db, Message("honest")))
		got, err := db.Log.Statistics(t.Context(), now.Add(-time.Hour))
		Must(t, err)
		Equal(t, "statistics", got, &maillog.Statistics{
			Quarters: map[int64]map[maillog.Outcome]int{maillog.Quarter(now): {maillog.Delivered: 2, maillog.Quarantined: 1, maillog.Deferred: 1}},
			Scores:   maillog.Histogram{290: 2, 999: 1},
			Released: maillog.Histogram{950: 1},
		})
	})
}

func TestADayBeginsAtMidnightInAnyZone(t *testing.T) {
	db, midnight := Open(t, store.Options{Dir: t.TempDir()}), time.Date(2026, 3, 2, 0, 0, 0, 0, time.FixedZone("Kathmandu", (5*60+45)*60))
	for _, offset := range []time.Duration{-time.Minute, 0} {
		db.Log.Add(maillog.Entry{Time: midnight.Add(offset), Outcome: maillog.Delivered})
	}
	db.Log.Flush(t.Context())
	got, err := db.Log.Statistics(t.Context(), midnight)
	Must(t, err)
	Equal(t, "counted", got.Quarters, map[int64]map[maillog.Outcome]int{maillog.Quarter(midnight): {maillog.Delivered: 1}})
}

func TestImitatedWordsAreFound(t *testing.T) {
	db := Open(t, store.Options{Dir: t.TempDir()})
	all := []string{"PayPaI", "Micr0soft", "Аmаzоn", "𝐍𝐞𝐭𝐟𝐥𝐢𝐱", "Überfällig", "mail"}
	for _, subject := range all {
		Hold(t, db, Message(subject))
	}
	for i, word := range []string{"paypal", "microsoft", "amazon", "netflix", "uberfallig", "mail"} {
		Equal(t, word, subjects(t, db, "q="+word), all[i:i+1])
	}
	Equal(t, "another word", subjects(t, db, "q=mall"), nil)
}
