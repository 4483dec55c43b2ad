package agent

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
)

func TestACallerInAWorkersWorktreeIsThatWorker(t *testing.T) {
	worker := Worker{Assignment: "run", Actor: oplog.Actor{ID: "w", Name: "worker", Model: "opus"}}
	session := oplog.Actor{ID: "s", Name: "session", Harness: "claude"}

	tests := []struct {
		name          string
		ancestors     []string
		wantActor     oplog.Actor
		wantAncestors []string
		wantParent    string
	}{
		{name: "a session", wantActor: oplog.Actor{ID: "w", Name: "worker", Harness: "claude", Model: "opus"}},
		{
			name:          "a subagent",
			ancestors:     []string{"top"},
			wantActor:     session,
			wantAncestors: []string{"w"},
			wantParent:    "w",
		},
		{
			name:          "a subagent's subagent",
			ancestors:     []string{"top", "middle"},
			wantActor:     session,
			wantAncestors: []string{"w", "middle"},
			wantParent:    "middle",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := worker.Admit(workspace.Caller{Actor: session, Ancestors: tt.ancestors})

			if got.Actor != tt.wantActor || got.Assigned != "run" {
				t.Errorf("it is %+v on %q, want %+v on run", got.Actor, got.Assigned, tt.wantActor)
			}
			if !slices.Equal(got.Ancestors, tt.wantAncestors) || got.Parent != tt.wantParent {
				t.Errorf(
					"it is under %v and %q, want %v and %q",
					got.Ancestors,
					got.Parent,
					tt.wantAncestors,
					tt.wantParent,
				)
			}
		})
	}
}
