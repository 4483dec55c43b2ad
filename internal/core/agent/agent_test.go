package agent

import (
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func insertAgent(t *testing.T, ws *workspace.Workspace, id, name, parent string, seenAgo time.Duration) {
	t.Helper()
	const query = `INSERT INTO agents (id, name, person, harness, model, worktree, parent, seen_at, heard_at)
		VALUES (?, ?, ?, 'claude', 'opus', ?, ?, ?, 0)`
	wstest.Update(t, ws, func(tx *store.Tx) error {
		return tx.Exec(query, id, name, false, ws.Place().String(), parent, tx.Now.Add(-seenAgo).UnixMicro())
	})
}

func TestRecogniseNamesTheCaller(t *testing.T) {
	ws := wstest.New(t)
	insertAgent(t, ws, "known", "red", "", 0)
	insertAgent(t, ws, "namesake", Nickname("claude", "unlucky", 0), "", 0)

	tests := []struct {
		name      string
		id, given string
		wantName  string
		wantModel string
	}{
		{name: "a known agent keeps its name", id: "known", wantName: "red", wantModel: "opus"},
		{name: "a name that is given counts", id: "known", given: "blue", wantName: "blue", wantModel: "opus"},
		{name: "a new agent gets a nickname", id: "new", wantName: Nickname("claude", "new", 0)},
		{name: "a nickname that is taken is passed over", id: "unlucky", wantName: Nickname("claude", "unlucky", 1)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			actor := oplog.Actor{ID: tt.id, Name: tt.given, Harness: "claude"}
			own := wstest.As(ws, workspace.Caller{Actor: actor})
			wstest.View(t, own, func(tx *store.Tx) error { return Recognise(own, tx, tt.given != "") })

			if own.Caller.Name != tt.wantName || own.Caller.Model != tt.wantModel {
				t.Errorf(
					"it is %q with %q, want %q with %q",
					own.Caller.Name,
					own.Caller.Model,
					tt.wantName,
					tt.wantModel,
				)
			}
		})
	}
}

func TestIDKeepsItsPartsApart(t *testing.T) {
	if ID("ab", "c") == ID("a", "bc") {
		t.Error("two sessions have one id")
	}
}

func TestASilentAgentIsPresentOnlyWhileItHoldsSomething(t *testing.T) {
	ws := wstest.New(t)
	longAgo := ws.Config.Lease.ClaimTTL + time.Minute
	insertAgent(t, ws, "1", "active", "", time.Second)
	insertAgent(t, ws, "2", "silent", "", longAgo)
	insertAgent(t, ws, "3", "holding", "", longAgo)
	insertAgent(t, ws, "4", "departed", "", 0)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		task := tx.Create(record.Task)
		task.Set(record.Title, "Fix the login")
		task.Hold(oplog.Actor{ID: "3", Name: "holding"}, tx.Now, time.Hour)
		return EndSession(workspace.Caller{Actor: oplog.Actor{ID: "4"}}, tx)
	})

	var names []string
	wstest.View(t, ws, func(tx *store.Tx) error {
		present, err := Present(ws.Config, ws.Place(), tx)
		for _, a := range present {
			names = append(names, a.Name)
		}
		return err
	})

	if want := []string{"active", "holding"}; !slices.Equal(names, want) {
		t.Errorf("%v are present, want %v", names, want)
	}
}

func TestAFamilyGoesDownButNotUp(t *testing.T) {
	ws := wstest.New(t)
	insertAgent(t, ws, "parent", "parent", "", 0)
	insertAgent(t, ws, ws.Caller.ID, "red", "parent", 0)
	insertAgent(t, ws, "sibling", "sibling", "parent", 0)
	insertAgent(t, ws, "child", "child", ws.Caller.ID, 0)
	insertAgent(t, ws, "grandchild", "grandchild", "child", 0)

	wstest.View(t, ws, func(tx *store.Tx) error {
		family, err := Family(ws.Caller, tx)
		if want := []string{"id-red", "child", "grandchild"}; !slices.Equal(family, want) {
			t.Errorf("the family is %v, want %v", family, want)
		}
		return err
	})
}

func TestNoticesAreGivenOnceAndInOrder(t *testing.T) {
	ws := wstest.New(t)
	insertAgent(t, ws, ws.Caller.ID, "red", "", 0)
	for _, notice := range []string{"first", "second\nin two lines"} {
		wstest.Update(t, ws, func(tx *store.Tx) error { return Notify(tx, ws.Caller.ID, "%s", notice) })
	}

	for _, want := range [][]string{{"first", "second in two lines"}, nil} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			got, err := Notices(ws.Caller, tx)
			if !slices.Equal(got, want) {
				t.Errorf("the notices are %q, want %q", got, want)
			}
			return err
		})
	}
}
