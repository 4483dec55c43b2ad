package sync

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// losers are the claims that one sync has ended so far.
type losers struct {
	c   *action.Call
	all map[loser]bool
}

func newLosers(ctx context.Context, ws *workspace.Workspace) losers {
	return losers{action.Shim(ctx, ws), map[loser]bool{}}
}

type loser struct{ task, agent string }

// tell leaves word for the agents whose claims end as other clones' ops arrive, and ends their leases.
// It cannot wait for the sync's last transaction, which may never come.
func (l losers) tell(tx *store.Tx, ingest func() error) error {
	before, err := tx.Records(tx.Held(record.Task))
	if err := cmp.Or(err, ingest(), l.correct(tx)); err != nil {
		return err
	}
	for _, was := range before {
		task, err := tx.Load(was.ID)
		if err != nil {
			return err
		}
		had, _ := was.Claim()
		switch has, live := task.LiveClaim(tx.Now); {
		case task.Kind.Finished(task.Standing()) && !was.Kind.Finished(was.Standing()), !live:
			err = agent.Notify(tx, had.Agent, "your claim on task %s was ended in another clone, and it is now %s", record.Short(task.ID), task.Standing())
		case has.Agent != had.Agent:
			err = agent.Notify(tx, had.Agent, "%s claimed task %s in another clone, and now holds it instead of you; leave what you have done as a comment", has.Name, record.Short(task.ID))
		default:
			continue
		}
		l.all[loser{task.ID, had.Agent}] = true
		if err := cmp.Or(err, lease.Forfeit(l.c.Workspace, tx, task.ID, had.Agent)); err != nil {
			return err
		}
	}
	return nil
}

// correct tells those to whom later ops have given their claims back.
func (l losers) correct(tx *store.Tx) error {
	for was := range l.all {
		task, err := tx.Load(was.task)
		if err != nil {
			return err
		}
		if has, live := task.LiveClaim(tx.Now); !live || has.Agent != was.agent || task.Kind.Finished(task.Standing()) {
			continue
		}
		delete(l.all, was)
		if err := agent.Notify(tx, was.agent, "you hold task %s after all, now that more of the other clone's work has arrived; `belay start %[1]s` leases its paths again", record.Short(task.ID)); err != nil {
			return err
		}
	}
	return nil
}
