package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/session/presence"
)

// newTeam returns the workspace of red, who holds the task login and leases its file. The agent blue and the person ann
// have only called. far holds the task docs, and has never called with this store.
func newTeam(t *testing.T) *workspace.Workspace {
	t.Helper()
	red := wstest.New(t)
	for _, caller := range []workspace.Caller{red.Caller, wstest.Agent("blue"), wstest.Person("ann")} {
		presence.Touch(t.Context(), wstest.As(red, caller), presence.UsualWait)
	}

	for title, ws := range map[string]*workspace.Workspace{"login": red, "docs": wstest.As(red, wstest.Agent("far"))} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			d := tx.Create(record.Task)
			d.Set(record.Title, title)
			d.Add(record.Paths, title+".go")
			d.Hold(ws.Caller.Actor, tx.Now, time.Hour)
			return nil
		})
	}

	wstest.Update(t, red, func(tx *store.Tx) error {
		for title, status := range map[string]string{"search": record.Open, "deploy": record.Blocked} {
			d := tx.Create(record.Task)
			d.Set(record.Title, title)
			d.Set(record.Status, status)
		}
		mail.AskApproval(tx, "Deploy?", "", "", time.Hour)
		mail.Post(tx, mail.Letter{To: "red", Body: "Hello"})
		return lease.TakeFree(red, tx, lease.Request{Paths: []string{"login.go"}})
	})
	return red
}

// doing says in a few words what someone holds.
func doing(name string, tasks []record.Item, leases []string) string {
	words := []string{name}
	for _, task := range tasks {
		words = append(words, task.Title)
	}
	return strings.Join(append(words, leases...), " ")
}

func checkSame(t *testing.T, got []string, want ...string) {
	t.Helper()
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestTheViewsAgreeOnWhoIsDoingWhat(t *testing.T) {
	ws := newTeam(t)
	call := &action.Call{Ctx: t.Context(), Workspace: ws}
	page := action.Paging{Limit: 20}

	t.Run("status has this store's agents, and no person who only looks on", func(t *testing.T) {
		s, err := showStatus(call, statusInput{Paging: page})
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		for _, a := range s.Items {
			got = append(got, doing(a.Name, a.Tasks, a.Leases))
		}
		checkSame(t, got, "blue", "red login login.go")
		if s.InProgress != 2 || s.Ready != 1 || s.Mail != 1 {
			t.Errorf("%d are in progress, %d ready and %d unread; want 2, 1 and 1", s.InProgress, s.Ready, s.Mail)
		}
	})

	t.Run("statusline", func(t *testing.T) {
		got, err := showStatusLine(call, struct{}{})

		want := "belay red · login · 1 lease · 1 other agent · 1 ready · 1 unread"
		if err != nil || got.Line != want {
			t.Errorf("%q with the error %v, want %q", got.Line, err, want)
		}
	})

	t.Run("who has everyone, or those on some paths", func(t *testing.T) {
		tests := []struct{ paths, want []string }{
			{want: []string{"ann", "blue", "far docs", "red login login.go"}},
			{paths: []string{"login.go"}, want: []string{"red login login.go"}},
			{paths: []string{"docs.go"}, want: []string{"far docs"}},
			{paths: []string{"free.go"}},
		}
		for _, tt := range tests {
			members, err := action.Reading(showWho)(call, whoInput{Paths: tt.paths, Paging: page})
			if err != nil {
				t.Fatal(err)
			}

			var got []string
			for _, m := range members.Items {
				got = append(got, doing(m.Name, m.Tasks, m.Leases))
			}
			checkSame(t, got, tt.want...)
		}
	})

	t.Run("board", func(t *testing.T) {
		b, err := action.Reading(showBoard)(call, boardInput{Limit: 10})
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		for _, column := range slices.Concat(b.NeedsPerson, b.Columns) {
			for _, card := range column.Items {
				got = append(got, strings.TrimSpace(column.Name+" "+card.Title+" "+card.Holder))
			}
		}
		checkSame(t, got,
			"blocked deploy", "in_progress docs far", "in_progress login red", "ready search", "requests Deploy?")
	})

	t.Run("digest", func(t *testing.T) {
		d, err := showDigest(call, digestInput{Since: "1h"})
		if err != nil {
			t.Fatal(err)
		}

		var headings []string
		for line := range strings.Lines(d.Markdown) {
			if heading, ok := strings.CutPrefix(line, "## "); ok {
				headings = append(headings, strings.TrimSpace(heading))
			}
		}
		checkSame(t, headings, "New tasks (4)", "Waiting for a person (1)")
	})
}
