package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProjectAtHome keeps the ports' register and the approvals out of the real home.
func newProjectAtHome(t *testing.T) *workspace.Workspace {
	t.Helper()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	return newProject(t)
}

func readyLane(t *testing.T, ws *workspace.Workspace, l *Lane) git.Repo {
	t.Helper()
	repo, err := l.Repo(ws)
	must(t, err)
	_, err = MakeReady(t.Context(), ws, repo, RunHere)
	must(t, err)
	return repo
}

func wantLeftOut(t *testing.T, repo git.Repo, want ...string) {
	t.Helper()
	got, err := LeftOut(t.Context(), repo)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("left out: %q, %v; want %q", got, err, want)
	}
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func TestOnlyFilesThatAreNamedAndIgnoredAreCopied(t *testing.T) {
	ws := newProjectAtHome(t)
	wstest.WriteFile(t, ws, ".gitignore", ".env*\n*.log\nbuild/\ndeps/\n")
	wstest.Git(t, ws, "commit", "--quiet", "--all", "--message=Ignore")
	wstest.WriteFile(t, ws, ".gitignore", ".env*\n*.log\nbuild/\ndeps/\nlate\n")
	wstest.WriteFile(
		t,
		ws,
		includeFile,
		"\ufeff.env*\r\n!.env.prod\r\n# a.log\r\nbuild/*.key\r\nplain\r\nlate\r\nown/\r\ndeps",
	)
	writeIn(t, openNewLane(t, ws), ".env.sibling", "x")
	wstest.Git(t, ws, "init", "--quiet", "deps/cloned")

	isCopied := map[string]bool{
		".env": true, "a b/.env é[1]": true, "build/a.key": true, "deps/cloned/a.c": true, "own/.gitignore": true,
		".env.prod": false, "a.log": false, "build/out": false, "plain": false, "late": false,
		Folder + "/leftovers/old/.env": false,
	}
	for file := range isCopied {
		wstest.WriteFile(t, ws, file, "*")
	}
	must(t, os.Chmod(ws.Repo.Path(".env"), 0o700))
	must(t, os.Symlink("../.env", ws.Repo.Path("deps/inside")))
	must(t, os.Symlink("../../beside", ws.Repo.Path("deps/outside")))

	repo := readyLane(t, ws, openNewLane(t, ws))
	for file, want := range isCopied {
		if exists(repo.Path(file)) != want {
			t.Errorf("%s is copied: %t", file, !want)
		}
	}
	if exists(repo.Path(Folder)) {
		t.Error("another worktree's files are copied")
	}
	if info, err := os.Stat(repo.Path(".env")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf(".env is %v, %v", info, err)
	}
	beside := filepath.Join(filepath.Dir(ws.Repo.Root), "beside")
	for link, want := range map[string]string{"deps/inside": "../.env", "deps/outside": beside} {
		if got, err := os.Readlink(repo.Path(link)); got != want {
			t.Errorf("%s leads to %q, %v", link, got, err)
		}
	}
	wantLeftOut(t, repo)
}

func TestACopyIsWorkOnlyOnceItIsChanged(t *testing.T) {
	ws := newProjectAtHome(t)
	wstest.WriteFile(t, ws, includeFile, "*.log\n")
	for _, file := range []string{"same.log", "edited.log", "dir.log/same"} {
		wstest.WriteFile(t, ws, file, "old")
	}

	l := openNewLane(t, ws)
	repo := readyLane(t, ws, l)
	writeIn(t, l, "edited.log", "new")
	writeIn(t, l, "dir.log/report", "new")
	readyLane(t, ws, l)
	wantContent(t, ws.Repo.Path("edited.log"), "old")

	l.Status = record.Landed
	got, err := l.Remove(t.Context(), ws)
	if err != nil || got.Leftovers == nil || exists(repo.Root) {
		t.Fatalf("Remove = %+v, %v", got, err)
	}
	if want := []string{"dir.log/report", "edited.log"}; !slices.Equal(got.Leftovers.Paths, want) {
		t.Errorf("the leftovers are %q", got.Leftovers.Paths)
	}
	wantContent(t, filepath.Join(got.Leftovers.Dir, "edited.log"), "new")
}

