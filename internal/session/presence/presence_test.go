package presence

import (
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestWhichClaimsACallRenews(t *testing.T) {
	const ttl = time.Hour
	ws := wstest.New(t)
	ws.Caller.Ancestors = []string{"id-parent"}

	tests := []struct {
		name      string
		holder    string
		age       time.Duration
		isRenewed bool
	}{
		{name: "its own, past half its time", holder: "red", age: 40 * time.Minute, isRenewed: true},
		{name: "its parent's", holder: "parent", age: 40 * time.Minute, isRenewed: true},
		{name: "its own, still fresh", holder: "red", age: 10 * time.Minute},
		{name: "its own, lapsed", holder: "red", age: 2 * ttl},
		{name: "another's", holder: "blue", age: 40 * time.Minute},
	}
	for _, tt := range tests {
		var id string
		var before record.Claim
		wstest.Update(t, ws, func(tx *store.Tx) error {
			task := tx.Create(record.Task)
			task.Set(record.Title, tt.name)
			before = task.Hold(wstest.Agent(tt.holder).Actor, tx.Now.Add(-tt.age), ttl)
			id = task.Base.ID
			return nil
		})

		Touch(t.Context(), ws, UsualWait)

		wstest.View(t, ws, func(tx *store.Tx) error {
			task, err := tx.Load(id)
			if err != nil {
				return err
			}
			after, _ := task.Claim()
			if after.ExpiresAt.After(before.ExpiresAt) != tt.isRenewed || after.Agent != before.Agent {
				t.Errorf("%s: %+v has become %+v", tt.name, before, after)
			}
			return nil
		})
	}
}

func TestOnlyACallThatCanPassNoticesOnTakesThem(t *testing.T) {
	ws := wstest.New(t)
	Touch(t.Context(), ws, UsualWait)
	wstest.Update(t, ws, func(tx *store.Tx) error { return agent.Notify(tx, ws.Caller.ID, "your claim is gone") })

	Touch(t.Context(), ws, UsualWait)

	for _, want := range [][]string{{"your claim is gone"}, nil} {
		if got := TakeNotices(t.Context(), ws, UsualWait); !slices.Equal(got, want) {
			t.Errorf("the notices are %q, want %q", got, want)
		}
	}
}

func TestARepeatedCallNeedsNoWrite(t *testing.T) {
	ws := wstest.New(t)
	Touch(t.Context(), ws, UsualWait)

	tests := []struct {
		name   string
		change func(*workspace.Workspace)
		isDue  bool
	}{
		{name: "the same caller", change: func(*workspace.Workspace) {}},
		{name: "a new name", change: func(ws *workspace.Workspace) { ws.Caller.Name = "crimson" }, isDue: true},
		{name: "a new model", change: func(ws *workspace.Workspace) { ws.Caller.Model = "opus" }, isDue: true},
		{name: "another worktree", change: func(ws *workspace.Workspace) { ws.Repo.Worktree = "side" }, isDue: true},
		{
			name:   "its first hook",
			change: func(ws *workspace.Workspace) { ws.Origin.Surface = workspace.Hook },
			isDue:  true,
		},
	}
	for _, tt := range tests {
		next := ws.Fork()
		tt.change(next)

		due, err := findDueWrites(t.Context(), next, takeNotices)
		if err != nil || due.presence != tt.isDue {
			t.Errorf("%s: %+v is due, with the error %v", tt.name, due, err)
		}
	}
}

func TestAWaitEndsWithMailOrWithItsTime(t *testing.T) {
	ws := wstest.New(t)
	call := &action.Call{Ctx: t.Context(), Workspace: ws}
	in := waitInput{Timeout: 10 * time.Millisecond, Paging: action.Paging{Limit: 10}}

	got, err := waitForMail(call, in)
	if err != nil || !got.TimedOut {
		t.Errorf("without mail: %+v, with the error %v", got, err)
	}

	wstest.Update(t, ws, func(tx *store.Tx) error {
		mail.Post(tx, mail.Letter{To: "red", Body: "Hello"})
		return nil
	})
	got, err = waitForMail(call, in)
	if err != nil || got.TimedOut || got.Total != 1 {
		t.Errorf("with mail: %+v, with the error %v", got, err)
	}
}
