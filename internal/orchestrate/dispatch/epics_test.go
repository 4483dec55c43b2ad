package dispatch

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestWhatOfAnEpicGetsAWorker(t *testing.T) {
	epic := taskSpec{title: "epic"}
	other := taskSpec{title: "other"}
	part := taskSpec{title: "part", parent: "epic"}
	donePart := taskSpec{title: "part", parent: "epic", status: record.Done}

	ws := wstest.New(t)
	for _, tt := range []struct {
		name   string
		specs  []taskSpec // the first is named
		all    bool
		intent Intent
		want   string
	}{
		{"its parts", []taskSpec{epic, other, part, {title: "leaf", parent: "part"}}, false, Assign, "x:leaf"},
		{"a question is about it", []taskSpec{epic, part}, false, Consult, "x:epic"},
		{"nothing of its own", []taskSpec{epic, donePart, other}, true, Assign, "x:other"},
		{"a step of its own", []taskSpec{{title: "epic", step: "Tag it"}, donePart}, true, Assign, "x:epic"},
		{"named after its parts", []taskSpec{epic, donePart}, false, Assign, "x:epic"},
	} {
		withTasks(t, ws, tt.specs, func(tx *store.Tx, tasks []*record.Record) error {
			d := newDispatcher(ws, tasks[0])
			d.Intent = tt.intent
			if tt.all {
				d.All, d.IDs = true, nil
			}

			p, err := d.look(t.Context(), tx)
			if got := describeJobs(p); got != tt.want {
				t.Errorf("%s: %q starts, want %q", tt.name, got, tt.want)
			}
			return err
		})
	}
}

func TestANamedEpicGetsNoWorkerWhenItsPartsEnd(t *testing.T) {
	ws := wstest.New(t)
	specs := []taskSpec{{title: "epic"}, {title: "part", parent: "epic"}}
	withTasks(t, ws, specs, func(tx *store.Tx, tasks []*record.Record) error {
		d := newDispatcher(ws, tasks[0])
		if _, err := d.look(t.Context(), tx); err != nil {
			return err
		}
		tx.Edit(tasks[1]).Set(record.Status, record.Done)
		if err := tx.Seal(); err != nil {
			return err
		}

		p, err := d.look(t.Context(), tx)
		if got := describeJobs(p); got != "" {
			t.Errorf("%q starts", got)
		}
		return err
	})
}

func TestBlockedTasksHideNoneThatIsDue(t *testing.T) {
	ws := wstest.New(t)
	withTasks(t, ws, nil, func(tx *store.Tx, _ []*record.Record) error {
		for range store.CountCap {
			d := tx.Create(record.Task)
			d.Set(record.Title, "urgent")
			d.Set(record.Status, record.Blocked)
			d.Set(record.Priority, "0")
		}
		due := addTasks(t, ws, tx, taskSpec{title: "ready"}, taskSpec{title: "handed in", status: record.InReview})

		tasks, err := unfinishedTasks(tx)
		for _, task := range due {
			if !hasRecord(tasks, task.ID) {
				t.Errorf("%q is hidden", task.Get(record.Title))
			}
		}
		return err
	})
}