func TestCopiesAreNotCommittedWhenTheirIgnoreRuleGoes(t *testing.T) {
	ws := newProjectAtHome(t)
	wstest.WriteFile(t, ws, includeFile, "*.log\n")
	wstest.WriteFile(t, ws, "a [b] *.log", "x")
	for i := range fewFiles + 1 {
		wstest.WriteFile(t, ws, fmt.Sprint("many.log/", i), "x")
	}

	l := openNewLane(t, ws)
	repo := readyLane(t, ws, l)
	writeIn(t, l, ".gitignore", "")

	snapshot, err := repo.Snapshot(t.Context(), "a", "Look")
	must(t, err)
	tip, err := l.Tip(t.Context(), ws)
	must(t, err)
	for _, commit := range []string{snapshot, tip} {
		changes, err := repo.Diff(t.Context(), l.Base, commit)
		if err != nil || len(changes) != 1 {
			t.Errorf("the commit has %d changes, %v", len(changes), err)
		}
	}
	if got, err := l.Shelve(t.Context(), ws); err != nil || got != (Removal{}) || l.Exists() {
		t.Errorf("Shelve = %+v, %v", got, err)
	}
}

func TestACopyingThatWasCutShortIsDoneAgain(t *testing.T) {
	ws := newProjectAtHome(t)
	wstest.WriteFile(t, ws, includeFile, "*.log\n")
	wstest.WriteFile(t, ws, "a.log", "whole")
	l := openNewLane(t, ws)
	repo, err := l.Repo(ws)
	must(t, err)

	must(t, loadGiven(repo).beginCopying(t.Context(), map[string][]string{"a.log": {"a.log"}}))
	writeIn(t, l, "a.log", "wh")
	readyLane(t, ws, l)
	wantContent(t, repo.Path("a.log"), "whole")
}

// addSubmodule gives a folder's repository a submodule.
func addSubmodule(t *testing.T, ws *workspace.Workspace, dir, address, path string) {
	t.Helper()
	wstest.Git(t, ws, "-C", dir, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", address, path)
	wstest.Git(t, ws, "-C", dir, "commit", "--quiet", "--message=Add")
}

func TestSubmodulesNeedNoRemoteAndFollowMerges(t *testing.T) {
	inner, outer, ws := newProject(t), newProject(t), newProjectAtHome(t)
	addSubmodule(t, ws, outer.Repo.Root, inner.Repo.Root, "inner")
	addSubmodule(t, ws, ws.Repo.Root, outer.Repo.Root, "lib/the outer")
	wstest.Git(t, ws, "-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init", "--recursive")
	must(t, errors.Join(os.RemoveAll(inner.Repo.CommonDir), os.RemoveAll(outer.Repo.CommonDir)))

	l := openNewLane(t, ws)
	repo := readyLane(t, ws, l)
	wantContent(t, repo.Path("lib/the outer/inner/.gitignore"), "*.log\n")
	wantLeftOut(t, repo)
	address, err := git.Run(t.Context(), repo.Path("lib/the outer"), "config", "remote.origin.url")
	if strings.TrimSpace(string(address)) != outer.Repo.Root {
		t.Errorf("it would push to %s, %v", address, err)
	}

	wstest.WriteFile(t, ws, "lib/the outer/new", "new")
	wstest.Git(t, ws, "-C", "lib/the outer", "add", "new")
	wstest.Git(t, ws, "-C", "lib/the outer", "commit", "--quiet", "--message=New")
	wstest.Git(t, ws, "commit", "--quiet", "--all", "--message=Move it")
	must(t, l.CatchUp(t.Context(), ws))

	head, err := ws.Repo.Commit(t.Context(), "HEAD")
	must(t, err)
	if tip, err := l.Tip(t.Context(), ws); err != nil || tip != head {
		t.Errorf("the lane has moved the submodule back: %v", err)
	}
	readyLane(t, ws, l)
	wantContent(t, repo.Path("lib/the outer/new"), "new")

	l.Status = record.Landed
	if got, err := l.Remove(t.Context(), ws); err != nil || got != (Removal{}) || l.Exists() {
		t.Errorf("Remove = %+v, %v", got, err)
	}
	wantContent(t, ws.Repo.Path("lib/the outer/inner/.gitignore"), "*.log\n")
}

func TestASubmoduleThatNoCheckoutHasComesFromItsRemote(t *testing.T) {
	remote, ws := newProject(t), newProjectAtHome(t)
	addSubmodule(t, ws, ws.Repo.Root, remote.Repo.Root, "lib")
	wstest.Git(t, ws, "submodule", "--quiet", "deinit", "lib")
	must(t, os.RemoveAll(ws.Repo.Own("modules")))
	l := openNewLane(t, ws)

	t.Setenv("GIT_ALLOW_PROTOCOL", "none")
	readyLane(t, ws, l)
	if warnings := ws.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "lib: git submodule") {
		t.Errorf("the warnings are %q", warnings)
	}

	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	repo := readyLane(t, ws, l)
	wantContent(t, repo.Path("lib/.gitignore"), "*.log\n")
	wantLeftOut(t, repo)
}

