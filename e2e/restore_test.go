package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// numbered returns a file of so many lines.
func numbered(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintln(&b, "line", i+1)
	}
	return b.String()
}

func TestRestoreKeepsLaterEditsOrWritesNothing(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write("long.txt", numbered(20))
	p.commit()
	red.edits("long.txt", "line 3\n", "line 3\nprecious\n")
	red.edits("a.txt", "two", "precious")
	id := p.lossIn(blue.runs(unnamed("git checkout long.txt a.txt; echo its own > own.txt")).context)
	p.says(p.ok("timeline", "show", id).whole, `-precious`, `+its own`)
	blue.edits("long.txt", "line 18", "later")
	blue.edits("a.txt", "two", "later")

	before := p.snapshot()
	p.says(p.want(4, p.run("restore", id)).Error.Message, "a.txt", "same lines")
	p.ok("restore", id, "--to", "../old")
	p.ok("restore", id, "long.txt", "--dry-run")
	if p.snapshot() != before {
		t.Error("the worktree was written")
	}

	p.holds("../old/a.txt", "one\nprecious\nthree\n")
	p.write("../old/a.txt", "mine")
	p.want(4, p.run("restore", id, "--to", "../old"))

	input := args{"id": id, "paths": []string{"long.txt"}}
	restored := red.serve().ok("do", args{"action": "restore", "input": input})
	made := dataOf[struct{ Step string }](t, restored).Step
	p.says(p.read("long.txt"), "line 3\nprecious\n", "later")
	p.holds("own.txt", "its own\n")
	if open := p.steps("--lost"); len(open) != 1 || len(open[0].Lost) != 1 {
		t.Errorf("these losses are open: %+v", open)
	}

	p.ok("restore", made)
	p.holds("long.txt", strings.Replace(numbered(20), "line 18", "later", 1))
}

func TestAKilledRestoreIsCompletedByARepeat(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.writes("a.txt", precious)
	red.writes("b.txt", precious)
	id := p.lossIn(blue.runs(unnamed("git checkout .")).context)
	p.want(-1, p.faulty("BELAY_KILL_AT=restore:b.txt").run("restore", id))
	p.holds("b.txt", committedText)
	p.ok("restore", id)
	p.holds("a.txt", precious)
	p.holds("b.txt", precious)
	p.noLoss()
}

func TestUndoLeavesEveryoneElsesLines(t *testing.T) {
	p, red, blue := twoAgents(t)
	task := p.ok("task", "add", "Mend the fence").Data.ID
	red.edits("b.txt", "one", "before the task")
	red.ok("start", task)
	red.edits("a.txt", "one\n", "red\nred too\n")
	blue.edits("a.txt", "red\n", "red\nblue\n")
	red.runs("sed -i /three/d a.txt")
	red.want(0, red.apply(file{Path: "a.txt", Edits: []edit{{"two", "gate"}}}))
	p.write("a.txt", p.read("a.txt")+"by hand\n")
	red.writes("new/red.txt", "red\n")
	red.use("Bash", args{"command": "make test"}, func() { p.write("src/c.txt", "saved meanwhile\n") })
	red.ok("finish", "--done")

	out := p.ok("change", "undo", "--task", task)
	p.holds("a.txt", "one\nblue\ntwo\nthree\nby hand\n")
	p.holds("b.txt", "before the task\ntwo\nthree\n")
	p.holds("src/c.txt", "saved meanwhile\n")
	p.says(out.whole, `"files":["src/c.txt"]`, "--likely")
	if exists(p.path("new")) {
		t.Error("the folder stays")
	}

	p.ok("change", "rollback", out.Data.Digest)
	p.holds("a.txt", "red\nblue\nred too\ngate\nby hand\n")

	p.ok("change", "undo", "--author", red.name(), "--likely")
	p.holds("a.txt", "one\nblue\ntwo\nthree\nby hand\n")
	p.holds("b.txt", committedText)
	p.holds("src/c.txt", committedText)
	p.want(4, p.run("change", "undo", "--author", red.name(), "--likely"))
	p.noLoss()
}

