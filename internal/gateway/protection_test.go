package gateway_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/d--j/go-milter"

	"github.com/phishgate/phishgate/internal/cli/check"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/testkit/testpostgres"
	"github.com/phishgate/phishgate/internal/testkit/teststore"
)

// virusScanner is a site's own milter.
type virusScanner struct{ milter.NoOpMilter }

func (virusScanner) BodyChunk(chunk []byte, _ milter.Modifier) (*milter.Response, error) {
	if strings.Contains(string(chunk), "virus") {
		return milter.RejectWithCodeAndReason(554, "5.7.1 infected")
	} else if strings.Contains(string(chunk), "archive") {
		time.Sleep(3 * time.Second)
	}
	return milter.RespContinue, nil
}

// startScanner listens where a chrooted Postfix finds unix:/av.sock.
func (s *site) startScanner(t *testing.T) {
	path := filepath.Join(s.Dir, "queue", "av.sock")
	listener, err := net.Listen("unix", path)
	must(t, err)
	must(t, os.Chmod(path, 0o777))
	server := milter.NewServer(milter.WithMilter(func() milter.Milter { return virusScanner{} }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
}

func (s *site) check(t *testing.T, changes settings) (output string, passes bool) {
	changes["upstream"] = s.upstream(s.Gateway, "postfix_dir: "+s.Dir)
	c, err := config.Load(s.configure(t, changes))
	must(t, err)
	var out strings.Builder
	err = check.Run(t.Context(), &out, c, false)
	return out.String(), err == nil
}

// advised returns the master.cf services that check has printed, as an admin would paste them.
func advised(output string) string {
	services := regexp.MustCompile(`(?m)^\S+ inet .*\n( +-o .*\n)+`).FindAllString(output, -1)
	return "\n" + strings.Join(services, "")
}

func TestCheckRestoresWhatPort25Checked(t *testing.T) {
	s := newSite(t, "smtpd_milters = unix:/av.sock", "milter_default_action = accept", "smtpd_client_message_rate_limit = 4",
		"smtpd_relay_restrictions = permit_mynetworks, check_client_access inline:{127.0.0.9=REJECT}, reject_unauth_destination")
	s.startScanner(t)
	weak := " inet n - n - - smtpd -o mynetworks= -o smtpd_relay_restrictions=reject_unauth_destination -o "
	s.Append(t, "master.cf", "#smtp inet n - y - - smtpd\n#  -o { smtpd_sender_restrictions = check_sender_access inline:{crook.test=REJECT} }\n"+
		s.Gateway+weak+"smtpd_upstream_proxy_protocol=haproxy\n"+s.Release+weak+"smtpd_milters=")
	output, passes := s.check(t, settings{"milter": "{listen: off}"})
	contains(t, output, "chroot column differs", "smtpd_relay_restrictions lacks check_client_access", "smtpd_sender_restrictions lacks",
		"smtpd_milters lacks unix:/av.sock", "rate limits apply to releases")
	s.Append(t, "master.cf", advised(output))
	if output, nowPasses := s.check(t, settings{"milter": "{listen: off}"}); passes || !nowPasses {
		t.Fatalf("passed before: %v, and after its advice:\n%s", passes, output)
	}

	// The scanner takes longer than upstream.timeout.
	s.start(t, settings{"upstream": s.upstream(s.Gateway, "timeout: 2s")})
	c := greet(t, s.smtp)
	c.send(mail("slow", "0")+"archive\r\n", "250", alice)
	c.send(mail("sick", "0")+"virus\r\n", "554 5.7.1 infected", alice)
	greetFrom(t, "127.0.0.9", s.smtp).send(mail("blocked", "0"), "554 5.7.1", alice)
	c.send(mail("held", "1")+"virus\r\n", "250", alice)
	reviewer := teststore.Service(s.store, s.gateway.Config()).Reviewer("test")
	_, err := reviewer.Release(t.Context(), s.held(t, "held")[0].ID)
	contains(t, fmt.Sprint(err), "infected")
	for i := range 6 {
		_, err := reviewer.Release(t.Context(), teststore.Hold(t, s.store, teststore.Message(fmt.Sprint("bulk ", i), alice)))
		must(t, err)
	}
}

func TestCheckFailsUnlessTheMilterIsWiredIn(t *testing.T) {
	s := newSite(t)
	s.Append(t, "master.cf", s.Release+" inet n - n - - smtpd -o mynetworks= -o smtpd_milters=")
	for _, c := range []struct{ options, want string }{
		{"", "smtpd_milters = inet:" + s.Milter + "\n"},
		{"-o smtpd_milters=inet:" + s.Milter + " -o receive_override_options=no_milters", "  -o receive_override_options=\n"},
		{"-o smtpd_milters=inet:" + s.Milter + " -o milter_protocol=2", "  -o milter_protocol=6\n"},
		{"-o smtpd_milters=inet:" + s.Milter, "calls the milter"},
	} {
		s.Append(t, "master.cf", s.Edge+" inet n - n - - smtpd "+c.options)
		output, passes := s.check(t, settings{"listen": "off"})
		if contains(t, output, c.want); passes != (c.want == "calls the milter") {
			t.Errorf("%q passes: %v\n%s", c.options, passes, output)
		}
	}
}

func TestCheckLeavesTheDatabaseAlone(t *testing.T) {
	s := newSite(t)
	url := testpostgres.URL(t)
	output, _ := s.check(t, settings{"database": url})
	contains(t, output, "ok    PostgreSQL answers")
	if store.Probe(t.Context(), store.Options{URL: url}) == nil {
		t.Error("check created the tables")
	}
}

func TestPostfixsVerdictOnOneClientIsNoOutage(t *testing.T) {
	s := newSite(t, "smtpd_delay_reject = no", "smtpd_client_restrictions = check_client_access inline:{127.0.0.7=REJECT, {127.0.0.8 = 421 4.7.1 later}}",
		"smtpd_helo_restrictions = reject_non_fqdn_helo_hostname", "smtpd_hard_error_limit = 3",
		"smtpd_sender_restrictions = check_sender_access inline:{ {crook.test = 521 5.7.1 go away} }")
	s.start(t, nil)
	for _, way := range []string{s.upstream(s.Gateway, ""), s.upstream(s.XClient, "client_identity: xclient")} {
		s.reload(t, settings{"upstream": way})
		greetFrom(t, "127.0.0.7", s.smtp).say("MAIL FROM:<>", "554 5.7.1")
		c := greet(t, s.smtp)
		c.say("MAIL FROM:<a@crook.test>", "521 5.7.1")
		c.expect("closed")
		c = greet(t, s.smtp)
		c.say("EHLO nodots", "250")
		c.say("MAIL FROM:<>", "504 5.5.2")
		c = greet(t, s.smtp)
		c.say("MAIL FROM:<>", "250")
		for range 3 {
			c.say("RCPT TO:<nobody@example.com>", "550")
		}
		c.say("RCPT TO:<nobody@example.com>", "421 4.7.0")
		c.expect("closed")
		greetFrom(t, "127.0.0.8", s.smtp).say("MAIL FROM:<>", "421 4.7.1")
	}
	contains(t, s.get("/metrics"), `phishgate_faults_total{part="upstream"} 0`)
}

func TestANewSessionGivesNoNewGuesses(t *testing.T) {
	s := newSite(t)
	s.start(t, nil)
	c := greet(t, s.smtp)
	for round := range 4 {
		c.say(fmt.Sprintf("EHLO name%d.test", round), "250")
		c.say("MAIL FROM:<>", "250")
		for range 5 {
			c.say("RCPT TO:<nobody@example.com>", "550")
		}
	}
	c.expect("421 4.7.0")
	c.expect("closed")
}

func TestTheProxyTakesTheEnvelopesThatPostfixTakes(t *testing.T) {
	s := newSite(t)
	s.start(t, nil)
	// outcome is the class of the first refusal, or the envelope as it was delivered.
	outcome := func(address, from, to string) string {
		c, marker := greet(t, address), fmt.Sprintf("%x.", address+from+to)
		defer c.conn.Close()
		for _, command := range []string{from, to} {
			c.write(command + "\r\n")
			if reply := c.reply(); reply[0] != '2' {
				return reply[:1]
			}
		}
		c.say("DATA", "354")
		wantReply(t, c.finish(mail(marker, "0")), "250")
		envelope, _, _ := strings.Cut(s.Await(t, alice, marker), "\n")
		return envelope
	}
	compare := func(from, to string) {
		if got, want := outcome(s.smtp, from, to), outcome(s.Plain, from, to); got != want {
			t.Errorf("%s, %s: got %s, and from Postfix %s", from, to, got, want)
		}
	}
	for _, from := range []string{
		"<MAILER-DAEMON>", " <a@b.test>", "a@b.test", "<<a@b.test>>", "<Al <a@b.test>>", "<a(c)@b.test>", "< a@b.test >", "<a b@b.test>",
		`<"a b">`, `<"">`, "<a..b@b.test>", "<a@b.test.>", "<@r.test:a@b.test>", "<a@[127.0.0.1]>", "<SRS0=a=b@b.test> ENVID=a+2bb", "<> SIZE=0 body=8bitmime",
		"", "<a@>", "<a@b.test,c@d.test>", "<> SIZE=x", "<> BODY=BINARYMIME", "<> RET=ALL", "<> ENVID=+Z", "<> NEW=1",
	} {
		compare("MAIL FROM:"+from, "RCPT TO:<"+alice+">")
	}
	greet(t, s.smtp).say("MAILFROM:<>", "501")
	for _, parameters := range []string{
		"ORCPT=x400;c=de+3Ba=x", "ORCPT=rfc822;a=b@c.test", "ORCPT=rfc822;j+C3+BCrgen@c.test", "ORCPT=utf-8;a+b@c.test", "ORCPT=rfc822;",
		"NOTIFY=delay,DELAY", "NOTIFY=NEVER,DELAY", "ORCPT=x", "NEW=1",
	} {
		compare("mail\tfrom:<>", "RCPT  TO: <"+alice+"> "+parameters)
	}
}

func TestAStrictPostfixStillRefusesLooseEnvelopes(t *testing.T) {
	s := newSite(t, "strict_rfc821_envelopes = yes")
	s.start(t, nil)
	c := greet(t, s.smtp)
	c.say("MAIL FROM:a@b.test", "501")
	c.say("MAIL FROM:<Al <a@b.test>>", "501")
	c.say("MAIL FROM:<a@b.test>", "250")
	c.say("RCPT TO:"+alice, "501")
}
