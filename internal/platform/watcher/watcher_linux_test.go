package watcher

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 3) }

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type tester interface {
	rapid.TB
	Cleanup(func())
}

// scene is a repository, with a home beside it.
type scene struct {
	t    tester
	ctx  context.Context
	repo git.Repo
}

func newScene(t *testing.T) scene {
	home := t.TempDir()
	if !isLocal(home) {
		t.Skip("no watcher trusts this file system")
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	s := scene{t: t, ctx: t.Context(), repo: git.Repo{Root: t.TempDir()}}
	s.must(`git config --global user.name Ann; git config --global user.email ann@localhost; mkdir ~/git
		git init -q; mkdir -p .git/belay .git/info a/a b out/deep; echo out >.gitignore
		for f in f a/f a/a/f b/f out/deep/f; do echo 1 >$f; done; ln b/f ~/link
		git add .; git commit -qm first`)

	var err error
	s.repo, err = git.Find(s.repo.Root)
	check(t, err)
	return s
}

func (s scene) sh(script string, args ...string) ([]byte, error) {
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = s.repo.Root, git.Unbound(os.Environ())
	return cmd.CombinedOutput()
}

func (s scene) must(script string) {
	s.t.Helper()
	if out, err := s.sh(script); err != nil {
		s.t.Fatalf("%s: %v: %s", script, err, out)
	}
}

// serve starts a watcher, and returns what ends it.
func (s scene) serve(budget int) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	go func() {
		_ = serve(ctx, s.repo, budget) // the tests judge by what looks get
		close(done)
	}()
	return func() {
		cancel()
		<-done
	}
}

// stallable is a watcher that can stop reading its events, as SIGSTOP makes it.
type stallable struct {
	*server
	ctx   context.Context
	stall func()
}

func (s scene) stalledWatcher() *stallable {
	dir := meetingPlace(s.repo)
	check(s.t, os.Mkdir(dir, 0o700))
	unlock, err := fsx.Await(s.ctx, filepath.Join(dir, lockName), fsx.Exclusive, 0)
	check(s.t, err)
	server, err := newServer(s.repo, 100)
	check(s.t, err)

	w := &stallable{server: server, ctx: s.ctx, stall: func() {}}
	s.t.Cleanup(func() {
		w.stall()
		unlock()
		check(s.t, server.queue.Close())
	})
	return w
}

func (w *stallable) resume() {
	ctx, cancel := context.WithCancel(w.ctx)
	done := make(chan struct{})
	go func() {
		_ = w.run(ctx) // the tests judge by what looks get
		close(done)
	}()
	w.stall = func() {
		cancel()
		<-done
	}
}

// overflow fills the queue of a stalled watcher, so that the kernel drops the events that follow.
func (s scene) overflow() {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	check(s.t, err)
	events, err := strconv.Atoi(strings.TrimSpace(string(limit)))
	check(s.t, err)

	s.must(`touch 0 1`)
	for i := range events { // by turns, since the kernel merges equal events
		check(s.t, os.Chmod(s.repo.Path(strconv.Itoa(i%2)), 0o644))
	}
}

// settle waits until a watcher answers, and a status is saved that the next look can use.
func (s scene) settle() {
	s.t.Helper()
	for keepWaiting := fsx.For(time.Minute); keepWaiting(); time.Sleep(5 * time.Millisecond) {
		before := load(meetingPlace(s.repo))
		if s.compare(time.Second) && before.Stamp != "" && before.WholeAt == load(meetingPlace(s.repo)).WholeAt {
			return
		}
	}
	s.t.Fatal("looks go on asking git about everything")
}

// compare holds a look with the watcher against git's own, if the watcher answers.
func (s scene) compare(wait time.Duration) (isWatched bool) {
	s.t.Helper()
	submodules, _, err := s.repo.Unwatched(s.ctx)
	check(s.t, err)
	want, wantErr := s.repo.Status(s.ctx, true)
	got, isWatched, err := look{repo: s.repo, submodules: submodules, wait: wait}.status(s.ctx)
	if wantErr != nil {
		return isWatched
	}
	check(s.t, err)
	if isWatched && describe(got) != describe(want) {
		s.t.Fatalf("with the watcher:\n%s\nwithout:\n%s", describe(got), describe(want))
	}
	return isWatched
}

