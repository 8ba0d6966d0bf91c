package feeds

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fromFile(t testing.TB, text string) (*Feed, error) {
	path := filepath.Join(t.TempDir(), "feed")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	f := New([]Source{{Source: path}})[0]
	return f, f.Load("")
}

func lists(t *testing.T, f *Feed, want bool, urls string) {
	t.Helper()
	hosts, err := filter.NewHosts(filter.Options{})
	must(t, err)
	for url := range strings.FieldsSeq(urls) {
		if l, ok := link.Parse(url); !ok || (Feeds{f}.Match(l, hosts) != "") != want {
			t.Errorf("%s is listed: want %v", url, want)
		}
	}
}

func TestForms(t *testing.T) {
	const plain = "https://one.example/a,b\nhttp://203.0.113.9:8080/i\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, plain)
	must(t, w.Close())
	for name, text := range map[string]string{
		"OpenPhish": plain,
		"URLhaus CSV": "########\r\n# Database dump (CSV) #\r\n# Terms: https://tracker.example/api/ #\r\n#\r\n" +
			"# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter\r\n" +
			`"2","2027-01-01 10:00:00","https://one.example/a,b","online","","malware_download","elf,arm","https://tracker.example/url/2/","kim"` + "\r\n" +
			`"1","2027-01-01 09:00:00","http://203.0.113.9:8080/i","offline","","malware_download","None","https://tracker.example/url/1/","kim"` + "\r\n",
		"PhishTank": "phish_id,url,phish_detail_url,submission_time,verified,verification_time,online,target\n" +
			`2,"https://one.example/a,b",http://tracker.example/d.php?id=2,2027-01-01T10:00:00+00:00,yes,2027-01-01T11:00:00+00:00,yes,"Bank, Inc` + "\n" +
			"1,http://203.0.113.9:8080/i,http://tracker.example/d.php?id=1,2027-01-01T10:00:00+00:00,yes,2027-01-01T11:00:00+00:00,yes,Other\n",
		"hosts file":    "# hosts\n127.0.0.1\tone.example\n0.0.0.0 203.0.113.9 # too\n",
		"two on a line": ":: one.example 203.0.113.9 # not tracker.example\n",
		"spreadsheet":   "\ufeffBad links;;\r\n;;\r\nHost;Seen; URL \r\ntracker.example;today;https://one.example/a,b\r\n;;\r\nx;today;hxxp://203.0.113[.]9/i",
		"old Mac":       strings.ReplaceAll(plain, "\n", "\r"),
		"gzip":          packed.String(),
		"zip":           string(testmail.ZIP(testmail.File{Name: "csv.txt", Data: []byte(plain)})),
	} {
		t.Run(name, func(t *testing.T) {
			f, err := fromFile(t, text)
			must(t, err)
			if s := f.Status(); s.Entries != 2 || s.Skipped != 0 {
				t.Errorf("%+v", s)
			}
			lists(t, f, true, "https://one.example/a,b http://203.0.113.9:8080/i")
			lists(t, f, false, "https://tracker.example/url/2/ https://two.example/")
		})
	}
	for _, text := range []string{"<html>\n<p>Too many requests</p>\n", `[{"url":"http://a.example/"}]`, "7,http://a.example/\n", packed.String()[:30],
		"Link;Seen\nhttp://a.example/x;today\nhttp://b.example/x;today\nhttp://c.example/x;today\n"} {
		if _, err := fromFile(t, text); err == nil {
			t.Errorf("%q is taken for a feed", text)
		}
	}
}

func TestWhatAnEntryCovers(t *testing.T) {
	f, err := fromFile(t, `evil.example
https://shop.example/wp/pay
https://sites.google.com/view/pay-portal
https://bit.ly/3xYz
https://www.youtube.com/watch
https://forum.example/go?id=7
google.com
https://www.paypal.com/
https://docs.google.com/forms/
github.io`)
	must(t, err)
	lists(t, f, true, `http://a.evil.example/x http://www.shop.example/wp/pay?u=kim#x https://shop.example/wp/pay/2.php
		https://sites.google.com/view/pay-portal/home?x https://bit.ly/3xYz?u https://forum.example/go?id=7`)
	lists(t, f, false, `https://shop.example/ https://shop.example/wp/payroll https://sites.google.com/view/choir https://bit.ly/3xYz1
		https://www.youtube.com/watch?v=1 https://forum.example/go?id=8 https://www.google.com/ https://www.paypal.com/
		https://docs.google.com/forms/d/e/1/viewform https://kim.github.io/`)
}

