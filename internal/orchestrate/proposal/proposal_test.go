package proposal

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAProposalIsDecidedOnce(t *testing.T) {
	rejectIt := func(c *action.Call, tx *store.Tx, in decideInput) (role.Proposal, error) {
		return reject(c, tx, rejectInput{decideInput: in, Reason: "No."})
	}

	for _, tt := range []struct {
		decide     func(*action.Call, *store.Tx, decideInput) (role.Proposal, error)
		wantStatus string
		wantRole   bool
	}{{approve, record.Accepted, true}, {rejectIt, record.Rejected, false}} {
		ws := wstest.New(t)
		var in decideInput
		wstest.Update(t, ws, func(tx *store.Tx) error {
			pr, err := role.Propose(tx, "a role", "", "", role.Content{Role: &role.Role{Name: "scribe"}})
			in.ID = pr.ID
			return err
		})

		c := &action.Call{Ctx: t.Context(), Workspace: wstest.As(ws, wstest.Person("ann"))}
		pr, err := action.Writing(tt.decide)(c, in)
		if err != nil || pr.Status != tt.wantStatus {
			t.Fatalf("got %+v, %v; want it %s", pr, err, tt.wantStatus)
		}
		if _, err := action.Writing(approve)(c, in); !fault.Is(err, fault.Conflict) {
			t.Errorf("deciding it again gives %v", err)
		}

		wstest.View(t, ws, func(tx *store.Tx) error {
			all, err := role.Roles(ws, tx, "")
			if _, found := all["scribe"]; found != tt.wantRole {
				t.Errorf("once it is %s, the role is in force: %t", tt.wantStatus, found)
			}
			return err
		})
	}
}

func TestAProposalThatCannotBeAdoptedStillWaits(t *testing.T) {
	ws := wstest.New(t)
	c := &action.Call{Ctx: t.Context(), Workspace: wstest.As(ws, wstest.Person("ann"))}

	for name, content := range map[string]role.Content{
		"a role whose skill is gone": {Role: &role.Role{Name: "scribe", Skills: []string{"gone"}}},
		"one that a purge erased":    {},
	} {
		var in decideInput
		wstest.Update(t, ws, func(tx *store.Tx) error {
			pr, err := role.Propose(tx, name, "", "", content)
			in.ID = pr.ID
			return err
		})

		if _, err := action.Writing(approve)(c, in); !fault.Is(err, fault.Invalid) {
			t.Errorf("approving %s gives %v", name, err)
		}
		pr, err := action.Reading(show)(c, in.proposalInput)
		if err != nil || pr.Status != record.Waiting || pr.Approver != "" {
			t.Errorf("%s is then %+v, %v", name, pr, err)
		}
	}
}
