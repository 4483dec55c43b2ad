package e2e

import (
	"fmt"
	"strings"
	"testing"
)

const (
	committedText = "one\ntwo\nthree\n"
	precious      = "one\ntwo\nprecious line\nthree\n"
)

func TestWhateverDestroysALineIsToldAndRestored(t *testing.T) {
	t.Parallel()
	for command, isDenied := range map[string]bool{
		`perl -e 'open(F, ">", "src/c.txt"); print F "gone\n"'`: false,
		"sed -i '2,20d' src/c.txt":                              false,
		"sed -i.bak /precious/d src/c.txt":                      false,
		unnamed("echo generated > src/c.txt"):                   false,
		"make clean":                                            false,
		"find src -name '*.txt' -delete":                        false,
		"git ls-files src | xargs rm":                           false,
		"git diff | git apply -R":                               false,
		"git diff --name-only | xargs git restore":              false,
		"sort -o src/c.txt b.txt":                               false,
		"mv src ../elsewhere":                                   false,
		unnamed("git commit -qam x && git reset --hard HEAD~"):  false,
		"rm -rf src":                          true,
		"git show HEAD:src/c.txt > src/c.txt": true,
	} {
		t.Run(command, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			p.write("Makefile", "clean:\n\trm -f src/*.txt\n")
			p.commit()

			red.edits("src/c.txt", "two\n", "two\nprecious line\n")
			denial, last := blue.insists(command)
			if (denial != "") != isDenied {
				t.Errorf("the denial is %q", denial)
			}

			id := p.lossIn(last.context, "src/c.txt", red.name())
			told := p.lossIn(red.reads("b.txt").context, "your uncommitted work in src/c.txt", blue.name())
			if told != id {
				t.Errorf("the two are told of the steps %s and %s", id, told)
			}

			p.quiet(red.reads("b.txt"))
			blue.ok("restore", id)
			p.holds("src/c.txt", precious)
			p.noLoss()

			// The line is its owner's again, and a person's is guarded alike.
			p.says(p.ok("why", "src/c.txt:3").raw, `"agent":"`+red.name()+`"`)
			p.sh("git checkout -q . && git clean -fdq && rm -rf ../elsewhere")
			p.write("src/c.txt", "one\ntwo\nby hand\nthree\n"+"precious\n")
			_, last = blue.insists(command)
			p.ok("restore", p.lossIn(last.context, "src/c.txt", "a person"))
			p.holds("src/c.txt", "one\ntwo\nby hand\nthree\nprecious\n")
		})
	}
}

func TestATaskIsNotClosedOverALoss(t *testing.T) {
	p, red, blue := twoAgents(t)
	task := p.ok("task", "add", "Mend the fence", "--paths", "a.txt").Data.ID
	p.sh("git checkout -qb topic && echo topic > b.txt && git commit -qam Topic && git checkout -q main")
	p.sh("echo main > b.txt && git commit -qam Main && git checkout -q topic && ! git rebase main")
	red.ok("start", task)
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	id := p.lossIn(blue.runs("git rebase --abort").context, "a.txt")

	for _, closing := range [][]string{
		{"finish", "--done"}, {"task", "done", task}, {"task", "submit", task},
		{"record", "transition", task, "done"},
	} {
		p.says(red.want(4, red.run(closing...)).Error.Message, "a.txt", "belay restore "+id)
	}

	p.says(red.on("Stop", nil).refusal, "a.txt", "belay restore "+id)
	p.quiet(red.on("Stop", args{"stop_hook_active": true}))
	p.says(blue.want(5, blue.run("timeline", "dismiss", id)).Error.Message, red.name())

	// The loss is over once the lines are back, by any means.
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	p.noLoss()
	id = p.lossIn(blue.runs(unnamed("git checkout a.txt")).context)
	red.want(4, red.run("finish", "--done"))
	red.serve().ok("do", args{"action": "timeline.dismiss", "input": args{"id": id}})
	red.ok("finish", "--done")
}

func TestLocalFilesComeBackAndAreNeverShown(t *testing.T) {
	p, _, blue := twoAgents(t)
	const value = "marmalade"
	p.write(".gitignore", ".env\n*.local.json\nconfig/\ncerts/\n")
	p.write(".worktreeinclude", "certs/deep/*.pem\n")
	p.write(".env.example", "WORD=\n")
	p.commit()
	p.quiet(blue.runs("cp .env.example .env"))
	p.quiet(blue.runs("git worktree add -q ../new && cp .env ../new/.env"))
	p.says(blue.runs("cp .env.example .env.production").refusal, "no-env-files")

	var said string
	for path, command := range map[string]string{
		".env":             "rm .env",
		"app.local.json":   "git clean -fX app.local.json",
		"config/.env.test": unnamed("rm -r config"),
		"certs/deep/a.pem": "echo " + value + " again > certs/deep/a.pem",
	} {
		p.write(path, "WORD="+value+"\n")
		denial, last := blue.insists(command)
		id := p.lossIn(last.context, path)
		said += denial + last.context
		said += p.ok("timeline", "show", id).whole
		said += p.ok("status").whole
		said += p.ok("restore", id).whole
		p.holds(path, "WORD="+value+"\n")
	}

	blue.reads(".env")
	p.write(".env", "WORD="+value+" again\n")
	said += blue.writes(".env", "x").refusal + p.ok("denials").whole
	for _, s := range p.steps() {
		said += p.ok("timeline", "show", s.ID).whole
	}

	p.ok("export", "backup", "../backup")
	said += p.read("../backup")
	if strings.Contains(said, value) {
		t.Errorf("a local file's content is shown: %s", said)
	}
}