func TestCopiesKeepToTheirBudgetAndLostWorkGoesLast(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.configure("[timeline]\nbudget_mib = 2\n")
	p.commit()
	red.writes("a.txt", precious)
	id := p.lossIn(blue.runs(unnamed("git checkout a.txt")).context)
	noise := make([]byte, 400<<10)
	for i := range byte(20) {
		_, _ = rand.NewChaCha8([32]byte{i}).Read(noise) // it cannot fail
		p.write("noise.bin", string(noise))
		p.ok("timeline")
	}

	info, err := os.Stat(p.path(".git/belay/timeline/copies.db"))
	check(t, err)
	folder, err := os.Stat(p.path(".git/belay/timeline"))
	check(t, err)
	if info.Size() > 4<<20 || folder.Mode().Perm() != 0o700 {
		t.Errorf("the copies take %d bytes, in a folder with the mode %o", info.Size(), folder.Mode().Perm())
	}

	steps := p.steps("noise.bin")
	p.ok("restore", steps[0].ID, "--to", "../recent")
	p.says(p.want(4, p.run("restore", steps[15].ID, "--to", "../old")).Error.Message, "pruned")
	p.ok("change", "prune", "--older-than", "1ms")
	p.ok("restore", id)
	p.holds("a.txt", precious)
}

func TestPurgeReachesTheCopies(t *testing.T) {
	p, red, _ := twoAgents(t)
	const secret = "swordfishtrombone"
	red.runs("echo " + secret + " > a.txt")
	red.runs("echo clean > a.txt")
	last := p.steps()[0].ID
	p.says(p.ok("timeline", "show", last).whole, secret)
	p.says(p.call(args{"text": secret}, "purge").raw, `"copies":1`)
	p.want(4, p.run("restore", last))
	if said := p.ok("timeline").whole + p.read(".git/belay/timeline/steps.db"); strings.Contains(said, secret) {
		t.Error("the secret is still in a step")
	}
}

func TestADamagedTimelineBeginsAnew(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.writes("a.txt", precious)
	p.write(".git/belay/timeline/steps.db", strings.Repeat("junk", 10_000))
	p.ok("restore", p.lossIn(blue.runs(unnamed("git checkout a.txt")).context))
	p.holds("a.txt", precious)
	p.says(p.want(5, p.run("doctor", "--strict")).Error.Message, "steps.db.damaged")

	p.sh("truncate -s 5000 .git/belay/timeline/steps.db")
	p.ok("status")
}

// Hooks give up after some seconds, so the load must be this test's own, and not that of other tests.
func TestSystemNoCallGoesUncheckedUnderLoad(t *testing.T) {
	needsSystem(t)
	p, red, blue := twoAgentsAlone(t)
	const files, agents = 2000, 32
	for i := range files {
		p.write(fmt.Sprintf("many/%d.js", i), fmt.Sprintf("f(%d,'x')\n", i))
	}

	p.commit()
	red.ok("lease", "take", "a.txt")
	race(agents+1, func(i int) {
		if i == agents {
			p.quiet(blue.runs(`: prettier; sed -i "s/,/, /" many/*.js`))
			return
		}
		a := p.session(fmt.Sprint("agent-", i))
		own := fmt.Sprintf("own/%d.txt", i)
		p.says(a.writes("a.txt", "x").refusal, "is leased")
		p.quiet(a.writes(own, "first\n"))
		p.quiet(a.runs("echo second >> " + own))
	})
	for _, s := range p.steps("own") {
		if s.Certainty != "sure" || len(s.Files) != 1 {
			t.Errorf("a step is %+v", s)
		}
	}

	if got := len(p.steps("own")); got < 2*agents {
		t.Errorf("%d steps of %d agents", got, agents)
	}
}

func TestARestoreTellsThoseWhoseLinesItTakes(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	red.ok("restore", p.lossIn(blue.runs("sed -i -e /precious/d -e '$a feature' a.txt").context))
	p.says(blue.reads("b.txt").context, red.name()+" took back lines of yours in a.txt")

	p.write("notes.txt", "by hand\n")
	red.ok("restore", p.steps()[0].ID)
	p.says(p.sh("belay status"), "LOST: Uncommitted work of a person in notes.txt")
}

func TestRestorePutsAFolderBackWhereAFileIsNow(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.writes("d/x.txt", precious)
	p.ok("restore", p.lossIn(blue.runs(unnamed("rm -r d; echo file > d")).context))
	p.holds("d/x.txt", precious)
}

func TestUndoFollowsARename(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	blue.insists("git mv a.txt z.txt")
	p.ok("change", "undo", "--author", red.name())
	p.holds("z.txt", committedText)
}
