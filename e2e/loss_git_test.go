package e2e

import (
	"strings"
	"testing"
)

func TestGitsDiscardsOfAPersonsWorkAreDeniedOnce(t *testing.T) {
	p, _, blue := twoAgents(t)
	for command, path := range map[string]string{
		"git reset --hard":            "a.txt",
		"git checkout .":              "a.txt",
		"git checkout -f":             "a.txt",
		"git restore a.txt":           "a.txt",
		"git clean -fd":               "new/notes.txt",
		"git stash && git stash drop": "a.txt",
		"rm new/notes.txt":            "new/notes.txt",
	} {
		p.write("a.txt", precious)
		p.write("new/notes.txt", precious)
		denial, last := blue.insists(command)
		p.says(denial, path+": holds uncommitted work of a person")
		id := p.lossIn(last.context, path)
		if !strings.HasPrefix(p.sh("belay status"), "LOST: Uncommitted work of a person in "+path) {
			t.Errorf("after %s, status says %s", command, p.sh("belay status"))
		}
		p.says(p.sh("belay statusline </dev/null"), "work lost in "+path+": belay restore "+id+" · belay")
		p.ok("restore", id)
		p.holds(path, precious)
	}

	p.noLoss()
}

func TestARemovedWorktreeComesBack(t *testing.T) {
	t.Parallel()
	const lane = ".belay/worktrees/lane"
	for command, isDenied := range map[string]bool{
		"git worktree remove --force " + lane: true,
		"git worktree remove -f lane":         true,
		"git clean -ffdx":                     true,
		"rm -rf .belay/worktrees":             true,
		unnamed("rm -rf .belay/worktrees"):    false,
	} {
		t.Run(command, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			p.write(".git/info/exclude", ".belay/worktrees\n.env\n")
			p.git("worktree", "add", "--quiet", lane)
			red.dir = p.path(lane)
			red.edits("a.txt", "two\n", "two\nprecious line\n")
			red.writes("new.txt", "new\n")
			red.runs("rm b.txt")
			red.write("notes.txt", "by hand, and never looked at\n")
			red.write(".env", "A=1\n")
			before := red.snapshot()
			owner := red.name()

			denial, last := blue.insists(command)
			if (denial != "") != isDenied {
				t.Errorf("the denial is %q", denial)
			}

			p.ok("restore", p.lossIn(last.context, "a.txt", "notes.txt", owner))
			after := red.snapshot()
			if strings.ReplaceAll(after, " 100", " ") != strings.ReplaceAll(before, " 100", " ") {
				t.Errorf("the worktree was\n%s\nand is\n%s", before, after)
			}

			p.says(red.git("branch", "--show-current"), "lane")
			p.noLoss()
		})
	}
}

func TestTheStashIsNoPlaceToLoseWork(t *testing.T) {
	p, red, blue := twoAgents(t)
	blue.dir = p.worktree("side").dir
	red.edits("a.txt", "one", "red")
	p.quiet(red.runs("git stash"))
	blue.edits("b.txt", "one", "blue")
	p.quiet(blue.runs("git stash"))
	p.says(red.runs("git stash pop").refusal, "stash@{0}: was stashed by "+blue.name(), "Your own entry is stash@{1}")
	p.quiet(red.runs("git stash pop stash@{1}"))

	// A dropped entry stays in git, and comes back.
	denial, last := red.insists("git stash drop")
	p.says(denial, blue.name())
	id := p.lossIn(last.context, "b.txt", blue.name())
	p.lossIn(blue.reads("a.txt").context, "your uncommitted work in b.txt")
	p.sh("git reflog expire --expire=now --all && git gc -q --prune=now")
	p.git("cat-file", "-e", p.steps("--lost")[0].Dropped[0])
	p.ok("restore", id)
	p.holds("b.txt", "blue\ntwo\nthree\n")

	// Work that another's stash has taken is not lost, and is its owner's again when it is back.
	green := p.session("green")
	p.says(green.runs(unnamed("git stash")).context, "in the stash")
	p.says(red.reads("src/c.txt").context, green.name(), "a.txt", "git stash apply")
	p.says(p.sh("belay status"), "`git stash apply ")
	p.noLoss()
	green.insists("git stash pop")
	p.says(p.ok("why", "a.txt:1").raw, `"agent":"`+red.name()+`"`)
	p.noLoss()
}

