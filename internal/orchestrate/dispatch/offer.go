package dispatch

import (
	"cmp"
	"context"
	"strconv"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
)

// job is an assignment that is yet to be made.
type job struct {
	intent   Intent
	task     *record.Record // nil for a plain question
	question string
	worker   worker.Worker
	order    order

	candidates []worker.Worker // who may do it
	startsAnew bool            // its lane has been set aside
}

// draft begins the job's assignment, with what all intents have.
func (j job) draft(tx *store.Tx, clone string) *record.Draft {
	d := tx.Create(record.Assignment)
	actor := j.worker.Actor(d.Base.ID)
	j.order.To = j.worker.Name
	j.order.Kind = j.worker.Kind()

	d.Set(record.Status, record.Offered)
	d.Set(record.Intent, string(j.intent))
	d.Set(record.Clone, clone)
	d.SetJSON(record.Order, j.order)
	d.SetJSON(record.Worker, actor)
	d.Add(record.Comments, "Offered to "+actor.Name+".")
	return d
}

// write makes the assignment. For work on a task, it claims that in its worker's name.
func (j job) write(ws *workspace.Workspace, tx *store.Tx) (Assignment, error) {
	attempt := 1
	var previous *record.Record
	if j.task != nil {
		var err error
		previous, err = latestOfIntent(tx, j.task.ID, j.intent)
		if err != nil {
			return Assignment{}, err
		}
	}
	if previous != nil {
		attempt = j.followOn(previous)
	}

	d := j.draft(tx, ws.Clone)
	d.SetText(cmp.Or(j.question, "The thread "+record.Short(j.order.Thread)))
	if j.task != nil {
		d.Set(record.ForTask, j.task.ID)
		d.Set(record.Title, j.task.Get(record.Title))
		d.Set(record.Body, j.question)
	}
	if previous != nil {
		d.Set(record.Retries, previous.ID)
	}
	d.Set(record.Attempt, strconv.Itoa(attempt))

	if j.intent == Assign {
		t := tx.Edit(j.task)
		t.Set(record.Status, record.Open)
		t.Set(record.NeedsReview, "true")
		t.Hold(j.worker.Actor(d.Base.ID), tx.Now, j.order.Timeout+ws.Config.Worktree.LongestSetup()+grace)
	}

	r, err := tx.Saved(d)
	if err != nil {
		return Assignment{}, err
	}
	return Of(ws, tx, r), nil
}

// offer is a new assignment with its worker, and the lock that says that it is looked after.
type offer struct {
	Assignment
	worker worker.Worker
	unlock func()
}

// addOffer takes in an assignment that a transaction has made.
type addOffer func(Assignment, worker.Worker) error

// writeOffers runs a transaction that makes assignments. Each is locked before the commit, so that nobody ever sees it
// without its lock. After a failure, no lock is held.
func writeOffers(ctx context.Context, ws *workspace.Workspace, write func(*store.Tx, addOffer) error) ([]offer, error) {
	var offers []offer
	add := func(a Assignment, w worker.Worker) error {
		o := offer{Assignment: a, worker: w, unlock: func() {}}
		if !ws.DryRun {
			var err error
			o.unlock, err = runLock(ws.Repo, a.ID).Take(ctx, 0) // nobody else knows its id yet
			if err != nil {
				return err
			}
		}
		offers = append(offers, o)
		return nil
	}

	if err := ws.Update(ctx, func(tx *store.Tx) error { return write(tx, add) }); err != nil {
		for _, o := range offers {
			o.unlock()
		}
		return nil, err
	}
	return offers, nil
}
