package office_test

import (
	"strings"
	"testing"

	"github.com/phishgate/phishgate/filter/internal/archive"
	"github.com/phishgate/phishgate/filter/internal/office"
	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/filter/internal/quota/quotatest"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
	"github.com/phishgate/phishgate/internal/testkit/testmail"
)

// packedRTF was made by another program (compressed_rtf), and is in code page 932.
const packedRTF = "\x3e\x00\x00\x00\x41\x00\x00\x00\x4c\x5a\x46\x75\xc4\xbe\x90\x23\x03\x00\x0a\x00\x72\x63\x70\x67\x39\x33\x32\x01\x0a\xf3\x20\x50\x61\x79\x20\x6e\x6f\x43\x07\xe0\x0e\xb6\x5c\x27\x38\x65\x0f\xb0\x37\xd2\x38\x0f\xb0\x39\x35\x0f\xb0\x61\x10\x60\x0a\xb1\x02\x7d\x11\x00"

var mail = testmail.Outlook{
	Subject: "Due", HTML: "<p>Pay now", RTF: []byte(packedRTF),
	Files: []testmail.File{{Name: "a.txt", Data: []byte("one")}, {Name: "b.txt", Data: []byte("two")}},
}

func TestBothOfOutlooksFormats(t *testing.T) {
	doc, err := office.ReadCompound(mail.MSG(), quotatest.Plenty())
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []*office.Mail{doc.Mail, office.ReadTNEF(mail.TNEF(), quotatest.Plenty())} {
		if m.Subject != "Due" || string(m.HTML) != mail.HTML || strings.TrimSpace(m.RTF.Text) != "Pay now Pay now 支払" || len(m.Files) != 2 {
			t.Fatalf("got %+v", m)
		}
		for _, f := range m.Files {
			if got := f.Name + string(f.Data); got != "a.txtone" && got != "b.txttwo" {
				t.Errorf("a file is %q", got)
			}
		}
	}
}

func TestAFileDroppedIntoADocumentKeepsItsName(t *testing.T) {
	const packaged = "\x00\x00\x00\x00\x02\x00Bill\x00C:\\a\\bill.js\x00\x00\x00\x03\x00\x02\x00\x00\x00t\x00\x04\x00\x00\x00go()"
	doc, err := office.ReadCompound(testmail.Compound(testmail.File{Name: "\x01Ole10Native", Data: []byte(packaged)}), quotatest.Plenty())
	if err != nil || len(doc.Files) != 1 || doc.Files[0].Name != "bill.js" || string(doc.Files[0].Data) != "go()" {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func readXML(source string, q *quota.Quota) office.Document {
	entries, _ := archive.ZIP(testmail.ZIP(testmail.File{Name: "word/a.xml", Data: []byte(source)}), q)
	return office.ReadPackage(entries, q)
}

const paragraph = `<w:p><w:t a=">">P&#97;y</w:t><w:t> </w:t><w:t>n<!-- <b> -->o<![CDATA[w]]></w:t><w:delText>no</w:delText>` +
	`<w:instrText>HYPER</w:instrText><w:instrText>LINK "https://a.example/?b&amp;c"</w:instrText></w:p>`

func TestXML(t *testing.T) {
	if doc := readXML(paragraph, quotatest.Plenty()); doc.Text != "Pay now\n" || len(doc.Links) != 1 || doc.Links[0] != "https://a.example/?b&c" {
		t.Errorf("got %+v", doc)
	}
}

func FuzzXML(f *testing.F) {
	f.Add(paragraph)
	testcost.Fuzz(f, func(t *testing.T, source string) {
		quotatest.Bounded(t, func(q *quota.Quota) { readXML(source, q) })
	})
}

func FuzzCompound(f *testing.F) {
	f.Add(testmail.Outlook{Text: "See below", Attached: &mail}.MSG())
	testcost.Fuzz(f, func(t *testing.T, data []byte) {
		quotatest.Bounded(t, func(q *quota.Quota) { _, _ = office.ReadCompound(data, q) })
	})
}

func FuzzTNEF(f *testing.F) {
	f.Add(mail.TNEF())
	testcost.Fuzz(f, func(t *testing.T, data []byte) {
		quotatest.Bounded(t, func(q *quota.Quota) { office.ReadTNEF(data, q) })
	})
}

func FuzzRTF(f *testing.F) {
	f.Add([]byte(`{\rtf1\uc2\u228??\bin1 x{\*\fldinst HYPERLINK "a"}\fromhtml1{\*\htmltag <p>}\htmlrtf a\htmlrtf0 \'e4}`))
	testcost.Fuzz(f, func(t *testing.T, data []byte) {
		quotatest.Bounded(t, func(q *quota.Quota) { office.ReadRTF(data, q) })
	})
}
