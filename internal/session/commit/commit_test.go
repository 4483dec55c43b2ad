package commit

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
)

const five = "one\ntwo\nthree\nfour\nfive\n"

// scene is a worktree that agents and a person share.
type scene struct {
	t  *testing.T
	ws *workspace.Workspace
}

func newUnborn(t *testing.T) scene {
	s := scene{t, wstest.New(t)}
	s.git("config", "user.name", "Tester")
	s.git("config", "user.email", "tester@example.com")
	return s
}

func newScene(t *testing.T) scene {
	s := newUnborn(t)
	s.save("a.txt", five)
	s.save("b.txt", five)
	s.commitAll()
	return s
}

// newShared returns a scene in which red and blue have each edited a line of a.txt.
func newShared(t *testing.T) scene {
	s := newScene(t)
	s.edit("red", "a.txt", "one", "red")
	s.edit("blue", "a.txt", "five", "blue")
	return s
}

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s scene) git(args ...string) string { return strings.TrimSpace(wstest.Git(s.t, s.ws, args...)) }

func (s scene) commitAll() {
	s.git("add", ".")
	s.git("commit", "--quiet", "--message=Start")
}

func (s scene) save(path, text string) { wstest.WriteFile(s.t, s.ws, path, text) }

func (s scene) script(path, text string) {
	s.save(path, "#!/bin/sh\n"+text+"\n")
	s.must(os.Chmod(s.ws.Repo.Path(path), 0o755))
}

func (s scene) read(path string) string {
	data, err := os.ReadFile(s.ws.Repo.Path(path))
	s.must(err)
	return string(data)
}

func (s scene) as(name string) *workspace.Workspace {
	caller := wstest.Agent(name)
	caller.Hooked = true
	return wstest.As(s.ws, caller)
}

// does is an agent's command, which names some files.
func (s scene) does(name string, do func(), names ...string) {
	s.t.Helper()
	t := timeline.Of(s.ws.Repo, s.ws.Config)
	call := timeline.Call{ID: rand.Text(), Agent: timeline.AgentOf(s.as(name).Caller), Kind: timeline.Running}
	call.Names = names
	s.must(t.With(s.t.Context(), func(r *timeline.Recorder) error {
		err := r.Look(s.t.Context())
		r.Begin(call)
		return err
	}))
	do()
	s.must(t.EndWrite(s.t.Context(), call.ID, true))
}

func (s scene) edit(name, path, old, replacement string) {
	s.t.Helper()
	s.does(name, func() { s.save(path, strings.Replace(s.read(path), old, replacement, 1)) }, path)
}

func (s scene) try(name string, in input) (committed, error) {
	in.Message = "Work of " + name
	return run(s.t.Context(), s.as(name), in)
}

func (s scene) commit(name string, paths ...string) committed {
	s.t.Helper()
	out, err := s.try(name, input{Paths: paths})
	if err != nil {
		s.t.Fatalf("%+v", *fault.From(err))
	}
	return out
}

// refused wants a commit to fail, and to leave HEAD and the index alone.
func (s scene) refused(name string, exit int, says string) (diff string) {
	s.t.Helper()
	state := func() string { return s.git("rev-parse", "HEAD") + s.git("ls-files", "--stage") }
	before := state()
	_, err := s.try(name, input{})
	if err == nil {
		s.t.Fatal("it was committed")
	}
	e := fault.From(err)
	if e.Code.Exit() != exit || !strings.Contains(fmt.Sprintf("%+v", *e), says) || state() != before {
		s.t.Fatalf("want exit %d with %q and no change, got %+v", exit, says, *e)
	}
	return e.Diff
}

// shows wants git to print some words, however they are spaced.
func (s scene) shows(want string, args ...string) {
	s.t.Helper()
	if got := strings.Join(strings.Fields(s.git(args...)), " "); got != want {
		s.t.Fatalf("git %v: got %q, want %q", args, got, want)
	}
}

func TestItTakesOnlyTheCallersLines(t *testing.T) {
	s := newShared(t)
	s.edit("blue", "b.txt", "one", "blue")
	s.edit("red", "a.txt", "three", "THREE")
	s.save("a.txt", strings.Replace(s.read("a.txt"), "two", "staged", 1))
	staged := strings.Replace(five, "two", "staged", 1)
	s.must(s.ws.Repo.Stage(t.Context(), "a.txt", "100644", []byte(staged)))
	before := s.read("a.txt")

	dry := s.as("red")
	dry.DryRun = true
	preview, err := run(t.Context(), dry, input{Message: "Dry"})
	s.must(err)
	s.shows("Start", "log", "--format=%s")

	out := s.commit("red")
	s.shows("red two THREE four five", "show", "HEAD:a.txt")
	s.shows("red staged THREE four five", "show", ":a.txt")
	s.shows("Tester Work of red Belay-Author: red", "log", "-1", "--format=%an %B")
	s.shows(out.SHA, "rev-parse", "HEAD")
	if s.read("a.txt") != before || len(out.Left) != 2 || !slices.Equal(preview.Files, []string{"a.txt"}) {
		t.Errorf("got %+v after %+v, and the tree has %q", out, preview, s.read("a.txt"))
	}
	s.refused("red", 3, "nothing to commit")

	s.commit("blue", "a.txt")
	s.shows("M b.txt", "status", "--short", "b.txt")
}

