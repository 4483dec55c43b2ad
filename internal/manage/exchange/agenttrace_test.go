package exchange

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// sharedTree is a worktree in which agents edit and a person uses git.
type sharedTree struct {
	*testing.T
	ws *workspace.Workspace
}

const tracedFile = "a ü.txt"

func newSharedTree(t *testing.T) sharedTree {
	s := sharedTree{t, wstest.New(t)}
	wstest.WriteFile(t, s.ws, tracedFile, "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\nsix\r\nseven")
	s.git("add .", "commit -m Start", "branch -M main", "tag start")
	return s
}

func (s sharedTree) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sharedTree) timeline() timeline.Timeline { return timeline.Of(s.ws.Repo, s.ws.Config) }

// git runs some commands as a person, and only then looks.
func (s sharedTree) git(commands ...string) {
	s.Helper()
	for _, command := range commands {
		wstest.Git(s, s.ws, strings.Fields(command)...)
	}
	s.must(s.timeline().Look(s.Context()))
}

// edit is an agent's edit tool or, without a name, a person's editor.
func (s sharedTree) edit(name, old, replacement string) {
	s.Helper()
	was, err := tree.At(s.ws.Repo.Root).Observe(tracedFile)
	s.must(err)
	text := strings.Replace(string(was.Data), old, strings.ReplaceAll(replacement, "\n", "\r\n"), 1)
	if name == "" {
		wstest.WriteFile(s, s.ws, tracedFile, text)
		return
	}

	call := timeline.Call{
		ID: rand.Text(), Agent: timeline.Agent{ID: name, Name: name}, Kind: timeline.Editing,
		Writes: []timeline.Write{{Path: tracedFile, Was: was.SHA256, Expected: fsx.Sum([]byte(text))}},
	}
	s.must(s.timeline().BeginWrite(s.Context(), call))
	wstest.WriteFile(s, s.ws, tracedFile, text)
	s.must(s.timeline().EndWrite(s.Context(), call.ID, true))
}

// trace exports a range, and says in a few words what each record has.
func (s sharedTree) trace(commits string) string {
	s.Helper()
	to := destination{path: filepath.Join(s.TempDir(), "trace")}
	wstest.View(s, s.ws, func(tx *store.Tx) error {
		_, err := exportTrace(s.Context(), s.ws, tx, commits, to)
		return err
	})
	data, err := os.ReadFile(to.path)
	s.must(err)

	var records []string
	for line := range strings.Lines(string(data)) {
		var r traceRecord
		s.must(json.Unmarshal([]byte(line), &r))
		var said []string
		for _, f := range r.Files {
			for _, c := range f.Conversations {
				by := c.Metadata.Belay
				words := fmt.Sprintln(c.Contributor.Type, by.Agent, by.Certainty, c.Ranges)
				said = append(said, strings.Join(strings.Fields(words), " "))
			}
		}
		records = append(records, strings.Join(said, ", "))
	}
	return strings.Join(records, " | ")
}

// twoCommits leaves the branch work with a commit of red's lines, and then one of blue's.
func (s sharedTree) twoCommits() {
	s.git("checkout -b work")
	s.edit("red", "three", "three\nred was here\n}")
	s.git("commit -am Red")
	s.edit("blue", "six", "six\nblue was here\n}")
	s.git("commit -am Blue")
}

func (s sharedTree) stagedTree() string { return strings.TrimSpace(wstest.Git(s, s.ws, "write-tree")) }

// elsewhere makes HEAD's tree a commit on start that no look saw being made, and checks it out.
func (s sharedTree) elsewhere(message string) {
	id := wstest.Git(s, s.ws, "commit-tree", "HEAD^{tree}", "-p", "start", "-m", message)
	s.git("checkout -b fetched " + id)
}

