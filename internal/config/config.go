// Package config reads and checks the YAML configuration. The struct tags here
// are the one source of config.example.yaml and docs/configuration.md.
package config

//go:generate go test -run TestReferenceIsCurrent -update .

import (
	"log/slog"
	"net/netip"
	"time"

	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/smtp/upstream"
)

// DefaultPath is where the gateway looks for its configuration.
const DefaultPath = "/etc/phishgate/phishgate.yaml"

// Config is the whole configuration. It is not changed once it is loaded.
//
// Besides yaml and doc, a field may have these tags: is, the check that its
// text must pass (see checks.go); oneof, its allowed values; and min, its least value.
type Config struct {
	Domains  []string `yaml:"domains" is:"domain" doc:"The domains whose mail is accepted. A leading dot means all subdomains. This is the only required setting."`
	Listen   string   `yaml:"listen" is:"listener" doc:"Where the SMTP proxy listens, or off. If you set milter.listen but not this key, the proxy is off."`
	Hostname string   `yaml:"hostname" is:"hostname" doc:"The name in the greeting and in the Received and Authentication-Results headers. Empty means this machine's name."`
	StateDir string   `yaml:"state_dir" is:"path" doc:"The folder for the quarantine, the review site's first password and the self-signed certificate."`
	Database string   `yaml:"database" is:"database" doc:"A PostgreSQL URL, for gateways that share one quarantine. Empty means SQLite in state_dir."`

	Upstream Upstream `yaml:"upstream" doc:"How Postfix is reached."`
	TLS      TLS      `yaml:"tls" doc:"The certificate for STARTTLS. Without one, a self-signed certificate is kept in state_dir."`

	Thresholds    policy.Thresholds          `yaml:"thresholds" doc:"Scores run from 0 to 1, and higher is worse. phishgate tune suggests values for your own mail."`
	Recipients    map[string]policy.Override `yaml:"recipients" is:"recipient" doc:"Other tag, quarantine and reject thresholds for a domain, an address, or a name in every domain, such as {abuse@: {quarantine: never}}."`
	SubjectPrefix string                     `yaml:"subject_prefix" is:"line" doc:"Text to put before the subject of tagged mail. This breaks the sender's DKIM signature."`
	OnFault       string                     `yaml:"on_fault" oneof:"tag defer" doc:"What happens to a message whose scan failed or timed out: tag delivers it marked unscanned, defer answers 451."`
	Allow         []string                   `yaml:"allow" is:"sender" doc:"From addresses or domains that are delivered whatever their score, if SPF or DKIM passes for the domain. For mail that a service sends, write hr@example.com via mailer.example."`
	Block         []string                   `yaml:"block" is:"sender" doc:"From or envelope addresses or domains that are always held."`
	Staff         []string                   `yaml:"staff" is:"person" doc:"Names, without addresses, of people whom a fraudster would pose as. Outside mail with such a display name scores much higher."`
	History       History                    `yaml:"history" doc:"What the site remembers of its correspondents."`

	ControlSettings `yaml:",inline"`

	Models         string         `yaml:"models" is:"path" doc:"A folder whose model files replace the embedded ones of the same name."`
	KeywordCounts  KeywordCounts  `yaml:"keyword_counts" doc:"How many keywords each detector compares a message with. 0 means the number tuned in training."`
	FollowLinks    FollowLinks    `yaml:"follow_links" doc:"Visiting links, to score the pages they lead to. A visit can use up a one-time link."`
	Authentication Authentication `yaml:"authentication" doc:"SPF, DKIM and DMARC."`

	Milter        Milter         `yaml:"milter" doc:"The milter, for sites that keep Postfix on port 25."`
	Networks      Networks       `yaml:"networks" doc:"Which clients belong to the site, or take mail for it."`
	Forwarders    []string       `yaml:"forwarders" is:"forwarder" doc:"Domains of forwarders and mailing lists that you trust. Mail through them does not count as forged when forwarding breaks SPF or DKIM. A leading dot means all subdomains."`
	LoadBalancers []netip.Prefix `yaml:"load_balancers" doc:"Addresses or networks whose connections begin with a PROXY protocol header."`
	Limits        Limits         `yaml:"limits" doc:"Limits on clients, messages and scans."`
	Metrics       Metrics        `yaml:"metrics" doc:"Prometheus metrics and health checks."`
	Log           Log            `yaml:"log" doc:"The log, which goes to standard error."`

	ReviewSettings `yaml:",inline"`
	ReportSettings `yaml:",inline"`

	// Path is the file that the configuration came from, if any.
	Path string `yaml:"-"`
	// lines holds the line of each key that the file sets.
	lines map[string]int
	// senders holds Allow and Block.
	senders policy.Senders
}

