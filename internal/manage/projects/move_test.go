package projects

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhichRecordsMove(t *testing.T) {
	app, lib := linkedProjects(t)
	prerequisite := addRecord(t, app, record.Task)
	task := addRecord(t, app, record.Task, record.After.Given(prerequisite))
	superseded := addRecord(t, app, record.Trap)
	addRecord(t, app, record.Trap, record.Supersedes.Given(superseded))
	claimed := load(t, app, addRecord(t, app, record.Task))
	wstest.Update(t, app, func(tx *store.Tx) error {
		tx.Edit(claimed).Hold(wstest.Agent("blue").Actor, tx.Now, time.Hour)
		return nil
	})

	for _, c := range []struct {
		name, id string
		want     fault.Code
	}{
		{"a task", task, ""},
		{"the same task again", task, ""},
		{"another's task", claimed.ID, fault.Claimed},
		{"a superseded note", superseded, fault.Conflict},
		{"a removed task", addRecord(t, app, record.Task, record.Removed.Given("true")), fault.NotFound},
		{"mail", addRecord(t, app, record.Mail), fault.Refused},
	} {
		if _, err := move(newCall(t, app), moveInput{ID: c.id, To: "lib"}); codeOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}

	if got := load(t, app, task).Get(record.Home); got != lib.ProjectID() {
		t.Errorf("the source says that the task's home is %q", got)
	}
	if got := load(t, lib, task).Standing(); got != record.Open {
		t.Errorf("in the target, the task is %s", got)
	}
	if got := load(t, lib, prerequisite).Get(record.Home); got != app.ProjectID() {
		t.Errorf("the target says that the prerequisite's home is %q", got)
	}
}
