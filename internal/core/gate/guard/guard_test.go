package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
)

func shell(script string) config.Check {
	return config.Check{Kind: config.Guard, Command: []string{"sh", "-c", script}}
}

// commitFiles commits some files, and returns the tree of that commit.
func commitFiles(t *testing.T, ws *workspace.Workspace, files map[string]string) Tree {
	t.Helper()
	for path, text := range files {
		wstest.WriteFile(t, ws, path, text)
	}
	wstest.Git(t, ws, "add", "--all")
	wstest.Git(t, ws, "commit", "--quiet", "--message=Files")
	return Tree{Commit: strings.TrimSpace(wstest.Git(t, ws, "rev-parse", "HEAD"))}
}

func runGuards(t *testing.T, repo git.Repo, judged Tree, guards ...config.Check) check.Verdict {
	t.Helper()
	verdict, err := Run(t.Context(), repo, judged, guards, nil)
	must(t, err)
	return verdict
}

// output runs a script that must pass.
func output(t *testing.T, repo git.Repo, judged Tree, script string, needs ...string) string {
	t.Helper()
	g := shell(script)
	g.Needs = needs
	verdict := runGuards(t, repo, judged, g)
	if len(verdict.Passed) != 1 {
		t.Fatalf("%+v", verdict.Findings)
	}
	return verdict.Passed[0].Output
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachGuardFindsTheTreeAsItWouldBe(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, ".gitignore", "ignored\nneeded\n")
	for _, path := range []string{"edited", "deleted", "ignored", "needed"} {
		wstest.WriteFile(t, ws, path, "old")
	}
	t.Setenv("PRIVATE", "x")
	t.Setenv("ASKED", "y")

	judged := commitFiles(t, ws, nil)
	judged.Files = map[string]tree.File{"edited": tree.NewFile([]byte("new"), tree.DefaultMode), "deleted": {}}
	second := shell(`echo $(ls) "$(cat edited) [$PRIVATE] [$ASKED] [$SET]"`)
	second.Needs = []string{"needed"}
	second.Env = []string{"ASKED", "SET=z"}
	verdict := runGuards(t, ws.Repo, judged, shell("echo spoilt > edited"), second)

	const want = "edited needed new [] [y] [z]\n"
	if len(verdict.Passed) != 2 || verdict.Passed[1].Output != want {
		t.Fatalf("got %+v, want two passes and the output %q", verdict, want)
	}
	if kept, _ := Output(ws.Repo, verdict.Passed[1].OutputSHA256); kept != want {
		t.Errorf("the kept output is %q, want %q", kept, want)
	}
	if data, err := os.ReadFile(ws.Repo.Path("edited")); string(data) != "old" {
		t.Errorf("the user's file holds %q, %v", data, err)
	}
}

func TestAFailureSaysWhy(t *testing.T) {
	repo := wstest.New(t).Repo
	slow := config.Check{Kind: config.Guard, Command: []string{"sleep", "9"}, Timeout: 20 * time.Millisecond}
	cases := map[string]config.Check{
		`sh -c "exit 3" failed with exit 3`:        shell("exit 3"),
		`sleep 9 was stopped at its limit of 20ms`: slow,
	}
	for want, guard := range cases {
		verdict := runGuards(t, repo, Tree{}, guard)

		if len(verdict.Findings) != 1 || verdict.Findings[0].Message != want {
			t.Errorf("got %+v, want the finding %q", verdict, want)
		}
	}
}

func TestATrackedFolderMayHaveBecomeASymlink(t *testing.T) {
	ws := wstest.New(t)
	judged := commitFiles(t, ws, map[string]string{"dir/file": "text"})
	elsewhere := filepath.Join(t.TempDir(), "dir")
	if err := os.Rename(ws.Repo.Path("dir"), elsewhere); err != nil {
		t.Fatal(err)
	}
	judged.Files = map[string]tree.File{"dir": tree.NewFile([]byte(elsewhere), git.Symlink)}

	verdict := runGuards(t, ws.Repo, judged, shell("test -L dir && cat dir/file"))

	if len(verdict.Passed) != 1 || verdict.Passed[0].Output != "text" {
		t.Errorf("got %+v, want a pass that read the file", verdict)
	}
}

func TestLinkTarget(t *testing.T) {
	cases := map[string]string{
		"file":          "file",
		"/repo/other":   "../other",
		"../../sibling": "/sibling",
		"/opt/tool":     "/opt/tool",
	}
	for target, want := range cases {
		if got := linkTarget("/repo", "dir/link", target); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestTrustCoversOneProgramInOneClone(t *testing.T) {
	repo := wstest.New(t).Repo
	guard := shell("true")
	if err := Trust(repo, guard.Program()); err != nil {
		t.Fatal(err)
	}

	withEnv := shell("true")
	withEnv.Env = []string{"TOKEN"}
	if !Trusted(repo, guard.Program()) {
		t.Error("the approved command is not trusted")
	}
	if got := Untrusted(repo, []config.Check{shell("false"), withEnv}); len(got) != 2 {
		t.Errorf("got %+v, want findings on another command and on other variables", got)
	}
	if Trusted(git.Repo{CommonDir: t.TempDir()}, guard.Program()) {
		t.Error("it is trusted in another clone")
	}

	if err := Revoke(repo); err != nil {
		t.Fatal(err)
	}
	if Trusted(repo, guard.Program()) {
		t.Error("it is trusted after Revoke")
	}
}
