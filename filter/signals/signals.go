// Package signals finds the evidence that wording cannot give: who claims to
// speak, what is asked, where the links lead, and what the message hides.
//
// One rule holds for all of them. Against a stranger, a signal looks for
// something that is there, never for something that is missing or rare. So
// nothing that a phisher adds to a message, be it a footer, honest links or a
// quoted thread, weakens a signal. Exemptions and credits go by the sender's
// standing alone.
package signals

import (
	"strings"

	"github.com/phishgate/phishgate/model/asks"
)

// Signal is one kind of evidence.
type Signal struct {
	// Code names the signal in reasons, in rules and in the combiner's file. It must not change.
	Code string
	// Credit marks evidence for the message. Its weight is never positive, and no other's is negative.
	Credit bool
	// Fixed, if set, is the signal's weight in log-odds. It is for evidence that
	// no corpus can teach, such as what depends on the site's own names.
	Fixed float64

	// upTo is the best standing of a sender that the signal counts against.
	upTo standing
	// test returns how strongly the signal is present, from 0 to 1, and what to tell an admin.
	test func(*Facts) (strength float64, reason string)
}

// AsksPrefix begins the code of each signal that names a request.
const AsksPrefix = "asks-"

var all = []Signal{
	{Code: "established-sender", Credit: true, upTo: anybody, test: establishedSender},
	{Code: "known-sender", Credit: true, upTo: anybody, test: knownSender},
	{Code: "known-service", Credit: true, upTo: anybody, test: knownService},
	{Code: "verified-sender", Credit: true, Fixed: -1, upTo: anybody, test: verifiedSender},
	{Code: "unknown-sender", test: unknownSender},
	{Code: "authentication-failed", Fixed: 0.25, test: authenticationFailed},
	{Code: "dmarc-forged", Fixed: 2, test: dmarcForged},
	{Code: "forged-request", Fixed: 4, test: forgedRequest},
	{Code: "own-domain-forged", Fixed: 2, test: ownDomainForged},

	{Code: "brand-in-name", test: brandInName},
	{Code: "brand-in-name-of-known-site", test: brandInNameOfKnownSite},
	{Code: "brand-in-address", test: brandInAddress},
	{Code: "brand-in-subject", upTo: service, test: brandInSubject},
	{Code: "brand-in-text", test: brandInText},
	{Code: "brand-in-signature", test: brandInSignature},
	{Code: "brand-links-elsewhere", upTo: anybody, test: brandLinksElsewhere},
	{Code: "sender-imitates-brand", test: senderImitatesBrand},
	{Code: "link-imitates-brand", upTo: anybody, test: linkImitatesBrand},

	{Code: "unrelated-name", test: unrelatedName},
	{Code: "listed-name", test: listedName},
	{Code: "institution-name", test: institutionName},
	{Code: "unrelated-person", test: unrelatedPerson},
	{Code: "nameless", test: nameless},
	{Code: "unrelated-signature", test: unrelatedSignature},
	{Code: "address-in-name", test: addressInName},
	{Code: "decorated-name", upTo: service, test: decoratedName},

	{Code: "free-mail", test: freeMail},
	{Code: "free-mail-company", test: freeMailCompany},
	{Code: "reply-elsewhere", upTo: anybody, test: replyElsewhere},
	{Code: "reply-to-free-mail", upTo: anybody, test: replyToFreeMail},
	{Code: "broken-sender", test: brokenSender},
	{Code: "odd-sender-domain", test: oddSenderDomain},
	{Code: "random-sender", test: randomSender},

	{Code: "staff-name", Fixed: 6, upTo: anybody, test: staffName},
	{Code: "site-imitated", Fixed: 4, upTo: established, test: siteImitated},

	{Code: "usual-correspondent", Credit: true, Fixed: -4, upTo: anybody, test: usualCorrespondent},
	{Code: "correspondent-imitated", Fixed: 5, upTo: anybody, test: correspondentImitated},
	{Code: "colleague-name", Fixed: 6, upTo: anybody, test: colleagueName},
	{Code: "correspondent-name", Fixed: 2.5, upTo: anybody, test: correspondentName},
	{Code: "impostor-asks", Fixed: 3, upTo: anybody, test: impostorAsks},
	{Code: "new-account", Fixed: 7, upTo: anybody, test: newAccount},
	{Code: "false-reply", Fixed: 2, test: falseReply},
	{Code: "first-contact", Fixed: 1, test: firstContact},

	{Code: "asks-sign-in", upTo: service, test: asksTo(asks.SignIn)},
	{Code: "asks-pay", upTo: service, test: asksTo(asks.Pay)},
	{Code: "asks-bank-change", Fixed: 4, upTo: anybody, test: asksTo(asks.ChangeBank)},
	{Code: "asks-gift-cards", Fixed: 2, upTo: anybody, test: asksTo(asks.GiftCards)},
	{Code: "asks-call", upTo: service, test: asksTo(asks.Call)},
	{Code: "asks-open", upTo: service, test: asksTo(asks.OpenDocument)},
	{Code: "asks-prize", upTo: service, test: asksTo(asks.Prize)},
	{Code: "asks-wallet", Fixed: 3, upTo: anybody, test: asksTo(asks.Wallet)},
	{Code: "asks-consent", upTo: service, test: asksTo(asks.Consent)},
	{Code: "asks-private", upTo: service, test: asksTo(asks.Private)},
	{Code: "asks-sign-in-elsewhere", Fixed: 2.5, test: signInElsewhere},
	{Code: "callback", Fixed: 1.5, test: callback},
	{Code: "callback-for-brand", Fixed: 2, test: callbackForBrand},
	{Code: "callback-through-service", Fixed: 2, test: callbackThroughService},
	{Code: "quoted-approval", Fixed: 4, upTo: anybody, test: quotedApproval},
	{Code: "device-code", Fixed: 5, upTo: anybody, test: deviceCode},
	{Code: "consent-link", Fixed: 4, upTo: anybody, test: consentLink},

	{Code: "leads-away", upTo: anybody, test: leadsAway},
	{Code: "button-leads-away", upTo: service, test: buttonLeadsAway},
	{Code: "shared-host", upTo: anybody, test: sharedHost},
	{Code: "shortener", upTo: anybody, test: shortener},
	{Code: "bare-address", upTo: anybody, test: bareAddress},
	{Code: "misleading-link", upTo: anybody, test: misleadingLink},
	{Code: "one-target", upTo: service, test: oneTarget},

	{Code: "borrowed-images", test: borrowedImages},
	{Code: "hidden-text", test: hiddenText},
	{Code: "disguised-words", upTo: anybody, test: disguisedWords},
	{Code: "stamped-subject", test: stampedSubject},
	{Code: "malformed", Fixed: 0.6, upTo: anybody, test: malformed},

	{Code: "lure-in-attachment", Fixed: 1.5, upTo: anybody, test: lureInAttachment},
	{Code: "locked-attachment", Fixed: 2.5, test: lockedAttachment},
	{Code: "scripted-picture", Fixed: 4, upTo: anybody, test: scriptedPicture},
	{Code: "password-form", Fixed: 4, upTo: anybody, test: passwordForm},
	{Code: "attached-redirect", Fixed: 3, upTo: anybody, test: attachedRedirect},
	{Code: "qr-leads-away", Fixed: 2, upTo: anybody, test: qrLeadsAway},
	{Code: "attached-program", Fixed: 3.5, upTo: anybody, test: attachedProgram},
	{Code: "disguised-program", Fixed: 6, upTo: anybody, test: disguisedProgram},
	{Code: "wasteful-attachment", Fixed: 4, upTo: anybody, test: wastefulAttachment},
	{Code: "attachment-skipped", Fixed: 1.5, upTo: anybody, test: attachmentSkipped},
}

// All returns every signal. The caller must not change the slice.
func All() []Signal { return all }

// Finding is a signal that is present in a message.
type Finding struct {
	*Signal
	Strength float64
	Reason   string
}

// Find tests every signal that counts against a sender of this standing.
func Find(f *Facts) []Finding {
	f.derive()
	const usual = 8
	findings := make([]Finding, 0, usual)
	for i := range all {
		if f.standing > all[i].upTo {
			continue
		}
		if strength, reason := all[i].test(f); strength > 0 {
			findings = append(findings, Finding{&all[i], min(strength, 1), reason})
		}
	}
	return findings
}

// when is the result of a signal that is either present or not. Its reason is put together only if it is.
func when(present bool, reason ...string) (float64, string) {
	if present {
		return 1, strings.Join(reason, "")
	}
	return 0, ""
}
