package pipeline

import (
	"time"

	"github.com/phishgate/phishgate/filter"
	"github.com/phishgate/phishgate/filter/past"
	"github.com/phishgate/phishgate/internal/history"
	"github.com/phishgate/phishgate/internal/policy"
)

// history returns what the message is to be judged by, or nil.
func (j *job) history() past.Source {
	if !j.Config.History.Enabled || j.Own {
		return nil
	}
	return &past.Memo{Source: j.store.History}
}

func (j *job) sealers() (domains []string) {
	for _, sealer := range j.authentication.Sealers {
		domains = append(domains, sealer.Domain)
	}
	return domains
}

// learn adds a message that has been accepted to the history.
func (j *job) learn(known filter.Context, plan policy.Plan) {
	if j.verdict.Traits == nil {
		return
	}
	arrival := past.Arrival{At: past.At(j.start), Verified: known.Authentication.Aligned, Via: known.Vouchers(), Sealers: j.sealers()}
	j.store.History.Learn(history.Judged(arrival, j.verdict, float64(plan.Thresholds.Tag)))
}

// Sent adds a message that was written at the site to the history, by its header and its envelope.
func (p *Pipeline) Sent(m *Message, recipients []string) {
	c := p.Settings().Config
	if header, whole := m.Body.Header(); whole && c.History.Enabled {
		p.store.History.Learn(history.Site{Config: c}.Sent(header, m.Sender.Address, recipients, past.At(time.Now())))
	}
}
