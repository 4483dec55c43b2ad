package e2e

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/session/review"
)

// submitted returns a task on the folder src that red has handed in, after some work that no hook saw.
func (p project) submitted(work func()) string {
	p.t.Helper()
	p.write("src/old.txt", "old\n")
	p.commit()
	task := p.ok("task", "add", "Work", "--paths", "src").Data.ID
	p.as("red").ok("task", "claim", task)
	work()
	p.as("red").ok("task", "submit", task)
	return task
}

func TestTaskDiffHasCommittedWorkInPagesOfOneDigest(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	task := p.submitted(func() {
		p.write("src/old.txt", "committed\n")
		p.with("GIT_COMMITTER_DATE=2090-01-01T00:00:00Z").commit()
		p.write("src/a.txt", strings.Repeat(strings.Repeat("a", 999)+"\n", 2200)+"the end\n")
	})

	first := dataOf[review.Sheet](t, p.ok("task", "diff", task))
	if len(first.Diffs) != 1 || !strings.HasSuffix(first.Diffs[0].Patch, "+the end\n") || first.Next != 1 {
		t.Fatalf("the first page has %d files, and goes on at %d", len(first.Diffs), first.Next)
	}
	next := []string{"task", "diff", task, "--offset", "1", "--digest", first.Digest}
	p.says(p.prints(next...), "-old\n", "+committed\n")

	p.write("src/old.txt", "later\n")
	p.want(4, p.run(next...))
	p.want(4, p.person().run("task", "attest", task, "Fine", "--digest", first.Digest))
}

func TestTaskDiffHasWorkThatHooksSaw(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("old.txt", "old\n")
	p.commit()
	task := p.ok("task", "add", "Work").Data.ID
	red := p.session("red")
	red.on("SessionStart", nil)
	red.ok("task", "claim", task)
	red.writes("tool.txt", "by a tool\n")
	red.runs("echo committed > old.txt && git commit -qam Work")
	red.runs("echo untracked > shell.txt")
	red.ok("task", "submit", task)

	p.says(p.prints("task", "diff", task), "+by a tool", "-old", "+committed", "+untracked")
}

func TestTaskDiffLeaksNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const local, token = "PASSWORD=hunter2\n", "ghp_" + "Zq8vK3mN7xT1bW5cY9dF2gH6jL0pR4sU8eA3"
	task := p.submitted(func() {
		p.write("src/.env", local)
		p.write("src/client.go", "token := \""+token+"\"\n")
	})

	whole := p.prints("task", "diff", task)
	p.says(whole, "src/.env: It is a local", "+token := \"[redacted")

	seen := []args{{"path": "src/old.txt", "sha256": fsx.Sum([]byte(local)), "mode": "100644"}}
	since := dataOf[review.Sheet](t, p.want(0, p.call(args{"id": task, "seen": seen}, "task", "diff")))
	if said := whole + since.Diffs[0].Patch; strings.Contains(said, "hunter2") || strings.Contains(said, token) {
		t.Errorf("it shows a secret:\n%s", said)
	}
}

func TestCommentsOnLinesReachADispatchedWorker(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.worker("agent", "m", `cat "$BELAY_BRIEF" > "$HOME/brief"; echo new > src/old.txt`)
	task := p.submitted(func() { p.write("src/old.txt", "new\n") })
	verdict := func(path string) reply {
		comments := []args{{"path": path, "line": 1, "body": strings.Repeat("Say why. ", 100) + "Thanks"}}
		return p.as("blue").call(args{"id": task, "verdict": "request_changes", "comments": comments}, "task", "review")
	}

	p.want(2, verdict("src/other.txt"))
	p.want(0, verdict("src/old.txt"))
	p.commit()
	p.run("dispatch", "run", task, "--to", "agent")
	p.says(p.sh(`cat "$HOME/brief"`), "src/old.txt:1: Say why.", "Thanks")
}
