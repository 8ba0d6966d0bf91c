package maillog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/search"
)

// These bound what one message adds to the log. The hosts of its worst links are kept.
const (
	MaxHosts  = 100
	MaxHashes = 50
)

// Marks are what a message's other copies can be found by. An entry from before they were kept has none.
type Marks struct {
	// LinkHosts and AttachmentHashes are sorted. The hashes are SHA-256, in hexadecimal.
	LinkHosts        []string `json:"link_hosts,omitempty"`
	AttachmentHashes []string `json:"attachment_hashes,omitempty"`
	// Campaign is the same number as in the quarantine.
	Campaign int64 `json:"campaign,omitempty,string"`
	// Content is equal for messages with the same text, links and attachments.
	Content        string                `json:"content,omitempty"`
	Authentication filter.Authentication `json:"authentication,omitzero"`
	Path           filter.Path           `json:"path,omitzero"`
	// Sealers are the domains of its valid ARC seals.
	Sealers []string `json:"sealers,omitempty"`
}

// NewMarks returns the marks of a message that was scored with this context.
func NewMarks(v *filter.Verdict, c filter.Context) Marks {
	m := Marks{
		LinkHosts: LinkHosts(v, MaxHosts), Campaign: record.Campaign(v, c.Authentication),
		Authentication: c.Authentication, Path: c.Path,
	}
	content := sha256.New()
	var piece [512]byte // a hash takes no strings, and a whole copy of the text would be garbage
	add := func(text string) {
		for text != "" {
			n := copy(piece[:], text)
			_, _ = content.Write(piece[:n])
			text = text[n:]
		}
		_, _ = content.Write([]byte{0})
	}
	add(v.Text)
	for _, l := range v.Links {
		add(l.URL)
	}
	for _, a := range v.Attachments {
		if add(a.SHA256); a.SHA256 != "" && len(m.AttachmentHashes) < MaxHashes {
			m.AttachmentHashes = append(m.AttachmentHashes, a.SHA256)
		}
	}
	slices.Sort(m.LinkHosts)
	slices.Sort(m.AttachmentHashes)
	m.AttachmentHashes, m.Content = slices.Compact(m.AttachmentHashes), hex.EncodeToString(content.Sum(nil)[:12])
	return m
}

// LinkHosts returns the distinct hosts of a message's links, in order. If there may
// be too many, the worst come first, so that padding cannot push a lure's own out.
func LinkHosts(v *filter.Verdict, limit int) []string {
	links, hosts := v.Links, []string{}
	if len(links) > limit {
		links = slices.SortedStableFunc(slices.Values(links), func(a, b filter.LinkVerdict) int { return cmp.Compare(b.Score, a.Score) })
	}
	for _, l := range links {
		if l.Host != "" && len(hosts) < limit && !slices.Contains(hosts, l.Host) {
			hosts = append(hosts, l.Host)
		}
	}
	return hosts
}

func (m Marks) stored() string {
	encoded, _ := json.Marshal(m) // it holds only what always encodes
	return string(encoded)
}

// addTo adds what the index has besides words.
func (m Marks) addTo(terms *search.Terms) {
	for _, host := range m.LinkHosts {
		terms.Add(search.HostTerm(host))
	}
	for _, hash := range m.AttachmentHashes {
		terms.Add(hashTerm(hash))
	}
	if m.Campaign != 0 {
		terms.Add(campaignTerm(m.Campaign))
	}
}

// hashTerm has half of a hash, which is as good as all of it for a search.
func hashTerm(hash string) string { return search.FileMark + hash[:min(len(hash), 32)] }

func campaignTerm(campaign int64) string {
	return search.CampaignMark + strconv.FormatInt(campaign, 36)
}

// BareID returns a Message-ID as it is kept: on one line, and without its angle brackets.
func BareID(value string) string {
	if _, rest, ok := strings.Cut(value, "<"); ok {
		value, _, _ = strings.Cut(rest, ">")
	}
	return record.Clip(strings.Join(strings.Fields(value), ""))
}
