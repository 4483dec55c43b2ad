package mission

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// maxAnswer bounds what is kept of a phase's answer.
const maxAnswer = 32 << 10

// Phase is one cycle of one step.
type Phase struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Status   string    `json:"status"`
	Cycle    int       `json:"cycle"`
	Attempt  int       `json:"attempt"`
	Redone   bool      `json:"redone,omitempty"`
	At       time.Time `json:"at"`                 // of its last change
	Approval *Approval `json:"approval,omitempty"` // while the phase waits with a request
	Evidence

	record *record.Record
}

// readPhases returns a mission's phases, oldest first.
func readPhases(tx *store.Tx, missionID string) ([]Phase, error) {
	records, err := tx.Records(phasesOf(missionID))
	if err != nil {
		return nil, err
	}

	phases := []Phase{}
	for _, r := range records {
		p := phaseOf(tx, r)
		if p.awaitsApproval() {
			approval, err := mail.ApprovalOf(tx, p.Request)
			if err != nil {
				return nil, err
			}
			p.Approval = &Approval{
				Status:  approval.Status,
				By:      approval.By,
				Note:    approval.Note,
				Version: approval.Version,
			}
		}
		phases = append(phases, p)
	}
	slices.SortStableFunc(phases, func(a, b Phase) int { return a.Number - b.Number })
	return phases, nil
}

func phaseOf(tx *store.Tx, r *record.Record) Phase {
	p := Phase{
		ID:      r.ID,
		Name:    r.Get(record.Title),
		Status:  r.StatusAt(tx.Now),
		Cycle:   r.Int(record.Cycle),
		Attempt: r.Int(record.Attempt),
		Redone:  r.Get(record.Redone) != "",
		At:      r.UpdatedAt(),
		record:  r,
	}
	_ = r.Decode(record.Evidence, &p.Evidence) // a purge may have erased it
	return p
}

// isThrough reports whether the phases after it may begin.
func (p Phase) isThrough() bool {
	return p.Status == record.Skipped || p.Status == record.Passed && p.Merged
}

func (p Phase) awaitsMerge() bool { return p.Status == record.Passed && !p.Merged }

func (p Phase) awaitsApproval() bool { return p.Status == record.Waiting && p.Request != "" }

// awaitsHand reports whether a phase of a loop waits to be done or judged.
func (p Phase) awaitsHand() bool {
	return p.Status == record.Waiting && (p.Awaits == handWork || p.Awaits == handVerdict)
}

// head returns the commit that has the phase's work so far.
func (p Phase) head() string { return cmp.Or(p.Commit, p.Base) }

// write stores a phase's evidence with a status, which ends any claim.
func (p Phase) write(tx *store.Tx, status string) {
	d := tx.Edit(p.record)
	d.SetJSON(record.Evidence, p.Evidence)
	d.Set(record.Status, status)
	d.Set(record.ClaimField, "")
}

// markRedone makes way for another cycle.
func (p Phase) markRedone(tx *store.Tx) { tx.Edit(p.record).Set(record.Redone, "true") }

// cancel ends a phase that has not ended.
func (p Phase) cancel(tx *store.Tx) error {
	if record.Phase.Finished(p.record.Standing()) {
		return nil
	}

	approval, err := mail.ApprovalOf(tx, p.Request)
	if err != nil {
		return err
	}
	approval.Withdraw(tx)
	p.write(tx, record.Cancelled)
	return nil
}
