package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/policy"
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("/etc/gate/gate.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestErrorsNameLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"domain: [a.test]":                                  "line 1: domain: unknown key",
		"thresholds:\n  tag: 0.5\n  quarantene: 0.9":        "line 3: thresholds.quarantene: unknown key",
		"thresholds:\n  tag: 50":                            "line 2: thresholds.tag: cannot use \"50\": want a number from 0 to 1",
		"thresholds:\n  tag: 0,5":                           "line 2: thresholds.tag: cannot use \"0,5\"",
		"thresholds:\n  tag: NaN":                           "line 2: thresholds.tag: cannot use",
		"thresholds:\n  tag: 0.9\n  quarantine: 0.5":        "line 2: thresholds.tag: 0.9 is above",
		"thresholds: 0.5":                                   "line 1: thresholds: want lines of the form",
		"domains:\n- a.test\n- b.test, c.test":              "line 3: domains: cannot use",
		"\nlisten: 25":                                      "line 2: listen: cannot use \"25\": want a host and port",
		"listen: [::]:25":                                   "line 1: not valid YAML at \"listen\"",
		"listen: :25\nlisten: :26":                          "line 2: not valid YAML at \"listen\"",
		"listen: :25\n---\nlisten: :26":                     "line 3: listen: is already set on line 1",
		"upstream:\n  client_identity: xforward":            "line 2: upstream.client_identity: cannot use \"xforward\": want one of",
		"limits:\n  idle_timeout: 30":                       "line 2: limits.idle_timeout: cannot use \"30\": want a time",
		"limits:\n  connections: 0":                         "line 2: limits.connections: cannot use \"0\": want at least 1",
		"subject_prefix: [PHISHING]":                        "line 1: subject_prefix: want one value; put it in quotes",
		"recipients:\n  abuse@:\n    keywords: 0.1":         "line 3: recipients.abuse@.keywords: unknown key",
		"recipients:\n  a.test: {}\n  A.test: {}":           "line 3: recipients.A.test: is listed twice",
		"allow: ['*@a.test']":                               "line 1: allow: cannot use",
		"block:\n- a.test\n- 192.0.2.7":                     "line 3: block: cannot use \"192.0.2.7\": entries match addresses and domains, not IP",
		"allow: [a.test]\nauthentication: {enabled: no}":    "line 1: allow: an allow entry needs authentication.enabled",
		"staff: [Dana Lee <dana@a.test>]":                   "line 1: staff: cannot use \"Dana Lee <dana@a.test>\": want the name alone",
		"staff: [dana@a.test]":                              "line 1: staff: cannot use \"dana@a.test\": want the name alone",
		"staff: ['Dana *']":                                 "line 1: staff: cannot use \"Dana *\": want a whole name",
		"staff: ['--']":                                     "line 1: staff: cannot use \"--\": want a name",
		"staff: [J\xf6rg]":                                  "line 1: staff: cannot use",
		"staff: Dana Roy, Kim Berg":                         "line 1: staff: put a list in brackets",
		"upstream:\n  skip_on_release: inet:a:1, inet:a:2":  "line 2: upstream.skip_on_release: put a list in brackets",
		"staff:\n  Dana Roy\n  Kim Berg":                    "line 2: staff: YAML joins these lines",
		"staff:\n  - Dana Roy\n    - Kim Berg":              "line 3: staff: YAML joins these lines",
		"staff: /etc/staff":                                 "line 1: staff: cannot use \"/etc/staff\": want a name",
		"rules:\n- when: subject == '\xdc'":                 "line 2: rules[1].when: cannot use \"subject == '\ufffd'\": save the file as UTF-8",
		"feeds: [urls.txt]":                                 "line 1: feeds[1]: want lines of the form \"key: value\", not \"urls.txt\"; the keys here are name, refresh, source",
		"networks.internal: [10.0.0.0/8]":                   "line 1: networks.internal: write \"networks:\" on a line of its own",
		"domains: a.test\nlisten:\u00a0off":                 "line 2: not valid YAML at \"listen\": line 2 has a no-break space",
		"load_balancers: [lb.test]":                         "line 1: load_balancers: cannot use",
		"database: mysql://u:secret@h/d":                    "line 1: database: cannot use this: want a URL",
		"tls:\n  key: k.pem":                                "line 2: tls.key: needs tls.certificate",
		"thresholds: {tag: 0.5}":                            "domains: list the domains",
		"domains: a.test\nlisten: off":                      "line 2: listen: is off",
		"domains: a.test\nupstream:\n  address: '[::1]:25'": "line 3: upstream.address: [::1]:25 is the gateway's own listener",
	} {
		c, err := Parse("gate.yaml", []byte(text))
		if err == nil {
			err = c.CheckGateway()
		}
		if err == nil || !strings.HasPrefix(err.Error(), "gate.yaml: "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	for text, want := range map[string]string{
		"listen: 25\nblock:\n- a.test\n- 192.0.2.7\n- '*'\nfeeds:\n- a\n- {source: b, nam: c}\nlimits: {errors: x}": "1 4 5 7 8 9",
		"tls: {key: k}\nimap: {user: u}\nrules:\n- name: a\n- name: b\nblock_links:\n- bit.ly\n- co.uk":             "1 2 4 5 7 8",
		// The certificate is there, though it cannot be read.
		"tls:\n  certificate: [c]\n  key: k": "2",
	} {
		_, err := Parse("", []byte(text))
		var lines []string
		for line := range strings.Lines(fmt.Sprint(err)) {
			where, _, _ := strings.Cut(line, ":")
			lines = append(lines, strings.TrimPrefix(where, "line "))
		}
		if strings.Join(lines, " ") != want {
			t.Errorf("%q: want errors on lines %s, got\n%v", text, want, err)
		}
	}
	if _, err := Parse("", []byte("block:"+strings.Repeat("\n- '*'", 25))); !strings.HasSuffix(fmt.Sprint(err), "\nand 5 more") {
		t.Errorf("25 mistakes give %v", err)
	}
}

func TestOneValueForAList(t *testing.T) {
	for text, want := range map[string]string{
		"staff: Roy, Dana": "Roy, Dana", "staff: Dana Roy, CEO": "Dana Roy, CEO", "staff: 'Dana Roy, Head of Sales'": "Dana Roy, Head of Sales",
		"staff:\n\n  Dana Roy # the boss\n\n# more\nlisten: off": "Dana Roy", "staff: [\n  Dana Roy\n]": "Dana Roy",
	} {
		if got := mustParse(t, text).Staff; len(got) != 1 || got[0] != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
	if got := mustParse(t, "networks: {internal: '::ffff:10.0.0.0/104'}").Networks.Internal; fmt.Sprint(got) != "[10.0.0.0/8]" {
		t.Errorf("IPv4 written as IPv6 gives %v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# ours\ndomains:\n  - example.com\nthresholds:\n  quarantine: never\n"
	var utf16 strings.Builder
	for _, b := range []byte(clean) {
		utf16.Write([]byte{b, 0})
	}
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "\n\n", "\xff\xfe" + utf16.String(),
		"domains: Example.COM.\nthresholds: {quarantine: Never}\nreview:\n",
	} {
		c := mustParse(t, text)
		if !reflect.DeepEqual(c.Domains, []string{"example.com"}) || c.Thresholds.Quarantine != policy.Never {
			t.Errorf("%q gives %v and %v", text, c.Domains, c.Thresholds)
		}
	}
}

func TestValues(t *testing.T) {
	c := mustParse(t, `
domains: [bücher.example, .example.com]
models: models
milter: {listen: "127.0.0.1:10028"}
upstream: {address: ["a.test:25", "b.test:25"]}
limits: {message_size: 25 mb, message_timeout: 2d}
authentication: {resolver: 192.0.2.1}
thresholds: {keywords: 0.05}
`)
	thresholds := filter.DefaultThresholds()
	thresholds.Keywords = 0.05
	got := []any{c.FilterOptions(), c.Listen, len(c.Upstream.Addresses), c.Limits.MessageSize, c.Limits.MessageTimeout, c.Authentication.Resolver}
	want := []any{
		filter.Options{Thresholds: thresholds, ModelDir: "/etc/gate/models", Domains: []string{"xn--bcher-kva.example", "example.com"}},
		"", 2, Size(25 << 20), 48 * time.Hour, "192.0.2.1:53",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestNarrowerRecipientEntriesWin(t *testing.T) {
	c := mustParse(t, `
thresholds: {tag: 0.5, quarantine: 0.9, reject: 0.99}
recipients:
  abuse@: &open {quarantine: never}
  Strict.test: {tag: 0.2, quarantine: 0.6}
  .strict.test: *open
  cfo@strict.test: {tag: 0.1}
`)
	for recipient, want := range map[string]policy.Cuts{
		"a@other.test":          {Tag: 0.5, Quarantine: 0.9, Reject: 0.99},
		"a@STRICT.test":         {Tag: 0.2, Quarantine: 0.6, Reject: 0.99},
		"a@lab.strict.test":     {Tag: 0.5, Quarantine: policy.Never, Reject: policy.Never},
		"CFO+bills@strict.test": {Tag: 0.1, Quarantine: 0.6, Reject: 0.99},
		"abuse@strict.test":     {Tag: 0.2, Quarantine: policy.Never, Reject: policy.Never},
	} {
		if got := c.Policy(policy.Learnt{}).CutsFor(recipient); got != want {
			t.Errorf("%s: got %v, want %v", recipient, got, want)
		}
	}
}
