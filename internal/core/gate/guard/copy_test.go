package guard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestNothingThatAGuardDoesReachesTheNextRun(t *testing.T) {
	ws := wstest.New(t)
	must(t, os.Symlink("a", ws.Repo.Path("link")))
	judged := commitFiles(t, ws, map[string]string{"a": "one", "odd dir/é": "two", ".gitignore": "deps\n"})
	wstest.WriteFile(t, ws, "deps/lib", "lib")
	const list = `ls -A .. "$TMPDIR"; test -e ../../go.work && echo above
		find . | sort | while read -r f; do echo "$(ls -ld "$f" | cut -c1-10) $f $(cat "$f" 2>/dev/null)"; done`
	want := output(t, ws.Repo, judged, list, "deps")

	for _, script := range []string{
		`touch -r a "$TMPDIR/t"; printf two >a; touch -r "$TMPDIR/t" a`,
		`rm a link; mkdir a; touch a/x`,
		`chmod +x a; chmod 0 "odd dir"`,
		`mv "odd dir" "$HOME/moved"; ln -s "$HOME/moved" "odd dir"`,
		`mkdir -p __pycache__ deps/.cache; touch __pycache__/a.pyc; chmod 500 __pycache__; printf bad >deps/lib`,
		`touch ../go.work ../../go.work`,
		`cd ..; rm -rf "$OLDPWD"; ln -s "$HOME" "$OLDPWD"`,
	} {
		output(t, ws.Repo, judged, script, "deps")
		if got := output(t, ws.Repo, judged, list, "deps"); got != want {
			t.Errorf("after %s, the copy holds\n%s\nand not\n%s", script, got, want)
		}
	}
}

func TestOnlyWhatChangedIsWrittenAgain(t *testing.T) {
	ws := wstest.New(t)
	head := commitFiles(t, ws, map[string]string{"same": "x", "edited": "old", ".gitignore": "deps\n"})
	wstest.WriteFile(t, ws, "deps/lib", "lib")
	time.Sleep(20 * time.Millisecond) // a file as young as the run is not trusted
	edited := head
	edited.Files = map[string]tree.File{"edited": tree.NewFile([]byte("new"), tree.DefaultMode)}
	edited.Files["added"] = edited.Files["edited"]

	first := output(t, ws.Repo, edited, `dirname "$PWD"; touch "$HOME/built"`, "deps")
	output(t, ws.Repo, edited, `test ! -e deps`)
	second := output(
		t,
		ws.Repo,
		head,
		`dirname "$PWD"; find . -type f -cnewer "$HOME/built"; find . -newer "$HOME/built" -type f
		echo $(ls) $(cat edited deps/lib)`,
		"deps",
	)

	if want := first + "./edited\n./edited\ndeps edited same oldlib\n"; second != want {
		t.Errorf("got %q, want %q", second, want)
	}
	wstest.WriteFile(t, ws, "deps/lib", "new")
	if got := output(t, ws.Repo, head, "cat deps/lib", "deps"); got != "new" {
		t.Errorf("the need holds %q", got)
	}
}

func TestARunThatWasKilledLeavesNothingButItsHome(t *testing.T) {
	ws := wstest.New(t)
	judged := commitFiles(t, ws, map[string]string{"a": "one"})
	output(t, ws.Repo, judged, `touch "$HOME/cache"`)
	killed, err := openCopy(t.Context(), ws.Repo)
	must(t, err)
	survivor, err := os.OpenFile(killed.path("a"), os.O_WRONLY, 0)
	must(t, err)
	defer survivor.Close()
	killed.unlock()

	output(t, ws.Repo, judged, `test -e "$HOME/cache"`)
	_, err = survivor.WriteString("two")
	must(t, err)

	if data, _ := os.ReadFile(killed.path("a")); string(data) != "one" {
		t.Errorf("a process of the killed run made the file %q", data)
	}
}

