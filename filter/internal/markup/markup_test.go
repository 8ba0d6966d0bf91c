package markup

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	reference "golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/filter/internal/qr"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func read(source string) *Document { return Read(source, Options{MaxTags: 1000, MaxCorners: 10000}) }

// In each case the word "filler" is hidden and the words "Pay now" are all that shows.
var hiding = []string{
	`Pay <span style="display:none">filler</span>now`,
	`Pay n<span style="DISPLAY : /* */ None !important">filler</span>ow`,
	`Pay n<span style="font-size:0">filler</span>ow`,
	`Pay now<div hidden><b>filler</b></div>`,
	`Pay now<p style="opacity:0.0">filler</p>`,
	`Pay now<p style="font: 1px/1 Arial">filler</p>`,
	`Pay now<div style="font-size:4px"><p style="font-size:25%">filler</p></div>`,
	`Pay now<div style="max-height:0;overflow:hidden">filler</div>`,
	`Pay now<p style="position:absolute;left:-9999px">filler</p>`,
	`Pay now<font color="#FEFEFE">filler</font>`,
	`<body bgcolor=navy text=white>Pay now<p style="color:rgb(0,0,128)">filler</p>`,
	`Pay now<p style="color:rgba(0,0,0,0)">filler</p>`,
	`<style>.a, #b {display:none}</style>Pay now<p class="x a">filler</p>`,
	`<style>p.a {font-size:0}</style><div class=a>Pay now</div><p class=a>filler</p>`,
	`Pay now<p id=b>filler</p><style>#b {visibility:hidden}</style>`,
	`<style>.a {display:none !important}</style>Pay now<p class=a style="display:block">filler</p>`,
	`Pay<div style="visibility:hidden">filler<b style="visibility:visible">now</b></div>`,
	`Pay<p hidden>filler<div>now</div>`,
	`Pay<ul><li hidden>filler<li>now</ul>`,
	`<table><tr><td>Pay<td hidden>filler<td>now</table>`,
	`Pay <table hidden>now<tr><td>filler</table>`,
}

// In each case all text shows, in some client at least.
var showing = []string{
	`<td style="font-size:0px"><div style="font-size:0;display:inline-block"><div style="font-size:14px">Pay now</div></div></td>`,
	`<div style="font-size:0"><table><tr><td>Pay now</table></div>`,
	`<table background="sea.jpg"><tr><td style="color:#fff">Pay now</table>`,
	`<a style="background:#0a5 ;color:#fff">Pay now</a>`,
	`<style>.button a {background-color:#0a5}</style><p class=button><a style="color:#fff">Pay now</a>`,
	`<style>.m {display:none} @media (max-width:600px) { .m {display:block !important} }</style><p class=m>Pay now`,
	`<style>@media print { p {display:none} } div p {display:none}</style><p>Pay now`,
	`<style>.a {display:none} .b {display:block}</style><p class="b a">Pay now`,
	`<p style="height:0">Pay now</p>`,
	`<span style="height:0;overflow:hidden">Pay now</span>`,
	`<td hidden>Pay now`,
	`<div><template shadowrootmode=open>Pay now</template></div>`,
	`<title>Pay now`,
	`<head><title>Title</title><style>p {margin:0}</style><script>a = "<p>"</script></head>P&#97;y&nbsp;<!-- x -->n<b>o</b>w`,
	`<table hidden><td></tr>Pay now`,
	`<b><span hidden><div>Pay now</b>`,
	`<form><form hidden>Pay now`,
	`<table><form hidden><tr><td>Pay now`,
	`<table><b hidden><table>Pay now`,
	`<p><b></p><span hidden></b>Pay now`,
	`<svg hidden><foreignObject>Pay now`,
	`<svg><style></svg><p>Pay now</p></style>`,
	`<math><script><p>Pay now</script>`,
	`<svg><style>a {fill:red}</style><title>Logo</title><text><![CDATA[Pay now]]></text></svg>`,
	`<svg><foreignObject><style><p>filler</style>Pay now`,
	`<!--[if mso]><p>Pay now</p><a href="https://a.example"></a><![endif]-->`,
	`<!--[if mso]><v:roundrect href="https://a.example">Pay now</v:roundrect><![endif]--><!--[if !mso]><!--><a>Pay now</a><!--<![endif]-->`,
}

