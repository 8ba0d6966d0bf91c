package proxy

import (
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/emersion/go-smtp"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/pipeline"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/smtp/provenance"
	"github.com/phishgate/phishgate/internal/smtp/spool"
)

var (
	errNestedMail = envelope.NewReply(503, "5.5.1 Nested MAIL command")
	errRelay      = envelope.NewReply(550, "5.7.1 Relay access denied")
	errTooMany    = envelope.NewReply(451, "4.7.0 Too many messages at once from the client behind this relay")
	errCutOff     = envelope.NewReply(421, "4.4.2 The message was cut off")
)

// session is go-smtp's backend for one conversation.
type session struct {
	server  *Server
	guard   *guard
	options *smtp.Server
	conn    *smtp.Conn
	relay   *relay
}

// begin runs at the first HELO or EHLO, before its answer.
func (s *session) begin(conn *smtp.Conn) (smtp.Session, error) {
	offered := s.server.offered.Load()
	s.options.EnableDSN, s.options.EnableSMTPUTF8 = offered.DSN, offered.UTF8
	s.conn, s.relay = conn, &relay{server: s.server}
	s.Reset()
	return s, nil
}

func (s *session) Reset() {
	s.guard.setInTransaction(false)
	s.relay.reset()
	s.options.MaxMessageBytes = s.server.sizeLimit()
}

// Logout runs outside any command, where go-smtp does not recover from a panic.
func (s *session) Logout() error {
	return s.server.contain(func() error {
		s.guard.setInTransaction(false)
		s.relay.close()
		return nil
	})
}

// Mail and Rcpt take their arguments from the guard, as go-smtp refuses much that Postfix accepts.
func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.guard.inTransaction {
		return answer(errNestedMail)
	}
	sender, refusal := envelope.ParseSender(s.guard.argument)
	if refusal != nil {
		return s.refuse("MAIL", s.guard.argument, refusal)
	} else if sender.Size > s.options.MaxMessageBytes {
		return s.refuse("MAIL", sender.Address, pipeline.ErrTooLarge)
	}
	pipeline.GrowStack()
	origin := s.guard.origin
	origin.Helo = s.conn.Hostname()
	if err := s.relay.mail(origin, sender); err != nil {
		return s.refuse("MAIL", sender.Address, err)
	}
	s.guard.setInTransaction(true)
	return nil
}

func (s *session) Rcpt(string, *smtp.RcptOptions) error {
	recipient, refusal := envelope.ParseRecipient(s.guard.argument)
	if refusal != nil {
		return s.refuse("RCPT", s.guard.argument, refusal)
	}
	to := recipient.Address
	// Postfix checks this too, but it may be set up to trust the gateway's address.
	ours := envelope.InDomains(to, s.server.settings.Load().Config.Domains) && !envelope.Routed(to)
	if !ours && !strings.EqualFold(to, "postmaster") {
		return s.refuse("RCPT", to, errRelay)
	}
	if err := s.relay.rcpt(recipient); err != nil {
		return s.refuse("RCPT", to, err)
	}
	s.guard.commands--
	return nil
}

func (s *session) Data(io.Reader) error {
	body := spool.New(s.guard.Config.StateDir, s.options.MaxMessageBytes)
	defer body.Close()
	if err := s.guard.receive(body); err != nil {
		return s.refuse("DATA", s.relay.sender.Address, errors.Join(errCutOff, err))
	}
	c := s.server.settings.Load().Config
	site := provenance.Site{Config: c, Internal: c.Networks.Internal}
	origin := site.Origin(s.relay.origin, body.Header)
	// A relay's connections are not counted, so each of its clients' messages counts as one.
	if client := origin.Client.Addr(); origin.Relay != nil && !contains(c.Limits.Exempt, client) {
		defer s.server.count(client, -1)
		if s.server.count(client, +1) > c.Limits.ConnectionsPerAddress {
			return s.refuse("DATA", s.relay.sender.Address, errTooMany)
		}
	}
	reply := s.server.pipeline.Process(s.server.ctx, &pipeline.Message{
		Origin: origin, Sender: s.relay.sender, Recipients: s.relay.recipients, Body: body, Conn: s.guard.Conn,
		Own: site.Of(provenance.Client{Address: s.relay.origin.Client.Addr()}, body.Header) == provenance.Own,
	}, s.relay.deliver)
	if s.guard.commands = 0; reply.Code < 400 {
		s.guard.refusals = 0
	}
	return answer(reply)
}

func (s *session) refuse(command, argument string, err error) error {
	reply, level := s.server.pipeline.Refusal(err), slog.LevelInfo
	if !errors.Is(err, reply) {
		level = slog.LevelWarn // a fault, not a rule
	}
	s.server.pipeline.Logger.Log(s.server.ctx, level, "refused", "command", command, "address", safetext.Line(argument),
		"client", s.guard.origin.Client.Addr(), "reply", reply.Code, "error", safetext.Line(err.Error()))
	return answer(reply)
}

// answer gives go-smtp a reply in the only type that it does not turn into a bounce.
func answer(reply *envelope.Reply) *smtp.SMTPError {
	return &smtp.SMTPError{Code: reply.Code, EnhancedCode: smtp.NoEnhancedCode, Message: strings.Join(reply.Lines, "\n")}
}
