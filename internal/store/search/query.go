package search

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/phishgate/phishgate/internal/store/record"
)

// A Query holds the filters that all lists have. A zero field selects all.
type Query struct {
	// Text is words that were indexed. The last may be the start of a word.
	Text string
	// NoText keeps Text from matching what Terms.AddText indexed, for those who may not learn what a message says.
	NoText bool
	// Sender and Recipient are each an address, a domain, or the start of an address.
	Sender, Recipient string
	// Since is inclusive and Until is not.
	Since, Until time.Time
	// MinScore and MaxScore are inclusive.
	MinScore float64
	MaxScore *float64
	// Before is the last ID of the page before.
	Before record.ID
}

// A Form reads filters as the site, the API and the commands give them, and gathers their faults.
type Form struct {
	Values url.Values
	Err    error
}

// Get returns a filter's text.
func (f *Form) Get(name string) string { return strings.TrimSpace(f.Values.Get(name)) }

// Check records a fault, unless the filter is ok or not given.
func (f *Form) Check(name string, ok bool, want string) {
	if !ok && f.Get(name) != "" {
		f.Err = errors.Join(f.Err, fmt.Errorf("%s: %.40q is not %s", strings.ReplaceAll(name, "_", " "), f.Get(name), want))
	}
}

// Query reads q, sender, recipient, since, until, since_time, until_time, min_score, max_score and before. Dates are in local time.
func (f *Form) Query() Query {
	q := Query{Text: f.Get("q"), Sender: f.Get("sender"), Recipient: f.Get("recipient")}
	q.Since, q.Until = f.moment("since", 0), f.moment("until", 1)
	score := func(name string) float64 {
		value, err := strconv.ParseFloat(strings.Replace(f.Get(name), ",", ".", 1), 64)
		f.Check(name, err == nil && value >= 0 && value <= 1, "a number from 0 to 1")
		return value
	}
	if q.MinScore = score("min_score"); f.Get("max_score") != "" {
		q.MaxScore = new(score("max_score"))
	}
	var err error
	q.Before, err = record.ParseID(f.Get("before"))
	f.Check("before", err == nil, "an ID")
	return q
}

// moment reads a date, with the time of day that follows it or stands in a filter of its own.
// A time alone is today's. A range includes its last day or minute, so its end lies one beyond.
func (f *Form) moment(name string, beyond int) time.Time {
	if exact, err := time.Parse(time.RFC3339, f.Get(name)); err == nil {
		return exact
	}
	date, clock, _ := strings.Cut(strings.Replace(f.Get(name), "T", " ", 1), " ")
	if clock = cmp.Or(clock, f.Get(name+"_time")); clock != "" {
		minute, err := time.ParseInLocation(time.DateOnly+" 15:04", cmp.Or(date, time.Now().Format(time.DateOnly))+" "+clock, time.Local)
		f.Check(name+"_time", err == nil, "a time such as 08:30")
		f.Check(name, err == nil, "a date and time such as 2026-03-31 08:30")
		return minute.Add(time.Duration(beyond) * time.Minute)
	}
	day, err := time.ParseInLocation(time.DateOnly, date, time.Local)
	if f.Check(name, err == nil, "a date such as 2026-03-31 or a time such as 2026-03-31T08:00:00Z"); err != nil {
		return time.Time{}
	}
	return day.AddDate(0, 0, beyond)
}
