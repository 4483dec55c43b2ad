package mission

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestPhasesWithoutASkillHideNoUseOfIt(t *testing.T) {
	ws := wstest.New(t)
	ws.DryRun = true
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range recentPhases + 1 {
			skill := Given{}
			skill.Name = "common"
			if i == 0 {
				skill.Name = "rare"
			}

			d := tx.Create(record.Phase)
			d.Set(record.Title, "build")
			d.SetJSON(record.Evidence, Evidence{Runs: []Run{{Assignment: "a", Skills: []Given{skill}}}})
		}
		if err := tx.Seal(); err != nil {
			return err
		}

		in := usageInput{Name: "rare", Paging: action.Paging{Limit: 1}}
		got, err := usage(&action.Call{Ctx: t.Context(), Workspace: ws}, tx, in)
		if got.Total != 1 {
			t.Errorf("got %+v", got)
		}
		return err
	})
}
