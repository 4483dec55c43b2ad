package timelinecmd

import (
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

const (
	withWork    = "alpha\nbravo\ncharlie\ndelta\necho\n"
	withoutWork = "bravo\ncharlie\ndelta\necho\n"
)

// runCommand records an agent's command that leaves a text in a.txt, and returns its step.
func runCommand(t *testing.T, ws *workspace.Workspace, agent, text string) (id string) {
	t.Helper()
	line := timeline.Of(ws.Repo, ws.Config)
	err := line.With(t.Context(), func(r *timeline.Recorder) error {
		by := timeline.AgentOf(wstest.Agent(agent))
		call := &timeline.Call{ID: store.NewID(), Agent: by, Kind: timeline.Running, Names: []string{"a.txt"}}
		wstest.WriteFile(t, ws, "a.txt", text)
		r.Ending(call, false)
		defer r.End(call)
		return r.LookAfter(t.Context(), call)
	})
	if err != nil {
		t.Fatal(err)
	}

	err = line.Steps(t.Context(), func(latest timeline.Step) bool {
		id = latest.Seq.ID()
		return false
	})
	if err != nil {
		t.Fatal(err)
	}
	return id
}

// newLoss returns red's workspace, and the step in which blue took a line of red's away.
func newLoss(t *testing.T) (*workspace.Workspace, stepInput) {
	t.Helper()
	ws := wstest.New(t)
	runCommand(t, ws, "red", withWork)
	return ws, stepInput{ID: runCommand(t, ws, "blue", withoutWork)}
}

func callOf(t *testing.T, ws *workspace.Workspace) *action.Call {
	return &action.Call{Ctx: t.Context(), Workspace: ws}
}

func requireState(t *testing.T, ws *workspace.Workspace, text string, openLosses int) {
	t.Helper()
	data, err := os.ReadFile(ws.Repo.Path("a.txt"))
	if err != nil || string(data) != text {
		t.Errorf("a.txt holds %q, %v; want %q", data, err, text)
	}

	lost, err := timeline.Of(ws.Repo, ws.Config).Losses(t.Context())
	if err != nil || len(lost) != openLosses {
		t.Errorf("%d losses are open, %v; want %d", len(lost), err, openLosses)
	}
}

func exitOf(err error) int {
	if err == nil {
		return 0
	}
	return fault.From(err).Code.Exit()
}

func TestWhoMayDismissALoss(t *testing.T) {
	tests := []struct {
		name       string
		caller     workspace.Caller
		exit, open int
	}{
		{name: "its owner", caller: wstest.Agent("red")},
		{name: "a person", caller: wstest.Person("ada")},
		{name: "the agent that caused it", caller: wstest.Agent("blue"), exit: 5, open: 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws, step := newLoss(t)

			_, err := dismiss(callOf(t, wstest.As(ws, tt.caller)), step)

			if exitOf(err) != tt.exit {
				t.Errorf("got %v, want exit %d", err, tt.exit)
			}
			requireState(t, ws, withoutWork, tt.open)
		})
	}
}

func TestWhatARestoreMakesOfAFile(t *testing.T) {
	const rewritten = "golf\ncharlie\ndelta\necho\n"
	tests := []struct {
		name, since, want string
		isDryRun          bool
		exit, open        int
	}{
		{name: "untouched since", since: withoutWork, want: withWork},
		{name: "a later edit stays", since: withoutWork + "foxtrot\n", want: withWork + "foxtrot\n"},
		{name: "a conflict writes nothing", since: rewritten, want: rewritten, exit: 4, open: 1},
		{name: "a dry run", since: withoutWork, want: withoutWork, isDryRun: true, open: 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws, step := newLoss(t)
			wstest.WriteFile(t, ws, "a.txt", tt.since)
			ws.DryRun = tt.isDryRun

			_, err := restore(callOf(t, ws), restoreInput{stepInput: step})

			if exitOf(err) != tt.exit {
				t.Errorf("got %v, want exit %d", err, tt.exit)
			}
			requireState(t, ws, tt.want, tt.open)
		})
	}
}

func TestALeaseBindsARestoreUnlessItBringsLostWorkBack(t *testing.T) {
	red, loss := newLoss(t)
	addition := stepInput{ID: runCommand(t, red, "blue", withoutWork+"foxtrot\n")}
	blue := wstest.As(red, wstest.Agent("blue"))
	wstest.Update(t, blue, func(tx *store.Tx) error {
		return lease.TakeFree(blue, tx, lease.Request{Paths: []string{"a.txt"}})
	})

	if _, err := restore(callOf(t, red), restoreInput{stepInput: addition}); !fault.Is(err, fault.Leased) {
		t.Errorf("taking back a step that lost nothing: %v", err)
	}
	if _, err := restore(callOf(t, red), restoreInput{stepInput: loss}); err != nil {
		t.Errorf("bringing lost work back: %v", err)
	}
	requireState(t, red, withWork+"foxtrot\n", 0)
}
