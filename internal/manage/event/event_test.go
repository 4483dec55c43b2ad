package event

import (
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestWhatEachEditOfATaskIsCalled(t *testing.T) {
	ws := wstest.New(t)
	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, "Fix the login")
		id = d.Base.ID
		return nil
	})
	checkLastOp(t, ws, "task.created")

	now := time.Now()
	steps := []struct {
		edit func(*record.Draft)
		want string
	}{
		{edit: func(d *record.Draft) { d.Hold(ws.Caller.Actor, now, time.Hour) }, want: "task.claimed"},
		{edit: func(d *record.Draft) { d.Set(record.ClaimField, "") }, want: "task.released"},
		{edit: func(d *record.Draft) { d.Add(record.Comments, "Soon") }, want: "task.commented"},
		{edit: func(d *record.Draft) { d.Set(record.Title, "Mend the login") }, want: "task.updated"},
		{edit: func(d *record.Draft) { d.Hold(ws.Caller.Actor, now, time.Hour) }, want: "task.claimed"},
		{edit: func(d *record.Draft) { d.Move(record.Done, now) }, want: "task.done"},
		{edit: func(d *record.Draft) { d.Set(record.Removed, "true") }, want: "task.removed"},
	}
	for _, step := range steps {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			task, err := tx.Load(id)
			if err != nil {
				return err
			}
			step.edit(tx.Edit(task))
			return nil
		})

		checkLastOp(t, ws, step.want)
		if !slices.Contains(Types(), step.want) {
			t.Errorf("%s is not among the types", step.want)
		}
	}
}

func TestWhatIsPrivateOrBookkeepingHasNoEvent(t *testing.T) {
	ws := wstest.New(t)

	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Trap)
		d.Set(record.Title, "Only for me")
		d.Set(record.Private, "true")
		return nil
	})
	checkLastOp(t, ws)

	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Lease)
		d.Set(record.Title, "a.go")
		d.Hold(ws.Caller.Actor, tx.Now, time.Hour)
		return nil
	})
	checkLastOp(t, ws)
}

// checkLastOp compares the types of the last op's events.
func checkLastOp(t *testing.T, ws *workspace.Workspace, want ...string) {
	t.Helper()
	var got []string
	wstest.View(t, ws, func(tx *store.Tx) error {
		ops, err := tx.OpsAfter("", 100)
		if err != nil {
			return err
		}

		events, err := Of(tx, ws.ProjectID(), ops[len(ops)-1])
		for _, e := range events {
			got = append(got, e.Type)
		}
		return err
	})

	if !slices.Equal(got, want) {
		t.Errorf("the events are %v, want %v", got, want)
	}
}
