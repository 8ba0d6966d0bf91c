package unwrap

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/phishgate/phishgate/filter/message"
)

// The names that mail clients give the fields of a quoted header.
var (
	fromLabels    = strings.Split("from,von,de,da,van,od,från,fra,lähettäjä,kimden,от,差出人,送信元,发件人,寄件者,보낸 사람", ",")
	subjectLabels = strings.Split("subject,betreff,objet,sujet,asunto,assunto,oggetto,onderwerp,temat,předmět,ämne,emne,aihe,konu,тема,件名,主题,主旨,제목", ",")
)

var (
	// Plain text marks bold labels with stars.
	fieldLine = regexp.MustCompile(`^\*?(\pL[\pL -]{0,24}?)[\s\x{a0}]?[:：]\*?\s*`)
	// separator is a line such as "Begin forwarded message:", between the comment and the header.
	separator   = regexp.MustCompile(`(?:^|\n)(?:[-_]{3,}[^\n]*|[^\n]{0,50}:)$`)
	replyPrefix = regexp.MustCompile(`(?i)^\s*(?:re|aw|sv|antw|odp)\s*:\s*`)
	// attribution is a line such as "On Monday at 10:00, Dana <dana@example.com> wrote:".
	attribution = regexp.MustCompile(`^.*\d.*<([^<>\s]+@[^<>\s]+)>.{0,20}:$`)
	address     = regexp.MustCompile(`[^\s<>\[\]():"',;]+@[^\s<>\[\]():"',;]+`)
)

// maxHeaderLines is more than a client quotes, with long lists of recipients wrapped.
const maxHeaderLines = 20

// maxSearchedLines is how far down a quoted header may begin. Each line that starts like one costs maxHeaderLines more.
const maxSearchedLines = 2000

// A quote is a text cut at the header of the message that it forwards.
type quote struct {
	before, after string
	// header has the lines as they are shown.
	header     []string
	from       message.Address
	subject    string
	hasSubject bool
}

// findQuote returns the first quote that is not to be skipped, or else the last.
// Without any, the whole text is both before and after it.
func findQuote(text string, skip func(quote) bool) (q quote, found bool) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "> ")
	}
	start, end := len(lines), 0
	for i := 0; i < min(len(lines), maxSearchedLines); i++ {
		next, first, last := headerAt(lines, i, end)
		if last == 0 {
			continue
		}
		q, found, start, end, i = next, true, min(start, first), last, last-1
		if q.header = lines[first:last]; !skip(q) {
			break
		}
	}
	q.before, q.after = strings.TrimSpace(strings.Join(lines[:start], "\n")), strings.Join(lines[end:], "\n")
	if found {
		q.before = separator.ReplaceAllString(q.before, "")
	}
	return q, found
}

func field(line string) (label, value string) {
	line = line[:min(len(line), 2000)]
	if match := fieldLine.FindStringSubmatch(line); match != nil {
		return strings.ToLower(match[1]), line[len(match[0]):]
	}
	return "", ""
}

// headerAt reads the quoted header whose sender is on a line, and returns its range, which is empty if there is none.
func headerAt(lines []string, at, floor int) (q quote, first, last int) {
	label, sender := field(lines[at])
	if !slices.Contains(fromLabels, label) {
		if match := attribution.FindStringSubmatch(lines[at][:min(len(lines[at]), 300)]); match != nil {
			return quote{from: message.ParseAddress(match[1])}, at, at + 1
		}
		return q, 0, 0
	}
	// Thunderbird puts the subject and the date before the sender.
	for first = at; first > max(floor, at-4); first-- {
		if _, value := field(lines[first-1]); value == "" {
			break
		}
	}
	fields, lines := 0, lines[:min(len(lines), at+maxHeaderLines)]
	subjectLine := at + slices.IndexFunc(lines[at:], func(line string) bool {
		label, _ := field(line)
		return slices.Contains(subjectLabels, label)
	})
	for i := first; i < len(lines); i++ {
		label, value := field(lines[i])
		isSubject := slices.Contains(subjectLabels, label) && !q.hasSubject
		wrapped := label == "" && i > at && !q.hasSubject && (i < subjectLine || strings.Contains(lines[i], "@"))
		// After the subject, what looks like a field is part of the text, unless it has a date or an address.
		if label == "" && !wrapped || q.hasSubject && i > at && (!strings.ContainsAny(value, "@0123456789") || strings.Contains(value, "://")) {
			break
		}
		if isSubject {
			q.subject, q.hasSubject = value, true
		} else if wrapped && i == at+1 {
			sender += " " + lines[i]
		}
		fields, last = fields+1, i+1
	}
	if q.from = quotedSender(sender); fields < 2 || !q.hasSubject && q.from.Domain == "" {
		return q, 0, 0
	}
	return q, first, last
}

// quotedSender reads "Name <address>", "Name [mailto:address]", a bare address or a bare name.
// The last address counts, since a lure's display name may hold another.
func quotedSender(text string) message.Address {
	all := address.FindAllStringIndex(text, -1)
	if len(all) == 0 {
		return message.Address{Name: strings.Trim(text, `"*' `)}
	}
	last := text[all[len(all)-1][0]:all[len(all)-1][1]]
	from := message.ParseAddress("<" + last + ">")
	name, _, _ := strings.Cut(text, last)
	from.Name = strings.Trim(strings.TrimSuffix(name, "mailto:"), `"*'<[( `)
	return from
}

// markupAfter returns the HTML that follows a quoted header, which keeps the targets of its
// links and drops the reporter's signature. If it does not find the header, it returns all.
func markupAfter(markup string, header []string) string {
	squeeze := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '>' {
				return -1
			}
			return r
		}, text)
	}
	wanted := squeeze(strings.Join(header, ""))
	if wanted == "" {
		return markup
	}
	var all strings.Builder
	for _, text := range textTokens(markup) {
		all.WriteString(squeeze(text))
	}
	at := strings.Index(all.String(), wanted)
	if at < 0 {
		return markup
	}
	left := at + len(wanted)
	for token, text := range textTokens(markup) {
		if left -= len(squeeze(text)); left == 0 {
			return markup[token.end:]
		} else if left < 0 { // the message's text goes on in this token
			return markup[token.start:]
		}
	}
	return markup
}

type span struct{ start, end int }

// textTokens yields each piece of text between tags, with its place in the markup.
func textTokens(markup string) iter.Seq2[span, string] {
	return func(yield func(span, string) bool) {
		tokens := html.NewTokenizer(strings.NewReader(markup))
		var at span
		for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
			at = span{at.end, at.end + len(tokens.Raw())}
			if kind == html.TextToken && !yield(at, string(tokens.Text())) {
				return
			}
		}
	}
}