func TestTheSetupRunsUntilItHasSucceeded(t *testing.T) {
	ws := newProjectAtHome(t)
	ws.Config.Worktree.Setup = []string{"install"}
	ws.Config.Worktree.Timeout = time.Minute
	l := openNewLane(t, ws)
	repo, err := l.Repo(ws)
	must(t, err)
	writeIn(t, l, "report.log", "a worker's")

	runs := 0
	makeReady := func(end proc.Outcome) error {
		_, err := MakeReady(t.Context(), ws, repo, func(context.Context, proc.Command) (proc.Outcome, error) {
			runs++
			writeIn(t, l, fmt.Sprint("built.log/", runs), "x")
			return end, nil
		})
		return err
	}

	if err := makeReady(proc.Outcome{}); !fault.Is(err, fault.Refused) || runs != 0 {
		t.Fatalf("untrusted, it ran %d times: %v", runs, err)
	}
	setup, _ := ws.Config.Worktree.Program()
	must(t, guard.Trust(ws.Repo, setup))

	// As a kill leaves it.
	must(t, loadGiven(repo).beginSetup(t.Context()))
	writeIn(t, l, "half.log", "x")

	err = makeReady(proc.Outcome{Exit: -1, TimedOut: true, Output: []byte(strings.Repeat("noise\n", 999) + "why\n")})
	_, isOfSetup := errors.AsType[*SetupError](err)
	if !isOfSetup || !strings.HasPrefix(err.Error(), "the set-up was stopped at its limit of 1m0s: why\n") {
		t.Errorf("got %v", err)
	}
	must(t, makeReady(proc.Outcome{}))
	must(t, makeReady(proc.Outcome{}))
	if runs != 2 {
		t.Errorf("it ran %d times", runs)
	}
	wantLeftOut(t, repo, "report.log")
}

func TestSecretsIn(t *testing.T) {
	for content, want := range map[string][]string{
		"NODE_ENV=development\nPORT=3000\nKEY=a\nHOST=localhost:5432\n": nil,
		"export DB_PASSWORD='open sesame'\r\nTOKEN=abcdefg # mine":      {"open sesame", "abcdefg"},
		"DB=postgres://me:pw@localhost/db\nSTRIPE=a1b2c3d4e5f6\r\n":     {"postgres://me:pw@localhost/db", "a1b2c3d4e5f6"},
		`{"apiKey": "correct horse", "name": "the project"}`:            {"correct horse"},
		"abcdefghijklmnopqrstuvwx\r\n":                                  {"abcdefghijklmnopqrstuvwx"},
		"abcdefghijklmnopqrstuv==\n":                                    {"abcdefghijklmnopqrstuv=="},
	} {
		if got := secretsIn(content); !slices.Equal(got, want) {
			t.Errorf("secretsIn(%q) = %q, want %q", content, got, want)
		}
	}
}

func FuzzSecretsIn(f *testing.F) {
	f.Add("TOKEN='abcdefg'\n")
	f.Fuzz(func(t *testing.T, content string) {
		for _, value := range secretsIn(content) {
			if value == "" || !strings.Contains(content, value) || strings.ContainsAny(value, "\"\\\n") {
				t.Errorf("hiding %q would break a text or its JSON", value)
			}
		}
	})
}
