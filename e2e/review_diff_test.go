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

func TestTaskDiffHasFilesThatGitRemoved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("src/staged.txt", "staged\n")
	p.write("elsewhere.txt", "not the task's\n")
	task := p.submitted(func() {
		p.sh("git rm -q src/old.txt elsewhere.txt")
		p.with("GIT_COMMITTER_DATE=2090-01-01T00:00:00Z").commit()
		p.sh("git mv src/staged.txt src/moved.txt")
	})

	said := p.prints("task", "diff", task)
	p.says(said, "-old\n", "rename from src/staged.txt")
	if strings.Contains(said, "elsewhere") {
		t.Errorf("it has a file from outside the task's paths:\n%s", said)
	}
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

func TestTaskDiffHidesIgnoredFilesBesideAPathThatGitRefuses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".gitignore", "*.log\n")
	p.write("src/dir/a.txt", "a\n")
	p.commit()
	task := p.ok("task", "add", "Work", "--paths", "src").Data.ID
	red := p.as("red")
	red.ok("start", task)
	red.apply(file{Path: "src/dir/b.txt", Content: "b\n"}, file{Path: "z.log", Content: "hunter2\n"})
	p.write("src/new.txt", "plain\n")
	red.ok("task", "submit", task)
	p.sh("rm -r src/dir && ln -s .. src/dir")

	said := p.prints("task", "diff", task)
	p.says(said, "z.log: It is a local", "+plain", "-a\n")
	if strings.Contains(said, "hunter2") {
		t.Errorf("it shows an ignored file:\n%s", said)
	}
}

func TestDiffsOverHTTPShowRenamesAndMaskAKeysMiddle(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const part = "MIIEowIBAAKCAQEA7bq98Zq8vK3mN7xT1bW5cY9dF2gH6jL0pR4sU8eA3kD5nB2x\n"
	key := func(middle string) string {
		body := strings.Repeat(part, 5) + middle + strings.Repeat(part, 5)
		return "-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "-----END RSA PRIVATE KEY-----\n1\n2\n3\n"
	}
	p.write("src/key.txt", key(part)+"before\n")
	p.write("src/moved.txt", "one\ntwo\nthree\n")
	task := p.submitted(func() {
		p.ok("timeline")
		p.sh("mv src/moved.txt 'src/a é.txt'; echo four >> 'src/a é.txt'")
		p.write("src/key.txt", key("A"+part[1:])+"after\n")
	})
	step := p.steps()[0].ID
	change := p.want(0, p.apply(file{Path: "my.local.txt", Content: "hunter2\n"})).Data.ID
	s := p.site()
	post := func(action string, input args) string {
		return s.gives(200, "POST /api/v1/"+action, string(encode(input)))
	}

	said := post("task.review", args{"id": task}) + post("timeline.owners", args{"path": "src/key.txt"}) +
		post("change.show", args{"digest": change})
	for _, diff := range []string{post("task.diff", args{"id": task}), post("timeline.show", args{"id": step})} {
		p.says(diff, `rename from src/moved.txt\nrename to src/a é.txt`, `three\n+four`, "@@ -14,4 +14,4 @@")
		if strings.Contains(diff, "deleted file") {
			t.Errorf("the old name is shown too: %s", diff)
		}
		said += diff
	}
	if strings.Contains(said, part[1:40]) || strings.Contains(said, "hunter2") {
		t.Errorf("a secret is served: %s", said)
	}
}

func TestTaskDiffHasTheMergeQueuesResults(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.guardedBy("echo ran $((6*2)) tests; test ! -e veto", "")
	p.worker("agent", "m", "echo good > a.txt")
	p.commit()
	task := p.ok("task", "add", "Work").Data.ID
	dispatch := func() review.Sheet {
		p.run("dispatch", "run", task, "--to", "agent")
		sheet := dataOf[review.Sheet](t, p.ok("task", "diff", task))
		if sheet.Queue == nil {
			t.Fatalf("the queue has nothing to say of the task, which is %s", sheet.Status)
		}
		return sheet
	}

	passed := dispatch()
	if q := passed.Queue; len(q.Guards) != 1 || q.Guards[0].Output != "ran 12 tests\n" || q.Outdated {
		t.Errorf("the work that passed has %+v", q)
	}
	p.sh("echo later > '" + passed.Worktree + "/a.txt'")
	p.says(p.prints("task", "diff", task), "passed in the merge queue, but not on the present files")
	p.sh("echo good > '" + passed.Worktree + "/a.txt'")

	p.write("veto", "\n")
	p.commit()
	if q := dispatch().Queue; q.Held == "" || !strings.Contains(q.Output, "ran 12 tests") || len(q.Guards) > 0 {
		t.Errorf("the work that is held has %+v", q)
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
