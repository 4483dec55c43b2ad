package brief

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// overwrite records a command of the caller's that leaves a text in a.go.
func overwrite(t *testing.T, ws *workspace.Workspace, text string) {
	t.Helper()
	err := timeline.Of(ws.Repo, ws.Config).With(t.Context(), func(r *timeline.Recorder) error {
		call := &timeline.Call{ID: text, Via: text, Agent: timeline.AgentOf(ws.Caller), Kind: timeline.Running}
		wstest.WriteFile(t, ws, "a.go", text)
		r.Ending(call, false)
		defer r.End(call)
		return r.LookAfter(t.Context(), call)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhoMayFinishWhileAnAgentsWorkIsLost(t *testing.T) {
	red := wstest.New(t)
	blue := wstest.As(red, wstest.Agent("blue"))
	person := wstest.As(red, wstest.Person("ann"))
	mustStart(t, red, startInput{Task: addTask(t, red, "login")})
	mustStart(t, blue, startInput{Task: addTask(t, red, "search")})
	overwrite(t, red, "func login() {}\n")
	overwrite(t, blue, "var index = 2\n")

	tests := []struct {
		name string
		ws   *workspace.Workspace
		in   finishInput
		code fault.Code
	}{
		{name: "its owner is done", ws: red, in: finishInput{Done: true}, code: fault.Conflict},
		{name: "its owner submits", ws: red, in: finishInput{Submit: true}, code: fault.Conflict},
		{name: "its owner hands the task back", ws: red},
		{name: "the other agent is done", ws: blue, in: finishInput{Done: true}},
		{name: "a person without a task is done", ws: person, in: finishInput{Done: true}, code: fault.Claimed},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws := tt.ws.Fork()
			ws.DryRun = true

			_, err := finish(&action.Call{Ctx: t.Context(), Workspace: ws}, tt.in)

			var code fault.Code
			if err != nil {
				code = fault.From(err).Code
			}
			if code != tt.code {
				t.Errorf("the error is %v, want the code %q", err, tt.code)
			}
		})
	}
}
