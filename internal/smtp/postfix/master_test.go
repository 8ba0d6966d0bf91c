package postfix

import (
	"strings"
	"testing"

	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const debian = `# service type  private unpriv  chroot  wakeup  maxproc command + args
#smtp      inet  n       -       y       -       -       smtpd
#  -o content_filter=scan:[127.0.0.1]:10024
#	-o { smtpd_sender_restrictions = reject_unknown_sender_domain,
#	  reject_non_fqdn_sender }
#smtp      inet  n       -       y       -       1       postscreen
#smtpd     pass  -       -       y       -       -       smtpd
#submission inet n       -       y       -       -       smtpd
#  -o smtpd_sasl_auth_enable=yes
cleanup   unix  n       -       y       -       0       cleanup
`

func TestTheFormerPort25IsReadFromComments(t *testing.T) {
	const want = "smtp inet n - y - - smtpd\n  -o content_filter=scan:[127.0.0.1]:10024\n" +
		"  -o { smtpd_sender_restrictions = reject_unknown_sender_domain, reject_non_fqdn_sender }\n"
	for _, text := range []string{debian, strings.ReplaceAll(debian, "\n", "\r\n"), strings.ReplaceAll(debian, "#s", "# s")} {
		found := commentedOut(text, parseMaster(text))
		if len(found) != 1 || strings.Join(strings.Fields(found[0].String()), " ") != strings.Join(strings.Fields(want), " ") {
			t.Errorf("found %v in %q", found, text)
		}
	}
}

func FuzzMaster(f *testing.F) {
	f.Add(debian)
	f.Add("smtp inet n - - - - smtpd -oa=b -o {c = d e} -o")
	c := config.Default()
	// Not testcost.Fuzz: the cost grows with the square of an entry's lines, which does no harm in root's own short file.
	f.Fuzz(func(t *testing.T, text string) {
		testcost.For(len(text)).Check(t, func() {
			in := &Instance{Services: parseMaster(text)}
			in.former = commentedOut(text, in.Services)
			if lines := in.Front(c).Master(c); len(parseMaster(lines)) != 2 {
				t.Errorf("not two listeners:\n%s", lines)
			}
		})
	})
}
