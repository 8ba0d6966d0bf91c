package site

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"

	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/safetext"
)

// A question is the page that names what an action reaches, before it is done.
type question struct {
	Text, Button string
	Lists        []namedList
	Warnings     []string
	// Back is where Cancel leads.
	Back string
	// Seal is a hash of all that the action affects. A yes counts only while that stays the same.
	Seal string
	// Fields are those of the form that asked, to be sent again.
	Fields url.Values
}

// A namedList shows its first items and counts the rest.
type namedList struct {
	Name  string
	Items []string
	More  int
}

func newList(name string, items []string) namedList {
	shown := first(items, 20)
	return namedList{name, shown, len(items) - len(shown)}
}

func seal[T any](reach T) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, reach))) }

func (q question) agreed(v *visit) bool { return v.field("agreed") == q.Seal }

func (s *site) ask(v *visit, q question) error {
	if v.field("agreed") != "" {
		v.notice = notice{"Nothing was done, because this has changed since you were asked.", warn}
	}
	q.Fields = maps.Clone(v.r.PostForm)
	q.Fields.Del("agreed")
	return render(s, v, "question", q.Text, q)
}

func quoted(subject string) string {
	return "“" + safetext.Truncate(cmp.Or(subject, "(no subject)"), 80) + "”"
}

func oneOrCount(items []string, noun string) string {
	if len(items) == 1 {
		return items[0]
	}
	return count(len(items), noun)
}

func questionFor(p review.Plan, c choice) question {
	what, whom := count(len(p.Targets), "message"), oneOrCount(p.Recipients, "recipient")
	if len(p.Targets) == 1 {
		what = quoted(p.Subjects[0])
	}
	q := question{
		Back: c.here, Seal: seal(p), Warnings: c.caveats,
		Lists: []namedList{newList("Subject", p.Subjects), newList("From", p.Senders), newList("To", p.Recipients)},
	}
	warn := func(n int, format, noun string) {
		if n > 0 {
			q.Warnings = append(q.Warnings, fmt.Sprintf(format, count(n, noun)))
		}
	}
	switch p.Decision {
	case review.Release:
		q.Button, q.Text = "Release", fmt.Sprintf("Release %s to %s?", what, whom)
		warn(p.Confirmed, "This delivers %s confirmed as phishing.", "message")
		warn(p.InDoubt, "An earlier release of %s had no known end, so a recipient may get a second copy. Postfix's log shows whether it arrived.", "message")
	case review.Confirm:
		q.Button, q.Text = "Confirm phishing", fmt.Sprintf("Confirm %s for %s as phishing?", what, whom)
		warn(p.Delivered, "Recipients already have %s of this, which confirming does not take back.", "message")
	case review.Delete:
		q.Button, q.Text = "Delete", fmt.Sprintf("Delete %s for %s?", what, whom)
	}
	warn(p.Beyond, "This also reaches %s that the list is not about.", "recipient")
	return q
}