func TestAnEditThatIsDestroyedAsItLandsComesBack(t *testing.T) {
	t.Parallel()
	wipe := args{"tool_name": "Bash", "tool_input": args{"command": "make reset"}, "tool_use_id": "wipe"}
	for _, hasEnded := range []bool{false, true} {
		for _, command := range []string{"git checkout -q a.txt", "echo generated > a.txt", "rm a.txt"} {
			t.Run(fmt.Sprint(command, hasEnded), func(t *testing.T) {
				p, red, blue := twoAgents(t)
				blue.on("PreToolUse", wipe)
				edit := args{"file_path": p.path("a.txt"), "old_string": "two\n", "new_string": "two\nprecious line\n"}
				told := red.use("Edit", edit, func() {
					p.write("a.txt", precious)
					p.sh(command)
					if hasEnded {
						blue.on("PostToolUse", wipe)
					}
				})
				id := p.lossIn(told.context, "your uncommitted work in a.txt", blue.name())
				p.lossIn(blue.reads("b.txt").context, id, red.name())
				red.ok("restore", id)
				p.holds("a.txt", precious)
				p.says(p.ok("why", "a.txt:3").raw, `"agent":"`+red.name()+`"`)
				p.noLoss()
			})
		}
	}

	t.Run("through the gate", func(t *testing.T) {
		p, red, blue := twoAgents(t)
		blue.on("PreToolUse", wipe)
		resume := red.pausedAt("sync", applyArgs(file{Path: "new.txt", Content: precious})...)
		p.sh("rm new.txt")
		resume(false)
		red.ok("restore", p.lossIn(blue.on("PostToolUse", wipe).context, "new.txt", red.name()))
		p.holds("new.txt", precious)
	})
}

func TestAScriptsNameHidesNoLoss(t *testing.T) {
	p, red, blue := twoAgents(t)
	for _, script := range []string{"git checkout -q a.txt", "sed -i /precious/d a.txt"} {
		p.write("../fix.sh", "echo precious >> a.txt; echo more >> a.txt\n")
		p.quiet(red.runs("sh ../fix.sh"))
		p.write("../fix.sh", script)
		p.ok("timeline", "dismiss", p.lossIn(blue.runs("sh ../fix.sh").context, "a.txt", red.name()))
		p.git("checkout", "a.txt")
		red.reads("a.txt")
	}
}

func TestWhatAPersonSavesDuringTestsIsNotTheTestersToDiscard(t *testing.T) {
	p, red, _ := twoAgents(t)
	p.quiet(red.use("Bash", args{"command": "npm test"}, func() {
		p.write("a.txt", precious)
		p.write("notes.md", "by hand\n")
		p.write("junit.xml", "<passed/>\n")
	}))
	p.quiet(red.runs("rm junit.xml"))
	denial, last := red.insists("git checkout -q . && git clean -fdq")
	p.says(denial, "a.txt: holds uncommitted work of a person or "+red.name(), "notes.md")
	p.ok("restore", p.lossIn(last.context, "a.txt", "notes.md"))
	p.holds("a.txt", precious)
}

func TestIgnoredFilesThatWereWorkComeBack(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write("plan.log", "the only copy\n")
	p.quiet(red.writes("plan.log", "a plan\n"))
	replaced := p.steps()[0].ID
	p.ok("restore", p.lossIn(blue.runs(unnamed("rm plan.log")).context, red.name()))
	p.ok("restore", replaced)
	p.holds("plan.log", "the only copy\n")

	p.write("notes.txt", "by hand\n")
	p.quiet(blue.runs("echo notes.txt >> .gitignore"))
	blue.insists("git clean -fqX notes.txt")
	p.ok("restore", p.steps("notes.txt")[0].ID)
	p.holds("notes.txt", "by hand\n")
}

func TestACommandThatOnlySeemsToReadGetsItsLook(t *testing.T) {
	p, _, blue := twoAgents(t)
	elsewhere := blue
	elsewhere.dir = p.home
	for command, agent := range map[string]hooked{
		"sort --out=a.txt b.txt": blue, "sed --in-pl 3d a.txt": blue, "git grep -O'cp b.txt' precious": blue,
		`perl -e 'unlink "` + p.path("a.txt") + `"'`: elsewhere,
	} {
		p.write("a.txt", precious+command)
		_, last := agent.insists(command)
		p.ok("restore", p.lossIn(last.context+blue.reads("b.txt").context, "a.txt", "a person"))
		p.holds("a.txt", precious+command)
	}
}

func TestACopyOfALocalFileIsNotShown(t *testing.T) {
	p, _, blue := twoAgents(t)
	p.write(".git/info/exclude", ".env\n")
	p.write(".env", "WORD=marmalade\n")
	for _, command := range []string{"cp .env backup.txt", "mv .env env.old", "rm backup.txt env.old"} {
		blue.insists(command)
	}
	for _, s := range p.steps() {
		if shown := p.ok("timeline", "show", s.ID).whole; strings.Contains(shown, "marmalade") {
			t.Error(shown)
		}
	}
}