// Upstream says how Postfix is reached.
type Upstream struct {
	Addresses       []string          `yaml:"address" is:"address" doc:"Postfix's listener for the gateway. Given a list, the first that answers is used."`
	ClientIdentity  upstream.Identity `yaml:"client_identity" oneof:"proxy xclient none" doc:"How Postfix learns the client's address: proxy (PROXY protocol), xclient, or none. With none, Phishgate starts only if Postfix refuses a relay test."`
	ReleaseAddress  []string          `yaml:"release_address" is:"address" doc:"Postfix's listener for released mail and digests. It can be a list too."`
	SkipOnRelease   []string          `yaml:"skip_on_release" is:"line" doc:"Milters, as main.cf names them, that released mail need not pass, such as a DKIM signer. init and check expect the others on the release listener."`
	OutgoingAddress string            `yaml:"outgoing_address" is:"address" doc:"A Postfix listener that relays for the gateway, used only to release mail that the milter held for an outside recipient. Empty means the local Postfix's port 25."`
	PostfixDir      string            `yaml:"postfix_dir" is:"path" doc:"The folder of main.cf, which check and the milter read. Empty means the instance that postconf finds."`
	Timeout         time.Duration     `yaml:"timeout" min:"1ms" doc:"How long to wait for each of Postfix's answers, except the one to the end of a message."`
	DataTimeout     time.Duration     `yaml:"data_timeout" min:"1ms" doc:"How long to wait for Postfix's answer to the end of a message, while its milters run. If they take longer, the sender retries and the message may arrive twice."`
	Connections     int               `yaml:"connections" min:"1" doc:"The most connections to Postfix at once. Keep it below Postfix's process limit."`
}

// TLS names a certificate and its key.
type TLS struct {
	Certificate string `yaml:"certificate" is:"path" doc:"A PEM file with the certificate and its chain."`
	Key         string `yaml:"key" is:"path" doc:"A PEM file with the private key. Empty means that it is in the certificate's file."`
}

// History configures the memory of correspondents.
type History struct {
	Enabled bool `yaml:"enabled" doc:"Whether the gateway remembers correspondents and uses that in scoring. retention.history says how long they are kept."`
}

// KeywordCounts are the numbers of keywords of the two keyword detectors.
type KeywordCounts struct {
	Keywords int `yaml:"keywords" doc:"For the TF-IDF keywords."`
	Semantic int `yaml:"semantic" doc:"For the k-means keywords."`
}

// FollowLinks configures visits to links.
type FollowLinks struct {
	Enabled bool          `yaml:"enabled" doc:"Whether links are visited. Only public addresses ever are."`
	Timeout time.Duration `yaml:"timeout" min:"1ms" doc:"The time limit for one visit, redirects included."`
}

// Authentication configures SPF, DKIM and DMARC.
type Authentication struct {
	Enabled  bool          `yaml:"enabled" doc:"Whether senders are verified. Allow entries need it."`
	Resolver string        `yaml:"resolver" is:"resolver" doc:"The DNS server, such as 127.0.0.1:53. Empty means the system's."`
	Timeout  time.Duration `yaml:"timeout" min:"1ms" doc:"The time limit for all the lookups of one message. A check that takes longer neither passes nor fails."`
}

// Milter configures the milter front end.
type Milter struct {
	Listen string `yaml:"listen" is:"listener" doc:"Where the milter listens, such as 127.0.0.1:10028, or off."`
}

