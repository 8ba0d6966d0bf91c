package envelope

import "strings"

// Path writes an address for MAIL or RCPT, in angle brackets, with its local
// part quoted unless it is a dot-string (RFC 5321 section 4.1.2).
func Path(address string) string {
	local, _ := Split(address)
	if address == "" || isDotString(local) {
		return "<" + address + ">"
	}
	return `<"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(local) + `"` + address[len(local):] + ">"
}

func isDotString(local string) bool {
	return !strings.ContainsAny(local, "()<>[]:;@\\,\" \t") && !strings.Contains("."+local+".", "..")
}

// CutPath reads the address at the start of the argument of MAIL or RCPT, and
// returns the parameters after it. It is as lenient as Postfix: brackets are
// optional, a domain is too, and a display name, comments, a source route and
// a final dot are dropped. If ok is set, Path can write the address safely.
func CutPath(argument string) (address, parameters string, ok bool) {
	argument = strings.TrimLeft(argument, " \t")
	var text []byte
	var quoted, literal, closed, several bool
	brackets, comments, i := 0, 0, 0
scan:
	for ; i < len(argument); i++ {
		switch b := argument[i]; {
		case b == '\\' && i+1 < len(argument):
			if i++; comments == 0 && !closed {
				text = append(text, argument[i])
			}
		case b == '(' && !quoted:
			comments++
		case comments > 0:
			if b == ')' {
				comments--
			}
		case b == '"':
			quoted = !quoted
		case quoted && !closed:
			text = append(text, b)
		case b == '<' && !closed:
			brackets, text, several = brackets+1, nil, false
		case b == '>' && brackets > 0:
			brackets, closed = brackets-1, true
		case b == ' ' || b == '\t':
			if brackets == 0 {
				break scan
			}
			// White space counts only between two words, which are two addresses unless they are a name.
			if !closed && len(text) > 0 && !isSeparator(text[len(text)-1]) && i+1 < len(argument) && !isSeparator(argument[i+1]) {
				several = true
			}
		case closed:
			return "", "", false
		case b == ':' && !literal && len(text) > 0 && text[0] == '@':
			text, several = nil, false
		default:
			several = several || b == ','
			literal = b == '[' || literal && b != ']'
			text = append(text, b)
		}
	}
	address = string(text)
	local, domain := Split(address)
	if domain != "" {
		address = strings.TrimSuffix(address, ".")
	}
	noDomain := len(local) < len(address) && strings.Trim(domain, ".") == ""
	bad := i == 0 || quoted || several || noDomain || strings.HasSuffix(domain, "..") || strings.ContainsAny(domain, "()<>;\\,\" \t") ||
		strings.Contains(domain, ":") && !isLiteral(strings.TrimSuffix(domain, "."))
	return address, argument[i:], !bad
}

// isLiteral reports whether a domain is one pair of brackets. A colon outside them would end a source route.
func isLiteral(domain string) bool {
	return strings.HasPrefix(domain, "[") && strings.IndexByte(domain, ']') == len(domain)-1
}

// isLoose reports whether a path lacks its brackets, or has a name or a comment.
func isLoose(path string) bool {
	rest, bracketed := strings.CutPrefix(strings.TrimLeft(path, " \t"), "<")
	return !bracketed || strings.ContainsAny(rest, "<(") && !strings.Contains(rest, `"`)
}

func isSeparator(b byte) bool { return strings.IndexByte(".@<>(: \t", b) >= 0 }
