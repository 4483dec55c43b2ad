package brief

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func addTask(t *testing.T, ws *workspace.Workspace, title string, paths ...string) string {
	t.Helper()
	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, title)
		d.Add(record.Paths, paths...)
		id = d.Base.ID
		return nil
	})
	return id
}

func mustStart(t *testing.T, ws *workspace.Workspace, in startInput) started {
	t.Helper()
	in.Budget = 6000
	out, err := start(&action.Call{Ctx: t.Context(), Workspace: ws}, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func tryHandOver(t *testing.T, ws *workspace.Workspace, in finishInput) (finished, error) {
	var out finished
	err := ws.Update(t.Context(), func(tx *store.Tx) (err error) {
		out, err = handOver(t.Context(), ws, tx, in)
		return err
	})
	return out, err
}

func titlesOf(items []record.Item) string {
	var titles []string
	for _, item := range items {
		titles = append(titles, item.Title)
	}
	slices.Sort(titles)
	return strings.Join(titles, " ")
}

func TestStartClaimsOnlyWhenAsked(t *testing.T) {
	red := wstest.New(t)
	id := addTask(t, red, "login", "login.go")

	if got := mustStart(t, red, startInput{}); got.Task != nil || !strings.Contains(got.Brief, "## Ready tasks") {
		t.Errorf("without next it has the task %v, and the brief:\n%s", got.Task, got.Brief)
	}

	got := mustStart(t, red, startInput{Next: true})
	if got.Task == nil || got.Task.ID != id || !strings.Contains(got.Brief, "- You hold login.go\n") {
		t.Errorf("with next it has the task %v, and the brief:\n%s", got.Task, got.Brief)
	}

	got = mustStart(t, wstest.As(red, wstest.Agent("blue")), startInput{Next: true})
	if got.Task != nil || !strings.Contains(got.Brief, "- red holds login.go\n") {
		t.Errorf("another agent has the task %v, and the brief:\n%s", got.Task, got.Brief)
	}
}

func TestWhatFinishDoesWithTwoTasks(t *testing.T) {
	ws := wstest.New(t)
	login := addTask(t, ws, "login", "login.go")
	mustStart(t, ws, startInput{Task: login})
	mustStart(t, ws, startInput{Task: addTask(t, ws, "search")})
	ws.DryRun = true

	type outcome struct {
		done, submitted, handedBack string
		handoffs                    int
	}
	tests := []struct {
		name      string
		in        finishInput
		want      outcome
		isRefused bool
	}{
		{name: "no word", want: outcome{handedBack: "login search"}},
		{
			name: "a summary",
			in:   finishInput{Summary: "Half done"},
			want: outcome{handedBack: "login search", handoffs: 2},
		},
		{name: "done, but not which", in: finishInput{Done: true}, isRefused: true},
		{
			name: "one is done",
			in:   finishInput{Done: true, Task: login},
			want: outcome{done: "login", handedBack: "search"},
		},
		{
			name: "one is submitted",
			in:   finishInput{Done: true, Submit: true, Task: login, Summary: "It works"},
			want: outcome{submitted: "login", handedBack: "search", handoffs: 1},
		},
	}
	for _, tt := range tests {
		out, err := tryHandOver(t, ws, tt.in)

		got := outcome{
			done:       titlesOf(out.Done),
			submitted:  titlesOf(out.Submitted),
			handedBack: titlesOf(out.Released.Tasks),
			handoffs:   len(out.Handoffs),
		}
		if got != tt.want || (err != nil) != tt.isRefused {
			t.Errorf("%s: %+v with the error %v, want %+v", tt.name, got, err, tt.want)
		}
	}
}

func TestARepeatedFinishLeavesNoSecondHandoff(t *testing.T) {
	ws := wstest.New(t)
	handoffOf := func(in finishInput) string {
		t.Helper()
		out, err := tryHandOver(t, ws, in)
		if err != nil {
			t.Fatal(err)
		}
		return out.Handoffs[0]
	}
	first := handoffOf(finishInput{Summary: "Half done"})

	if handoffOf(finishInput{Summary: "Half done"}) != first {
		t.Error("the same summary has left another handoff")
	}
	if handoffOf(finishInput{Summary: "Half done", Questions: []string{"Why?"}}) == first {
		t.Error("a new question is lost")
	}
}

func TestFollowingTheCursorMissesNothing(t *testing.T) {
	ws := wstest.New(t)
	cursor := mustStart(t, ws, startInput{}).Cursor
	addTask(t, ws, "first", "src/a.go")
	addTask(t, ws, "elsewhere", "docs")
	addTask(t, ws, "second, which does not fit beside it")

	for _, want := range []string{": first\n" + moreNotice, " beside it\n", "Nothing is new.\n"} {
		in := contextInput{Since: cursor, Paths: []string{"src"}, Budget: 100}
		got, err := showContext(&action.Call{Ctx: t.Context(), Workspace: ws}, in)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(got.Brief, want) {
			t.Errorf("the news is %q, want it to end in %q", got.Brief, want)
		}
		cursor = got.Cursor
	}
}

func TestWhatABriefLeavesOutHidesNothingElse(t *testing.T) {
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Create(record.Instruction).Set(record.Title, "Wrap at 120")
		tx.Create(record.KindOf("fact")).Set(record.Title, "The login page of the shop is cached for an hour")
		for range 100 {
			forAnother := tx.Create(record.Instruction)
			forAnother.Set(record.Title, "Use tabs")
			forAnother.Set(record.Audience, "blue")

			expired := tx.Create(record.KindOf("fact"))
			expired.Set(record.Title, "Login")
			expired.Set(record.Expires, "2020-01-01T00:00:00Z")
		}
		return nil
	})

	brief := mustStart(t, ws, startInput{Task: addTask(t, ws, "login")}).Brief
	_, guesses, _ := strings.Cut(brief, "Notes that may bear on the task")
	if !strings.Contains(brief, "Wrap at 120") || !strings.Contains(guesses, "The login page") {
		t.Errorf("the brief is:\n%s", brief)
	}
}