// Networks say which clients belong to the site, or take mail for it.
type Networks struct {
	Internal []netip.Prefix `yaml:"internal" doc:"Addresses or networks of the site's own machines. Mail that starts there is never held or tagged; outside mail that they pass on is filtered as usual. If the list is empty, the milter uses Postfix's mynetworks."`
	Relays   []netip.Prefix `yaml:"relays" doc:"Addresses or networks of hosts that take mail for the site and pass it on, such as a backup MX. SPF, limits and logs use the client in their Received header."`
}

// Limits bound the use of the gateway.
type Limits struct {
	MessageSize           Size           `yaml:"message_size" min:"1KB" doc:"The largest message. Postfix's own limit applies if it is lower."`
	Recipients            int            `yaml:"recipients" min:"1" doc:"The most recipients of one message."`
	Connections           int            `yaml:"connections" min:"1" doc:"The most SMTP connections at once."`
	ConnectionsPerAddress int            `yaml:"connections_per_address" min:"1" doc:"The most connections from one IPv4 address or IPv6 /64."`
	Exempt                []netip.Prefix `yaml:"exempt" doc:"Addresses or networks that connections_per_address does not apply to."`
	IdleCommands          int            `yaml:"idle_commands" min:"1" doc:"How many commands a client may send between two messages, not counting accepted recipients."`
	Errors                int            `yaml:"errors" min:"1" doc:"How many refusals a client may get without delivering a message, like Postfix's smtpd_hard_error_limit."`
	IdleTimeout           time.Duration  `yaml:"idle_timeout" min:"1ms" doc:"How long a client may take over one command, or pause within a message."`
	MessageTimeout        time.Duration  `yaml:"message_timeout" min:"1ms" doc:"How long a client may take over one whole message."`
	ScanTimeout           time.Duration  `yaml:"scan_timeout" min:"1ns" doc:"How long one scan may take before on_fault applies."`
	Scans                 int            `yaml:"scans" doc:"The most quick scans at once. As many slow ones may run beside them. 0 means two for each core, or 64 when links are followed."`
	DrainTimeout          time.Duration  `yaml:"drain_timeout" doc:"How long messages under way may take to finish after SIGTERM."`
}

// Metrics configures the monitoring endpoints.
type Metrics struct {
	Listen string `yaml:"listen" is:"listener" doc:"Where /metrics, /healthz and /readyz are served, such as 127.0.0.1:9825, or off."`
}

// Log configures the log.
type Log struct {
	Format string     `yaml:"format" oneof:"text json" doc:"text (key=value) or json."`
	Level  slog.Level `yaml:"level" oneof:"debug info warn error" doc:"debug, info, warn or error."`
}

// Default returns the configuration of an empty file.
func Default() *Config {
	return &Config{
		Listen:   "0.0.0.0:25",
		StateDir: "/var/lib/phishgate",
		Upstream: Upstream{
			Addresses:      []string{"127.0.0.1:10025"},
			ClientIdentity: upstream.Proxy,
			ReleaseAddress: []string{"127.0.0.1:10027"},
			Timeout:        time.Minute,
			DataTimeout:    upstream.DataTimeout,
			Connections:    48,
		},
		Thresholds:     policy.DefaultThresholds(),
		OnFault:        "tag",
		History:        History{Enabled: true},
		FollowLinks:    FollowLinks{Timeout: 3 * time.Second},
		Authentication: Authentication{Enabled: true, Timeout: 2 * time.Second},
		Limits: Limits{
			MessageSize:           50 << 20,
			Recipients:            1000,
			Connections:           2000,
			ConnectionsPerAddress: 50,
			Exempt:                []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("::1/128")},
			IdleCommands:          100,
			Errors:                20,
			IdleTimeout:           5 * time.Minute,
			MessageTimeout:        30 * time.Minute,
			ScanTimeout:           10 * time.Second,
			DrainTimeout:          30 * time.Second,
		},
		Log:            Log{Format: "text"},
		ReviewSettings: defaultReviewSettings(),
		ReportSettings: defaultReportSettings(),
	}
}
