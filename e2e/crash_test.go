package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// bigChange is a change that creates, replaces, deletes and chmods files, in a
// project that holds the old tree.
type bigChange struct {
	project
	files    []file
	old, new string // snapshots
	digest   string
}

func newBigChange(t *testing.T, size int) bigChange {
	t.Helper()
	b := bigChange{project: newProject(t)}
	for i := range size {
		f := file{Path: fmt.Sprintf("d%d/f%03d", i/40, i)}
		if i%4 > 0 {
			b.write(f.Path, "old "+f.Path)
		}
		switch i % 4 {
		case 0:
			f.Path, f.Content = fmt.Sprintf("d%d/f%03d.new/deep/file", i/40, i), "new"
		case 1:
			f.Edits = []edit{{"old", "new"}}
		case 2:
			f.Delete, f.Base = true, sum("old "+f.Path)
		case 3:
			f.Mode = "0755"
		}
		b.files = append(b.files, f)
	}

	b.old = b.snapshot()
	b.digest = b.want(0, b.apply(b.files...)).Data.Digest
	b.new = b.snapshot()
	b.ok("change", "rollback", b.digest)
	b.is(b.old, "after a rollback")
	return b
}

func (b bigChange) is(want, when string) {
	b.t.Helper()
	if got := b.snapshot(); got != want {
		b.t.Fatalf("%s, the tree is wrong (old: %t, new: %t):\n%.1500s", when, got == b.old, got == b.new, got)
	}
}

// killAt runs the change in a process that dies at a step.
func (b bigChange) killAt(step string, env ...string) {
	b.t.Helper()
	b.want(-1, b.faulty(append(env, "BELAY_KILL_AT="+step)...).apply(b.files...))
}

func (p project) journals() []string {
	names, _ := filepath.Glob(filepath.Join(p.dir, ".git", "belay", "journal", "*")) // the pattern is valid
	return names
}

// anyCommand runs one of many commands, even one that fails: each must recover.
func (p project) anyCommand(n int) {
	commands := [][]string{
		{"whoami"},
		{"--version"},
		{"task", "ready"},
		{"--help"},
		{"schema"},
		{"task", "add"},
		{"nonsense"},
		{"mcp"},
		{"init", "--dry-run"},
	}
	_ = p.command(commands[n%len(commands)]...).Run()
}

func TestChangeKilledAtEveryStep(t *testing.T) {
	t.Parallel()
	// Of 200 files' own steps, only a soak takes all.
	for _, size := range []int{200, 8} {
		t.Run(fmt.Sprint(size, " files"), func(t *testing.T) {
			t.Parallel()
			b := newBigChange(t, size)
			before := []string{"journal", "staged", "logged:change.apply", "commit:change.apply"}
			after := []string{"committed", "sync", "close", "closed"}
			for i, f := range b.files {
				if size == 200 && !soaking() && i%67 != 0 && i != size-1 {
					continue
				}
				after = append(after, "rename:"+f.Path)
				if !f.Delete {
					before = append(before, "stage:"+f.Path)
				}
			}

			for i, step := range before {
				b.killAt(step)
				b.anyCommand(i)
				b.is(b.old, "killed at "+step)
			}

			for i, step := range after {
				b.killAt(step)
				b.anyCommand(i)
				b.is(b.new, "killed at "+step)
				if left := b.journals(); len(left) > 0 {
					t.Fatalf("killed at %s, this stays: %v", step, left)
				}
				b.ok("change", "rollback", b.digest)
			}

			b.healthy()
		})
	}
}

func TestChangeKilledAtRandomTimes(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 200)
	input := encode(change{Files: b.files})
	random := rand.New(rand.NewPCG(1, 1))
	kill := func(within time.Duration, args ...string) (acknowledged bool) {
		cmd := b.command(args...)
		cmd.Stdin = bytes.NewReader(input)
		check(t, cmd.Start())
		timer := time.AfterFunc(time.Duration(random.Int64N(int64(within))), func() { _ = cmd.Process.Kill() })
		defer timer.Stop()
		return cmd.Wait() == nil
	}

	// The window follows the machine's speed: it grows after a kill before the
	// commit point, and shrinks after a run that finished.
	window, outcomes := 100*time.Millisecond, map[string]int{}
	for round := 0; round < 20 || outcomes["old"] == 0 || outcomes["new"] == 0; round++ {
		if round == 300 {
			t.Fatalf("the kills never fell on both sides of the commit point: %v", outcomes)
		}

		acknowledged := kill(window, "change", "apply", "--input", "-")
		kill(window/2, "whoami") // recovery dies too
		recorded := b.ok("change", "status").Data.Items[0].Title
		applied := !strings.HasPrefix(recorded, "Roll back")
		switch {
		case acknowledged:
			window = window * 3 / 4
			b.is(b.new, "after an acknowledged change")
		case applied:
			outcomes["new"]++
			b.is(b.new, "with the change in the log")
		default:
			window = window * 5 / 4
			outcomes["old"]++
			b.is(b.old, "without the change in the log")
			continue
		}

		b.ok("change", "rollback", b.digest)
	}

	b.healthy()
}

