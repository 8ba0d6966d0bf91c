package signals

import (
	"net/netip"
	"slices"

	"github.com/phishgate/phishgate/filter/bank"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/filter/signals/data"
	"github.com/phishgate/phishgate/model/asks"
)

// Context is what is known about a message besides its bytes. The zero value
// means that nothing is, as for a stored message, and is neutral.
type Context struct {
	// Sender and Recipients are the addresses of the SMTP envelope.
	Sender     string
	Recipients []string
	// Client is the address of the SMTP client, and Helo the name that it gave.
	Client netip.Addr
	Helo   string

	Authentication Authentication
	Path           Path

	// History, if set, is what the site remembers of its correspondents.
	History past.Source
}

// Vouchers returns what stands behind the message, aligned or not: Path.Via or, if nothing passed, its client.
func (c Context) Vouchers() []string {
	if len(c.Path.Via) == 0 && c.Client.IsValid() && !c.Client.IsUnspecified() {
		return []string{"[" + c.Client.String() + "]"}
	}
	return c.Path.Via
}

// Path names the domains behind a message's Authentication.
type Path struct {
	// Via are those that passed DKIM or SPF, whether or not they are the From domain.
	Via []string `json:"via,omitempty"`
	// Forwarder is the trusted forwarder, list or service that accounts for checks that did not pass.
	Forwarder string `json:"forwarder,omitempty"`
	// Forged is the From domain whose DMARC policy the message fails, and OwnForged is set if that is the site's.
	Forged    string `json:"forged,omitempty"`
	OwnForged bool   `json:"own_forged,omitempty"`
}

// Authentication is what the gateway verified about the From domain. The zero
// value means that nothing was checked, and the From field is then taken at its word.
type Authentication struct {
	// Aligned is true if SPF or DKIM passed for the From domain, as DMARC aligns them: here, or at a listed forwarder.
	Aligned bool `json:"aligned"`
	// Forged is true if nothing aligned although the domain's DMARC policy is quarantine or reject.
	Forged bool `json:"forged"`
	// Failed is true if nothing aligned and SPF failed outright, or a DMARC policy of none was not met.
	Failed bool `json:"failed"`
	// Unconfirmed is true if nothing aligned and nothing counts as failed: nothing is published,
	// a lookup failed, or a trusted forwarder accounts for the failure.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// doubted reports whether the checks withhold the credit that the From domain would earn.
func (a Authentication) doubted() bool { return a.Forged || a.Failed || a.Unconfirmed }

func verifiedSender(f *Facts) (float64, string) {
	// Only for a sender with a past: a phisher's own domain authenticates too.
	return when(f.Context.Authentication.Aligned && f.standing > stranger, "SPF or DKIM confirms that it comes from ", f.Sender.Domain)
}

// authenticationFailed weighs little, because forwarders and mailing lists cause it as well.
func authenticationFailed(f *Facts) (float64, string) {
	auth := f.Context.Authentication
	return when(auth.Failed && !auth.Forged, "neither SPF nor DKIM confirms that it comes from ", f.Sender.Host)
}

func dmarcForged(f *Facts) (float64, string) {
	return when(f.Context.Authentication.Forged, "fails the DMARC policy of ", f.Sender.Host)
}

// forgedRequest finds the fraud that needs no link. A forwarder also breaks DMARC, but seldom for such mail.
func forgedRequest(f *Facts) (float64, string) {
	if !f.Context.Authentication.Forged || f.Asks[asks.ChangeBank] < data.Asked {
		return 0, ""
	}
	named := slices.ContainsFunc(f.Message.Bodies, func(b message.Body) bool { return len(bank.Find(b.Text, 1)) > 0 })
	return when(named, "gives new bank details in the forged name of ", f.Sender.Host)
}

func ownDomainForged(f *Facts) (float64, string) {
	auth := f.Context.Authentication
	return when((auth.Forged || auth.Failed) && f.Site.Owns(f.Sender.Domain), "uses your own domain from outside")
}
