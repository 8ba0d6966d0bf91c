package signals

import (
	"cmp"
	"iter"
	"strings"

	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/asks"
)

// callback returns the passage that is a bill whose way to object is a telephone number, or nil.
func (f *Facts) callback() *Passage {
	if !f.bill.searched {
		f.bill.searched, f.bill.passage = true, f.findCallback()
	}
	return f.bill.passage
}

func (f *Facts) findCallback() *Passage {
	for i, p := range f.Passages {
		for at := range phoneNumbers(p.Text) {
			// An honest firm, too, takes cancellations by telephone, and has its number in the footer.
			near := head(p.Text[max(0, at-data.BesideNumber):], 2*data.BesideNumber)
			objects := data.Alarms.In(near) || data.Objections.In(near) && f.Asks[asks.Call] >= data.Asked
			if objects && (data.Bills.In(p.Text) || hasAmount(p.Text)) {
				return &f.Passages[i]
			}
		}
	}
	return nil
}

// hasAmount reports whether a text has a currency beside a digit.
func hasAmount(text string) bool {
	for _, currency := range data.Currencies {
		before, after, found := strings.Cut(text, currency)
		before, after = strings.TrimRight(before, " "), strings.TrimLeft(after, " ")
		if found && (before != "" && isDigit(before[len(before)-1]) || after != "" && isDigit(after[0])) {
			return true
		}
	}
	return false
}

func callback(f *Facts) (float64, string) {
	if p := f.callback(); p != nil && f.Sender.Host != "" {
		return 1, cmp.Or(p.Where, "the message") + " is a bill that gives a telephone number to cancel it"
	}
	return 0, ""
}

// callbackForBrand finds such a bill in the name of a company that the sender is not.
func callbackForBrand(f *Facts) (float64, string) {
	if p := f.callback(); p != nil {
		if b := f.borrowed(f.Brands.Find(head(p.Text, data.BillHeading))); b != nil {
			return f.mentionStrength(), "the bill is in the name of " + b.Name + ", but the sender is at " + f.Sender.Host
		}
	}
	return 0, ""
}

// callbackThroughService finds such a bill in the notice of a real service, which tells its own customers to sign in and not to ring.
func callbackThroughService(f *Facts) (float64, string) {
	return when(f.platform && f.callback() != nil, f.Sender.Domain, " only passed on the telephone number: one of its customers wrote it")
}

// phoneNumbers yields where each run of digits in groups ends that is no date.
func phoneNumbers(text string) iter.Seq[int] {
	return func(yield func(end int) bool) {
		groups := make([]int, 0, 16) // the lengths of the runs of digits
		for i := 0; i <= len(text); i++ {
			if len(groups) == 0 {
				i += beforeDigit(text[i:])
			}
			switch {
			case i < len(text) && isDigit(text[i]):
				if i == 0 || !isDigit(text[i-1]) {
					groups = append(groups, 0)
				}
				groups[len(groups)-1]++
			case len(groups) == 0, i < len(text) && strings.IndexByte(" -().+", text[i]) >= 0:
			case isPhoneNumber(groups) && !yield(i):
				return
			default:
				groups = groups[:0]
			}
		}
	}
}

func beforeDigit(text string) (n int) {
	for n < len(text) && text[n]-'0' > 9 {
		n++
	}
	return n
}

func isPhoneNumber(groups []int) bool {
	digits := 0
	for i, length := range groups {
		digits += length
		// 2026-09-15, and 15.09.2026 or 9-15-2026.
		if three := groups[i:min(i+3, len(groups))]; len(three) == 3 && three[1] <= 2 && (i == 0 && three[0] == 4 && three[2] <= 2 || three[0] <= 2 && three[2] == 4) {
			return false
		}
	}
	return len(groups) >= 2 && data.PhoneDigitsLeast <= digits && digits <= data.PhoneDigitsMost
}
