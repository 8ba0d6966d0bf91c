package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/internal/policy/links"
	"github.com/phishgate/phishgate/internal/store/blockedlinks"
	"github.com/phishgate/phishgate/internal/store/record"
)

// BlockedLinks lists the stored entries, newest first, and then those of the configuration file, which have no Actor.
func (s *Service) BlockedLinks(ctx context.Context) ([]blockedlinks.Entry, error) {
	entries, err := s.Store.Links.All(ctx)
	for _, entry := range s.Config().BlockLinks {
		entries = append(entries, blockedlinks.Entry{Pattern: entry.Pattern})
	}
	return entries, err
}

// BlockLink holds mail from now on that links to a host, or to a URL that starts with text. It returns the
// entry as it is stored. Text that could never match, or that would cover a whole shared host or tracker
// without ending in *, is an InputError. Blocking a link twice is no error.
func (s *Service) BlockLink(ctx context.Context, text, actor string) (string, error) {
	patterns, err := s.BlockLinks(ctx, []string{text}, actor)
	if err != nil {
		return "", err
	}
	return patterns[0], nil
}

// BlockLinks is BlockLink for several: all of them, or none.
func (s *Service) BlockLinks(ctx context.Context, texts []string, actor string) (patterns []string, err error) {
	if len(texts) == 0 {
		return nil, InputError("give a host or a URL")
	} else if len(texts) > MaxBatch {
		return nil, TooLargeError(fmt.Sprintf("at most %d links can be blocked at once; put more in a feed", MaxBatch))
	}
	hosts, err := filter.NewHosts(s.Config().FilterOptions())
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		entry, err := parseLink(text)
		if err != nil {
			return nil, err
		}
		if err := entry.Check(hosts); err != nil {
			return nil, InputError(fmt.Sprintf("cannot use %.60q: %v", text, err))
		}
		patterns = append(patterns, entry.Pattern)
	}
	slices.Sort(patterns)
	patterns = slices.Compact(patterns)
	return patterns, s.Store.Links.Add(ctx, patterns, actor)
}

// UnblockLink removes an entry, and returns it as it was stored.
func (s *Service) UnblockLink(ctx context.Context, pattern, actor string) (string, error) {
	// A stored pattern may not parse back to itself: it may be a top-level domain, or cut short.
	inForce := s.Policy()
	if !inForce.ReviewedLinks.Has(pattern) {
		entry, err := parseLink(pattern)
		if err != nil {
			return "", err
		}
		pattern = entry.Pattern
	}
	if inForce.Links.Has(pattern) && !inForce.ReviewedLinks.Has(pattern) {
		return "", record.ConflictError(pattern + " is in the configuration file: remove it from block_links there")
	}
	return pattern, s.Store.Links.Remove(ctx, pattern, actor)
}

func parseLink(text string) (links.Entry, error) {
	entry, err := links.ParseEntry(text)
	if err != nil {
		return entry, InputError(fmt.Sprintf("cannot use %.60q: %v", text, err))
	}
	return entry, nil
}
