package task

import (
	"context"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// taskRules are this package's two rules. It implements workspace.Rules.
type taskRules struct{ wstest.Rules }

func (taskRules) For(_ context.Context, ws *workspace.Workspace) []store.Rule {
	return []store.Rule{ClaimsBind(ws.Caller), WordsAreKnown()}
}

func newWorkspace(t *testing.T) *workspace.Workspace {
	t.Helper()
	ws := wstest.New(t)
	ws.Terms.Rules = taskRules{}
	return ws
}

// write runs a handler in a transaction of its own.
func write[In, Out any](
	t *testing.T,
	ws *workspace.Workspace,
	handler func(*action.Call, *store.Tx, In) (Out, error),
	in In,
) (Out, error) {
	return action.Writing(handler)(&action.Call{Ctx: t.Context(), Workspace: ws}, in)
}

func mustWrite[In, Out any](
	t *testing.T,
	ws *workspace.Workspace,
	handler func(*action.Call, *store.Tx, In) (Out, error),
	in In,
) Out {
	t.Helper()
	out, err := write(t, ws, handler, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func addTask(t *testing.T, ws *workspace.Workspace, title string, after ...string) string {
	t.Helper()
	return mustWrite(t, ws, add, addInput{Title: title, Priority: 2, After: after}).ID
}

func claimTask(t *testing.T, ws *workspace.Workspace, id string) error {
	_, err := claim(&action.Call{Ctx: t.Context(), Workspace: ws}, claimInput{ID: id})
	return err
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
