package mission

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Approval is where a phase's request stands. The phase itself waits until an engine acts on the answer.
type Approval struct {
	Status  string `json:"status"` // waiting, accepted, rejected or expired
	By      string `json:"by,omitempty"`
	Note    string `json:"note,omitempty"`
	Version int    `json:"version"` // of its request
}

func (a *Approval) isAnswered() bool {
	return a != nil && (a.Status == record.Accepted || a.Status == record.Rejected)
}

// String says who has answered, and how.
func (a *Approval) String() string {
	if a.Status == record.Accepted {
		return a.By + " has approved it"
	}
	return a.By + " has refused it"
}

// getApproval uses a person's approval. If there is none yet, it asks for one, and the error is errWaits.
func (a *attempt) getApproval(ctx context.Context, what awaited, title, body string) error {
	var approval mail.Approval
	err := a.update(ctx, func(tx *store.Tx) error {
		var err error
		approval, err = mail.ApprovalOf(tx, a.phase.Request)
		if err != nil {
			return err
		}

		switch approval.Status {
		case record.Accepted:
			approval.Use(tx)
			proof := Proof{Test: string(what), Passed: true, Detail: "approved by " + approval.By}
			a.phase.Proofs = append(a.phase.Proofs, proof)
			a.phase.Awaits = ""
			a.phase.Request = ""
		case record.Rejected:
			a.phase.Awaits = ""
			a.phase.Final = what == riskApproval // a result can be mended, and a risk stays
		case record.Expired: // or none was asked for yet
			approval.Withdraw(tx)
			question := fmt.Sprintf("%s of mission %s?", title, a.mission.Item)
			a.phase.Awaits = what
			a.phase.Request = mail.AskApproval(tx, question, body, a.mission.Task, a.ws.Config.Mission.ApprovalTTL)
		}
		return a.saveEvidence(tx)
	})
	if err != nil {
		return err
	}

	switch approval.Status {
	case record.Accepted:
		return nil
	case record.Rejected:
		return fmt.Errorf("%s refused it: %s", approval.By, cmp.Or(approval.Note, "no reason was given"))
	default:
		return errWaits
	}
}