func TestWhoWroteTheLinesOfCommits(t *testing.T) {
	const squashed = "ai red sure [{4 5}], ai blue sure [{9 10}]"
	tests := map[string]struct {
		do   func(sharedTree)
		want string
	}{
		"a person commits everyone's": {func(s sharedTree) {
			s.edit("red", "two", "red\nwas here")
			s.edit("", "four", "by hand")
			s.edit("blue", "seven", "blue")
			s.git("commit -am All")
		}, "ai red sure [{2 3}], human [{5 5}], ai blue sure [{8 8}]"},
		"an amend": {func(s sharedTree) {
			s.twoCommits()
			s.edit("gold", "one", "gold")
			s.git("commit -a --amend --no-edit")
		}, "ai gold sure [{1 1}], ai blue sure [{9 10}] | ai red sure [{4 5}]"},
		"a rebase, with the old commits collected": {func(s sharedTree) {
			s.twoCommits()
			s.git("checkout main")
			s.edit("", "one", "zero\none")
			s.git("commit -am Zero")
			s.git("rebase main work")
			s.git("reflog expire --expire=now --all", "gc --prune=now")
		}, "ai blue sure [{10 11}] | ai red sure [{5 6}] | human [{1 1}]"},
		"a squash by a reset": {func(s sharedTree) {
			s.twoCommits()
			s.git("reset --soft main")
			s.git("commit -m Both")
		}, squashed},
		"a squash by a merge": {func(s sharedTree) {
			s.twoCommits()
			s.git("checkout main")
			s.git("merge --squash work")
			s.git("commit -m Both")
		}, squashed},
		"a squash on a server": {func(s sharedTree) {
			s.twoCommits()
			s.elsewhere("Both")
		}, strings.ReplaceAll(squashed, "sure", "likely")},
		"a commit that is left before any look": {func(s sharedTree) {
			s.edit("red", "two", "red")
			s.git("checkout -b work", "commit -am Red", "checkout main")
			s.git("merge work")
		}, "ai red sure [{2 2}]"},
		"the same line twice": {func(s sharedTree) {
			s.edit("red", "two", "two\nreturn nil")
			s.git("commit -am Red")
			s.edit("blue", "six", "six\nreturn nil")
			s.git("commit -am Blue")
			s.git("rebase --force-rebase --committer-date-is-author-date start")
		}, "ai blue sure [{8 8}] | ai red sure [{3 3}]"},
		"a rename with an edit": {func(s sharedTree) {
			s.edit("red", "two", "red")
			s.must(os.Rename(s.ws.Repo.Path(tracedFile), s.ws.Repo.Path("b")))
			s.git("add -A", "commit -m Move")
		}, "ai red sure [{2 2}]"},
		"a person mends an agent's line": {func(s sharedTree) {
			s.edit("red", "two", "timeout = 30")
			s.git("commit -am Red")
			s.edit("", "30", "60")
			s.git("commit -am Longer")
		}, "mixed [{2 2}] | ai red sure [{2 2}]"},
		"a person mends it before it is committed": {func(s sharedTree) {
			s.edit("red", "two", "timeout = 30\nretries = 2")
			s.edit("", "30", "60")
			s.git("commit -am Both")
		}, "mixed [{2 2}], ai red sure [{3 3}]"},
		"a squash by a rebase": {func(s sharedTree) {
			s.twoCommits()
			s.edit("gold", "one", "gold")
			s.git("commit -a --fixup HEAD^")
			s.git("-c sequence.editor=true rebase --interactive --autosquash start")
		}, "ai blue sure [{9 10}] | ai gold sure [{1 1}], ai red sure [{4 5}]"},
		"another agent squashes the branch": {func(s sharedTree) {
			s.twoCommits()
			s.git("checkout main")
			call := timeline.Call{ID: "squash", Agent: timeline.Agent{ID: "gold", Name: "gold"}, Kind: timeline.Running}
			s.must(s.timeline().Begin(s.Context(), call))
			s.git("merge --squash work", "commit -m Both")
		}, squashed},
		"many later commits": {func(s sharedTree) {
			for _, name := range strings.Fields("a b c d e f") {
				s.edit(name, "one", "one\nby "+name)
				s.git("commit -am Next")
			}
		}, "ai f sure [{2 2}] | ai e sure [{2 2}] | ai d sure [{2 2}] | ai c sure [{2 2}] | ai b sure [{2 2}] | " +
			"ai a sure [{2 2}]"},
		"a stranger's commit with one of an agent's lines": {func(s sharedTree) {
			s.git("checkout -b work")
			s.edit("red", "two", "return nil\nred was\nhere")
			s.git("commit -am Red", "checkout main")
			s.edit("", "six", "return nil")
			s.git("add .")
			id := wstest.Git(s, s.ws, "commit-tree", s.stagedTree(), "-p", "start", "-m", "Theirs")
			s.git("reset --hard")
			s.git("merge " + id)
		}, "unknown [{6 6}]"},
		"only a trailer": {func(s sharedTree) {
			s.edit("", "two", "far away")
			s.git("add .")
			id := wstest.Git(s, s.ws, "commit-tree", s.stagedTree(), "-p", "start", "-m", "Far\n\nBelay-Author: far")
			s.git("reset --hard")
			s.git("merge " + id)
		}, "ai far likely [{2 2}]"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := newSharedTree(t)
			tt.do(s)
			if got := s.trace("start.."); got != tt.want {
				t.Errorf("the trace has\n%s, want\n%s", got, tt.want)
			}
		})
	}
}

func TestAModelIsNamedOnlyIfItWasTold(t *testing.T) {
	for given, want := range map[string]string{
		"": "", "auto": "", "claude-opus-4-5": "anthropic/claude-opus-4-5", "azure/gpt-5": "azure/gpt-5",
		"homemade": "homemade", strings.Repeat("x", maxModelID+1): "",
	} {
		if got := modelID(given); got != want {
			t.Errorf("%q becomes %q, want %q", given, got, want)
		}
	}
}
