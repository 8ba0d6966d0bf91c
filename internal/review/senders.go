package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/phishgate/phishgate/filter/hosts"
	"github.com/phishgate/phishgate/internal/envelope"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/store/account"
	"github.com/phishgate/phishgate/internal/store/record"
	"github.com/phishgate/phishgate/internal/store/senders"
	"github.com/phishgate/phishgate/model"
)

// A SenderChange is allow or block entries that are checked and ready to be stored.
type SenderChange struct {
	Rule    policy.Rule
	Entries []string
	// Warnings say where the entries do more than one would think.
	Warnings []string
}

// RoleFor returns the least role that may give a sender this rule, or remove its entry.
func RoleFor(rule policy.Rule) account.Role {
	if rule == policy.Block {
		return account.Reviewer
	}
	return account.Admin
}

// PlanSenders reads entries, and refuses them all if one could not act. To block a bare domain is to block its subdomains too.
func (s *Service) PlanSenders(texts []string, rule policy.Rule) (SenderChange, error) {
	change, before := SenderChange{Rule: rule}, s.Policy()
	switch {
	case rule != policy.Allow && rule != policy.Block:
		return change, InputError("the rule must be allow or block")
	case rule == policy.Allow && !s.Config().Authentication.Enabled:
		return change, InputError(policy.ErrUnauthenticated.Error())
	case len(texts) == 0:
		return change, InputError("give at least one address or domain")
	case len(texts) > MaxBatch:
		return change, TooLargeError(fmt.Sprintf("at most %d senders can be given at once", MaxBatch))
	}
	for _, text := range texts {
		entries, err := entriesFor(text, rule)
		if err != nil {
			return change, err
		}
		change.Entries = append(change.Entries, entries...)
	}
	change.Entries = slices.Compact(slices.Sorted(slices.Values(change.Entries)))
	after := before
	after.Reviewed = policy.Senders{}
	maps.Copy(after.Reviewed, before.Reviewed)
	for _, entry := range change.Entries {
		after.Reviewed[entry] = rule
	}
	for _, entry := range change.Entries {
		switch sender, via := policy.SplitEntry(entry); {
		case rule != policy.Allow:
		case openToAll(sender):
			return change, InputError("anybody can get an address at " + strings.TrimPrefix(sender, "@") + ", so allow single addresses there")
		case via != "" && freeMail(via):
			return change, InputError("anybody can send mail by way of " + via + ", so it does not vouch for a sender")
		case ruleOfExample(after, entry) != rule:
			return change, InputError("allowing " + entry + " would do nothing, because a block entry comes first. Search the entries for it, and remove that one")
		}
		if warning := s.warning(entry, rule, before); warning != "" {
			change.Warnings = append(change.Warnings, warning)
		}
	}
	return change, nil
}

func (s *Service) warning(entry string, rule policy.Rule, before policy.Policy) string {
	domains := s.Config().Domains
	switch was := ruleOfExample(before, entry); {
	case was != policy.NoRule && was != rule:
		return fmt.Sprintf("mail from %s is %sed now, and this overrides that.", entry, was)
	case rule == policy.Allow, strings.Contains(entry, " "): // a block with via covers too little for a warning
	case openToAll(entry):
		return "anybody can get an address at " + entry + ", so this holds the mail of many legitimate senders."
	case envelope.InDomains(example(entry), domains), slices.ContainsFunc(domains, func(own string) bool { return envelope.InDomains("@"+own, []string{entry}) }):
		return "the entry " + entry + " is in this site's own domains, so this also holds its legitimate mail that comes from outside."
	}
	return ""
}

// ruleOfExample returns the rule for mail that an entry is meant for.
func ruleOfExample(p policy.Policy, entry string) policy.Rule {
	sender, via := policy.SplitEntry(entry)
	if strings.HasPrefix(via, ".") {
		via = "any" + via
	}
	return p.RuleFor(example(sender), "", via == "", via)
}

// example returns an address that an entry covers, and that no narrower entry does.
func example(entry string) string {
	if !strings.Contains(entry, "@") {
		return "@any" + entry
	}
	return entry
}

// SetSenders stores a change.
func (s *Service) SetSenders(ctx context.Context, change SenderChange, actor string) error {
	return s.Store.Senders.SetAll(ctx, change.Entries, change.Rule, actor)
}

// RemoveSender removes an entry, or the two that blocking a bare domain makes, and names what it removed.
func (s *Service) RemoveSender(ctx context.Context, text, actor string) (_ string, err error) {
	entries, stored := []string{text}, s.Store.Learnt().Senders
	// The first release stored some entries that are now refused, and they too must be removable.
	if stored[text] == policy.NoRule {
		if entries, err = entriesFor(text, policy.Block); err != nil {
			return "", err
		}
	}
	if len(entries) == 2 && (stored[entries[0]] != policy.Block || stored[entries[1]] != policy.Block) {
		entries = entries[:1]
	}
	if cfg := s.Config(); stored[entries[0]] == policy.NoRule && (slices.Contains(cfg.Allow, entries[0]) || slices.Contains(cfg.Block, entries[0])) {
		return "", record.ConflictError(entries[0] + " is in the configuration file: remove it from allow or block there")
	}
	return strings.Join(entries, " and "), s.Store.Senders.SetAll(ctx, entries, policy.NoRule, actor)
}

func entriesFor(text string, rule policy.Rule) ([]string, error) {
	entry, err := policy.ParseEntry(text)
	if err != nil {
		return nil, InputError(fmt.Sprintf("cannot use %.60q: %v", text, err))
	}
	if domain, whole := strings.CutPrefix(entry, "@"); whole && rule == policy.Block && !strings.Contains(text, "@") {
		return []string{entry, "." + domain}, nil
	}
	return []string{entry}, nil
}

func openToAll(entry string) bool {
	if domain, ok := strings.CutPrefix(entry, "@"); ok {
		return freeMail(domain)
	}
	return policy.IsPublicSuffix(entry)
}

// freeMail asks the embedded list, since the commands that manage senders load no filter.
func freeMail(domain string) bool {
	list, err := embeddedHosts()
	return err != nil || list.FreeMail(domain)
}

var embeddedHosts = sync.OnceValues(func() (*hosts.List, error) { return model.Open(model.Embedded(), hosts.Kind, hosts.Open) })

// SenderEntries lists the stored entries, newest first, and then those of the configuration file, which have no Actor.
func (s *Service) SenderEntries(ctx context.Context) ([]senders.Entry, error) {
	entries, err := s.Store.Senders.All(ctx)
	cfg := s.Config()
	for _, pattern := range cfg.Allow {
		entries = append(entries, senders.Entry{Pattern: pattern, Rule: policy.Allow})
	}
	for _, pattern := range cfg.Block {
		entries = append(entries, senders.Entry{Pattern: pattern, Rule: policy.Block})
	}
	return entries, err
}
