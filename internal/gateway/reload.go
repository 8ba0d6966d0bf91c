package gateway

import (
	"context"
	"crypto/tls"
	"runtime/debug"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/auth/resolver"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/gateway/certificate"
	"github.com/phishgate/phishgate/internal/gateway/monitor"
	"github.com/phishgate/phishgate/internal/pipeline"
	"github.com/phishgate/phishgate/internal/pipeline/follow"
	"github.com/phishgate/phishgate/internal/policy/dnslist"
	"github.com/phishgate/phishgate/internal/safely"
	"github.com/phishgate/phishgate/internal/smtp/proxy"
	"github.com/phishgate/phishgate/internal/smtp/upstream"
)

// generation is a configuration and all that was loaded for it. It comes into use whole or not at all.
type generation struct {
	config     *config.Config
	filter     *filter.Filter
	proxy      *proxy.Settings
	resolver   *resolver.Resolver
	blocklists dnslist.Lists
	// inUse ends with retire, and with it the watch on the DNS server and the refreshing of feeds.
	inUse  context.Context
	retire context.CancelFunc
}

func (g *Gateway) load(ctx context.Context, c *config.Config) (*generation, error) {
	options := c.FilterOptions()
	if c.FollowLinks.Enabled {
		options.Follow = follow.New(c.FollowLinks.Timeout)
	}
	if c.Review.Listen != "" && c.Review.TLS.Certificate != "" {
		if _, err := certificate.Load(c.Review.TLS); err != nil {
			return nil, c.Errorf("review.tls.certificate", "%w", err)
		}
	}
	scanner, err := filter.New(options)
	if err != nil {
		return nil, c.Errorf("models", "%w", err)
	}
	if err := c.LoadFeeds(); err != nil {
		return nil, err
	}
	loaded := &generation{config: c, filter: scanner, proxy: &proxy.Settings{Config: c, Dialer: c.Dialer()}}
	if c.Listen != "" {
		if loaded.proxy.TLS, err = serverTLS(c); err != nil {
			return nil, err
		}
		if err := requireNoRelay(ctx, c); err != nil {
			return nil, err
		}
	}
	loaded.inUse, loaded.retire = context.WithCancel(g.background)
	loaded.blocklists = g.blocklists(loaded.inUse, c)
	if c.Authentication.Enabled || c.Upstream.ClientIdentity == upstream.XClient {
		loaded.resolver = resolver.New(loaded.inUse, c.Authentication.Resolver, c.Authentication.Timeout)
		loaded.proxy.Dialer.Names = loaded.resolver.ClientNames
	}
	return loaded, nil
}

func serverTLS(c *config.Config) (*tls.Config, error) {
	load := func() (*tls.Certificate, error) { return certificate.Load(c.TLS) }
	if c.TLS.Certificate == "" {
		load = func() (*tls.Certificate, error) { return certificate.SelfSigned(c.StateDir, c.Name()) }
	}
	pair, err := load()
	if err != nil {
		return nil, c.Errorf("tls.certificate", "%w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{*pair}, MinVersion: tls.VersionTLS12}, nil
}

// requireNoRelay applies when Postfix will take every client for the gateway itself.
func requireNoRelay(ctx context.Context, c *config.Config) error {
	if c.Upstream.ClientIdentity != upstream.None {
		return nil
	}
	for _, address := range c.Upstream.Addresses {
		dialer := c.Dialer()
		dialer.Addresses = []string{address}
		if relays, err := dialer.Relays(ctx, envelope.Origin{}); err != nil {
			return c.Errorf("upstream.client_identity", "none needs proof that Postfix does not relay for the gateway: %w", err)
		} else if relays {
			return c.Errorf("upstream.client_identity", "none is not safe, because %s relays for the gateway's address; run phishgate check", address)
		}
	}
	return nil
}

func (g *Gateway) use(loaded *generation) {
	var scanner pipeline.Scanner = loaded.filter
	if g.options.Wrap != nil {
		scanner = g.options.Wrap(loaded.filter)
	}
	g.pipeline.Configure(loaded.config, scanner, loaded.resolver, loaded.blocklists)
	g.proxy.Configure(loaded.proxy)
	if old := g.current.Swap(loaded); old != nil {
		old.retire()
	}
	g.keepFeeds(loaded.inUse, loaded.config)
	g.auditControls(loaded.config)
}

// greetPostfix learns Postfix's size limit and extensions. If it is down, the first message does.
func (g *Gateway) greetPostfix(ctx context.Context) {
	if g.Config().Listen == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := g.proxy.Probe(ctx); err != nil {
		g.options.Logger.Warn("Postfix does not answer as it should, so mail is deferred; run phishgate check", "error", err)
	}
}

// Reload reads the configuration file, the certificates, the feeds and the models again.
// If any of them is bad, all the old ones stay. Open connections are not disturbed.
func (g *Gateway) Reload(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			g.metrics.Faults.WithLabelValues(monitor.FaultReload).Inc()
			g.options.Logger.Error("reload refused; the old configuration stays", "error", err)
		}
	}()
	return safely.Run(func() error { return g.reload(ctx) })
}

func (g *Gateway) reload(ctx context.Context) error {
	c, err := config.Load(g.Config().Path)
	if err != nil {
		return err
	}
	fixed := c.KeepFixed(g.Config())
	if err := c.CheckGateway(); err != nil {
		return err
	}
	loaded, err := g.load(ctx, c)
	if err != nil {
		return err
	}
	g.use(loaded)
	debug.FreeOSMemory() // what loading needed, and the old models
	g.greetPostfix(ctx)
	if len(fixed) > 0 {
		g.options.Logger.Warn("some changes take a restart", "keys", fixed)
	}
	g.options.Logger.Info("reloaded", "models", loaded.filter.ModelVersion())
	return nil
}
