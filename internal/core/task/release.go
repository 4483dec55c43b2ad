package task

import (
	"cmp"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type releaseInput struct {
	ID  string        `json:"id" is:"required word" doc:"The task"`
	TTL time.Duration `json:"ttl" doc:"Keep it this much longer, without renewal. Default: release now"`
}

func release(c *action.Call, tx *store.Tx, in releaseInput) (claimState, error) {
	return releaseTask(c.Caller, c.Console, tx, in)
}

// releaseTask ends a claim, now or after a while. The rule ClaimsBind refuses that if the claim is another agent's.
func releaseTask(
	caller workspace.Caller, console *workspace.Console, tx *store.Tx, in releaseInput,
) (claimState, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimState{}, err
	}

	last, _ := task.Claim()
	_, live := task.LiveClaim(tx.Now)
	switch {
	case live && in.TTL > 0:
		end := tx.Now.Add(in.TTL)
		tx.Edit(task).ExpireAt(end)
		return claimState{Item: task.Item(tx.Now), ExpiresAt: end}, nil
	case live || last.Agent == caller.ID:
		return endClaim(tx, task), nil
	default:
		console.Warn("task %s was not claimed", record.Short(task.ID))
		return claimState{Item: task.Item(tx.Now), ExpiresAt: tx.Now}, nil
	}
}

func endClaim(tx *store.Tx, task *record.Record) claimState {
	tx.Edit(task).Set(record.ClaimField, "")

	item := task.Item(tx.Now)
	item.Status = task.Standing()
	return claimState{Item: item, ExpiresAt: tx.Now}
}

type breakInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" is:"line" doc:"Why; kept as a comment"`
}

func breakClaim(_ *action.Call, tx *store.Tx, in breakInput) (claimState, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimState{}, err
	}
	held, live := task.LiveClaim(tx.Now)
	if !live {
		return claimState{}, fault.New(fault.NotFound, "nobody holds task %s", task.Item(tx.Now))
	}

	out := endClaim(tx, task)
	tx.Edit(task).Add(record.Comments, "Broke "+held.Name+"'s claim: "+cmp.Or(in.Reason, "no reason given"))
	return out, nil
}
