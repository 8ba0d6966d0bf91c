// Package setup writes a first configuration from Postfix's own settings, and
// says what remains to be done.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/phishgate/phishgate/internal/config"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/smtp/postfix"
)

const (
	milterAddress = "127.0.0.1:10028"
	// serviceUser is the user and group of the systemd unit.
	serviceUser = "phishgate"
)

// Options say where to read and write.
type Options struct {
	Path       string   // the configuration to write
	PostfixDir string   // the folder of main.cf; empty for Postfix's default
	Domains    []string // beside those found in Postfix
	Milter     bool     // leave port 25 to Postfix
	DryRun     bool     // print the configuration instead of writing it
}

// site is a Postfix, and the service that takes its mail from outside.
type site struct {
	*postfix.Instance
	front *postfix.Service
}

func readSite(ctx context.Context, options Options) (_ *site, err error) {
	dir := options.PostfixDir
	if dir != "" {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	instance, err := postfix.Read(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &site{instance, instance.Front(config.Default())}, nil
}

// Run writes the configuration and prints the remaining steps. It changes nothing in Postfix.
func Run(ctx context.Context, out io.Writer, options Options) error {
	s, err := readSite(ctx, options)
	if err != nil {
		return err
	}
	domains, unlisted := s.domains(ctx)
	// The gateway refuses mail for a domain that it does not know, so a partial list loses mail.
	if len(unlisted) > 0 && len(options.Domains) == 0 {
		return fmt.Errorf("%w\nName every domain kept there with --domain", errors.Join(unlisted...))
	}
	domains = slices.Compact(slices.Sorted(slices.Values(append(domains, options.Domains...))))
	if len(domains) == 0 {
		return errors.New("found no public domain in Postfix's settings: name yours with --domain")
	}
	networks, unknown := s.Networks(ctx, s.front)
	text := s.configuration(domains, networks, options.Milter)
	cfg, err := config.Parse("", []byte(text))
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	if cfg.Path, err = filepath.Abs(options.Path); err != nil {
		return err
	}
	if err := s.unsuited(cfg); err != nil {
		return err
	}
	if options.DryRun {
		fmt.Fprintf(out, "%s would be:\n\n%s\n", cfg.Path, text)
	} else if err := create(cfg.Path, text); err != nil {
		return err
	} else {
		fmt.Fprintf(out, "Wrote %s, for a trial that tags mail and holds none.\n", cfg.Path)
		fmt.Fprintf(out, "Domains: %s\n", strings.Join(cfg.Domains, " "))
		fmt.Fprintf(out, "Internal networks, whose own mail is never held or tagged: %v\n\n", cfg.Networks.Internal)
	}
	_, err = io.WriteString(out, s.advice(cfg, unlisted, unknown))
	return err
}

// unsuited refuses a set-up that would check less than Postfix does now.
func (s *site) unsuited(cfg *config.Config) error {
	if cfg.Listen == "" {
		if s.front.Settings["smtpd_proxy_filter"] != "" {
			return errors.New("nothing was written: port 25 has an smtpd_proxy_filter, which hides messages from milters. Run init without --milter")
		}
		return nil
	}
	var text strings.Builder
	for _, loss := range s.front.LostToProxy(cfg) {
		fmt.Fprintf(&text, "\n- %s. %s.", loss.What, loss.Remedy)
	}
	if text.Len() > 0 {
		return fmt.Errorf("nothing was written, because the proxy would check less than port 25 does.\nRun init --milter, which keeps it all, or else:%s", &text)
	}
	return nil
}

// configuration returns only the settings that the site determines, so that
// the rest follow the defaults of later versions.
func (s *site) configuration(domains []string, networks []netip.Prefix, milter bool) string {
	var b strings.Builder
	b.WriteString("# Written by phishgate init. config.example.yaml has every setting.\n\n")
	b.WriteString("# When Postfix gets a new domain, add it here too.\ndomains:\n")
	for _, domain := range domains {
		fmt.Fprintf(&b, "  - %q\n", domain)
	}
	if name := s.Settings["myhostname"]; envelope.IsDomain(envelope.FoldDomain(name)) {
		fmt.Fprintf(&b, "\nhostname: %q\n", name)
	}
	if milter {
		fmt.Fprintf(&b, "\nmilter:\n  listen: %s\n", milterAddress)
	} else {
		fmt.Fprintf(&b, "\nlisten: %q\n", s.listen())
		if len(s.Submissions()) > 0 {
			fmt.Fprintf(&b, "\n# For ports 465 and 587, so that the history learns whom the site writes to.\nmilter:\n  listen: %s\n", milterAddress)
		}
		if certificate, key := s.certificate(); certificate != "" {
			fmt.Fprintf(&b, "\ntls:\n  certificate: %q\n  key: %q\n", certificate, key)
		}
	}
	if s.Dir != "" {
		fmt.Fprintf(&b, "\nupstream:\n  postfix_dir: %q\n", s.Dir)
	}
	if len(networks) > 0 {
		b.WriteString("\nnetworks:\n  # From mynetworks. Mail that starts on these machines is never held or tagged.\n  internal:\n")
		for _, network := range networks {
			fmt.Fprintf(&b, "    - %q\n", network)
		}
	}
	b.WriteString("\n# List a backup MX in networks.relays, and forwarders and mailing lists here, or their mail may look forged.\n# forwarders: [alumni.example.edu]\n")
	var limits string
	// Zero is no limit, which the gateway does not offer.
	if size, err := strconv.ParseInt(s.front.Settings["message_size_limit"], 10, 64); err == nil && size > 0 {
		limits = fmt.Sprintf("  message_size: %s\n", config.Size(size))
	}
	if !milter {
		for _, limit := range s.front.Limits(config.Default()) {
			limits += fmt.Sprintf("  %s: %d\n", limit.Key, limit.Value)
		}
	}
	if limits != "" {
		b.WriteString("\nlimits:\n" + limits)
	}
	b.WriteString("\nthresholds:\n  # A tag-only trial. Delete the next line to start holding mail.\n  quarantine: never\n")
	return b.String()
}

func (s *site) port25() []*postfix.Service {
	return slices.DeleteFunc(slices.Clone(s.Services), func(service *postfix.Service) bool { return !service.OnPort25() })
}

// listen returns the one address on which Postfix takes mail, or else every address.
func (s *site) listen() string {
	var hosts []string
	for _, service := range s.port25() {
		if host, _ := service.HostPort(); host != "" {
			hosts = append(hosts, host)
		} else {
			hosts = append(hosts, postfix.List(s.Settings["inet_interfaces"])...)
		}
	}
	switch {
	case len(hosts) != 1 || hosts[0] == "all":
		return config.Default().Listen
	case hosts[0] == "loopback-only":
		return "127.0.0.1:25"
	}
	return net.JoinHostPort(strings.Trim(hosts[0], "[]"), "25")
}

// certificate returns the files of Postfix's first certificate.
func (s *site) certificate() (certificate, key string) {
	// This setting overrides the others. A key comes first, with its chain in the same file or the next.
	if files := postfix.List(s.front.Settings["smtpd_tls_chain_files"]); len(files) > 0 {
		if first, _ := os.ReadFile(files[0]); len(files) == 1 || strings.Contains(string(first), "BEGIN CERTIFICATE") {
			return files[0], files[0]
		}
		return files[1], files[0]
	}
	for _, kind := range []string{"", "ec"} {
		certificate = s.front.Settings["smtpd_tls_"+kind+"cert_file"]
		// Debian's snakeoil certificate is no better than the gateway's own self-signed one.
		if certificate != "" && certificate != "none" && !strings.Contains(certificate, "ssl-cert-snakeoil") {
			return certificate, cmp.Or(s.front.Settings["smtpd_tls_"+kind+"key_file"], certificate)
		}
	}
	return "", ""
}

// create writes a new file that the service can read and other users cannot,
// since it may come to hold a database password.
func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is: --dry-run shows what would be written", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, shareWithService(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func shareWithService(file *os.File) error {
	group, err := user.LookupGroup(serviceUser)
	if err != nil || os.Geteuid() != 0 {
		return nil // the service's group may not exist, and only root may assign it
	}
	gid, err := strconv.Atoi(group.Gid)
	if err != nil {
		return err
	}
	// Chmod, because root's umask may have taken the group's bit.
	return errors.Join(file.Chown(-1, gid), file.Chmod(0o640))
}