func TestRollbackKilledHalfway(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 8)
	b.want(0, b.apply(b.files...))
	b.want(-1, b.faulty("BELAY_KILL_AT=rename:"+b.files[5].Path).run("change", "rollback", b.digest))
	b.ok("whoami")
	b.is(b.old, "after recovery")
}

func TestAnotherWorktreeRecovers(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 8)
	side := b.worktree("side")
	b.killAt("rename:" + b.files[5].Path)
	side.ok("task", "ready")
	b.is(b.new, "after a command in another worktree")
}

func TestJournalDoesNotOutliveItsWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, replaced := range []bool{false, true} {
		side := p.worktree(fmt.Sprint(replaced))
		side.want(-1, side.faulty("BELAY_KILL_AT=committed").apply(file{Path: "f", Content: "x"}))
		p.git("worktree", "remove", "--force", side.dir)
		if replaced {
			p.git("worktree", "add", "--detach", side.dir)
		}
		r := p.ok("change", "status")
		if r.Data.Items[0].Status != "interrupted" || replaced && side.snapshot() != "/\n" {
			t.Errorf("replaced: %t: %s", replaced, r.raw)
		}
		p.healthy()
	}
}

func TestFailedRenameIsUndone(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 8)
	failing := "BELAY_FAIL_AT=rename:" + b.files[5].Path
	b.want(1, b.faulty(failing).apply(b.files...))
	b.is(b.old, "after a failed rename")
	if status := b.ok("change", "status").Data.Items[0].Status; status != "failed" {
		t.Errorf("the change is %s", status)
	}

	// A crash in the middle of the undoing leaves a committed change, which is completed.
	b.killAt("undo:"+b.files[2].Path, failing)
	b.ok("whoami")
	b.is(b.new, "after a crash while undoing")

	// A rollback that fails leaves the change applied.
	b.want(1, b.faulty(failing).run("change", "rollback", b.digest))
	b.is(b.new, "after a failed rollback")
	b.ok("change", "rollback", b.digest)
	b.is(b.old, "after a second rollback")
	b.healthy()
}

func TestEditAfterACrashIsKept(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 8)
	edited := b.files[5].Path
	b.killAt("rename:" + b.files[2].Path)
	b.write(edited, "by hand")
	r := b.ok("change", "status")
	if r.Data.Items[0].Status != "interrupted" || len(r.Warnings) == 0 || !strings.Contains(r.Warnings[0], edited) {
		t.Errorf("the interruption is not reported: %s", r.raw)
	}
	b.is(strings.Replace(b.new, "new "+edited, "by hand", 1), "after recovery")
	b.ok("change", "rollback", b.digest)
	b.is(strings.Replace(b.old, "old "+edited, "by hand", 1), "after a rollback")
}

func TestDamagedJournalIsNeverTrusted(t *testing.T) {
	t.Parallel()
	damage := func(b bigChange, pattern string) {
		names, _ := filepath.Glob(filepath.Join(b.journals()[0], pattern))
		for _, name := range names {
			data, err := os.ReadFile(name)
			check(b.t, err)
			check(b.t, os.WriteFile(name, bytes.ReplaceAll(data, []byte("new"), []byte("BAD")), 0o644))
		}
	}

	b := newBigChange(t, 8)
	b.killAt("committed")
	damage(b, "[0-9a-f]*")
	b.ok("whoami")
	b.is(b.new, "with damaged staged files, which the pack replaces")
	b.ok("change", "rollback", b.digest)

	b.killAt("rename:" + b.files[4].Path)
	damage(b, "*")
	if r := b.ok("whoami"); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "undone") {
		t.Errorf("the failure is not reported: %s", r.raw)
	}

	b.is(b.old, "with no good copy of the new files")

	b.killAt("rename:" + b.files[4].Path)
	damage(b, "*")
	check(t, os.Remove(filepath.Join(b.journals()[0], "images.zip")))
	if r := b.ok("change", "status"); r.Data.Items[0].Status != "interrupted" || strings.Contains(b.snapshot(), "BAD") {
		t.Errorf("with no way forward or back: %s\n%s", r.raw, b.snapshot())
	}

	p := newProject(t)
	p.write("f", "old")
	p.want(-1, p.faulty("BELAY_KILL_AT=sync").apply(file{Path: "f", Edits: []edit{{"old", "new"}}}))
	check(t, os.Remove(filepath.Join(p.journals()[0], "images.zip")))
	warnings := p.faulty("BELAY_FAIL_AT=sync").ok("whoami").Warnings
	p.says(strings.Join(warnings, ""), "it wrote all its files, but could not be finished")
	p.holds("f", "new")
}

