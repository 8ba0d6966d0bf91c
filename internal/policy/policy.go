// Package policy turns one verdict into an action for each recipient. It is the
// only place that does, for the gateway, the commands, the API and the review site.
package policy

import (
	"cmp"
	"slices"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/policy/links"
)

// Policy is all that decides an action besides the verdict. config.Config.Policy makes it.
type Policy struct {
	// Thresholds are the site's, and Recipients change them for some.
	Thresholds Thresholds
	Recipients map[string]Override
	// DeferFaults defers a message whose scan failed, instead of tagging it.
	DeferFaults bool
	// Configured are the entries of the file, and Reviewed those made on the site or through the API.
	Configured, Reviewed Senders
	Control
	ReviewedLinks links.Set
	Reports       Reports
}

// Learnt is what review has added to the configuration. The zero value adds nothing.
type Learnt struct {
	Senders    Senders
	Links      links.Set
	Quarantine *Adapted
}

// Plan says what becomes of a message.
type Plan struct {
	// Reject and Defer refuse the message as a whole, for good or for now.
	Reject, Defer bool
	// Actions has one for each recipient, in order.
	Actions []filter.Action
	// Thresholds are those of the first recipient with the strictest action.
	Thresholds Thresholds
	// Rulings has one for each recipient, for Replay. It is nil if the thresholds alone decided.
	Rulings []Ruling
}

// Decide makes the plan for a scored message. It adds its own reasons and the rules' scores to
// the verdict, and sets its Action to the strictest. Without recipients, the site's thresholds apply.
func (p Policy) Decide(v *filter.Verdict, raw []byte, c filter.Context) Plan {
	rule, unverified := p.rule(v, raw, c)
	plan := p.plan(v, p.rulings(v, rule, raw, c), c.Recipients)
	if unverified && v.Action != filter.Deliver {
		v.Explain(filter.Finding{Code: CodeUnverified, Text: "the sender is on the allow list, but neither SPF nor DKIM vouches for the From domain"})
	}
	if rule == Block {
		v.Explain(filter.Finding{Code: CodeBlocked, Text: "the sender is on the block list"})
	}
	switch {
	case plan.Reject:
		v.Explain(filter.Finding{Code: CodeRejected, Text: "the gateway refuses mail with this score (thresholds.reject)"})
	case plan.Defer:
		v.Explain(filter.Finding{Code: CodeDeferred, Text: "the gateway defers mail whose scan failed (on_fault)"})
	}
	return plan
}

// plan takes a ruling for each recipient, or one if there are none.
func (p Policy) plan(v *filter.Verdict, rulings []Ruling, recipients []string) Plan {
	cuts := []Cuts{p.Thresholds.Cuts}
	if len(recipients) > 0 {
		cuts = make([]Cuts, len(recipients))
		for i, recipient := range recipients {
			cuts[i] = p.CutsFor(recipient)
		}
	}
	// SMTP has one answer for all recipients, so it takes all of them to reject.
	plan := Plan{Reject: true, Thresholds: p.Thresholds}
	if slices.ContainsFunc(rulings, func(r Ruling) bool { return r != Ruling{} }) {
		plan.Rulings = rulings
	}
	for i, own := range cuts {
		action := rulings[i].action(own, v)
		if i == 0 || strictness(action) > strictness(v.Action) {
			v.Action, plan.Thresholds.Cuts = action, own
		}
		plan.Actions = append(plan.Actions, action)
		plan.Reject = plan.Reject && own.rejects(v, rulings[i].Rule)
		plan.Defer = plan.Defer || p.DeferFaults && v.Unscanned != "" && action != filter.Quarantine
	}
	return plan
}

func strictness(action filter.Action) int {
	return slices.Index([]filter.Action{filter.Deliver, filter.Tag, filter.Quarantine}, action)
}

// rule also reports whether an allow entry failed for want of authentication.
func (p Policy) rule(v *filter.Verdict, raw []byte, c filter.Context) (rule Rule, unverified bool) {
	if len(p.Configured)+len(p.Reviewed) == 0 {
		return NoRule, false
	}
	address := v.HeadingOf(raw).From
	from, aligned := address.Local+"@"+address.Domain, c.Authentication.Aligned
	rule = p.RuleFor(from, c.Sender, aligned, c.Path.Via...)
	return rule, rule == NoRule && !aligned && p.RuleFor(from, c.Sender, true) == Allow
}

// RuleFor asks the file's entries and those of review. If they disagree, block wins.
func (p Policy) RuleFor(from, sender string, aligned bool, via ...string) Rule {
	configured, reviewed := p.Configured.Rule(from, sender, aligned, via...), p.Reviewed.Rule(from, sender, aligned, via...)
	if reviewed == Block {
		return Block
	}
	return cmp.Or(configured, reviewed)
}

// Action returns what these cuts do with a verdict, given its sender's rule.
// What they reject is held, unless the whole message is refused.
func (c Cuts) Action(v *filter.Verdict, rule Rule) filter.Action {
	switch {
	case c.rejects(v, rule), rule == Block && c.Quarantine != Never:
		return filter.Quarantine
	case rule == Block:
		return filter.Tag
	case rule == Allow:
		// What could not be scanned is still not called clean.
		c.Tag, c.Quarantine = Never, Never
	}
	return Thresholds{Cuts: c}.Filter().Action(v)
}

func (c Cuts) rejects(v *filter.Verdict, rule Rule) bool {
	return rule != Allow && v.Score >= float64(c.Reject)
}
