package doctor

import (
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/manage/setup"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// report is the doctor's reply: one finding for each check that was made.
type report struct {
	Checks      []finding `json:"checks"`
	StateDigest string    `json:"state_digest"`
}

type finding struct {
	Name   string        `json:"name"`
	OK     bool          `json:"ok"`
	Status setup.Verdict `json:"status"`
	Detail string        `json:"detail"`
	Hint   string        `json:"hint,omitempty"`
}

func (r report) Print(p *term.Page) {
	for _, f := range r.Checks {
		verdict := string(f.Status)
		if f.Status == setup.Failed {
			verdict = "FAILED"
		}
		p.Row(fmt.Sprintf("%-10s", verdict), f.Name, f.Detail+" "+f.Hint)
	}
	p.Field("state digest", r.StateDigest)
}

// add notes a check's result: its detail if it passed, and else its error. A check that could not run has failed.
func (r *report) add(name, detail string, err error) {
	if err == nil {
		r.Checks = append(r.Checks, finding{Name: name, OK: true, Status: setup.OK, Detail: detail})
		return
	}

	e := action.Failure(err, nil).Error // with credentials taken out
	r.Checks = append(r.Checks, finding{Name: name, Status: setup.Failed, Detail: e.Message + ".", Hint: e.Hint})
}

// addDoubt notes something that may or may not be a fault. It does not fail a strict run.
func (r *report) addDoubt(name, detail, hint string) {
	r.Checks = append(r.Checks, finding{Name: name, Status: setup.Unverified, Detail: detail, Hint: hint})
}

func (r *report) addProofs(proofs []setup.Proof) {
	for _, proof := range proofs {
		r.Checks = append(r.Checks, finding{
			Name:   proof.Name,
			OK:     proof.Verdict == setup.OK,
			Status: proof.Verdict,
			Detail: proof.Detail,
			Hint:   proof.Hint,
		})
	}
}

func (r report) failures() fault.Issues {
	var failed fault.Issues
	for _, f := range r.Checks {
		if f.Status == setup.Failed {
			failed.Add(f.Name, "%s", f.Detail)
		}
	}
	return failed
}