func TestHiddenText(t *testing.T) {
	for _, source := range hiding {
		if doc := read(source); OneLine(doc.Text) != "Pay now" || doc.HiddenText != "filler" || doc.Hidden != len("filler") {
			t.Errorf("%s\nshows %q and hides %q (%d)", source, doc.Text, doc.HiddenText, doc.Hidden)
		}
	}
	for _, source := range showing {
		if doc := read(source); doc.Text != "Pay now" || doc.Hidden != 0 {
			t.Errorf("%s\nshows %q and hides %q", source, doc.Text, doc.HiddenText)
		}
	}
}

func TestConditionalComments(t *testing.T) {
	for shown, conditions := range map[string][]string{
		"Pay": {"mso", "true", "!false", "!IE", "IE", "GTE MSO 9", "lt mso 12", "mso 16", "(mso)|(IE)", "!mso 12", "!(lte mso 11)&vml", "gte vml 1", "!!mso", "!unheard"},
		"":    {"!mso", "false", "mso 99", "gt mso 16", "(!mso)&(!IE)", "mso & false", "gte IE 9"},
	} {
		for _, condition := range conditions {
			if doc := read("<!--[if " + condition + "]><xml><w:View>Normal</w:View></xml>Pay<![endif]-->"); doc.Text != shown {
				t.Errorf("[if %s] shows %q", condition, doc.Text)
			}
		}
	}
}

func TestAnSVGFileKeepsItsScriptAfterAnHTMLTag(t *testing.T) {
	if doc := Read(`<svg><b/><script>&#103;o()</script></svg>`, Options{MaxTags: 100, Browser: true}); !slices.Equal(doc.Scripts, []string{"go()"}) {
		t.Errorf("scripts are %q", doc.Scripts)
	}
}

func TestAPreheaderIsNotCountedButPaddingIs(t *testing.T) {
	const format = `<div style="display:none">%s</div><p>Hello</p>`
	if doc := read(fmt.Sprintf(format, "Spring sale ends on Friday"+strings.Repeat("&zwnj;&nbsp;", 300))); doc.Hidden != 0 || doc.Text != "Hello" {
		t.Errorf("a preheader gave %d hidden letters and %q", doc.Hidden, doc.Text)
	}
	if doc := read(fmt.Sprintf(format, strings.Repeat("word ", 500))); doc.Hidden != 2000-preheader {
		t.Errorf("padding gave %d hidden letters", doc.Hidden)
	}
}

func TestScriptsMayRevealAPage(t *testing.T) {
	const page = `<div hidden>Enter your password</div><SCRIPT>show()</SCRIPT>`
	if doc := Read(page, Options{MaxTags: 100, Browser: true}); doc.Text != "Enter your password" {
		t.Errorf("the page shows %q", doc.Text)
	}
}

func TestLinesAndLookAlikesAreKept(t *testing.T) {
	if got, want := read("<h1> Pаy\u200bpal </h1>a<br>b\n c<pre>d\ne</pre>").Text, "Pаy\u200bpal\na\nb c\nd\ne"; got != want {
		t.Errorf("text is %q, want %q", got, want)
	}
}

func TestImagesAndControls(t *testing.T) {
	doc := read(`<img src=a alt=Logo><img src=b width=1><img src=c style="height:0px"><img src=d hidden><input type=image src=e>
		<form action=f><input type=PASSWORD><button formaction=g></form><meta http-equiv=Refresh content="0; URL='h'">`)
	if !slices.Equal(doc.Images, []Image{{"a", "Logo"}, {"e", ""}}) || !doc.Password ||
		!slices.Equal(doc.Forms, []string{"f", "g"}) || !slices.Equal(doc.Refresh, []string{"h"}) {
		t.Errorf("got %+v", doc)
	}
}

