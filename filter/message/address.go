package message

import (
	"strings"

	"github.com/emersion/go-message/mail"

	"github.com/phishgate/phishgate/filter/link"
)

// maxReplyTo is how many addresses of Reply-To are kept.
const maxReplyTo = 16

var unquoter = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `"`, "")

func unquote(s string) string {
	if !strings.Contains(s, `\`) {
		return strings.ReplaceAll(s, `"`, "")
	}
	return unquoter.Replace(s)
}

func (p *parser) from(h header) Address {
	values := h.Values("From")
	if len(values) == 0 {
		return Address{}
	}
	if len(values) > 1 {
		p.Defects |= Ambiguous
	}
	if !isMailbox(values[0]) {
		p.Defects |= BrokenFrom
	}
	return mailbox(values[0])
}

// isMailbox reports whether a value is one mailbox by RFC 5322. Its charset is not at issue.
func isMailbox(value string) bool {
	if len(value) > 4*maxShown {
		return false
	}
	_, err := mail.ParseAddress(strings.ReplaceAll(validText(value), "=?", "=_"))
	return err == nil
}

// mailbox reads a sender as clients show one: the address is the first in angle
// brackets, failing that the first word with an @, and the rest is the name.
// Encoded words are decoded last, so that they cannot supply the address.
func mailbox(value string) Address {
	start, end := findAddress(value)
	name := value[:start]
	if strings.Trim(name, ` "<(,`) == "" {
		name = value[end:]
	}
	name = unquote(strings.TrimRight(strings.TrimLeft(name, "> "), "<( "))
	if inner, ok := strings.CutPrefix(name, "("); ok && strings.HasSuffix(inner, ")") {
		name = inner[:len(inner)-1]
	}
	a := Address{Name: strings.Trim(shown(decodeWords(name)), " ,;")}
	spec := shown(validText(withoutComments(value[start:end])))
	at := strings.LastIndexByte(spec, '@')
	if at < 0 {
		a.Local = spec
		return a
	}
	a.Local = strings.Trim(spec[:at], `"' `)
	domain := strings.TrimSpace(spec[at+1:])
	if end := strings.IndexAny(domain, ` ,;"'<>()\/?`); end >= 0 {
		domain = domain[:end]
	}
	a.Domain = link.Host(domain)
	return a
}

// findAddress returns where the address stands in a mailbox, or the end twice.
func findAddress(value string) (start, end int) {
	// Quotes and comments hide an address from a parser, unless it finds none outside them.
	for _, text := range [...]string{mask(value), value} {
		for from := 0; ; from = end {
			open := strings.IndexByte(text[from:], '<')
			if open < 0 {
				break
			}
			start = from + open + 1
			if end = strings.IndexAny(text[start:], "<>"); end < 0 {
				end = len(text) - start
			}
			if end += start; strings.Contains(text[start:end], "@") {
				return start, end
			}
		}
		if at := strings.IndexByte(text, '@'); at >= 0 {
			start = strings.LastIndexAny(text[:at], " \t,;:<>(") + 1
			if end = strings.IndexAny(text[at:], " \t,;<>()"); end < 0 {
				return start, len(text)
			}
			return start, at + end
		}
	}
	if open := strings.LastIndexByte(value, '<'); open >= 0 && strings.HasSuffix(value, ">") {
		return open + 1, len(value) - 1 // <MAILER-DAEMON>
	}
	return len(value), len(value)
}

// mask overwrites quoted strings with q and comments with spaces, keeping every offset.
func mask(value string) string {
	if !strings.ContainsAny(value, `"(`) {
		return value
	}
	masked := []byte(value)
	quoted, comments, escaped := false, 0, false
	for i, c := range masked {
		if quoted || c == '"' && comments == 0 {
			masked[i] = 'q'
		} else if comments > 0 || c == '(' {
			masked[i] = ' '
		}
		switch {
		case escaped:
			escaped = false
		case c == '\\':
			escaped = quoted || comments > 0
		case c == '"' && comments == 0:
			quoted = !quoted
		case c == '(' && !quoted:
			comments++
		case c == ')' && !quoted && comments > 0:
			comments--
		}
	}
	return string(masked)
}

func withoutComments(spec string) string {
	if !strings.Contains(spec, "(") {
		return spec
	}
	var kept []byte
	for i, c := range []byte(mask(spec)) {
		if c != ' ' {
			kept = append(kept, spec[i])
		}
	}
	return string(kept)
}

// addressList splits at each comma that follows an address.
func addressList(value string) []Address {
	if value == "" {
		return nil
	}
	var list []Address
	masked := mask(value)
	start, hasAddress := 0, false
	for i := 0; i <= len(masked) && len(list) < maxReplyTo; i++ {
		if i < len(masked) && (masked[i] != ',' || !hasAddress) {
			hasAddress = hasAddress || masked[i] == '@'
			continue
		}
		if a := mailbox(strings.TrimSpace(value[start:i])); a.Domain != "" {
			list = append(list, a)
		}
		start, hasAddress = i+1, false
	}
	return list
}
