package check

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/smtp/postfix"
	"github.com/phishgate/phishgate/internal/smtp/upstream"
)

// outsider is an address for documentation (RFC 5737), which no mynetworks should hold.
var outsider = envelope.Origin{
	Client: netip.MustParseAddrPort("192.0.2.1:40000"), Server: netip.MustParseAddrPort("192.0.2.2:25"), Helo: "check.example.net",
}

func masterAdvice(service string) string {
	return "Put this in master.cf, in place of any service at that address, and run postfix reload:" + toCopy(service)
}

func (c *checker) postfix(ctx context.Context) {
	instance, err := postfix.Find(ctx, c.Config)
	front := postfix.Stock()
	if instance != nil {
		front = instance.Front(c.Config)
	}
	if c.Listen != "" {
		for _, address := range c.Upstream.Addresses {
			c.listener(ctx, c.Dialer(), address, front.GatewayListener(c.Config, address))
		}
		c.frontDoor()
	}
	for _, address := range c.Upstream.ReleaseAddress {
		c.listener(ctx, c.ReleaseDialer(), address, front.ReleaseListener(c.Config, address))
	}
	switch {
	case errors.Is(err, postfix.ErrElsewhere):
		c.note("Run check on Postfix's machine too. For another instance, set upstream.postfix_dir.",
			"Postfix's restrictions and milters were not compared: %v", err)
	case err != nil:
		c.fail("", "%v", c.Errorf("upstream.postfix_dir", "%w", err))
	default:
		c.protection(instance)
	}
}

func (c *checker) listener(ctx context.Context, dialer *upstream.Dialer, address, service string) {
	dialer.Addresses = []string{address}
	origins := []envelope.Origin{outsider}
	if dialer.Identity == upstream.Proxy || dialer.Identity == upstream.XClient {
		origins = append(origins, envelope.Origin{})
	} else {
		origins[0] = envelope.Origin{}
	}
	for i, origin := range origins {
		relays, err := dialer.Relays(ctx, origin)
		switch {
		case turnedAway(err):
			c.note("", "%s turns the test client away before RCPT, so relaying was not tested: %v", address, err)
			return
		case err != nil:
			c.fail(masterAdvice(service), "%v", err)
			return
		case relays && i == 0:
			c.fail(masterAdvice(service), "%s is an open relay: it accepts mail for foreign domains", address)
			return
		case relays:
			c.note("Address translation can make any client look local. Give the listener -o mynetworks=",
				"%s relays for clients that appear to be this machine", address)
		}
	}
	c.ok("%s answers and refuses to relay", address)
	c.domains(ctx, dialer, origins[0])
	c.reportAddress(ctx, dialer, origins[0])
}

// turnedAway reports whether Postfix's restrictions have refused a client that it knows to be from outside.
func turnedAway(err error) bool {
	reply, ok := errors.AsType[*envelope.Reply](err)
	return ok && strings.Contains(reply.Error(), outsider.Client.Addr().String())
}

// domains finds those that the gateway accepts and Postfix does not.
func (c *checker) domains(ctx context.Context, dialer *upstream.Dialer, origin envelope.Origin) {
	for _, domain := range c.Domains {
		if strings.HasPrefix(domain, ".") {
			continue
		}
		address := dialer.Addresses[0]
		switch refusal, err := dialer.Ask(ctx, origin, "postmaster@"+domain); {
		case err != nil:
			c.fail("", "%s: %v", address, err)
			return
		case refusal == nil:
		case upstream.RelayDenied(refusal):
			c.fail("Add it to mydestination, relay_domains or virtual_mailbox_domains in main.cf, or take it out of domains.",
				"%s does not take mail for %s", address, domain)
		default:
			c.note("", "%s refuses postmaster@%s: %v", address, domain, refusal)
		}
	}
}

func (c *checker) reportAddress(ctx context.Context, dialer *upstream.Dialer, origin envelope.Origin) {
	if c.Reports.Address == "" {
		return
	}
	// A site may close the address to outsiders, so a refusal is no failure.
	if refusal, _ := dialer.Ask(ctx, origin, c.Reports.Address); refusal != nil { // domains has reported a fault
		c.note("Users cannot report unless it is a mailbox or an alias.", "%s refuses reports.address: %v", dialer.Addresses[0], refusal)
	}
}

// frontDoor looks at who answers on the proxy's port.
func (c *checker) frontDoor() {
	conn, err := net.DialTimeout("tcp", c.Listen, 2*time.Second)
	if err != nil {
		c.ok("%s is free for the gateway", c.Listen)
		return
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	// Silence proves nothing: the gateway may be waiting for a load balancer's PROXY header.
	if greeting, err := bufio.NewReader(conn).ReadString('\n'); err != nil {
		c.note("", "something listens on %s, and sends no greeting", c.Listen)
	} else if strings.HasSuffix(greeting, " ESMTP Service Ready\r\n") {
		c.ok("the gateway listens on %s", c.Listen)
	} else {
		c.fail("If that is Postfix, comment out its smtp inet line in master.cf, and run postfix reload.",
			"another server listens on %s: %s", c.Listen, strings.TrimSpace(greeting))
	}
}
