package site

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/phishgate/phishgate/filter/link"
	"github.com/phishgate/phishgate/internal/pasted"
	"github.com/phishgate/phishgate/internal/review"
	"github.com/phishgate/phishgate/internal/review/web"
	"github.com/phishgate/phishgate/internal/store/quarantine"
)

type checkView struct {
	Input string
	URLs  []pasted.Verdict
	// Held says for each of the URLs why a block or a feed holds mail with it.
	Held     [][]string
	Analysis *analysis
	// Original is the held message that was scored again, if any.
	Original *quarantine.Message
}

func (s *site) checkPage(v *visit) error { return render(s, v, "check", "Check", checkView{}) }

func (s *site) checkURLs(v *visit) (err error) {
	view := checkView{Input: v.field("urls")}
	var urls []string
	for line := range strings.Lines(strings.TrimPrefix(view.Input, "\uFEFF")) {
		if line = strings.TrimSpace(line); line != "" {
			urls = append(urls, line)
		}
	}
	if len(urls) == 0 {
		err = web.Errorf(http.StatusBadRequest, "paste at least one URL")
	} else {
		view.URLs, err = s.Predict(v.ctx(), urls)
	}
	inForce := s.Policy()
	for _, u := range view.URLs {
		target, _ := link.ParseLoose(cmp.Or(u.Judged, u.URL))
		view.Held = append(view.Held, inForce.Holds(target))
	}
	if err != nil {
		s.complain(v, err)
	}
	return render(s, v, "check", "Check", view)
}

func (s *site) checkMessage(v *visit) error {
	var view checkView
	if err := s.CheckUpload(v.w, v.r, func(check review.Check) { view.Analysis = s.analyseCheck(v, check) }); err != nil {
		s.complain(v, err)
	}
	return render(s, v, "check", "Check", view)
}

// rescanPage gives the filter the very inputs that it had when the message arrived.
func (s *site) rescanPage(v *visit) error {
	var view checkView
	id, err := web.PathID(v.r)
	if err == nil {
		err = s.Recheck(v.ctx(), id, func(now review.Check, held *quarantine.Message) {
			view.Analysis, view.Original = s.analyseCheck(v, now), held
			held.Raw = nil // the memory reserved for it is released when this returns
		})
	}
	if err != nil {
		return err
	}
	return render(s, v, "check", "Scored again", view)
}

func (s *site) analyseCheck(v *visit, check review.Check) *analysis {
	a := s.analyse(v.ctx(), check)
	a.HasMarkup = false // the preview is served from the store
	return &a
}
