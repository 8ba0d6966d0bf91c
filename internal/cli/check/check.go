// Package check tests a configuration and the Postfix behind it, and says what to change.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/gateway/certificate"
	"github.com/phishgate/phishgate/internal/safetext"
	"github.com/phishgate/phishgate/internal/store"
)

type checker struct {
	*config.Config
	out      io.Writer
	failures int
}

// Run prints one line for each test, and returns an error if any failed.
// If offline is set it connects to nothing.
func Run(ctx context.Context, out io.Writer, cfg *config.Config, offline bool) error {
	if err := cfg.CheckGateway(); err != nil {
		return err
	}
	c := &checker{Config: cfg, out: out}
	c.ok("%s is valid", c.Path)
	c.models()
	c.certificate("tls.certificate", c.TLS)
	c.certificate("review.tls.certificate", c.Review.TLS)
	c.stateDir()
	c.rules()
	c.feeds()
	c.imap(ctx, offline)
	if !offline {
		c.database(ctx)
		c.dns(ctx)
		c.blocklists(ctx)
		c.postfix(ctx)
	}
	if c.failures > 0 {
		return fmt.Errorf("%d of the checks failed", c.failures)
	}
	return nil
}

func (c *checker) print(mark, advice, format string, args ...any) {
	fmt.Fprintf(c.out, "%-5s %s\n", mark, safetext.Line(fmt.Sprintf(format, args...)))
	indented := true
	for line := range strings.Lines(advice) {
		if line = strings.TrimSuffix(line, "\n"); line == "" {
			indented = !indented
		} else if indented {
			line = "      " + line
		}
		fmt.Fprintln(c.out, line)
	}
}

// toCopy puts lines of advice between empty ones, which print takes as a sign not to indent them.
// In Postfix's files, an indented line continues the one before.
func toCopy(lines string) string { return "\n\n" + strings.Trim(lines, "\n") + "\n\n" }

func (c *checker) ok(format string, args ...any) { c.print("ok", "", format, args...) }

func (c *checker) note(advice, format string, args ...any) { c.print("note", advice, format, args...) }

func (c *checker) fail(advice, format string, args ...any) {
	c.failures++
	c.print("FAIL", advice, format, args...)
}

func (c *checker) models() {
	if scanner, err := filter.New(c.FilterOptions()); err != nil {
		c.fail("Replace the file, or remove the models setting to use the embedded ones.", "%v", c.Errorf("models", "%w", err))
	} else {
		c.ok("the models load (%s)", scanner.ModelVersion())
	}
}

func (c *checker) certificate(key string, files config.TLS) {
	if files.Certificate == "" {
		if key == "tls.certificate" && c.Listen != "" {
			c.note("Senders that enforce MTA-STS or DANE need your real one: set tls.certificate and tls.key.",
				"STARTTLS uses a self-signed certificate")
		}
		return
	}
	pair, err := certificate.Load(files)
	switch {
	case err != nil:
		c.fail("Both files must be PEM, belong together, and be readable by the gateway's user.", "%v", c.Errorf(key, "%w", err))
	case time.Now().After(pair.Leaf.NotAfter):
		c.fail("Renew it, then reload the gateway.", "%s expired on %s", files.Certificate, pair.Leaf.NotAfter.Format(time.DateOnly))
	default:
		c.ok("%s is valid until %s", files.Certificate, pair.Leaf.NotAfter.Format(time.DateOnly))
	}
}

func (c *checker) stateDir() {
	info, err := os.Stat(c.StateDir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.ok("%s will be created at the first start", c.StateDir)
	case err != nil:
		c.fail("", "%v", c.Errorf("state_dir", "%w", err))
	case !info.IsDir():
		c.fail("", "%v", c.Errorf("state_dir", "%s is not a folder", c.StateDir))
	case info.Mode().Perm()&0o007 != 0:
		c.note("chmod 700 "+c.StateDir, "other users can look into %s", c.StateDir)
	default:
		c.ok("%s is private", c.StateDir)
	}
}

func (c *checker) database(ctx context.Context) {
	if c.Database == "" {
		return
	}
	// An upgrade here would shut out the gateways that still run the previous release.
	switch err := store.Probe(ctx, store.Options{URL: c.Database}); {
	case errors.Is(err, fs.ErrNotExist):
		c.ok("PostgreSQL answers, and its tables will be created at the first start")
	case err != nil:
		c.fail("", "%v", c.Errorf("database", "%w", err))
	default:
		c.ok("PostgreSQL answers")
	}
}

func (c *checker) dns(ctx context.Context) {
	if !c.Authentication.Enabled {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if dns := resolver.New(ctx, c.Authentication.Resolver, c.Authentication.Timeout); dns.Probe(ctx) != nil {
		c.note("Mail still flows, without SPF, DKIM and DMARC. Set authentication.resolver to a working server.", "DNS does not answer")
	} else {
		c.ok("DNS answers")
		c.paths(ctx, dns)
	}
}
