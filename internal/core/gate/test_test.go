package gate

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// guardedTree is a worktree that agents with hooks share. Its guard prints all files, and fails on the word "broken".
type guardedTree struct {
	t  *testing.T
	ws *workspace.Workspace
}

func newGuardedTree(t *testing.T, committed map[string]string) guardedTree {
	t.Helper()
	g := guardedTree{t, wstest.New(t)}
	for path, text := range committed {
		wstest.WriteFile(t, g.ws, path, text)
	}
	if len(committed) > 0 {
		wstest.Git(t, g.ws, "add", "--all")
		wstest.Git(t, g.ws, "commit", "--quiet", "--message=Start")
	}

	script := `echo $(find . -type f | sort | xargs cat); ! grep -rq broken .`
	tests := config.Check{ID: "tests", Kind: config.Guard, Command: []string{"sh", "-c", script}}
	g.ws.Config.Checks = []config.Check{tests}
	g.must(guard.Trust(g.ws.Repo, tests.Program()))
	return g
}

func (g guardedTree) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g guardedTree) as(name string) *workspace.Workspace {
	caller := wstest.Agent(name)
	caller.Hooked = true
	return wstest.As(g.ws, caller)
}

// write is an agent's edit tool.
func (g guardedTree) write(name, path, text string) {
	g.t.Helper()
	was, err := tree.At(g.ws.Repo.Root).Observe(path)
	g.must(err)
	call := timeline.Call{
		ID:     rand.Text(),
		Agent:  timeline.AgentOf(wstest.Agent(name)),
		Kind:   timeline.Editing,
		Writes: []timeline.Write{{Path: path, Was: was.SHA256, Expected: fsx.Sum([]byte(text))}},
	}

	recorded := timeline.Of(g.ws.Repo, g.ws.Config)
	g.must(recorded.BeginWrite(g.t.Context(), call))
	wstest.WriteFile(g.t, g.ws, path, text)
	g.must(recorded.EndWrite(g.t.Context(), call.ID, true))
}

// wantTested checks what the guard saw in `test`.
func (g guardedTree) wantTested(ws *workspace.Workspace, all bool, want string) {
	g.t.Helper()
	out, err := test(g.t.Context(), ws, all)

	var got string
	if refusal, ok := errors.AsType[*fault.Error](err); ok && len(refusal.Findings) > 0 {
		got = "refused: " + refusal.Findings[0].Output
	} else {
		g.must(err)
		got = out.Checks[len(out.Checks)-1].Output
	}
	if strings.TrimSpace(got) != want {
		g.t.Errorf("%s: got %q, want %q", ws.Caller.Name, got, want)
	}
}

func (g guardedTree) replace(name, path, old, replacement string) error {
	g.t.Helper()
	var in applyInput
	edit := `{"files":[{"path":"` + path + `","edits":[{"old":"` + old + `","new":"` + replacement + `"}]}]}`
	g.must(json.Unmarshal([]byte(edit), &in))
	_, err := apply(g.t.Context(), g.as(name), in)
	return err
}

func TestEachCallerTestsItsOwnLines(t *testing.T) {
	g := newGuardedTree(t, map[string]string{"f": "one\ntwo\n"})
	g.write("red", "f", "red\ntwo\n")
	g.write("blue", "f", "red\nbroken\n")
	g.write("blue", "g", "blue\n")
	wstest.WriteFile(t, g.ws, "h", "outside\n")

	g.wantTested(g.as("blue"), false, "refused: one broken blue")
	g.wantTested(g.as("red"), false, "red two")
	g.wantTested(g.as("red"), true, "refused: red broken blue outside")
	g.wantTested(g.as("idle"), false, "one two")
	g.wantTested(wstest.As(g.ws, wstest.Agent("red")), false, "red two outside") // without hooks
	g.wantTested(wstest.As(g.ws, wstest.Person("tester")), false, "one two outside")

	out, err := test(t.Context(), g.as("red"), false)
	g.must(err)
	if got := describeLeft(out.Left); !strings.HasPrefix(got, "f (blue), g (blue), h (") {
		t.Errorf("it left out %s", got)
	}
}