func TestASubmoduleIsLikeAnyFolder(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.sh("git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib lib && git commit -qm Lib")
	p.sh("git init -q nested && echo draft > nested/draft.txt")
	red.ok("lease", "take", "lib")
	red.edits("lib/a.txt", "two\n", "two\nprecious line\n")
	p.says(blue.writes("lib/a.txt", "x").refusal, "lib/a.txt: is leased")
	p.says(blue.runs("git -C lib reset --hard").refusal, "lib/a.txt: is leased")
	p.quiet(blue.runs("git reset --hard"))

	inside := blue
	inside.dir = p.path("lib")
	p.ok("restore", p.lossIn(inside.runs(unnamed("git checkout a.txt")).context, "lib/a.txt", red.name()))
	p.holds("lib/a.txt", precious)
	p.ok("restore", p.lossIn(blue.runs(unnamed("rm -rf nested")).context, "nested/draft.txt"))
	p.holds("nested/draft.txt", "draft\n")
	red.ok("change", "undo", "--author", red.name())
	p.holds("lib/a.txt", committedText)
}

func TestWorkThatGitsStatusDoesNotShowComesBack(t *testing.T) {
	p, red, blue := twoAgents(t)
	wipes := func(command string, want ...string) {
		t.Helper()
		_, last := blue.insists(command)
		p.ok("restore", p.lossIn(last.context, want...))
		p.noLoss()
	}

	// Only the index has it.
	p.write("a.txt", precious)
	p.git("add", "a.txt")
	p.write("a.txt", committedText)
	wipes("git reset --hard", "a.txt")
	p.says(p.git("show", ":a.txt"), "precious line")
	p.commit()

	p.git("update-index", "--assume-unchanged", "b.txt")
	p.write("b.txt", precious)
	wipes(unnamed("git show HEAD:b.txt > b.txt"), "b.txt")
	p.holds("b.txt", precious)

	// The work is a deletion.
	red.edits("src/c.txt", "two\n", "")
	wipes(unnamed("git checkout src"), "src/c.txt", red.name())
	p.holds("src/c.txt", "one\nthree\n")

	// Its name, its bytes and its kind are unusual.
	p.write("odd/\xff\n*.bin", "\x00\x01")
	p.write("odd/empty", "")
	p.sh("ln -s ../a.txt odd/link && chmod 750 odd/empty")
	before := p.sh("ls -lR --time-style=+ odd")
	wipes(unnamed("rm -r odd"), "odd/link")
	if after := p.sh("ls -lR --time-style=+ odd"); after != before {
		t.Errorf("the folder was\n%s\nand is\n%s", before, after)
	}
}

func TestAWorktreeThatOnlyAScriptNamesIsLookedAtFirst(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"rm -rf ../side", "git -C ../side checkout -q .",
		"git worktree list --porcelain | sed -n 's/^worktree //p' | tail -n 1 | xargs git worktree remove -f",
	} {
		t.Run(script, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			red.dir = p.worktree("side").dir
			red.edits("a.txt", "two\n", "two\nprecious line\n")
			red.write("b.txt", "by hand\n")
			p.write("../tidy.sh", script+"\n")
			owner := red.name()
			p.ok("restore", p.lossIn(blue.runs("sh ../tidy.sh").context, "a.txt", "b.txt", owner))
			red.holds("a.txt", precious)
			red.holds("b.txt", "by hand\n")
		})
	}
}

func TestAStashThatGitHasCollectedComesBack(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	p.quiet(red.runs("git stash -q"))
	p.ok("restore", p.lossIn(blue.runs(unnamed("git stash clear; git gc -q --prune=now")).context, "a.txt", red.name()))
	p.holds("a.txt", precious)
}
