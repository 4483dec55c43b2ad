package role

import (
	"reflect"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestIsName(t *testing.T) {
	for word, want := range map[string]bool{
		"coder": true, "a-b_c9": true, strings.Repeat("a", 64): true,
		"": false, "Coder": false, "a--b": false, "-a": false, "../a": false, "a\n": false,
		strings.Repeat("a", 65): false,
	} {
		if got := IsName(word); got != want {
			t.Errorf("IsName(%q) = %t", word, got)
		}
	}
}

func TestAChangeKeepsWhatItDoesNotGive(t *testing.T) {
	all := Roster{}
	all.Apply(
		Role{Name: "coder", Prompt: "Code.", Skills: []string{"tdd"}, Tools: []string{"search"}, Writes: new(false)},
		Role{Name: "Coder", Harness: "codex", Prompt: " ", Tools: []string{}},
	)

	want := Roster{"coder": {
		Name:    "coder",
		Harness: "codex",
		Prompt:  "Code.",
		Skills:  []string{"tdd"},
		Tools:   []string{},
		Writes:  new(false),
	}}
	if !reflect.DeepEqual(all, want) {
		t.Errorf("got %+v, want %+v", all, want)
	}
}

func TestWhichToolsARoleMayHave(t *testing.T) {
	for _, tt := range []struct {
		tool action.Spec
		want bool
	}{
		{action.Spec{Name: "plain", Effect: action.Replaces}, true},
		{action.Spec{Name: "starts-work", NotForRoles: true}, false},
		{action.Spec{Name: "for-people", PersonOnly: true}, false},
		{action.Spec{Name: "admin", Tier: action.Admin}, false},
		{action.Spec{Name: "setup", Category: action.Setup}, false},
		{action.Spec{Name: "piped", Piped: true}, false},
	} {
		var issues fault.Issues
		Role{Name: "coder", Tools: []string{tt.tool.Name}}.Check(action.Catalogue{{Spec: tt.tool}}, nil, &issues)
		if got := len(issues) == 0; got != tt.want {
			t.Errorf("%s: the faults are %v", tt.tool.Name, issues)
		}
	}
}

func TestEachLayerOfRolesChangesTheOnesBefore(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, ".belay/teams/night.toml", "[[role]]\nname = 'scribe'\nharness = 'codex'\n")
	wstest.Update(t, ws, func(tx *store.Tx) error {
		_, err := saveRole(ws, tx, nil, Role{Name: "scribe", Prompt: "Write.", Harness: "claude"})
		return err
	})

	for team, want := range map[string]string{"": "claude", "default": "claude", "night": "codex"} {
		wstest.View(t, ws, func(tx *store.Tx) error {
			all, err := Roles(ws, tx, team)
			if got := all["scribe"]; got.Harness != want || got.Prompt != "Write." {
				t.Errorf("in the team %q, it is %+v", team, got)
			}
			return err
		})
	}
}
