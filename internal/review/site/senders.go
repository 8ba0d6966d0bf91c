package site

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

func (s *site) sendersPage(v *visit) error {
	entries, err := s.SenderEntries(v.ctx())
	if err != nil {
		return err
	}
	view := entriesView{Input: v.field("pattern"), Icon: "mail", None: "No sender is allowed or blocked."}
	// An address also finds the entries that cover it.
	text := strings.ToLower(strings.TrimSpace(v.r.URL.Query().Get("q")))
	for _, e := range entries {
		sender, _ := policy.SplitEntry(e.Pattern)
		covers := policy.Senders{sender: e.Rule}.Rule(text, "", true) != policy.NoRule
		view.add(entryRow(e), covers || strings.Contains(e.Pattern+" "+string(e.Rule)+" "+strings.ToLower(e.Actor), text) || strings.Contains(e.Pattern, envelope.FoldDomain(text)))
	}
	return render(s, v, "senders", "Senders", view)
}

func (s *site) setRule(v *visit) error {
	back, rule := localPath(v.field("back"), "/senders"), policy.Rule(v.field("rule"))
	if err := v.role.Require(review.RoleFor(rule)); err != nil {
		return err
	}
	if rule == "remove" {
		entry, err := s.RemoveSender(v.ctx(), v.field("pattern"), v.user)
		return v.finish(back, s.outcome(v, err, fmt.Sprintf("The entry for %s is removed.", entry)))
	}
	change, err := s.PlanSenders(pasted.Senders(v.field("pattern")), rule)
	if err != nil && back == "/senders" {
		s.complain(v, err)
		return s.sendersPage(v)
	} else if err != nil {
		return v.finish(back, s.outcome(v, err, ""))
	}
	whom, verb := count(len(change.Entries), "entry"), capitalise(string(rule))
	if len(change.Entries) <= 2 {
		whom = strings.Join(change.Entries, " and ")
	}
	q := question{
		Text: verb + " " + whom + "?", Button: verb, Back: back, Seal: seal(change),
		Warnings: first(change.Warnings, 20), Lists: []namedList{newList("Entries", change.Entries)},
	}
	if len(q.Warnings) > 0 && !q.agreed(v) {
		return s.ask(v, q)
	}
	if err := s.SetSenders(v.ctx(), change, v.user); err != nil || rule == policy.Block {
		return v.finish(back, s.outcome(v, err, fmt.Sprintf("Blocked %s.", whom)))
	}
	return v.finish(back, s.allowed(v, whom))
}

// allowed tells what a new allow entry does to mail like the held message that it was made on, if any.
func (s *site) allowed(v *visit, whom string) notice {
	id, _ := record.ParseID(v.field("message")) // without one, there is no message
	var m quarantine.Report
	err := s.Load(v.ctx(), id, func(held *quarantine.Message) error { m = held.Report(); return nil })
	switch {
	case err != nil:
		return notice{fmt.Sprintf("Allowed %s. That applies only to mail whose From domain, or the domain after via, SPF or DKIM vouches for.", whom), info}
	case s.Policy().RuleFor(m.From, m.Sender, m.Arrival.Authentication.Aligned, m.Arrival.Path.Via...) == policy.Allow:
		return notice{fmt.Sprintf("Allowed %s. New mail like this will be delivered; this message still needs its release.", whom), good}
	case !m.Arrival.Authentication.Aligned:
		return notice{fmt.Sprintf("Allowed %s, but mail like this will still be held: neither SPF nor DKIM vouches for its From domain.", whom), warn}
	}
	return notice{fmt.Sprintf("Allowed %s, but mail like this will still be held: its From address is not allowed, or a block entry comes first.", whom), warn}
}

// A senderOption is an entry that a message offers to allow or block.
type senderOption struct{ Pattern, Label string }

// senderForm is what the template of that name takes.
type senderForm struct {
	Options    []senderOption
	CSRF, Back string
	Message    record.ID
	MayAllow   bool
}

// senderFormFor offers the From address and the envelope sender with their domains, as far as they can be entries.
// Before those comes From with each domain in via, without which an allow entry does nothing for a sender who is not aligned.
func senderFormFor(v *visit, from, sender string, held record.ID, via ...string) senderForm {
	form := senderForm{CSRF: v.formToken(), Back: v.r.URL.RequestURI(), Message: held, MayAllow: v.role.Covers(review.RoleFor(policy.Allow))}
	if !v.role.Covers(review.RoleFor(policy.Block)) {
		return form
	}
	offer := func(pattern, remark string) {
		if !slices.ContainsFunc(form.Options, func(o senderOption) bool { return o.Pattern == pattern }) {
			form.Options = append(form.Options, senderOption{pattern, pattern + remark})
		}
	}
	for _, text := range policy.Through([]string{from}, via) {
		if entry, err := policy.ParseEntry(text); err == nil {
			offer(entry, "")
		}
	}
	for i, address := range []string{from, sender} {
		if entry, err := policy.ParseEntry(address); err == nil && strings.Contains(address, "@") {
			_, domain := envelope.Split(entry)
			offer(entry, []string{"", " (envelope)"}[i])
			offer(domain, []string{" (domain)", " (envelope's domain)"}[i])
		}
	}
	return form
}
