package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestMistakesInConditions(t *testing.T) {
	for when, want := range map[string]string{
		`subjet contains "x"`:                        "unknown name subjet",
		`subject contains`:                           "the condition ends too early",
		`subject`:                                    "expected bool",
		`size == "big"`:                              "mismatched types",
		`any(links, .hots == "a.test")`:              "no field hots",
		`subject matches "("`:                        "missing closing )",
		`"pasword-form" in codes`:                    "matches no reason code",
		`"rejected" not in codes`:                    "matches no reason code",
		`any(codes, # startsWith "ask_")`:            "matches no reason code",
		`any(codes, # in ["url", "uri"])`:            `"uri" matches no reason code`,
		`any(["pay", "wire"], # in asks)`:            `"wire" matches no ask`,
		`let a = asks; "login" in a`:                 "matches no ask",
		`signals["nope"] > 0`:                        "matches no signal",
		`from == "Dana@a.test"`:                      "lower case",
		`from == "a.test"`:                           "not a whole address",
		`from_domain == "bücher.test"`:               "xn--bcher-kva.test",
		`lower(subject) contains "Wire"`:             "lower case",
		`any(attachments, .extension in [".exe"])`:   "has no dot",
		`client_in("10.0.0.0/8", "10.0.0.0/33")`:     "not an IP address or a network",
		`client == "10.0.0.0/8"`:                     "client_in",
		`under(from, "*.a.test")`:                    "not a domain",
		`header("List-Id:") != ""`:                   "not a header's name",
		`score > 5`:                                  "from 0 to 1",
		`any(codes, # startsWith "asks-")`:           "",
		`any(codes, any(links, .text == "Open"))`:    "",
		`any(asks, any(["x"], # == "x"))`:            "",
		`"feed-link" in codes and sender == ""`:      "",
		`signals["password-form"] == 1 && size > 10`: "",
	} {
		_, err := Parse("gate.yaml", []byte("rules:\n- {name: a, when: 'true', score: 1}\n- name: b\n  when: '"+when+"'\n  action: tag"))
		if got := fmt.Sprint(err); (err == nil) != (want == "") || err != nil && (!strings.HasPrefix(got, "gate.yaml: line 4: rules[2].when: ") || !strings.Contains(got, want)) {
			t.Errorf("%s: got %v, want %s", when, err, want)
		}
	}
}

func TestMistakesInControlSettings(t *testing.T) {
	for text, want := range map[string]string{
		"rules:\n- {when: 'true', action: tag}":                                             "line 2: rules[1]: a rule needs a name",
		"rules:\n- name: a\n  action: tag":                                                  "line 2: rules[1]: a rule needs a condition",
		"rules:\n- {name: a, when: 'true', action: tag, score: 1}":                          "line 2: rules[1]: a rule needs either",
		"rules:\n- {name: a, when: 'true', score: nan}":                                     "line 2: rules[1]: the score must be",
		"rules:\n- {name: a, when: 'true', action: reject}":                                 "line 2: rules[1].action: cannot use",
		"rules:\n- {name: a, when: 'recipient == \"a@a.test\"', score: 1}":                  "line 2: rules[1].when: a message has one score",
		"rules:\n- {name: a, when: 'true', score: 1}\n- {name: a, when: 'true'}":            "line 3: rules[2].name: another rule",
		"rules:\n- name: a\n  when: ! auth.aligned\n  action: tag":                          "line 3: rules[1].when: put a value that begins with !",
		"history: {enabled: no}\nrules: {name: a, when: history.domain.days < 7, score: 1}": "line 2: rules[1].when: history needs",
		"block_links:\n- evil.example\n- bit.ly":                                            "line 3: block_links[2]: bit.ly is a link shortener",
		"block_links:\n- evil.example\n- a@evil.example":                                    "line 3: block_links: cannot use",
		"hosts: {shared: pages.example}\nblock_links: pages.example":                        "line 2: block_links[1]: pages.example is a shared host",
		"feeds:\n- source: http://a.test/secret":                                            "line 2: feeds[1].source: cannot use this: want a file or an https URL",
		"feeds:\n- source:":                                                                 "line 2: feeds[1]: needs a source",
		"feeds:\n- {source: a.txt, refresh: 1h}":                                            "line 2: feeds[1].refresh: is for URLs",
		"feeds:\n- {source: 'https://a.test/', refresh: 1s}":                                "line 2: feeds[1].refresh: cannot use",
		"blocklists: {clients: [zen.example.net=127.0.0.2]}":                                "line 1: blocklists.clients: cannot use",
		"brands:\n- {name: PayPal, domains: [a.test]}\n- {name: Kestrel Mutual Ltd}":        "line 3: brands[2]: no listed brand",
		"brands:\n- {name: Kestrel Mutual Ltd, ignore: true}":                               "line 2: brands[1]: no listed brand",
		"brands:\n- {name: Kestrel, domains: co.uk}":                                        "line 2: brands[1]: anybody can register",
		"hosts:\n  ordinary: [a.test]\n  shared: [a.test]":                                  "line 3: hosts.shared[1]: a.test is already in hosts.ordinary",
	} {
		if _, err := Parse("gate.yaml", []byte(text)); !strings.HasPrefix(fmt.Sprint(err), "gate.yaml: "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
