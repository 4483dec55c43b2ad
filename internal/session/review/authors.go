package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// addAuthor adds an actor once for each model that it is known to have worked with.
func (w *work) addAuthor(a oplog.Actor) {
	for i, known := range w.authors {
		mayBeSameModel := a.Model == known.Model || a.Model == "" || known.Model == ""
		if a.ID == known.ID && mayBeSameModel {
			w.authors[i].Model = cmp.Or(known.Model, a.Model)
			return
		}
	}

	if a.ID != "" {
		w.authors = append(w.authors, a)
	}
}

// addTasksAuthors adds all who have claimed a task, written a change for it, or changed files on an assignment to it.
func (w *work) addTasksAuthors(tx *store.Tx, task string) error {
	ops, _, err := tx.History(task, store.CountCap, 0)
	if err != nil {
		return err
	}
	for _, op := range slices.Backward(ops) {
		if isOwnClaim(op, task) {
			w.addAuthor(op.Stamp().Actor)
		}
	}

	changes, err := tx.Records(store.Belonging(task, record.Change))
	if err != nil {
		return err
	}
	for _, change := range changes {
		if history.Authored(change) {
			w.addAuthor(change.First.Actor)
		}
	}

	assignments, err := tx.Records(store.Belonging(task, record.Assignment))
	if err != nil {
		return err
	}
	for _, assignment := range assignments {
		if assignment.Get(record.Worked) == "" {
			continue
		}
		var worker oplog.Actor
		if err := assignment.Decode(record.Worker, &worker); err == nil {
			w.addAuthor(worker)
		}
	}
	return nil
}

// isOwnClaim reports whether an op's actor claims a task for itself. A dispatcher claims for its worker, and a subagent
// renews for its ancestor.
func isOwnClaim(op *oplog.Op, task string) bool {
	claim, isWritten := record.ClaimIn(op, task)
	return isWritten && claim.Agent == op.Header.Actor.ID && op.Header.Action != oplog.Renewal
}

// addWriters adds those who are known to have written some of the files since a time, such as a reviewer who mended
// one. Whoever has only edited other lines than the task's is no author.
func (w *work) addWriters(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
	paths []string,
	since time.Time,
) error {
	reader, err := w.newEditReader(ctx, ws, tx, task)
	if err != nil {
		return err
	}
	defer reader.past.Close()

	for _, path := range paths {
		writes, err := reader.past.Writes(ctx, path)
		if err != nil {
			return err
		}
		writes = slices.DeleteFunc(writes, func(w history.Write) bool { return w.Agent == "" || w.At.Before(since) })

		var edits fileEdits
		if w.base == "" && slices.ContainsFunc(writes, w.isByStranger) {
			edits, err = reader.read(ctx, path)
			if err != nil {
				return err
			}
		}

		for _, write := range writes {
			if w.isByStranger(write) && edits.isBystander(write.Agent) {
				continue
			}
			if err := w.addWriter(tx, task, write); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *work) isByStranger(write history.Write) bool {
	return !slices.ContainsFunc(w.authors, func(a oplog.Actor) bool { return a.ID == write.Agent })
}

// addWriter adds the author of one write. Until the task is in review, a change for another task does not count.
func (w *work) addWriter(tx *store.Tx, task *record.Record, write history.Write) error {
	change, _ := tx.Load(write.Change) // without it, the writer's name alone still counts
	if change == nil {
		model, err := modelOfAgent(tx, write.Agent)
		if err != nil {
			return err
		}
		w.addAuthor(oplog.Actor{ID: write.Agent, Name: write.Name, Model: model})
		return nil
	}

	changesTask := change.Get(record.ForTask)
	isForOtherTask := changesTask != "" && changesTask != task.ID
	if !isForOtherTask || task.IsInReview() {
		w.addAuthor(change.First.Actor)
	}
	return nil
}

// checkNotAuthor refuses an author, an agent above or below one, and another session under an author's name.
func checkNotAuthor(caller workspace.Caller, tx *store.Tx, authors []oplog.Actor) error {
	family, err := agent.Family(caller, tx)
	if err != nil {
		return err
	}

	for _, author := range authors {
		isRelated := caller.Under(author.ID) || slices.Contains(family, author.ID)
		hasSameName := author.Person == caller.Person && fsx.Fold(author.Name) == fsx.Fold(caller.Name)
		if !isRelated && !hasSameName {
			continue
		}

		refusal := fault.New(fault.Refused, "the reviewer is never an author, and %s worked on this task", author.Name)
		if caller.Person {
			return refusal.WithHint("Leave it to someone else, or waive the review with `belay task attest`.")
		}
		return refusal.WithHint("Leave it to someone else.")
	}
	return nil
}