func TestACopyHasSubmodulesAndWhatASparseCheckoutLacks(t *testing.T) {
	library := wstest.New(t)
	commitFiles(t, library, map[string]string{"lib": "library "})
	ws := wstest.New(t)
	wstest.Git(t, ws, "-c", "protocol.file.allow=always", "submodule", "add", library.Repo.Root, "near/sub")
	judged := commitFiles(t, ws, map[string]string{"far/f": "far\n", ".gitattributes": "far/f eol=crlf\n"})
	wstest.Git(t, ws, "sparse-checkout", "set", "--sparse-index", "near")

	if got := output(t, ws.Repo, judged, "cat near/sub/lib far/f"); got != "library far\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestAGuardFindsPackagesButNoCredentialsAndNotTheRealTree(t *testing.T) {
	ws := wstest.New(t)
	home := os.Getenv("HOME")
	for _, variable := range []string{"CARGO_HOME", "GOMODCACHE", "GOPATH", "GOENV", "RUSTUP_HOME"} {
		t.Setenv(variable, "")
	}
	for _, name := range []string{".cargo/registry/crate", ".cargo/credentials.toml", "go/pkg/mod/m", ".rustup/r"} {
		must(t, fsx.Save(filepath.Join(home, name), nil))
	}
	wstest.WriteFile(t, ws, "venv/site/app.pth", ws.Repo.Path("src"))
	t.Setenv("XDG_CACHE_HOME", ws.Repo.Path("cache"))
	t.Setenv("TMPDIR", t.TempDir())

	got := output(
		t,
		ws.Repo,
		Tree{},
		`echo $(ls ~/.cargo/) $(ls ~/.cargo/registry/) $(ls $GOMODCACHE) $(ls $RUSTUP_HOME)
		test "$(cat venv/site/app.pth)" = "$PWD/src" && case $PWD in *belay-guards-*) echo apart; esac`,
		"venv",
	)

	if want := "registry crate m r\napart\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	must(t, RemoveCopies(t.Context(), ws.Repo))
	if !fsx.Exists(filepath.Join(home, ".cargo/registry/crate")) {
		t.Error("the user's packages went with the copy")
	}
}

func TestThePoolIsBoundedAndPruned(t *testing.T) {
	repo := wstest.New(t).Repo
	var copies []*keptCopy
	for number := range poolSize {
		c, err := openCopy(t.Context(), repo)
		must(t, err)
		if !strings.HasSuffix(c.dir, string(rune('0'+number))) {
			t.Fatalf("run %d got %s", number, c.dir)
		}
		copies = append(copies, c)
	}
	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := openCopy(impatient, repo); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("one more run got %v", err)
	}

	busy, recent, unused := copies[0], copies[1], copies[2]
	for _, c := range copies[1:] {
		c.close()
	}
	long := time.Now().Add(-2 * unusedLife)
	for _, name := range []string{busy.dir, unused.dir, filepath.Join(busy.dir, "../../pruned")} {
		must(t, os.Chtimes(name, long, long))
	}
	busy.pool.pruneIfDue(t.Context())
	if !fsx.Exists(busy.dir) || !fsx.Exists(recent.dir) || fsx.Exists(unused.dir) {
		t.Error("pruning did not take just the unused copy")
	}

	busy.close()
	must(t, RemoveCopies(t.Context(), repo))
	if fsx.Exists(busy.dir) || fsx.Exists(recent.dir) {
		t.Error("a copy is left")
	}
}

func TestACopyAvoidsAWorkspaceAboveTheCacheFolder(t *testing.T) {
	repo := wstest.New(t).Repo
	t.Setenv("TMPDIR", t.TempDir())
	must(t, fsx.Save(filepath.Join(os.Getenv("HOME"), "go.work"), nil))

	if got := output(t, repo, Tree{}, `dirname "$PWD"`); !strings.HasPrefix(got, fsx.Resolve(os.TempDir())) {
		t.Errorf("the copy is in %s", got)
	}
}

func TestAFileOnTopTakesTheFolderThatItNeeds(t *testing.T) {
	ws := wstest.New(t)
	judged := commitFiles(t, ws, map[string]string{"lib": "a file"})
	judged.Files = map[string]tree.File{"lib/new": tree.NewFile([]byte("new"), tree.DefaultMode)}

	if got := output(t, ws.Repo, judged, "cat lib/new"); got != "new" {
		t.Errorf("got %q", got)
	}
}
