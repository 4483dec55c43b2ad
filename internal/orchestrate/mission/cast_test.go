package mission

import (
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhichRolesRefuseAMission(t *testing.T) {
	ws := wstest.New(t)
	r := mustParse(t, "a"+coded)

	// With no catalogue, the tools of each shipped role are faults. The recipe uses none of those roles.
	for _, tt := range []struct {
		roster []role.Role
		want   string
	}{
		{[]role.Role{{Name: "coder"}}, ""},
		{nil, "there is no role"},
		{[]role.Role{{Name: "coder", Skills: []string{"juggling"}}}, "there is no skill"},
		{[]role.Role{{Name: "coder", Tools: []string{"hammer"}}}, "there is no tool"},
		{[]role.Role{{Name: "coder", Writes: new(false)}}, "could never pass"},
		{[]role.Role{{Name: "coder"}, {Name: "codr", Harness: "codex"}}, "the recipe has no such role"},
	} {
		wstest.View(t, ws, func(tx *store.Tx) error {
			own := ws.Fork()
			_, err := castRoles(own, tx, nil, r, terms{Roster: tt.roster})
			if (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
				t.Errorf("%+v gives %v, want %q", tt.roster, err, tt.want)
			}
			if len(own.Warnings()) != 1 {
				t.Errorf("the roles that it does not use give the warnings %q", own.Warnings())
			}
			return nil
		})
	}
}

func TestWhoPlaysARole(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		harness   string
		reviewers []string
		judges    bool
		want      string
	}{
		{"", []string{"codex"}, false, "claude"},
		{"", []string{"codex"}, true, "codex"},
		{"", nil, true, "claude"},
		{"gemini", []string{"codex"}, true, "gemini"},
	} {
		settings := config.Config{Dispatch: config.Dispatch{To: []string{"claude"}, Review: tt.reviewers}}
		w, err := workerFor(ws.Repo, settings, role.Role{Harness: tt.harness}, tt.judges)
		if err != nil || w.Name != tt.want {
			t.Errorf("%+v: got %q, %v", tt, w.Name, err)
		}
	}
}

func TestARecipeRunsOnlyTrustedCommands(t *testing.T) {
	ws := wstest.New(t)
	ws.Config.Mission.Test = []string{"make", "test"}
	if err := guard.Trust(ws.Repo, config.Program{Name: "test.a", Command: []string{"trusted"}}); err != nil {
		t.Fatal(err)
	}

	for phase, want := range map[string]fault.Code{
		"a" + coded:   "",
		"a" + scanned: "",
		"a; command = ['trusted']; done_when = {gate = true}":         "",
		"a; command = ['trusted', 'more']; done_when = {gate = true}": fault.Refused,
		"a; command = ['trusted']; done_when = {command = ['other']}": fault.Refused,
		"a; done_when = {run = 'test'}":                               fault.Refused,
		"a; done_when = {engine = 'baseline'}":                        fault.Invalid, // the project has no benchmark
	} {
		if err := checkTrust(ws.Repo, ws.Config, mustParse(t, phase)); codeOf(err) != want {
			t.Errorf("%s gives %v, want %q", phase, err, want)
		}
	}
}

func TestOnlyADraftTakesAPlanAndKeepsItsBounds(t *testing.T) {
	ws := wstest.New(t)
	content := role.Content{Plan: "max_tokens = 1000\nmax_time = '1h'\n" + toml("new"+scanned)}
	wstest.WriteFile(t, ws, ".belay/recipes/old.toml", "max_tokens = 10\n"+toml("old"+scanned))

	drafted := storedMission{t: t, ws: ws}
	wstest.Update(t, ws, func(tx *store.Tx) error {
		m, err := draftInput{Recipe: "old"}.write(ws, tx, nil, false)
		drafted.id = m.ID
		return err
	})
	adopt := func(tx *store.Tx) error { return Adopt(ws, tx, nil, drafted.id, content) }

	wstest.Update(t, ws, adopt)
	m := drafted.load()
	if want := (budget.Budget{Time: time.Hour, Tokens: 10}); m.terms.Budget != want || m.Graph[0].Name != "new" {
		t.Errorf("it has %+v, and the phases %+v", m.terms.Budget, m.Graph)
	}

	drafted.update(func(tx *store.Tx, m Mission) error { return m.move(tx, record.Running, "") })
	if err := ws.Update(t.Context(), adopt); codeOf(err) != fault.Conflict {
		t.Errorf("once it runs, a plan gives %v", err)
	}
}

func TestAPhaseRunsTheGuardThatTests(t *testing.T) {
	ws := wstest.New(t)
	recipe := Recipe{Steps: []Step{{Name: "a", DoneWhen: Test{Run: testCommand}}}}
	tests := config.Check{
		ID: "tests", Kind: config.Guard,
		Command: []string{".venv/bin/python", "-m", "pytest"},
		Env:     []string{"HOME", "PYTHONPATH=src"},
		Needs:   []string{".venv"},
	}

	ws.Config.Checks = []config.Check{{ID: "lint", Kind: config.Guard, Command: []string{"ruff"}}}
	if err := checkTrust(ws.Repo, ws.Config, recipe); !fault.Is(err, fault.Invalid) {
		t.Errorf("with only a linter: %v", err)
	}
	ws.Config.Checks = append(ws.Config.Checks, tests)
	if err := checkTrust(ws.Repo, ws.Config, recipe); !fault.Is(err, fault.Refused) {
		t.Errorf("before the guard is trusted: %v", err)
	}
	if err := guard.Trust(ws.Repo, tests.Program()); err != nil {
		t.Fatal(err)
	}
	if err := checkTrust(ws.Repo, ws.Config, recipe); err != nil {
		t.Errorf("once it is: %v", err)
	}

	got := inWorktree(recipe.Steps[0].DoneWhen.program(ws.Config), wstest.New(t).Repo, ws.Repo)
	if got.Command[0] != ws.Repo.Path(".venv/bin/python") || guard.Spell(got.Env) != "PYTHONPATH=src" {
		t.Errorf("in its worktree, the phase runs %+v", got)
	}
}
