package preview_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/review/preview"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func TestLooksAreKept(t *testing.T) {
	got := preview.HTML(`<title>t</title><table bgcolor=red onclick=x><td style="color:rgb(1,2,3);background:URL(//a.test)">` +
		`<a href="//a.test">1 &lt; 2</a><img src=x alt="Logo"><script>go()</script><noscript><b>shown</b></noscript>`)
	want := `</style><table bgcolor="red"><td style="color:rgb(1,2,3);"><a>1 &lt; 2</a><span class="removed">image Logo</span><b>shown</b>`
	if !strings.HasSuffix(got, want) {
		t.Errorf("got %s\nwant it to end in %s", got, want)
	}
}

func TestStyleSheetsAndDirectionAreKept(t *testing.T) {
	got := preview.HTML(`<html dir=rtl><style><!-- @import "//a.test";@font-face{src:url(//a.test)}.pre{display:none;background:url("data:x;y")}` +
		`@media (max-width:600px){td>p{color:red}}--></style><p class=pre>x`)
	want := `<html dir="rtl"><style>:not(*){}.pre{display:none;}@media (max-width:600px){td>p{color:red}} ;</style><p class="pre">x`
	if !strings.HasSuffix(got, want) {
		t.Errorf("got %s\nwant it to end in %s", got, want)
	}
}

// active parses a preview as a browser would, and returns what in it could run or load.
func active(source string) (found []string) {
	document, err := html.Parse(strings.NewReader(strings.Replace(preview.HTML(source), preview.HTML(""), "", 1)))
	if err != nil {
		return nil // nested deeper than this parser goes
	}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && slices.Contains(strings.Fields("script img svg math iframe object embed link meta base form input video"), node.Data) {
			found = append(found, node.Data)
		}
		if node.Type == html.TextNode && node.Parent.Data == "style" && regexp.MustCompile(`(?i)url\(|@import|\\`).MatchString(node.Data) {
			found = append(found, node.Data)
		}
		for _, a := range node.Attr {
			loads := a.Key == "style" && (strings.Contains(strings.ToLower(a.Val), "url(") || strings.Contains(a.Val, `\`))
			if loads || strings.HasPrefix(a.Key, "on") || slices.Contains(strings.Fields("href src background action srcset"), a.Key) {
				found = append(found, a.Key)
			}
		}
	}
	return found
}

var pieces = []string{
	"<", ">", "</", "/>", `"`, "'", "=", " ", "\x00", "<!--", "-->", "<![CDATA[", "&lt;", "&quot;", "<a ", "<p ", "<td ", "<svg>", "<math>", "<script>", "</script>",
	"<style>", "<xmp>", "<plaintext>", "<noscript>", "<textarea>", "<img ", "href=", "src=", "onload=", "alt=", `style="`, "url(", "u\\72l(", "rgb(", ";", "x",
	"</style>", "@import", "@media", "{", "}", ")", "/*", "*/", "ur", "l(",
}

func TestNothingActiveGetsThrough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 20, 200).Draw(t, "pieces"), "")
		if found := active(source); found != nil {
			t.Fatal(found)
		}
	})
}

func FuzzHTML(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add(`<p style="background:url(x)"><a href=x>y</a><img src=x alt="<b>">`)
	testcost.Fuzz(f, func(t *testing.T, source string) {
		if found := active(source); found != nil {
			t.Fatal(found)
		}
	})
}

func TestHighlightMarksWholeWords(t *testing.T) {
	got := preview.Highlight("Veri\u200bfy it, unverify Konto", []filter.Word{{Text: "verify", Weight: 1}, {Text: "konto", Weight: 0.1}})
	want := []preview.Span{{}, {Text: "Veri\u200bfy", Level: 3}, {Text: " it, unverify "}, {Text: "Konto", Level: 1}, {}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
