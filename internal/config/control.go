package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/brand"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/policy/dnslist"
	"github.com/phishgate/phishgate/internal/policy/feeds"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/policy/rules"
)

// ControlSettings are those by which an admin overrules the models.
type ControlSettings struct {
	BlockLinks []links.Entry    `yaml:"block_links" doc:"Hosts (with their subdomains) or URL prefixes. Mail that links to one is held, whoever sent it."`
	Rules      []rules.Source   `yaml:"rules" doc:"Your own rules, each with a name, a condition in when, and an action (quarantine, tag or deliver) or a score to add. See docs/policy.md."`
	Feeds      []feeds.Source   `yaml:"feeds" doc:"Lists of bad links and domains, each with a source (a file or an https URL), and optionally a name and a refresh interval (1h by default). Mail that links to an entry is held."`
	Blocklists dnslist.Settings `yaml:"blocklists" doc:"DNS lists. Their lookups share authentication.timeout."`
	Brands     []Brand          `yaml:"brands" doc:"Your additions and corrections to the list of brands, each with a name, and domains, aliases or ignore: true."`
	Hosts      Hosts            `yaml:"hosts" doc:"Your additions and corrections to the lists of hosts. A name includes its subdomains. With a leading dot it means only the subdomains."`

	control policy.Control
}

// Brand is a brand.Amendment.
type Brand struct {
	Name    string   `yaml:"name" is:"line"`
	Aliases []string `yaml:"aliases" is:"line"`
	Domains []string `yaml:"domains" is:"hostname"`
	Ignore  bool     `yaml:"ignore"`
}

// Hosts are hosts.Amendments.
type Hosts struct {
	Trackers   []string `yaml:"trackers" is:"domain" doc:"Click trackers. Their links get a low score, however odd they look."`
	Shorteners []string `yaml:"shorteners" is:"domain" doc:"Link shorteners that anybody can use."`
	Shared     []string `yaml:"shared" is:"domain" doc:"Hosts where anybody can publish a page, a form or a file."`
	FreeMail   []string `yaml:"free_mail" is:"hostname" doc:"Domains where anybody can get an address. Their subdomains are not covered."`
	Ordinary   []string `yaml:"ordinary" is:"domain" doc:"Hosts that are none of these, whatever the built-in lists say."`
}

func (c *Config) brands() (all []brand.Amendment) {
	for _, b := range c.Brands {
		all = append(all, brand.Amendment(b))
	}
	return all
}

// prepareControl checks the settings and compiles them. It reads no feed.
func (c *Config) prepareControl() error {
	return errors.Join(c.checkSources(), c.compileRules(), c.prepareLinks())
}

func (c *Config) prepareLinks() (err error) {
	if err := c.checkHosts(); err != nil {
		return err
	}
	if len(c.BlockLinks)+len(c.Feeds)+len(c.Brands)+len(c.Blocklists.Links) == 0 {
		return nil
	}
	c.control.Hosts, err = filter.NewHosts(c.FilterOptions())
	if fault, ok := errors.AsType[filter.BrandError](err); ok {
		return c.Errorf(itemKey("brands", fault.Index), "%w", err)
	} else if err != nil {
		return err
	}
	var patterns []string
	var mistakes []error
	for i, entry := range c.BlockLinks {
		if err := entry.Check(c.control.Hosts); err != nil {
			mistakes = append(mistakes, c.Errorf(itemKey("block_links", i), "%w", err))
		}
		patterns = append(patterns, entry.Pattern)
	}
	c.control.Links, c.control.Feeds = links.NewSet(patterns), feeds.New(c.Feeds)
	return joinFirst(mistakes)
}

