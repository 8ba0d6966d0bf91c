package review

import (
	"context"
	"errors"
	"strings"

	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/safely"
	"github.com/phishgate/phishgate/internal/store/quarantine"
)

// Reindex lets a search find what an earlier release held just as it finds new mail, and returns
// how many messages it has read. After an error or a stop, the next call goes on from there.
func (s *Service) Reindex(ctx context.Context) (done int, _ error) {
	ids, err := s.Store.Quarantine.Unindexed(ctx)
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		err := s.Load(ctx, id, func(m *quarantine.Message) error {
			// One message that cannot be read must not keep the rest waiting.
			if err := safely.Run(func() error { readSearchable(m); return nil }); err != nil {
				s.Logger.Warn("a held message cannot be found by its text", "id", id.String(), "error", err)
			}
			return s.Store.Quarantine.Reindex(ctx, m)
		})
		if err == nil {
			done++
		} else if !errors.Is(err, quarantine.ErrNotFound) {
			return done, err
		}
	}
	return done, nil
}

func readSearchable(m *quarantine.Message) {
	// Attachments are not indexed, and a cancelled context makes the parser skip them.
	ended, end := context.WithCancel(context.Background())
	end()
	parsed := message.ParseContext(ended, m.Raw)
	if m.FromName = parsed.From.Name; len(parsed.Bodies) > 0 {
		m.Verdict.Text = parsed.Bodies[0].Text
	}
	for _, field := range message.Headers(m.Raw) {
		if strings.EqualFold(field.Name, "Message-ID") {
			m.MessageID = field.Value
			break
		}
	}
}
