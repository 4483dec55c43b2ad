package app

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func callerOf(t *testing.T, who Identity) workspace.Caller {
	t.Helper()
	caller, err := who.caller(t.Context(), git.Repo{}, workspace.Place{Worktree: git.MainWorktree, Clone: "one"})
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestWhoIsTheSameCaller(t *testing.T) {
	session := func(id string) harness.Session { return harness.Session{Harness: "codex", ID: id} }
	tests := []struct {
		name string
		a, b Identity
		same bool
	}{
		{
			"a session under two names",
			Identity{Session: session("1"), Name: "red"},
			Identity{Session: session("1")},
			true,
		},
		{
			"two sessions under one name",
			Identity{Session: session("1"), Name: "red"},
			Identity{Session: session("2"), Name: "red"},
			false,
		},
		{"a name and a label", Identity{Name: "red"}, Identity{Label: "red"}, true},
		{
			"a name on two connections",
			Identity{Name: "red", Connection: "1"},
			Identity{Name: "red", Connection: "2"},
			true,
		},
		{"two connections with no name", Identity{Connection: "1"}, Identity{Connection: "2"}, false},
		{"an agent's token and its name", Identity{Name: "red", Fixed: true}, Identity{Name: "red"}, true},
		{
			"a person's token and that name",
			Identity{Name: "red", Fixed: true, Person: true},
			Identity{Name: "red"},
			false,
		},
	}

	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			a := callerOf(t, tt.a)
			b := callerOf(t, tt.b)
			if same := a.ID == b.ID; same != tt.same {
				t.Errorf("got %+v and %+v, want the same id: %v", a, b, tt.same)
			}
		})
	}
}

func TestASubagentWritesUnderItsParentButDoesNotTakeItsLabel(t *testing.T) {
	parent := callerOf(t, Identity{Session: harness.Session{Harness: "codex", ID: "1"}, Label: "red"})
	session := harness.Session{Harness: "codex", ID: "2", Ancestors: []string{"1"}}
	child := callerOf(t, Identity{Session: session, Label: "red"})

	if !child.Under(parent.ID) || parent.Under(child.ID) || child.Name == parent.Name {
		t.Errorf("got the parent %+v and the child %+v", parent, child)
	}
}

func TestATokensHolderCannotTakeAnotherName(t *testing.T) {
	if got := callerOf(t, Identity{Name: "red", Fixed: true}.Named("blue")).Name; got != "red" {
		t.Errorf("got the name %s", got)
	}
}

func TestCheckAllowed(t *testing.T) {
	actions := New().Actions
	remote := Identity{Remote: true}
	tests := []struct {
		name    string
		action  string
		who     Identity
		input   schema.Object
		refused bool
	}{
		{name: "a local write", action: "init"},
		{name: "a reader reads", action: "task.list", who: Identity{ReadOnly: true}},
		{name: "a reader writes", action: "task.add", who: Identity{ReadOnly: true}, refused: true},
		{name: "offered over HTTP", action: "task.add", who: remote},
		{name: "not offered over HTTP", action: "init", who: remote, refused: true},
		{
			name:    "another project",
			action:  "task.add",
			who:     remote,
			input:   schema.Object{}.With("project", "web"),
			refused: true,
		},
		{
			name:    "a local field",
			action:  "search",
			who:     remote,
			input:   schema.Object{}.With("linked", true),
			refused: true,
		},
		{
			name:   "a local field that is off",
			action: "search",
			who:    remote,
			input:  schema.Object{}.With("linked", false),
		},
	}

	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			err := Request{Action: actions.Find(tt.action), Who: tt.who}.checkAllowed(tt.input)
			if refused := fault.Is(err, fault.Refused); refused != tt.refused {
				t.Errorf("got %v, want refused: %v", err, tt.refused)
			}
		})
	}
}

// A field with one of these names leads out of the project wherever it occurs.
func TestNoActionOverHTTPLeadsOutOfTheProject(t *testing.T) {
	for _, a := range New().Actions {
		for _, name := range []string{"linked", "global", "worktree", "audio"} {
			if _, has := a.Input().Field(name); has && a.OverHTTP && !a.IsLocal(name) {
				t.Errorf("%s must list %s in LocalFields", a.Name, name)
			}
		}
		if a.Queues && a.Effect != action.Adds {
			t.Errorf("%s may replace something, so it cannot wait for a server", a.Name)
		}
	}
}