func (c *Config) compileRules() error {
	var mistakes []error
	for i := range c.Rules {
		if err := c.compileRule(i); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return joinFirst(mistakes)
}

func (c *Config) compileRule(i int) error {
	source, key := c.Rules[i], itemKey("rules", i)
	if slices.ContainsFunc(c.Rules[:i], func(other rules.Source) bool { return other.Name == source.Name }) {
		return c.Errorf(key+".name", "another rule is named %q", source.Name)
	}
	rule, err := rules.Compile(source, policy.CodesForRules)
	if err == nil && rule.Uses("history") && !c.History.Enabled {
		return c.Errorf(key+".when", "history needs history.enabled")
	} else if _, ok := errors.AsType[rules.ConditionError](err); ok {
		key += ".when"
	}
	if err != nil {
		return c.Errorf(key, "%w", err)
	}
	c.control.Rules = append(c.control.Rules, rule)
	return nil
}

func (c *Config) checkSources() error {
	for i, feed := range c.Feeds {
		switch key := itemKey("feeds", i); {
		case feed.Source == "":
			return c.Errorf(key, "needs a source: a file or an https URL")
		case feed.Refresh != 0 && !feed.Remote():
			return c.Errorf(key+".refresh", "is for URLs; a file is read again whenever it changes")
		case slices.ContainsFunc(c.Feeds[:i], func(other feeds.Source) bool { return other.Source == feed.Source }):
			return c.Errorf(key, "is listed twice")
		}
	}
	return nil
}

func (c *Config) checkHosts() error {
	seen := map[string]string{}
	for _, list := range []struct {
		key   string
		names []string
	}{
		{"hosts.ordinary", c.Hosts.Ordinary}, {"hosts.trackers", c.Hosts.Trackers}, {"hosts.shorteners", c.Hosts.Shorteners},
		{"hosts.shared", c.Hosts.Shared}, {"hosts.free_mail", c.Hosts.FreeMail},
	} {
		for i, name := range list.names {
			name = strings.TrimPrefix(name, ".")
			// A provider of free mail may host pages too.
			if other := seen[name]; other != "" && (list.key != "hosts.free_mail" || other == "hosts.ordinary") {
				return c.Errorf(itemKey(list.key, i), "%s is already in %s", name, other)
			} else if !strings.Contains(name, ".") {
				return c.Errorf(itemKey(list.key, i), "%s is not a whole domain", name)
			}
			seen[name] = list.key
		}
	}
	return nil
}

// LoadFeeds reads the feeds' files and kept copies, and connects to nothing. Until it is called, every feed is empty.
func (c *Config) LoadFeeds() error {
	for i, feed := range c.control.Feeds {
		if err := feed.Load(c.StateDir); err != nil {
			return c.Errorf(itemKey("feeds", i), "%s: %w", feed, err)
		}
	}
	return nil
}

// Control returns the settings as the policy takes them.
func (c *Config) Control() policy.Control { return c.control }

// Controls describes each entry of the settings in one line, by key, for the audit log.
func (c *Config) Controls() map[string][]string {
	all := map[string][]string{"block_links": nil, "rules": nil, "feeds": nil, "blocklists": nil, "brands": nil, "hosts": nil}
	add := func(key, format string, args ...any) { all[key] = append(all[key], fmt.Sprintf(format, args...)) }
	for _, entry := range c.BlockLinks {
		add("block_links", "%s", entry.Pattern)
	}
	for _, rule := range c.Rules {
		add("rules", "%s", rule)
	}
	for _, feed := range c.Feeds {
		add("feeds", "%s", feed)
	}
	for _, zone := range slices.Concat(c.Blocklists.Links, c.Blocklists.Clients) {
		add("blocklists", "%s", zone)
	}
	for _, b := range c.Brands {
		if b.Ignore {
			add("brands", "%s (ignored)", b.Name)
		} else {
			add("brands", "%s (%s)", b.Name, strings.Join(slices.Concat(b.Aliases, b.Domains), ", "))
		}
	}
	for kind, names := range map[string][]string{
		"tracker": c.Hosts.Trackers, "shortener": c.Hosts.Shorteners, "shared": c.Hosts.Shared, "free mail": c.Hosts.FreeMail, "ordinary": c.Hosts.Ordinary,
	} {
		for _, name := range names {
			add("hosts", "%s (%s)", name, kind)
		}
	}
	slices.Sort(all["hosts"])
	all["digests"] = c.Digests.describe()
	return all
}

// ListResolver returns the address of the DNS server for blocklists, or nothing for the system's.
func (c *Config) ListResolver() string {
	return cmp.Or(c.Blocklists.Resolver, c.Authentication.Resolver)
}
