// Package gateway puts the parts together and runs them: the store, the
// pipeline, the proxy, the milter, the review site and the metrics.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/gateway/jobs"
	"github.com/phishgate/phishgate/internal/gateway/memory"
	"github.com/phishgate/phishgate/internal/gateway/monitor"
	"github.com/phishgate/phishgate/internal/pipeline"
	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/smtp/milter"
	"github.com/phishgate/phishgate/internal/smtp/proxy"
	"github.com/phishgate/phishgate/internal/store"
	"github.com/phishgate/phishgate/internal/store/maillog"
)

// Options are what a gateway needs besides its configuration.
type Options struct {
	Logger *slog.Logger
	// Observe, if set, hears what became of each message.
	Observe func(maillog.Entry)
	// Wrap, if set, stands between the pipeline and the filter.
	Wrap func(*filter.Filter) pipeline.Scanner
}

// frontEnd is a way for mail to come in.
type frontEnd interface {
	Serve(net.Listener)
	Drain(context.Context)
}

// Gateway is a running gateway.
type Gateway struct {
	Store *store.Store

	options  Options
	current  atomic.Pointer[generation]
	metrics  *monitor.Metrics
	pipeline *pipeline.Pipeline
	proxy    *proxy.Server
	review   *review.Service
	// listeners are by the key that names their address.
	listeners map[string]net.Listener

	// The front ends drain when intake ends, and the rest stops after them.
	intake, background        context.Context
	stopIntake, stopTheRest   context.CancelFunc
	frontEnds, everythingElse sync.WaitGroup
}

// Start loads everything and begins to take mail.
func Start(ctx context.Context, c *config.Config, options Options) (_ *Gateway, err error) {
	if err := c.CheckGateway(); err != nil {
		return nil, err
	}
	g := &Gateway{options: options, metrics: monitor.New(), listeners: map[string]net.Listener{}}
	g.intake, g.stopIntake = context.WithCancel(context.Background())
	g.background, g.stopTheRest = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			g.Stop()
		}
	}()
	if err := os.MkdirAll(c.StateDir, 0o700); err != nil {
		return nil, c.Errorf("state_dir", "%w", err)
	}
	loaded, err := g.load(ctx, c)
	if err != nil {
		return nil, err
	}
	g.Store, err = store.Open(ctx, store.Options{Dir: c.StateDir, URL: c.Database, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	g.pipeline = pipeline.New(c, g.Store, options.Logger, g.metrics)
	g.pipeline.Observe = options.Observe
	g.review = &review.Service{
		Store: g.Store, Config: g.Config, Turns: g.pipeline.Turns, Logger: options.Logger,
		Filter: func() review.Scanner { return g.current.Load().filter },
	}
	g.proxy = proxy.New(g.pipeline, loaded.proxy)
	g.use(loaded)
	g.greetPostfix(ctx)
	if err := g.listen(ctx, c); err != nil {
		return nil, err
	}
	if err := g.serveReview(ctx); err != nil {
		return nil, err
	}
	g.everythingElse.Go(func() { jobs.Run(g.background, g.review) })
	memory.Release()
	g.serveMail("listen", g.proxy)
	g.serveMail("milter.listen", milter.New(g.pipeline))
	g.serveMetrics()
	options.Logger.Info("started", "smtp", g.Address("listen"), "milter", g.Address("milter.listen"),
		"review", g.Address("review.listen"), "metrics", g.Address("metrics.listen"), "models", loaded.filter.ModelVersion())
	return g, nil
}

func (g *Gateway) listen(ctx context.Context, c *config.Config) error {
	for key, address := range c.Listeners() {
		var settings net.ListenConfig
		if key == "listen" {
			settings.KeepAlive = -1 // the proxy has timeouts of its own, and saves four system calls a connection
		}
		settings.SetMultipathTCP(false) // Go would offer it, at a cost for each plain connection
		listener, err := settings.Listen(ctx, "tcp", address)
		if errors.Is(err, os.ErrPermission) {
			return c.Errorf(key, "%w: a port below 1024 needs root or CAP_NET_BIND_SERVICE", err)
		} else if err != nil {
			return c.Errorf(key, "%w", err)
		}
		g.listeners[key] = listener
	}
	return nil
}

// Address returns where the listener that a key such as review.listen names is bound, or "off".
func (g *Gateway) Address(key string) string {
	if listener := g.listeners[key]; listener != nil {
		return listener.Addr().String()
	}
	return "off"
}

// Config returns the configuration in force.
func (g *Gateway) Config() *config.Config { return g.current.Load().config }

func (g *Gateway) serveMail(key string, server frontEnd) {
	listener := g.listeners[key]
	if listener == nil {
		return
	}
	context.AfterFunc(g.intake, func() { _ = listener.Close() })
	g.frontEnds.Go(func() {
		server.Serve(listener)
		ctx, cancel := context.WithTimeout(context.Background(), g.Config().Limits.DrainTimeout)
		defer cancel()
		server.Drain(ctx)
	})
}

// Stop takes no more mail, lets the messages under way finish, and closes everything.
func (g *Gateway) Stop() {
	g.stopIntake()
	g.frontEnds.Wait()
	g.stopTheRest()
	g.everythingElse.Wait()
	for _, listener := range g.listeners {
		_ = listener.Close()
	}
	if g.Store != nil {
		if err := g.Store.Close(); err != nil {
			g.options.Logger.Warn("closing the store", "error", err)
		}
	}
}
