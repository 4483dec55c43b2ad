package trust

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// terminal gives the same answer to every question.
type terminal struct {
	workspace.Unwatched
	answer bool
}

func (t terminal) Confirm(string) bool { return t.answer }

func TestOnlyAPersonChangesWhatIsTrusted(t *testing.T) {
	ws := wstest.New(t)
	ws.Config.Checks = []config.Check{{ID: "tests", Kind: config.Guard, Command: []string{"make", "test"}}}
	program := ws.Config.Programs()[0]
	person, agent := wstest.Person("ada"), wstest.Agent("red")

	tests := []struct {
		name                   string
		caller                 workspace.Caller
		in                     trustInput
		answer, dryRun         bool
		before, after, refused bool
	}{
		{name: "a person with yes", caller: person, in: trustInput{Yes: true}, after: true},
		{name: "a person who agrees", caller: person, answer: true, after: true},
		{name: "a person who declines", caller: person},
		{name: "a dry run", caller: person, in: trustInput{Yes: true}, dryRun: true},
		{name: "a person revokes", caller: person, in: trustInput{Revoke: true}, before: true},
		{name: "an agent at a terminal", caller: agent, answer: true},
		{name: "an agent with yes", caller: agent, in: trustInput{Yes: true}, refused: true},
		{
			name:    "an agent revokes",
			caller:  agent,
			in:      trustInput{Revoke: true},
			before:  true,
			after:   true,
			refused: true,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if err := guard.Revoke(ws.Repo); err != nil {
				t.Fatal(err)
			}
			if tt.before {
				if err := guard.Trust(ws.Repo, program); err != nil {
					t.Fatal(err)
				}
			}
			c := &action.Call{Ctx: t.Context(), Workspace: wstest.As(ws, tt.caller)}
			c.Watcher = terminal{answer: tt.answer}
			c.DryRun = tt.dryRun

			_, err := runTrust(c, tt.in)
			if fault.Is(err, fault.Refused) != tt.refused {
				t.Errorf("error = %v, want refused = %v", err, tt.refused)
			}
			if got := guard.Trusted(ws.Repo, program); got != tt.after {
				t.Errorf("trusted = %v, want %v", got, tt.after)
			}
		})
	}
}
