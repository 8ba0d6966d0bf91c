package proxy

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/pires/go-proxyproto"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/gateway/monitor"
	"github.com/phishgate/phishgate/internal/smtp/socket"
	"github.com/phishgate/phishgate/internal/smtp/spool"
	"github.com/phishgate/phishgate/internal/smtp/upstream"
)

const (
	// maxCommand is Postfix's line_length_limit.
	maxCommand = 2048
	// preludeTimeout bounds a PROXY header or a TLS handshake.
	preludeTimeout = 30 * time.Second
	shuttingDown   = "421 4.3.2 Shutting down, try again later"
)

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 16<<10) }}

// guard stands between a client and go-smtp, and adds what a server on port 25
// needs and the library lacks: limits on commands and on idleness, an end to
// the connection after 421 or a failed read, and one write for many replies.
//
// It hands over one command at a time, so go-smtp never reads ahead. It ends TLS
// itself, to see the commands of an encrypted session too.
type guard struct {
	net.Conn // the socket
	*Settings
	server *Server
	origin envelope.Origin

	stream  net.Conn // the socket, or TLS on top of it
	in      *bufio.Reader
	line    []byte // read from the client, and not yet by go-smtp
	replies []byte // not yet sent

	over, wantsTLS, skipGreeting bool
	// deadline ends the present command or message.
	deadline time.Time
	// commands counts those since the last message, less accepted recipients.
	commands int
	// refusals counts those since the last accepted message. Postfix's own count starts anew with each session.
	refusals int
	// argument is that of the present MAIL or RCPT, and accepted the reply in place of go-smtp's 250.
	argument, accepted string

	// mu keeps a drain from slipping in between the check for one and the read.
	mu            sync.Mutex
	inTransaction bool
}

func newGuard(s *Server, conn net.Conn) *guard {
	g := &guard{Conn: conn, Settings: s.settings.Load(), server: s, stream: socket.Direct(conn)}
	g.origin = envelope.Origin{Client: upstream.AddrPort(conn.RemoteAddr()), Server: upstream.AddrPort(conn.LocalAddr())}
	g.in, _ = readers.Get().(*bufio.Reader)
	g.in.Reset(readerFunc(g.fill))
	return g
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// fill waits for the client, who first gets all the replies that are due.
func (g *guard) fill(p []byte) (int, error) {
	if err := g.flush(); err != nil {
		return 0, err
	}
	deadline := g.deadline
	if idle := time.Now().Add(g.Config.Limits.IdleTimeout); idle.Before(deadline) {
		deadline = idle
	}
	g.mu.Lock()
	if g.drained() {
		deadline = time.Now()
	}
	_ = g.SetReadDeadline(deadline) // a closed socket fails the read too
	g.mu.Unlock()
	return g.stream.Read(p)
}

func (g *guard) drained() bool { return !g.inTransaction && g.server.draining.Load() }

func (g *guard) setInTransaction(in bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inTransaction = in
}

func (g *guard) interruptIfIdle() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.inTransaction {
		_ = g.SetReadDeadline(time.Now())
	}
}

func (g *guard) flush() error {
	if len(g.replies) == 0 {
		return nil
	}
	_ = g.SetWriteDeadline(time.Now().Add(g.Config.Limits.IdleTimeout))
	_, err := g.stream.Write(g.replies)
	g.replies = g.replies[:0]
	return err
}

func (g *guard) say(reply string) { g.replies = append(g.replies, reply+"\r\n"...) }

// dismiss ends the connection because the client has met a limit.
func (g *guard) dismiss(limit, reply string) {
	g.server.pipeline.Metrics.Disconnects.WithLabelValues(limit).Inc()
	g.server.pipeline.Logger.Debug("disconnected", "client", g.origin.Client.Addr(), "reply", reply)
	g.say(reply)
	g.over = true
}

// Read gives go-smtp its next command. Any failure is the end of the input.
func (g *guard) Read(p []byte) (int, error) {
	for len(g.line) == 0 {
		if g.over {
			return 0, io.EOF
		}
		if err := g.server.contain(g.nextCommand); err != nil {
			g.giveUp(err)
		}
	}
	n := copy(p, g.line)
	g.line = g.line[n:]
	return n, nil
}

// giveUp ends the connection after a failed read.
func (g *guard) giveUp(err error) {
	if g.drained() {
		g.say(shuttingDown)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		g.dismiss(monitor.TooSlow, "421 4.4.2 Timeout")
	}
	g.over = true
}

func (g *guard) nextCommand() error {
	if g.drained() && g.in.Buffered() == 0 {
		return io.EOF
	}
	if g.refusals >= g.Config.Limits.Errors {
		g.dismiss(monitor.Misbehaved, "421 4.7.0 Too many errors")
		return nil
	}
	g.deadline = time.Now().Add(g.Config.Limits.IdleTimeout)
	line, err := g.in.ReadSlice('\n')
	if len(line) > maxCommand {
		g.dismiss(monitor.Misbehaved, "500 5.5.2 Line too long")
		return nil
	} else if err != nil {
		return err
	}
	text := bytes.TrimRight(line, "\r\n")
	verb := bytes.ToUpper(text) // as go-smtp does before it looks for a prefix
	g.commands++
	switch {
	case g.drained() && string(verb) != "QUIT":
		return io.EOF
	case g.commands > g.Config.Limits.IdleCommands:
		g.dismiss(monitor.Misbehaved, "421 4.7.0 Too many commands without a message")
	case bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }):
		g.say("500 5.5.2 Control character in command")
	case bytes.HasPrefix(verb, []byte("BDAT")):
		// go-smtp takes a chunk that was cut short for a whole message. The chunk must not be read as commands.
		g.dismiss(monitor.Misbehaved, "502 5.5.1 CHUNKING is not offered")
	case bytes.HasPrefix(verb, []byte("STARTTLS")) && g.origin.TLS == "":
		g.say("220 2.0.0 Ready to start TLS")
		g.over, g.wantsTLS = true, true
	default:
		g.line = g.standIn(line, text)
	}
	return nil
}