func describe(s git.Status) string {
	lines := []string{fmt.Sprint("at ", s.Head, " ", s.Branch)}
	for _, change := range s.Changes {
		lines = append(lines, fmt.Sprintf("%+v", change))
	}
	for _, name := range s.Nested {
		lines = append(lines, "nested "+name)
	}
	for _, name := range s.Ignored {
		lines = append(lines, "ignored "+name)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// The operations get two paths. Many do not apply, and fail.
var (
	fileOperations = []string{
		`echo more >>"$1"`, `echo more >>"$1/f"`, `echo 1 >"$1"`, `echo 1 >"$1/f"`, `mkdir -p "$1"; echo 2 >"$1/f"`,
		`rm -rf "$1"`, `mv -T "$1" "$2"`, `cp -RT "$1" "$2"`, `chmod +x "$1"`, `touch -c "$1"`, `ln -sT nowhere "$1"`,
		`ln -T "$1" "$2"`, `echo more >>~/link`, `rm -rf ~/away; mv "$1" ~/away`, `mv -T ~/away "$1"`,
		`echo "${2##*/}" >>"$1/.gitignore"`, `rm "$1/.gitignore"`, `echo "/$1" >.gitignore`,
		`git init -q "$1"`, `rm -r "$1/.git"`, `rm -r "$1/.git/objects"`,
	}
	gitOperations = []string{
		`git add "$1"`, `git add -f "$1"`, `git rm -rq --cached "$1"`, `git commit -qm next`, `git stash -q`,
		`git reset -q --soft HEAD~`, `git checkout -q "$1"`, `git checkout -q --detach`,
		`echo "$1" >.git/info/exclude`, `echo "$1" >~/git/ignore`, `git config core.fileMode false`,
		`git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),$1"`,
	}
	somePaths = []string{"f", "a", "b", "a/f", "a/a", "a/a/f", "b/f", "b/a", "out", "out/deep", "a/out", "n *\xff"}
)

func TestLooksAreTheSameWithAWatcher(t *testing.T) {
	operations := slices.Concat(fileOperations, fileOperations, gitOperations)
	rapid.Check(t, func(rt *rapid.T) {
		s := newScene(t)
		s.t = rt
		if rapid.Bool().Draw(rt, "unlinked") { // git is asked about a hard link at every look
			s.must(`rm ~/link`)
		}
		w := s.stalledWatcher()
		w.resume()
		s.settle()

		for step := range 30 {
			isLost := step%10 == 0
			if isLost {
				w.stall()
				s.overflow()
			}
			script := operations[rapid.Uint().Draw(rt, "operation")*7919%uint(len(operations))]
			from := rapid.SampledFrom(somePaths).Draw(rt, "from")
			to := rapid.SampledFrom(somePaths).Draw(rt, "to")
			_, err := s.sh(script, from, to)
			rt.Logf("%s with %q and %q: %v", script, from, to, err)
			if isLost {
				w.resume()
				s.settle() // a cookie is lost too while the queue is full
			}

			switch rapid.IntRange(0, 4).Draw(rt, "then") {
			case 0, 1:
				s.settle()
			case 2, 3:
				s.compare(time.Minute)
			}
		}
		s.settle()
	})
}

func TestEachKindOfChangeIsFound(t *testing.T) {
	s := newScene(t)
	defer s.serve(100)()
	for _, script := range []string{
		`echo 2 >>~/link`, `cp b/f copy; mv copy b/f`, // git is asked about a hard link at every look, so it goes
		`echo 2 >>a/a/f`, `echo 3 >>a/a/f`, `echo 1 >a/a/f`, `mv a c`, `echo 2 >c/a/new`, `mv c a`, `echo 2 >>a/a/f`,
		`echo >.gitignore`, `echo 2 >out/deep/new`, `echo out >.git/info/exclude`, `echo >.git/info/exclude`,
		`git init -q out`, `rm -r out/.git/objects`, `git commit -qam next`, `git update-ref HEAD HEAD~`,
		`git config --global include.path more`, `git config -f ~/more core.excludesFile '~/rules'`,
		`echo new >~/rules`, `git reset -q --hard`,
		`mkdir d; ln a/f d/link; echo 3 >>d/link`, `ln f a/link`, `echo 2 >>a/link`,
	} {
		s.settle()
		t.Log(script)
		s.must(script)
		s.compare(time.Minute)
	}
}

func TestAWriteThroughAMappingIsFound(t *testing.T) {
	s := newScene(t)
	file, err := os.OpenFile(s.repo.Path("f"), os.O_RDWR, 0)
	check(t, err)
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED)
	check(t, err)
	check(t, file.Close())
	defer s.serve(100)()
	s.settle()

	mapped[0] = '2'
	check(t, unix.Munmap(mapped))

	a, err := ask(meetingPlace(s.repo), load(meetingPlace(s.repo)).At, time.Minute)
	check(t, err)
	if !slices.Contains(a.Written, "f") {
		t.Errorf("the answer is %+v", a)
	}
}

func TestAWatcherThatStallsAndOverflowsMissesNothing(t *testing.T) {
	s := newScene(t)
	w := s.stalledWatcher()
	w.resume()
	s.settle()
	w.stall()
	if len(w.folders) != len([]string{".", "a", "a/a", "b"}) {
		t.Errorf("it watches %v", w.folders)
	}

	s.overflow()
	s.must(`echo 2 >>a/a/f; mkdir new; echo 1 >new/f`)
	if s.compare(time.Millisecond) {
		t.Error("a look trusted a watcher that gave no answer")
	}
	w.resume()
	s.settle()
}

func TestAnotherWatcherTakesOver(t *testing.T) {
	s := newScene(t)
	stopFirst := s.serve(100)
	s.settle()
	defer s.serve(100)()

	stopFirst()
	s.must(`echo 2 >>a/f`)
	s.settle()
}

func TestAWatcherThatRunsOutOfWatchesLeavesLooksToGit(t *testing.T) {
	s := newScene(t)
	defer s.serve(5)()
	s.settle()

	s.must(`mkdir -p c/d/e`)
	for keepWaiting := fsx.For(time.Minute); s.compare(time.Second); s.must(`echo 1 >>c/d/e/f`) {
		if !keepWaiting() {
			t.Fatal("it goes on answering")
		}
	}
}