func TestItSaysWhoseLinesCannotBeParted(t *testing.T) {
	s := newScene(t)
	s.does("blue", func() { s.save("new.txt", five) }, "new.txt")
	s.edit("red", "new.txt", "three", "red")
	s.refused("red", 4, "those of blue")

	_, err := s.try("red", input{With: []string{"blue"}})
	s.must(err)
	s.shows("red blue", "log", "-1", "--format=%(trailers:key=Belay-Author,valueonly)")
	s.shows("", "status", "--short")
}

func TestItTakesEveryKindOfChange(t *testing.T) {
	s := newUnborn(t)
	s.does("red", func() {
		for _, path := range []string{"gone", "moved", "run.sh", "folder"} {
			s.save(path, path+"\n")
		}
	})
	if out := s.commit("red"); len(out.Likely) != 4 {
		t.Errorf("the likely files are %v", out.Likely)
	}

	s.git("checkout", "--quiet", "--detach")
	s.refused("red", 4, "switched")
	s.does("red", func() {
		path := s.ws.Repo.Path
		s.must(os.Remove(path("gone")))
		s.must(os.Remove(path("folder")))
		s.save("folder/é [x].txt", "no newline")
		s.save("large.bin", strings.Repeat("\x00", timeline.MaxBytes+1))
		s.must(os.Rename(path("moved"), path("-renamed")))
		s.must(os.Chmod(path("run.sh"), 0o755))
		s.must(os.Symlink("run.sh", path("link")))
	})
	s.commit("red")
	s.shows("", "status", "--short")
	s.shows("", "diff-files")
	s.shows("1", "rev-list", "--count", "main..HEAD")
}

func TestItPassesTheUsersFilters(t *testing.T) {
	s := newUnborn(t)
	crlf := strings.ReplaceAll(five, "\n", "\r\n")
	s.save("kept.txt", crlf)
	s.commitAll()
	s.git("config", "core.autocrlf", "true")
	s.git("config", "filter.upper.clean", "./upper.sh")
	s.git("config", "filter.upper.smudge", "tr A-Z a-z")
	s.script("upper.sh", "tr a-z A-Z")
	s.save(".gitattributes", "*.up filter=upper -text\n")
	s.save("lf.txt", crlf)
	s.save("whole.up", five)
	s.commitAll()

	for _, path := range []string{"kept.txt", "lf.txt"} {
		s.edit("red", path, "one", "red")
		s.edit("blue", path, "five", "blue")
	}
	s.edit("red", "whole.up", "one", "red")
	s.commit("red")
	s.shows("1 1 kept.txt 1 1 lf.txt 1 1 whole.up", "show", "--numstat", "--format=")
	s.shows("RED TWO THREE FOUR FIVE", "show", "HEAD:whole.up")
}

func TestHooksRunOnExactlyTheCommit(t *testing.T) {
	s := newShared(t)
	s.save(".git/info/exclude", "node_modules/\n")
	s.save("node_modules/tool", "present")
	s.git("config", "core.hooksPath", ".husky/_")
	s.script(".husky/_/pre-commit", `sh -e "$(dirname "$(dirname "$0")")/pre-commit"`)
	s.save(".husky/pre-commit", `cd "$(dirname "$0")/.."
test -f node_modules/tool
test "$(git diff --cached --name-only)" = a.txt
test -z "$(grep blue a.txt)"
git stash -q && git stash apply -q --index
echo formatted >> a.txt
git add -A`)
	s.script(".husky/_/prepare-commit-msg", `echo "On: $(git branch --show-current) $2" >> "$1"`)
	s.script(".husky/_/commit-msg", `echo "By: $GIT_AUTHOR_NAME" >> "$1"`)
	s.script(".husky/_/post-commit", `git tag after && git checkout -q . && rm b.txt`)
	before := s.read("a.txt")

	s.commit("red")
	s.shows("red two three four five formatted", "show", "HEAD:a.txt")
	s.shows("Work of red Belay-Author: red On: main message By: Tester a.txt",
		"show", "--name-only", "--format=%B", "after")
	s.shows("", "stash", "list")
	s.shows("", "diff", "--cached")
	if s.read("a.txt") != before || s.read("b.txt") != five {
		t.Error("the hooks changed the tree")
	}
}

