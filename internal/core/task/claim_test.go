package task

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func subagentOf(parent workspace.Caller) workspace.Caller {
	subagent := wstest.Agent("helper")
	subagent.Ancestors = []string{parent.ID}
	return subagent
}

func TestWhichTasksCanBeClaimed(t *testing.T) {
	ws := newWorkspace(t)
	free := addTask(t, ws, "Free")
	waiting := addTask(t, ws, "Waiting", free)
	blocked := addTask(t, ws, "Blocked")
	mustWrite(t, ws, block, moveInput{ID: blocked})
	dropped := addTask(t, ws, "Dropped")
	mustWrite(t, ws, drop, moveInput{ID: dropped})
	afterDropped := addTask(t, ws, "After a dropped one", dropped)
	held := addTask(t, ws, "Held")
	if err := claimTask(t, ws, held); err != nil {
		t.Fatal(err)
	}

	red := ws.Caller
	blue := wstest.Agent("blue")
	for _, c := range []struct {
		name   string
		caller workspace.Caller
		task   string
		want   fault.Code
	}{
		{"free", blue, free, ""},
		{"waiting", blue, waiting, fault.Conflict},
		{"blocked", blue, blocked, fault.Conflict},
		{"dropped", blue, dropped, fault.Conflict},
		{"after a dropped one", blue, afterDropped, ""},
		{"one's own", red, held, ""},
		{"another's", blue, held, fault.Claimed},
		{"one's parent's", subagentOf(red), held, fault.Claimed},
	} {
		if err := claimTask(t, wstest.As(ws, c.caller), c.task); codeOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestOnlyItsHolderMovesATask(t *testing.T) {
	ws := newWorkspace(t)
	id := addTask(t, ws, "Held")
	if err := claimTask(t, ws, id); err != nil {
		t.Fatal(err)
	}
	ws.DryRun = true

	red := ws.Caller
	blue := wstest.Agent("blue")
	closes := record.Status.Given(record.Done)
	for _, c := range []struct {
		caller workspace.Caller
		value  record.Value
		want   fault.Code
	}{
		{red, closes, ""},
		{subagentOf(red), closes, ""},
		{blue, closes, fault.Claimed},
		{wstest.Person("dana"), closes, fault.Claimed},
		{blue, record.ClaimField.Given(), fault.Claimed},
		{blue, record.Removed.Given("true"), fault.Claimed},
		{blue, record.Title.Given("Renamed"), ""},
	} {
		err := wstest.As(ws, c.caller).Update(t.Context(), func(tx *store.Tx) error {
			task, err := tx.Load(id)
			if err != nil {
				return err
			}
			return tx.Fill(tx.Edit(task), record.Values{c.value})
		})
		if codeOf(err) != c.want {
			t.Errorf("%s writes %s: got %v, want %q", c.caller.Name, c.value.Field.Name, err, c.want)
		}
	}
}

func TestAnAgentLearnsThatItsTaskHasGoneToAnother(t *testing.T) {
	red := newWorkspace(t)
	blue := wstest.As(red, wstest.Agent("blue"))
	id := addTask(t, red, "Contested")

	expect := func(when string, want fault.Code) {
		t.Helper()
		err := red.View(t.Context(), func(tx *store.Tx) error { return CheckNotLost(red.Caller, tx) })
		if codeOf(err) != want {
			t.Errorf("%s: got %v, want %q", when, err, want)
		}
	}

	if err := claimTask(t, red, id); err != nil {
		t.Fatal(err)
	}
	expect("while red holds it", "")

	mustWrite(t, red, release, releaseInput{ID: id})
	if err := claimTask(t, blue, id); err != nil {
		t.Fatal(err)
	}
	expect("while blue holds it", fault.Claimed)

	mustWrite(t, blue, done, doneInput{ID: id})
	expect("once blue has closed it", fault.Conflict)
}
