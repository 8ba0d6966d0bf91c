package upstream

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/textproto"
	"slices"
	"sync"
	"time"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/smtp/socket"
)

// Identity is the way in which Postfix learns who the real client is.
type Identity string

// The ways.
const (
	Proxy   Identity = "proxy"
	XClient Identity = "xclient"
	None    Identity = "none"
)

const (
	connectTimeout = 5 * time.Second
	// DataTimeout is the wait for the answer to the final dot (RFC 5321 section 4.5.3.2.6).
	DataTimeout = 10 * time.Minute
	// restAfterFailure is how long a server that failed is tried last.
	restAfterFailure = 30 * time.Second
)

// Dialer opens sessions with the first of its servers that answers. It is safe
// for concurrent use, and must not be copied after that.
type Dialer struct {
	Addresses []string
	// Identity is None if empty.
	Identity Identity
	// Hostname is our own name, for EHLO.
	Hostname string
	// Timeout bounds each reply and write. It is a minute if zero.
	Timeout time.Duration
	// DataTimeout takes its place after the final dot, if it is longer. It is ten minutes if zero.
	DataTimeout time.Duration
	// Names looks up a client for XCLIENT: its forward-confirmed name and its
	// PTR name, each empty if there is none. An error is a temporary failure.
	Names func(context.Context, netip.Addr) (confirmed, reverse string, err error)

	mu     sync.Mutex
	failed map[string]time.Time
}

// Dial opens a session on behalf of origin, or of the gateway itself if origin
// is zero. It fails unless the server has taken the client's identity. Its error
// holds a *Reply only if the server has dismissed that client: a listener that
// is set up wrongly must not bounce mail.
func (d *Dialer) Dial(ctx context.Context, origin envelope.Origin) (*Conn, error) {
	var errs []error
	for _, address := range d.candidates() {
		c, err := d.dial(ctx, address, origin)
		if err == nil || Dismissed(err) {
			d.Record(address, nil)
			return c, err
		}
		d.Record(address, err)
		errs = append(errs, err)
	}
	return nil, cmp.Or(errors.Join(errs...), errors.New("no upstream is configured"))
}

func (d *Dialer) candidates() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var working, resting []string
	for _, address := range d.Addresses {
		if time.Since(d.failed[address]) < restAfterFailure {
			resting = append(resting, address)
		} else {
			working = append(working, address)
		}
	}
	return append(working, resting...)
}

// Record notes how a server fared. One that failed is tried last for a while.
func (d *Dialer) Record(address string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil {
		delete(d.failed, address)
		return
	}
	if d.failed == nil {
		d.failed = map[string]time.Time{}
	}
	d.failed[address] = time.Now()
}

func (d *Dialer) dial(ctx context.Context, address string, origin envelope.Origin) (*Conn, error) {
	timeout := cmp.Or(d.Timeout, time.Minute)
	dialer := net.Dialer{Timeout: min(timeout, connectTimeout), KeepAlive: -1}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("upstream %s: %w", address, err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	direct := socket.Direct(conn)
	c := &Conn{
		Address: address,
		conn:    deadlineConn{direct, timeout},
		replies: textproto.NewReader(bufio.NewReaderSize(direct, 1024)),

		dataTimeout: max(timeout, cmp.Or(d.DataTimeout, DataTimeout)),
	}
	forClient := origin.Client.IsValid()
	if !forClient {
		origin.Client, origin.Server = AddrPort(conn.LocalAddr()), AddrPort(conn.RemoteAddr())
	}
	known, err := d.introduce(ctx, c, origin)
	switch reply, refused := errors.AsType[*envelope.Reply](err); {
	case refused && forClient && known && aboutClient(reply):
		return nil, c.dismissed(reply)
	case refused:
		return nil, c.fail(errors.New("refused the session: " + reply.Error()))
	}
	return c, err
}

// introduce goes as far as EHLO. known reports whether the server had heard of the client when it failed.
func (d *Dialer) introduce(ctx context.Context, c *Conn, origin envelope.Origin) (known bool, err error) {
	own := cmp.Or(d.Hostname, "localhost")
	// A listener that expects no PROXY header refuses it as a command. That is
	// read below as the answer to EHLO, and ends the session before MAIL.
	if d.Identity == Proxy {
		if err := c.send(proxyHeader(origin)); err != nil {
			return false, err
		}
	}
	if _, err := c.read(2); err != nil {
		return d.Identity == Proxy, err
	}
	if d.Identity == XClient {
		if err := c.hello(own); err != nil {
			return false, err
		}
		// The answer is the greeting for the new client, unless the command itself is refused.
		if err := d.xclient(ctx, c, origin); err != nil {
			reply, ok := errors.AsType[*envelope.Reply](err)
			return ok && reply.Code != 501 && reply.Code != 503, err
		}
	}
	return true, c.hello(cmp.Or(origin.Helo, own))
}

func (c *Conn) hello(name string) error {
	reply, err := c.command("EHLO "+name, 2)
	if err == nil {
		c.Extensions = parseExtensions(reply.Lines)
	}
	return err
}

// proxyHeader is version 1 of the PROXY protocol, which every Postfix since 2.10 reads.
func proxyHeader(origin envelope.Origin) string {
	client, server := origin.Client.Addr(), origin.Server.Addr()
	family, unknown := "TCP4", netip.IPv4Unspecified()
	if client.Is6() {
		family, unknown = "TCP6", netip.IPv6Unspecified()
	}
	if server.BitLen() != client.BitLen() {
		server = unknown
	}
	return fmt.Sprintf("PROXY %s %s %s %d %d", family, client, server, origin.Client.Port(), origin.Server.Port())
}

func (d *Dialer) xclient(ctx context.Context, c *Conn, origin envelope.Origin) error {
	offered := c.Extensions.XClient
	if !slices.Contains(offered, "ADDR") || !slices.Contains(offered, "NAME") {
		return c.fail(errors.New("does not offer XCLIENT with ADDR and NAME"))
	}
	ip := origin.Client.Addr()
	name, reverse, absent := "", "", "[UNAVAILABLE]"
	if d.Names != nil {
		var err error
		if name, reverse, err = d.Names(ctx, ip); err != nil {
			absent = "[TEMPUNAVAIL]"
		}
	}
	// The right to send XCLIENT goes with the old address, so ADDR comes last.
	// Two names could pass the limit of 512 bytes, so the optional one may be left out.
	line := "XCLIENT"
	if slices.Contains(offered, "REVERSE_NAME") && len(name)+len(reverse) < 400 {
		line += " REVERSE_NAME=" + xtext(cmp.Or(reverse, absent))
	}
	if slices.Contains(offered, "PORT") {
		line += fmt.Sprintf(" PORT=%d", origin.Client.Port())
	}
	line += " NAME=" + xtext(cmp.Or(name, absent)) + " ADDR="
	if ip.Is6() {
		line += "IPV6:"
	}
	_, err := c.command(line+ip.String(), 2)
	return err
}

// AddrPort returns a TCP address in the form that Origin holds: an IPv4 client
// of an IPv6 socket is IPv4. Any other kind of address gives the zero value.
func AddrPort(addr net.Addr) netip.AddrPort {
	tcp, ok := addr.(*net.TCPAddr)
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap().WithZone(""), tcp.AddrPort().Port())
}
