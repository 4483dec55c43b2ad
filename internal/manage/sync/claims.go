package sync

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// claimWatcher tells the agents whose claims on tasks end as other clones' ops arrive, and ends their leases. One
// watcher follows all the transactions of a sync.
type claimWatcher struct {
	ws   *workspace.Workspace
	lost map[taskClaim]bool // so far
}

type taskClaim struct{ task, agent string }

func newClaimWatcher(ws *workspace.Workspace) claimWatcher {
	return claimWatcher{ws: ws, lost: map[taskClaim]bool{}}
}

// around runs ingest, and reports what that did to claims in the same transaction. It cannot wait for the sync's last
// transaction, which may never come.
func (w claimWatcher) around(tx *store.Tx, ingest func() error) error {
	heldBefore, err := tx.Records(tx.Held(record.Task))
	if err != nil {
		return err
	}

	if err := ingest(); err != nil {
		return err
	}

	if err := w.reportRegained(tx); err != nil {
		return err
	}
	for _, task := range heldBefore {
		if err := w.reportIfLost(tx, task); err != nil {
			return err
		}
	}
	return nil
}

// reportIfLost takes a task as it was before the ops arrived.
func (w claimWatcher) reportIfLost(tx *store.Tx, before *record.Record) error {
	after, err := tx.Load(before.ID)
	if err != nil {
		return err
	}
	notice, isLost := lossNotice(before, after, tx.Now)
	if !isLost {
		return nil
	}

	claim, _ := before.Claim()
	w.lost[taskClaim{task: before.ID, agent: claim.Agent}] = true
	if err := agent.Notify(tx, claim.Agent, "%s", notice); err != nil {
		return err
	}
	return lease.Forfeit(w.ws, tx, before.ID, claim.Agent)
}

// lossNotice returns what to tell the agent that held a task before, if it holds it no longer.
func lossNotice(before, after *record.Record, now time.Time) (string, bool) {
	id := record.Short(after.ID)
	oldClaim, _ := before.Claim()
	newClaim, isHeld := after.LiveClaim(now)
	becameFinished := isFinished(after) && !isFinished(before)

	if becameFinished || !isHeld {
		const ended = "your claim on task %s was ended in another clone, and it is now %s"
		return fmt.Sprintf(ended, id, after.Standing()), true
	}
	if newClaim.Agent != oldClaim.Agent {
		const taken = "%s claimed task %s in another clone, and now holds it instead of you; " +
			"leave what you have done as a comment"
		return fmt.Sprintf(taken, newClaim.Name, id), true
	}
	return "", false
}

// reportRegained tells the agents to whom later ops have given their claims back.
func (w claimWatcher) reportRegained(tx *store.Tx) error {
	const regained = "you hold task %s after all, now that more of the other clone's work has arrived; " +
		"`belay start %[1]s` leases its paths again"

	for lost := range w.lost {
		task, err := tx.Load(lost.task)
		if err != nil {
			return err
		}
		claim, isHeld := task.LiveClaim(tx.Now)
		if !isHeld || claim.Agent != lost.agent || isFinished(task) {
			continue
		}

		delete(w.lost, lost)
		if err := agent.Notify(tx, lost.agent, regained, record.Short(task.ID)); err != nil {
			return err
		}
	}
	return nil
}

func isFinished(task *record.Record) bool { return task.Kind.Finished(task.Standing()) }
