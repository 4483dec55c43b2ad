package lease

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func waitOf(asker string, holders ...string) Wait {
	ask := &record.Record{ID: "ask-" + asker}
	ask.First.Actor.ID = asker

	w := Wait{Agent: asker, ask: ask}
	for _, holder := range holders {
		w.Leases = append(w.Leases, Lease{Agent: holder, Path: holder + ".go", claim: record.Claim{Agent: holder}})
	}
	return w
}

func TestCirclesOfWaits(t *testing.T) {
	tests := []struct {
		name  string
		waits []Wait // the first is asked about
		want  string
	}{
		{name: "a chain", waits: []Wait{waitOf("a", "b"), waitOf("b", "c")}},
		{
			name:  "two",
			waits: []Wait{waitOf("a", "b"), waitOf("b", "a")},
			want:  "a waits for b (b.go), b waits for a (a.go)",
		},
		{
			name:  "three, after a dead end",
			waits: []Wait{waitOf("a", "x", "b"), waitOf("b", "c"), waitOf("c", "a")},
			want:  "a waits for b (b.go), b waits for c (c.go), c waits for a (a.go)",
		},
		{name: "a circle of others", waits: []Wait{waitOf("a", "b"), waitOf("b", "c"), waitOf("c", "b")}},
	}
	for _, tt := range tests {
		if got := tt.waits[0].Circle(tt.waits); got != tt.want {
			t.Errorf("%s: the circle is %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAnAskMailsTheHolderOnceAndTheAskerWhenItIsFree(t *testing.T) {
	red := wstest.New(t)
	blue := wstest.As(red, wstest.Agent("blue"))
	mustTake(t, red, on("a.go"))

	checkMail := func(ws *workspace.Workspace, want int) {
		t.Helper()
		if err := TellOfFreed(t.Context(), ws, time.Second); err != nil {
			t.Fatal(err)
		}
		wstest.View(t, ws, func(tx *store.Tx) error {
			got, err := mail.CountUnread(ws.Caller, tx)
			if got != want {
				t.Errorf("%s has %d messages, want %d", ws.Caller.Name, got, want)
			}
			return err
		})
	}

	for range 2 {
		wstest.Update(t, blue, func(tx *store.Tx) error {
			_, err := askFor(blue, tx, []string{"a.go"}, "")
			return err
		})
	}
	checkMail(red, 1)
	checkMail(blue, 0)

	wstest.Update(t, red, func(tx *store.Tx) error {
		_, err := ReleaseAll(red.Caller, red.Place(), tx)
		return err
	})
	checkMail(blue, 1)
	checkMail(blue, 1)
}