func TestALinkedHookStaysInTheCopy(t *testing.T) {
	s := newShared(t)
	s.script("scripts/hook", `cd "$(dirname "$(realpath "$0")")/.." && echo made > made.txt && git add -A`)
	s.save(".git/hooks/README", "")
	s.must(os.Symlink(s.ws.Repo.Path("scripts/hook"), s.ws.Repo.Path(".git/hooks/pre-commit")))

	s.commit("red")
	s.shows("1 1 a.txt 1 0 made.txt", "show", "--numstat", "--format=")
}

func TestHooksAndChecksRefuse(t *testing.T) {
	key := "AKIA" + "Q7ZX3MNB5TRW2KLP"
	s := newShared(t)
	s.script(".git/hooks/pre-commit", "echo fixed >> a.txt; echo not tidy; exit 1")
	if diff := s.refused("red", 5, "not tidy"); !strings.Contains(diff, "+fixed") {
		t.Errorf("the diff is %q", diff)
	}
	s.script(".git/hooks/pre-commit", "echo "+key+" >> a.txt; git add a.txt")
	s.refused("red", 5, "no-secrets")

	s.script(".git/hooks/pre-commit", "true")
	s.edit("blue", "a.txt", "blue", key)
	s.refused("blue", 5, "no-secrets")
	s.commit("red")
}

func TestItSignsAsTheUser(t *testing.T) {
	s := newShared(t)
	s.script(".git/sign", `cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo a-signature`)
	s.git("config", "gpg.program", s.ws.Repo.Path(".git/sign"))
	s.git("config", "commit.gpgSign", "true")
	s.commit("red")
	if commit := s.git("cat-file", "commit", "HEAD"); !strings.Contains(commit, "gpgsig a-signature") {
		t.Errorf("it is not signed:\n%s", commit)
	}
}

func TestItYieldsToGit(t *testing.T) {
	s := newShared(t)
	s.save(".git/MERGE_HEAD", s.git("rev-parse", "HEAD")+"\n")
	s.refused("red", 4, "under way")
	s.must(os.Remove(s.ws.Repo.Path(".git/MERGE_HEAD")))

	// Once, a plain commit gets in while the hooks run.
	s.save("b.txt", "by hand\n")
	const plain = "unset GIT_INDEX_FILE; cd '%s'; git diff --quiet b.txt || git commit -qnm Plain b.txt"
	s.script(".git/hooks/pre-commit", fmt.Sprintf(plain, s.ws.Repo.Root))
	s.commit("red")
	s.shows("Work of red a.txt Plain b.txt", "log", "-2", "--format=%s", "--name-only")

	lock := s.ws.Repo.Path(".git/index.lock")
	s.save(".git/index.lock", "")
	Recover(t.Context(), s.ws.Repo)
	released := make(chan error)
	time.AfterFunc(300*time.Millisecond, func() { released <- os.Remove(lock) })
	s.commit("blue")
	s.must(<-released) // it was not Belay's to remove
	s.shows("", "status", "--short")
}

func TestItRecordsTheCallersCommitInASubmodule(t *testing.T) {
	s := newScene(t)
	inner := func(args ...string) {
		s.git(append([]string{"-C", "sub", "-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	}
	s.save("sub/c.txt", five)
	inner("init", "--quiet")
	inner("add", ".")
	inner("commit", "--quiet", "--message=Inner")
	s.does("red", func() { s.git("submodule", "--quiet", "add", "./sub", "sub") }, ".gitmodules")
	s.commit("red")
	s.shows("", "status", "--short")

	s.edit("red", "sub/c.txt", "one", "red")
	s.refused("red", 3, "nothing to commit")
	s.does("red", func() { inner("commit", "--quiet", "--all", "--message=More") })
	s.refused("blue", 3, "nothing to commit")
	s.script(".git/hooks/pre-commit", "grep -q red sub/c.txt")
	s.commit("red")
	s.shows("", "status", "--short")
}

func TestALaterCommitKeepsWhatAHookMade(t *testing.T) {
	for _, script := range []string{"s/red/RED/", "s/red/  red/", "s/three/THREE/", "s/four/  four/"} {
		t.Run(script, func(t *testing.T) {
			s := newShared(t)
			s.script(".git/hooks/pre-commit", "sed '"+script+"' a.txt > new && mv new a.txt && git add a.txt")
			s.commit("red")
			s.must(os.Remove(s.ws.Repo.Path(".git/hooks/pre-commit")))
			want := strings.Replace(s.git("show", "HEAD:a.txt"), "five", "blue", 1)

			s.commit("blue")
			if got := s.git("show", "HEAD:a.txt"); got != want {
				t.Errorf("blue committed %q, want %q", got, want)
			}
			losses, err := timeline.Of(s.ws.Repo, s.ws.Config).Losses(t.Context())
			if err != nil || len(losses) > 0 {
				t.Errorf("got the losses %v, %v", losses, err)
			}
		})
	}
}