func TestAChangedFileIsReadAgain(t *testing.T) {
	f, err := fromFile(t, "one.example\n")
	must(t, err)
	for _, bad := range []string{"", "<html>\n"} {
		must(t, os.WriteFile(f.path, []byte(bad), 0o600))
		for range 2 {
			if f.Update(t.Context(), nil) == nil {
				t.Errorf("%q is taken", bad)
			}
		}
		lists(t, f, true, "http://one.example")
	}
	must(t, os.WriteFile(f.path, []byte("two.example # new\n"), 0o600))
	must(t, f.Update(t.Context(), nil))
	lists(t, f, true, "http://two.example")
	lists(t, f, false, "http://one.example")
}

func TestDownloadsKeepTheLastGoodCopy(t *testing.T) {
	var answer atomic.Pointer[http.HandlerFunc]
	serve := func(h http.HandlerFunc) { answer.Store(&h) }
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*answer.Load())(w, r) }))
	defer server.Close()
	dir, transport := t.TempDir(), server.Client().Transport
	start := func(refresh time.Duration) *Feed {
		f := New([]Source{{Source: server.URL + "/feed?key=secret", Refresh: refresh}})[0]
		must(t, f.Load(dir))
		return f
	}
	f := start(1)
	serve(text("one.example\n"))
	must(t, f.Update(t.Context(), transport))
	for cause, bad := range map[string]http.HandlerFunc{
		"404": http.NotFound, "no entries": text("# nothing\n"), "most lines": text("<html>\n"),
		"without https": http.RedirectHandler(strings.Replace(server.URL, "https", "http", 1), http.StatusFound).ServeHTTP,
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, "two.example\n")
		},
	} {
		serve(bad)
		if err := fmt.Sprint(f.Update(t.Context(), transport), f); !strings.Contains(err, cause) || strings.Contains(err, "secret") {
			t.Errorf("got %s, want %s", err, cause)
		}
		lists(t, f, true, "http://one.example")
		lists(t, start(1), true, "http://one.example")
	}
	serve(text("two.example\n"))
	fresh := start(time.Hour)
	must(t, fresh.Update(t.Context(), transport))
	lists(t, fresh, false, "http://two.example")
	must(t, f.Update(t.Context(), transport))
	lists(t, f, true, "http://two.example")
	if files, _ := os.ReadDir(filepath.Join(dir, "feeds")); len(files) != 1 {
		t.Errorf("left behind: %v", files)
	}
}

func TestPruneRemovesOnlyCopiesOutOfUse(t *testing.T) {
	dir := t.TempDir()
	all := New([]Source{{Source: "https://kept.example/"}, {Source: "https://removed.example/"}})
	must(t, all.Prune(dir))
	must(t, errors.Join(all[0].Load(dir), all[1].Load(dir), os.Mkdir(filepath.Join(dir, folder), 0o700)))
	in := func(name string) string { return filepath.Join(dir, folder, name) }
	stays := map[string]bool{all[0].path: true, all[1].path: false, in("own.txt"): true, in("download-1"): true, in("download-2"): false}
	for path := range stays {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	must(t, os.Chtimes(in("download-2"), time.Time{}, time.Now().Add(-time.Hour)))
	must(t, all[:1].Prune(dir))
	for path, want := range stays {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"# id,url\n\"1\",\"http://a.example/\"\n", "0.0.0.0 a.example\n\"\n", "url;x\n;\n\xff\xfe"} {
		f.Add(seed)
	}
	testcost.Fuzz(f, func(t *testing.T, text string) {
		if l, err := parse(strings.NewReader(text)); err == nil && len(l.keys) > len(text) {
			t.Errorf("%d entries in %q", len(l.keys), text)
		}
	})
}

func BenchmarkMillionEntries(b *testing.B) {
	for name, row := range map[string]string{
		"plain": "https://login-%d.example.net/account/verify.php?id=%[1]d\n",
		"csv":   `"%d","2027-01-01 10:00:00","http://203.0.113.9:8080/bins/%[1]d.sh","online","","malware_download","elf,arm","https://t.example/url/%[1]d/","kim"` + "\n",
	} {
		var text strings.Builder
		if name == "csv" {
			text.WriteString("# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter\n")
		}
		for i := range 1_000_000 {
			fmt.Fprintf(&text, row, i)
		}
		f, err := fromFile(b, text.String())
		must(b, err)
		text.Reset()
		b.Run("load "+name, func(b *testing.B) {
			for b.Loop() {
				must(b, f.Load(""))
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-heap")
		})
		b.Run("miss "+name, func(b *testing.B) {
			l, _ := link.Parse("https://www.shop.example/autumn/sale/boots?utm_source=mail")
			for b.Loop() {
				Feeds{f}.Match(l, nil)
			}
		})
	}
}