func TestATestBeforeTheFirstCommit(t *testing.T) {
	g := newGuardedTree(t, nil)
	g.write("red", "f", "red\n")
	g.write("blue", "g", "broken\n")

	g.wantTested(g.as("red"), false, "red")
}

func TestATestPartsTheLinesInASubmodule(t *testing.T) {
	library := newGuardedTree(t, map[string]string{"lib": "one\ntwo\n"})
	g := newGuardedTree(t, map[string]string{"a": "top\n"})
	wstest.Git(t, g.ws, "clone", "--quiet", library.ws.Repo.Root, "sub")
	wstest.Git(t, g.ws, "add", "sub")
	wstest.Git(t, g.ws, "commit", "--quiet", "--message=Library")
	g.wantTested(g.as("red"), false, "top one two")

	g.write("red", "sub/lib", "red\ntwo\n")
	g.write("blue", "sub/lib", "red\nbroken\n")
	g.wantTested(g.as("red"), false, "top red two")
}

func TestATestThatCouldNotRunIsNoSuccess(t *testing.T) {
	g := newGuardedTree(t, map[string]string{"f": "one\n"})
	g.write("blue", "new", "blue\n")
	g.write("red", "new", "blue\nred\n")
	if _, err := test(t.Context(), g.as("red"), false); !fault.Is(err, fault.Conflict) {
		t.Errorf("with lines that cannot be parted: %v", err)
	}

	g.ws.Config.Checks = nil
	if _, err := test(t.Context(), g.as("red"), true); !fault.Is(err, fault.NotFound) {
		t.Errorf("with no guard: %v", err)
	}
}

func TestAChangeIsJudgedWithoutABystandersLines(t *testing.T) {
	g := newGuardedTree(t, map[string]string{"f": "one\ntwo\n", "g": "three\n"})
	g.ws.Config.Checks = append(g.ws.Config.Checks,
		config.Check{Kind: config.RegexAbsent, Paths: []string{"*"}, Pattern: "broken"})
	g.write("blue", "f", "one\nbroken\n")
	g.write("blue", "g", "broken too\n")
	g.write("blue", "new", "broken\n")

	g.must(g.replace("red", "f", "one", "red"))
	if err := g.replace("red", "f", "red", "red is broken"); !fault.Is(err, fault.Refused) {
		t.Errorf("its own breakage: %v", err)
	}
	if err := g.replace("red", "g", "too", "too, and more"); !fault.Is(err, fault.Refused) {
		t.Errorf("a change that builds on the breakage: %v", err)
	}

	g.write("red", "own", "fine\n")
	_, err := seal(t.Context(), g.as("red"), sealRequest{sealInput: sealInput{Paths: []string{"own"}}})
	g.must(err)
}

func TestASealIsJudgedWithoutABystandersLineInItsFile(t *testing.T) {
	g := newGuardedTree(t, map[string]string{"f": "one\ntwo\n"})
	g.write("blue", "f", "one\nbroken\n")
	g.write("red", "f", "red\nbroken\n")

	if _, err := seal(t.Context(), g.as("blue"), sealRequest{}); !fault.Is(err, fault.Refused) {
		t.Errorf("the author of the breakage: %v", err)
	}
	out, err := seal(t.Context(), g.as("red"), sealRequest{})
	g.must(err)
	if len(out.Files) != 1 {
		t.Errorf("it recorded %+v", out.Files)
	}
}

func TestUncommittedSetUpIsNotListedAsLeftOut(t *testing.T) {
	g := newGuardedTree(t, map[string]string{"f": "one\n"})
	for _, path := range []string{".mcp.json", ".claude/skills/belay-start/SKILL.md", "100%done"} {
		wstest.WriteFile(t, g.ws, path, "text\n")
	}
	g.write("red", "f", "broken\n")

	_, err := test(t.Context(), g.as("red"), false)
	if hint := fault.From(err).Hint; !strings.Contains(hint, "left out: 100%done (a person).") {
		t.Errorf("the hint is %q", hint)
	}
}