var fragments = rapid.SampledFrom(strings.Split(
	`<|<|>|>|</|/| |"|'|=|<a|<B|href|x|y=|<!--|-->|--!>|-|<!|<?|&|&amp;|&copy|&#65|&zwnj;&#8204;&#847;&#8199;&#65279;&shy;&#173;&nbsp;&#160;|&notit;|;|é|`+"\n", "|"))

func TestTokenizerAgreesWithReference(t *testing.T) {
	for range 30 {
		rapid.Check(t, func(t *rapid.T) {
			source := strings.Join(rapid.SliceOfN(fragments, 0, 14).Draw(t, "fragments"), "")
			if got, want := ownTokens(source), referenceTokens(source); got != want {
				t.Fatalf("%q\n got %q\nwant %q", source, got, want)
			}
		})
	}
}

func ownTokens(source string) (out string) {
	for t := (tokenizer{rest: source}); ; {
		switch t.next() {
		case endOfInput:
			return out
		case textToken:
			out += html.UnescapeString(t.data)
		case endTag:
			out += "{/" + t.data + "}"
		case startTag:
			out += "{" + t.data + " " + t.get("href") + " " + t.get("y") + "}"
		}
	}
}

func referenceTokens(source string) (out string) {
	for z := reference.NewTokenizer(strings.NewReader(source)); z.Next() != reference.ErrorToken; {
		switch token := z.Token(); token.Type {
		case reference.TextToken:
			out += token.Data
		case reference.EndTagToken:
			out += "{/" + token.Data + "}"
		case reference.StartTagToken, reference.SelfClosingTagToken:
			values := map[string]string{}
			for _, a := range slices.Backward(token.Attr) {
				values[a.Key] = a.Val
			}
			out += "{" + token.Data + " " + values["href"] + " " + values["y"] + "}"
		}
	}
	return out
}

func FuzzRead(f *testing.F) {
	for _, source := range slices.Concat(hiding, showing) {
		f.Add(source+`<a href="x"><img src=y>z</a>`, len(source)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, source string, browser bool) {
		doc := Read(strings.ToValidUTF8(source, ""), Options{MaxTags: 1000, Browser: browser})
		if !utf8.ValidString(doc.Text) || doc.Text != Collapse(doc.Text) || doc.Hidden < 0 {
			t.Errorf("text is %q with %d hidden letters", doc.Text, doc.Hidden)
		}
		for _, a := range doc.Anchors {
			if a.Start < 0 || a.Start > a.End || a.End > len(doc.Text) {
				t.Errorf("%+v lies outside the text %q", a, doc.Text)
			}
		}
	})
}

func FuzzDrawings(f *testing.F) {
	f.Add(`<svg><g id=a transform="scale(2)"><path d="M0 0` + strings.Repeat("v1h1a1 1 0 0 1 2 0", 40) + `z"/></g><use href=#a /><circle r=1 />`)
	f.Add("<table>" + strings.Repeat("<tr><td bgcolor=red rowspan=2 width=3><td colspan=2><td>█", 40))
	f.Add("<pre>" + strings.Repeat("█ ▀▄\n ▄█ \n", 30))
	testcost.Fuzz(f, func(t *testing.T, source string) {
		boxes := 0
		for _, drawing := range read(strings.ToValidUTF8(source, "")).Drawings {
			boxes += len(drawing)
			if picture, ok := qr.Drawn(drawing); ok && picture.Pixels() > 4<<20 {
				t.Errorf("a drawing of %d by %d", picture.Width, picture.Height)
			}
		}
		if boxes > min(8*len(source), 2*maxBoxes) {
			t.Errorf("%d bytes drew %d boxes", len(source), boxes)
		}
	})
}
