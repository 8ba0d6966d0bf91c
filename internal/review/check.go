package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/message"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/policy"
	"github.com/phishgate/phishgate/internal/smtp/spool"
	"github.com/phishgate/phishgate/internal/store/quarantine"
	"github.com/phishgate/phishgate/internal/store/record"
)

// A Check is a message that was scored and decided on as the gateway would.
type Check struct {
	Raw        []byte
	Verdict    *filter.Verdict
	Thresholds policy.Thresholds
}

// Check scores an upload, whose sender counts as unverified. It calls use while
// it holds the scan slot, after which the message's bytes must not be kept.
func (s *Service) Check(ctx context.Context, upload io.Reader, use func(Check)) error {
	cfg := s.Config()
	whole, size, err := receive(io.LimitReader(upload, int64(cfg.Limits.MessageSize)+1), cfg.StateDir)
	if err != nil {
		return err
	}
	defer whole.Close()
	switch {
	case size > int64(cfg.Limits.MessageSize):
		return TooLargeError(fmt.Sprintf("the message is larger than limits.message_size, %v", cfg.Limits.MessageSize))
	case size == 0:
		return InputError("the message is empty")
	}
	release, err := s.Turns.Reserve(ctx, size)
	if err != nil {
		return err
	}
	defer release()
	raw := make([]byte, size)
	if _, err := io.ReadFull(whole, raw); err != nil {
		return err
	}
	endLinesInLF(raw)
	if !isMail(raw) {
		return InputError("this is not a mail message: it has no header such as From or Subject. Save the message as an .eml file, in UTF-8 or unchanged")
	}
	return s.check(ctx, raw, filter.Context{}, nil, use)
}

// endLinesInLF mends a file whose lines all end in CR alone, which would read as one header field.
// An Outlook file is binary, and has NUL bytes.
func endLinesInLF(raw []byte) {
	if bytes.ContainsAny(raw, "\n\x00") {
		return
	}
	for i, c := range raw {
		if c == '\r' {
			raw[i] = '\n'
		}
	}
}

// isMail tells a message from a picture or a document, on which any verdict would mislead.
func isMail(raw []byte) bool {
	known := []string{"from", "to", "subject", "date", "received", "message-id", "content-type"}
	return message.From(raw) != message.Address{} ||
		slices.ContainsFunc(message.Headers(raw), func(f message.Field) bool { return slices.Contains(known, strings.ToLower(f.Name)) })
}

// receive takes in a whole upload. A large one waits in a file without a name, as
// incoming mail does, so that neither a slow client nor a queue of them takes memory.
func receive(upload io.Reader, dir string) (_ io.ReadCloser, size int64, err error) {
	start, err := io.ReadAll(io.LimitReader(upload, spool.MemoryLimit))
	if err != nil || len(start) < spool.MemoryLimit {
		return io.NopCloser(bytes.NewReader(start)), int64(len(start)), err
	}
	file, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return nil, 0, err
	}
	if err = os.Remove(file.Name()); err == nil {
		size, err = io.Copy(file, io.MultiReader(bytes.NewReader(start), upload))
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, size, nil
}

// Recheck is Check for a held message, with the envelope, the authentication and the DNS listings of its arrival.
func (s *Service) Recheck(ctx context.Context, id record.ID, use func(now Check, held *quarantine.Message)) error {
	return s.Load(ctx, id, func(m *quarantine.Message) error {
		return s.check(ctx, m.Raw, m.Context(), m.Verdict.Findings, func(now Check) { use(now, m) })
	})
}

func (s *Service) check(ctx context.Context, raw []byte, known filter.Context, earlier []filter.Finding, use func(Check)) error {
	return s.Turns.Slowly(ctx, s.Config().Limits.ScanTimeout, func(ctx context.Context) {
		if s.Config().History.Enabled {
			known.History = s.Store.History
		}
		verdict := s.Filter().Score(ctx, raw, known)
		policy.AddListings(verdict, earlier)
		use(Check{Raw: raw, Verdict: verdict, Thresholds: s.Policy().Decide(verdict, raw, known).Thresholds})
	})
}

// Predict classifies the URL in each line, in order.
func (s *Service) Predict(ctx context.Context, urls []string) (verdicts []pasted.Verdict, err error) {
	if len(urls) > MaxBatch {
		return nil, TooLargeError(fmt.Sprintf("at most %d URLs can be checked at once", MaxBatch))
	}
	err = s.Turns.Slowly(ctx, s.Config().Limits.ScanTimeout, func(context.Context) { verdicts = pasted.Classify(s.Filter(), urls) })
	return verdicts, err
}
