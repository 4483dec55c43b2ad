// Package wstest gives a test a workspace of its own: a new git repository with an empty store.
package wstest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Rules are the rules that a test's writes must pass. It implements workspace.Rules, with no linked projects.
type Rules []store.Rule

// For implements workspace.Rules.
func (r Rules) For(context.Context, *workspace.Workspace) []store.Rule { return r }

// GuardRunner implements workspace.Rules.
func (Rules) GuardRunner(context.Context, *workspace.Workspace, string) (proc.Runner, error) {
	return nil, nil
}

// StandIn implements workspace.Rules.
func (Rules) StandIn(context.Context, *workspace.Workspace, *store.Tx, string, record.Family) (string, error) {
	return "", nil
}

// New returns an open workspace whose caller is the agent "red", under no rules. It sets the process's HOME, so the
// test cannot be parallel.
func New(t testing.TB) *workspace.Workspace {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, ".cache"))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv(store.URLVariable, "")

	dir := t.TempDir()
	runGit(t, dir, "init", "--quiet", "--initial-branch=main", "--template=")

	terms := workspace.Terms{Action: "test", Rules: Rules{}}
	ws := workspace.New(workspace.Origin{Dir: dir}, workspace.Unwatched{}, terms)
	ws.Caller = Agent("red")
	if err := ws.Open(t.Context(), dir); !workspace.IsNotSetUp(err) {
		t.Fatalf("opening a new repository: %v", err)
	}

	ws.Home.Project = store.NewID()
	if err := ws.Home.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := ws.Open(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ws.Close)
	return ws
}

// Agent returns a caller that is known by its name.
func Agent(name string) workspace.Caller {
	return workspace.Caller{Actor: oplog.Actor{ID: "id-" + name, Name: name}}
}

// Person returns a caller that is a person.
func Person(name string) workspace.Caller {
	caller := Agent(name)
	caller.Person = true
	return caller
}

// As returns the same project for another caller.
func As(ws *workspace.Workspace, caller workspace.Caller) *workspace.Workspace {
	other := ws.Fork()
	other.Caller = caller
	return other
}

// Update runs a transaction that must succeed.
func Update(t testing.TB, ws *workspace.Workspace, fn func(*store.Tx) error) {
	t.Helper()
	if err := ws.Update(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

// View runs a read that must succeed.
func View(t testing.TB, ws *workspace.Workspace, fn func(*store.Tx) error) {
	t.Helper()
	if err := ws.View(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file of the worktree, with its folders.
func WriteFile(t testing.TB, ws *workspace.Workspace, path, content string) {
	t.Helper()
	name := ws.Repo.Path(path)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// Git runs git in the worktree, and returns its output.
func Git(t testing.TB, ws *workspace.Workspace, args ...string) string {
	t.Helper()
	return runGit(t, ws.Repo.Root, args...)
}

func runGit(t testing.TB, dir string, args ...string) string {
	t.Helper()
	identity := []string{"-c", "user.name=Tester", "-c", "user.email=tester@example.com"}
	cmd := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
	cmd.Dir = dir

	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}