func TestChangeThatAnotherCommandSettledIsUncertain(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	flag := filepath.Join(t.TempDir(), "paused")
	_, finish := p.faulty("BELAY_PAUSE_AT=committed", "BELAY_PAUSE_FILE="+flag).
		background(applyArgs(file{Path: "f", Content: "x"})...)
	eventually(t, "the commit", func() bool { return exists(flag) })
	// Someone takes the locks for stale, so the next command takes the writer for dead.
	p.sh("find .git/belay -name '*.lock' -delete")
	p.ok("whoami")
	check(t, os.Remove(flag))
	if r := finish(); r.Error.Code != "outcome_unknown" {
		t.Errorf("the writer reports %s", r.raw)
	}

	p.holds("f", "x")
	p.healthy()
}

func TestRecoveryFollowsNoSymlink(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.want(-1, p.faulty("BELAY_KILL_AT=committed").apply(file{Path: "dir/f", Content: "x"}))
	outside := t.TempDir()
	check(t, os.Symlink(outside, filepath.Join(p.dir, "dir")))
	r := p.ok("change", "status")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || r.Data.Items[0].Status != "interrupted" {
		t.Errorf("outside are %v: %s", entries, r.raw)
	}
}

func TestKilledTaskAddIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	a, b := p.ok("task", "add", "One").Data.ID, p.ok("task", "add", "Two").Data.ID
	add := []string{"task", "add", "Dependent", "--after", a + "," + b}
	for _, step := range []string{"logged:task.add", "commit:task.add"} {
		p.want(-1, p.faulty("BELAY_KILL_AT="+step).run(add...))
	}

	if total := p.ok("record", "find").Data.Total; total != 2 {
		t.Fatalf("%d records after two kills before the commit", total)
	}

	for i := range 30 {
		cmd := p.command(add...)
		check(t, cmd.Start())
		time.Sleep(time.Duration(i) * time.Millisecond)
		_ = cmd.Process.Kill() // it may have finished
		_ = cmd.Wait()
	}

	p.ok(add...)

	for _, item := range p.ok("search", "Dependent", "--limit", "100").Data.Items {
		if after := p.ok("record", "get", item.ID).Data.After; len(after) != 2 {
			t.Errorf("task %s has the prerequisites %v", item.ID, after)
		}
	}

	p.healthy()
}

func TestKilledLockHolderBlocksNobody(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// At this step the process holds both the worktree's lock and the store's.
	resume := p.pausedAt("commit:change.apply", applyArgs(file{Path: "first", Content: "x"})...)
	waiter := make(chan reply)
	go func() { waiter <- p.apply(file{Path: "second", Content: "x"}) }()
	resume(true)
	p.want(0, <-waiter)
	if tree := p.snapshot(); strings.Contains(tree, "first") || !strings.Contains(tree, "second") {
		t.Errorf("the tree is\n%s", tree)
	}
}

func TestLeaseTakenWhileStagingStopsTheChange(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	side := p.worktree("side") // a call in the same worktree would wait for the change
	resume := p.as("red").pausedAt("staged", applyArgs(file{Path: "f", Content: "x"})...)
	side.as("blue").ok("lease", "take", "f", "--scope", "project")
	if exit := resume(false); exit != 4 || p.snapshot() != "/\n" || len(p.journals()) > 0 {
		t.Errorf("exit %d, journals %v, tree\n%s", exit, p.journals(), p.snapshot())
	}
}

func TestEditWhileStagingIsKept(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("f", "old")
	files := []file{{Path: "f", Edits: []edit{{"old", "new"}}}, {Path: "g", Content: "x"}}
	resume := p.pausedAt("staged", applyArgs(files...)...)
	p.write("f", "by hand")
	if exit := resume(false); exit != 4 || p.read("f") != "by hand" || strings.Contains(p.snapshot(), "/g") {
		t.Errorf("exit %d, tree\n%s", exit, p.snapshot())
	}
}

func TestAChangeThatWillStillLandIsNotCalledRefused(t *testing.T) {
	t.Parallel()
	b := newBigChange(t, 4)
	r := b.faulty("BELAY_FAIL_AT=rename:" + b.files[2].Path + " undo:" + b.files[0].Path).apply(b.files...)
	if r.Error.Code != "outcome_unknown" || r.Error.Retryable {
		t.Error(r.raw)
	}
	b.ok("whoami")
	b.is(b.new, "after the next command")
}
