package dispatch

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhoMayCancel(t *testing.T) {
	ws := wstest.New(t)
	a := assignNewTask(t, ws, Assign)
	subagent := wstest.Agent("helper")
	subagent.Ancestors = []string{ws.Caller.ID}

	for _, tt := range []struct {
		name   string
		caller workspace.Caller
		want   fault.Code
	}{
		{"the agent that dispatched it", ws.Caller, ""},
		{"that agent's subagent", subagent, ""},
		{"a person", wstest.Person("ann"), ""},
		{"another agent", wstest.Agent("blue"), fault.Conflict},
		{"its own worker", a.asWorker(ws).Caller, fault.Conflict},
	} {
		if err := mayCancel(tt.caller, a.record); codeOf(err) != tt.want {
			t.Errorf("%s gets %v, want %q", tt.name, err, tt.want)
		}
	}
}

func TestTheFirstEndStands(t *testing.T) {
	ws := wstest.New(t)

	cancelled, err := assignNewTask(t, ws, Assign).cancel(t.Context(), ws, "not needed")
	if err != nil {
		t.Fatal(err)
	}
	if _, isClaimed := loadTask(t, ws, cancelled.Task).Claim(); isClaimed {
		t.Error("a cancelled assignment keeps its task")
	}
	cancelled, err = settle(t.Context(), ws, cancelled, worker.Failed("crashed"))
	if err != nil || cancelled.Status != record.Cancelled || cancelled.Summary != "cancelled by red: not needed" {
		t.Errorf("a crash after a cancel makes it %s: %s, %v", cancelled.Status, cancelled.Summary, err)
	}

	failed, err := settle(t.Context(), ws, assignNewTask(t, ws, Assign), worker.Failed("crashed"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := failed.cancel(t.Context(), ws, ""); codeOf(err) != fault.Conflict {
		t.Errorf("a cancel after a crash gives %v", err)
	}
}