// envelopeCommands are those whose argument go-smtp does not get to see.
var envelopeCommands = []struct{ verb, keyword, standIn, accepted string }{
	{"MAIL", "FROM:", "MAIL FROM:<>\r\n", "250 2.1.0 Ok\r\n"},
	{"RCPT", "TO:", "RCPT TO:<postmaster>\r\n", "250 2.1.5 Ok\r\n"},
}

// standIn keeps the argument of MAIL or RCPT for the session, and returns the line for go-smtp.
func (g *guard) standIn(line, text []byte) []byte {
	g.accepted = ""
	for _, command := range envelopeCommands {
		if rest, ok := cutWord(text, command.verb); ok && bytes.IndexAny(rest, " \t") == 0 {
			if rest, ok = cutWord(rest, command.keyword); ok {
				g.argument, g.accepted = string(rest), command.accepted
				return []byte(command.standIn)
			}
			return []byte(command.verb + " ?\r\n") // for go-smtp to explain the syntax
		}
	}
	g.argument = ""
	return line
}

func cutWord(text []byte, word string) (rest []byte, ok bool) {
	if text = bytes.TrimLeft(text, " \t"); len(text) < len(word) {
		return nil, false
	}
	return text[len(word):], bytes.EqualFold(text[:len(word)], []byte(word))
}

// receive reads a message to its end, which only CRLF.CRLF marks, and undoes
// the dot-stuffing (RFC 5321 section 4.5.2). go-smtp's own reader takes a byte
// at a time and misses a line that follows CR CR LF, so it gets only the end.
func (g *guard) receive(body *spool.Buffer) error {
	const end = ".\r\n"
	g.deadline = time.Now().Add(g.Config.Limits.MessageTimeout)
	for last := [2]byte{'\r', '\n'}; ; {
		line, err := g.nextLines()
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			g.giveUp(err)
			return err
		}
		text := line
		switch afterCRLF := last == [2]byte{'\r', '\n'}; {
		case afterCRLF && string(line) == end:
			g.line = []byte(end)
			return nil
		// A client that ends its lines with a bare LF doubles the dots after that too.
		case afterCRLF && line[0] == '.', last[1] == '\n' && bytes.HasPrefix(line, []byte("..")):
			text = line[1:]
		}
		// The client needs to finish before any answer. The pipeline finds and reports a failure.
		_, _ = body.Write(text)
		for _, b := range line[max(0, len(line)-2):] {
			last = [2]byte{last[1], b}
		}
	}
}

// nextLines returns all that has arrived before the next line that begins with a dot, or else one line.
func (g *guard) nextLines() ([]byte, error) {
	arrived, _ := g.in.Peek(g.in.Buffered()) // cannot fail
	if len(arrived) == 0 || arrived[0] == '.' {
		return g.in.ReadSlice('\n')
	}
	if at := bytes.Index(arrived, []byte("\n.")); at >= 0 {
		arrived = arrived[:at+1]
	}
	_, err := g.in.Discard(len(arrived))
	return arrived, err
}

// Write takes one line of a reply from go-smtp.
func (g *guard) Write(p []byte) (int, error) {
	if g.over || g.skipGreeting || string(p) == "250-CHUNKING\r\n" {
		g.skipGreeting = false
		return len(p), nil
	}
	switch code := string(p[:min(len(p), 4)]); {
	case code == "250 " && g.accepted != "":
		g.replies = append(g.replies, g.accepted...)
		return len(p), nil
	case code == "421 ", code == "521 ":
		g.over = true
	// 452 asks for the other recipients in another message, which is no fault of the client's.
	case code >= "400 " && code[len(code)-1] == ' ' && code != "452 ":
		g.refusals++
	}
	g.replies = append(g.replies, p...)
	return len(p), nil
}

// Close ends go-smtp's conversation. The socket stays open until hangUp.
func (g *guard) Close() error {
	g.over, g.line = true, nil
	return nil
}

func (g *guard) hangUp() {
	_ = g.flush()
	_ = g.stream.Close()
	g.in.Reset(nil)
	readers.Put(g.in)
}

func (g *guard) startTLS() error {
	g.wantsTLS = false
	if err := g.flush(); err != nil {
		return err
	}
	// What was sent in the clear after STARTTLS may be an attacker's.
	g.in.Reset(readerFunc(g.fill))
	_ = g.SetDeadline(time.Now().Add(min(preludeTimeout, g.Config.Limits.IdleTimeout)))
	encrypted := tls.Server(g.stream, g.server.settings.Load().TLS)
	if err := encrypted.Handshake(); err != nil {
		g.server.pipeline.Logger.Info("TLS handshake failed", "client", g.origin.Client.Addr(), "error", err)
		return err
	}
	state := encrypted.ConnectionState()
	g.origin.TLS = tls.VersionName(state.Version) + " " + tls.CipherSuiteName(state.CipherSuite)
	g.stream, g.over, g.skipGreeting = encrypted, false, true
	return nil
}

func (g *guard) readProxyHeader() error {
	g.deadline = time.Now().Add(preludeTimeout)
	header, err := proxyproto.Read(g.in)
	if err != nil {
		return err
	}
	// A health check names no client, and stays the load balancer's own connection.
	if client, server, ok := header.TCPAddrs(); ok && header.Command.IsProxy() {
		g.origin.Client, g.origin.Server = upstream.AddrPort(client), upstream.AddrPort(server)
	}
	return nil
}
