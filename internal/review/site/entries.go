package site

import (
	"time"

	"github.com/phishgate/phishgate/internal/policy"
)

const maxShownEntries = 500

// entriesView is the list that the Senders and Links pages share.
type entriesView struct {
	Entries        []entryRow
	Matches, Total int
	// Input is what was typed, after a mistake.
	Input string
	// Icon and None are shown in place of an empty list.
	Icon, None string
}

type entryRow struct {
	Pattern string
	Rule    policy.Rule
	// Actor is empty for an entry of the configuration file.
	Actor   string
	Created time.Time
}

// add counts an entry, and shows it if it matches the search and there is room.
func (v *entriesView) add(row entryRow, matches bool) {
	v.Total++
	if !matches {
		return
	}
	if v.Matches++; v.Matches <= maxShownEntries {
		v.Entries = append(v.Entries, row)
	}
}
