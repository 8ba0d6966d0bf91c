package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/safetext"
)

// Load reads a configuration file. What the file leaves out keeps its default.
// The gateway needs more than other commands do: see CheckGateway.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return Parse(path, text)
}

// Parse is Load for a text in memory. The path is for errors and relative paths.
func Parse(path string, text []byte) (*Config, error) {
	c := Default()
	c.Path, c.lines = path, map[string]int{}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, fmt.Errorf("%s: line %d: not valid YAML%s", path, line, explainSyntax(text, line, syntax.GetMessage()))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d := newDecoder(c, filepath.Dir(path))
	for _, document := range file.Docs {
		d.note(d.decode(document.Body, reflect.ValueOf(c).Elem(), "", ""))
	}
	// Settings are compared only once each could be read, or one mistake would seem to be several.
	if err := joinFirst(d.mistakes); err != nil {
		return nil, err
	}
	if c.Milter.Listen != "" && !c.isSet("listen") {
		c.Listen = ""
	}
	if err := errors.Join(c.check(), c.checkReview(), c.checkReports(), c.prepareControl()); err != nil {
		return nil, err
	}
	c.senders = policy.NewSenders(c.Allow, c.Block)
	return c, nil
}

// joinFirst lists errors one a line, as many as fit a screen.
func joinFirst(all []error) error {
	const most = 20
	if len(all) > most {
		all = append(all[:most:most], fmt.Errorf("and %d more", len(all)-most))
	}
	return errors.Join(all...)
}

// explainSyntax names the key on a line that did not parse, but not the value, which may be a password.
func explainSyntax(text []byte, line int, cause string) string {
	lines := strings.Split(string(text), "\n")
	if line < 1 || line > len(lines) {
		return ": " + cause
	}
	// The parser may notice one only on the next line.
	for at := max(line-1, 1); at <= line; at++ {
		if strings.Contains(lines[at-1], "\u00a0") {
			cause = fmt.Sprintf("line %d has a no-break space, as text copied from a web page may; type its spaces again", at)
		}
	}
	key, _, _ := strings.Cut(lines[line-1], ":")
	return fmt.Sprintf(" at %q: %s", safetext.Truncate(strings.Trim(key, " \r"), 40), cause)
}

// Errorf returns an error about a key, with the file and the line that set it.
func (c *Config) Errorf(key, format string, args ...any) error {
	where := ""
	if c.Path != "" {
		where = c.Path + ": "
	}
	if c.isSet(key) {
		where += fmt.Sprintf("line %d: ", c.lines[key])
	}
	return fmt.Errorf("%s%s: %w", where, safetext.Line(key), fmt.Errorf(format, args...))
}

func (c *Config) isSet(key string) bool { return c.lines[key] > 0 }

func (c *Config) check() error {
	t := c.Thresholds
	switch {
	case c.isSet("thresholds.tag") && c.isSet("thresholds.quarantine") && t.Tag != policy.Never && t.Tag > t.Quarantine:
		return c.Errorf("thresholds.tag", "%v is above thresholds.quarantine, %v, so nothing would be tagged", t.Tag, t.Quarantine)
	case c.isSet("thresholds.quarantine") && t.Quarantine != policy.Never && t.Reject < t.Quarantine:
		return c.Errorf("thresholds.reject", "%v is below thresholds.quarantine, %v, so nothing would be held", t.Reject, t.Quarantine)
	case c.TLS.Key != "" && c.TLS.Certificate == "":
		return c.Errorf("tls.key", "needs tls.certificate")
	case len(c.Allow) > 0 && !c.Authentication.Enabled:
		return c.Errorf("allow", "%w", policy.ErrUnauthenticated)
	case slices.ContainsFunc(c.Networks.Relays, func(network netip.Prefix) bool { return network.Bits() == 0 }):
		return c.Errorf("networks.relays", "covers the whole Internet, so any sender could claim any address; list only your relays")
	case len(c.Forwarders) > 0 && !c.Authentication.Enabled:
		return c.Errorf("forwarders", "needs authentication.enabled, since it only excuses mail that fails SPF and DKIM")
	case c.StateDir == "":
		return c.Errorf("state_dir", "must not be empty")
	}
	return nil
}

// CheckGateway reports what the gateway cannot run without.
func (c *Config) CheckGateway() error {
	switch {
	case len(c.Domains) == 0:
		return c.Errorf("domains", "list the domains whose mail is accepted, such as domains: [example.com]")
	case c.Listen == "" && c.Milter.Listen == "":
		return c.Errorf("listen", "is off, and so is milter.listen")
	}
	for key, addresses := range map[string][]string{
		"upstream.address": c.Upstream.Addresses, "upstream.release_address": c.Upstream.ReleaseAddress,
	} {
		if len(addresses) == 0 {
			return c.Errorf(key, "must not be empty")
		}
		for _, address := range addresses {
			if reaches(address, c.Listen) {
				return c.Errorf(key, "%s is the gateway's own listener, so mail would go round in a loop", address)
			}
		}
	}
	return nil
}

// reaches reports whether a connection to address would plainly end at the listener.
func reaches(address, listener string) bool {
	host, port, _ := net.SplitHostPort(address)
	listenHost, listenPort, _ := net.SplitHostPort(listener)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	everywhere := listenHost == "" || net.ParseIP(listenHost).IsUnspecified()
	return port == listenPort && (host == listenHost || local && everywhere)
}
