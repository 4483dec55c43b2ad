package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestHookDeniesLeasedPaths(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.ok("task", "add", "Mend the fence", "--paths", "a.txt,src")
	red.ok("start", "--next")
	check(t, os.Symlink("a.txt", p.path("link")))
	p.says(blue.edits("a.txt", "one", "1").refusal,
		"a.txt: is leased by "+red.name(), "Mend the fence", "until", "Work on other files")
	p.says(blue.writes("src/new/d.txt", "x").refusal, "src/new/d.txt: is leased")
	p.says(blue.writes("link", "x").refusal, "a.txt: is leased")

	for _, command := range []string{
		"echo x >> a.txt", "cd src && sed -i s/a/b/ *.txt", "rm -rf src", "mv a.txt z", "cp b.txt src/",
		"bash -lc 'ls | tee a.txt'",
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: free\n+x\n*** Update File: b.txt\n*** Move to: src/b\n@@\n-one\n+1\n*** End Patch\nEOF",
	} {
		p.says(blue.runs(command).refusal, "is leased")
	}

	p.quiet(blue.runs("cat a.txt > copy; grep one a.txt 2>/dev/null"))
	p.quiet(red.edits("a.txt", "one", "1"))
	p.quiet(red.subagent("helper").edits("a.txt", "two", "2"))
	p.holds("a.txt", "1\n2\nthree\n")
}

func TestHookShowsUnseenWorkOnce(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.reads("a.txt")
	p.allowed(blue.edits("a.txt", "two", "blue"))
	p.allowed(red.edits("a.txt", "one", "red")) // which shows it nothing
	p.says(red.writes("a.txt", "all red\n").refusal, "was changed by "+blue.name(), "+blue")
	p.allowed(red.writes("a.txt", "all red\n"))

	// Never having read a file is no excuse, and deleting is replacing.
	p.allowed(blue.runs(unseen("echo made > new.txt")))
	p.says(red.runs("rm new.txt").refusal, "was changed by "+blue.name(), "+made")
	p.as("green").want(0, p.as("green").apply(file{Path: "b.txt", Edits: []edit{{"two", "green"}}}))
	p.says(red.runs("echo x > b.txt").refusal, "was changed by green", "+green")

	// The gate and the hooks share what an agent has seen.
	p.allowed(blue.runs("cat a.txt"))
	blue.want(0, blue.apply(file{Path: "a.txt", Content: "gate\n"}))
	p.allowed(blue.writes("a.txt", "native\n"))
	p.says(red.want(4, red.apply(file{Path: "a.txt", Content: "red again\n"})).Error.Message, blue.name())
}

func TestHookCountsOnlyReadsThatShowTheChange(t *testing.T) {
	p, red, _ := twoAgents(t)
	for command, shows := range map[string]bool{
		"cat a.txt":                    true,
		"nl -ba a.txt | sed -n '2,9p'": true,
		"tail -n 2 a.txt":              true,
		"head -1 a.txt":                false,
		"cat a.txt | wc -l":            false,
		"cat a.txt > /dev/null":        false,
		"grep one a.txt":               false,
	} {
		p.allowed(red.writes("a.txt", "one\ntwo\nthree\n"))
		p.write("a.txt", "one\nby hand\nthree\n")
		red.runs(command)
		if refusal := red.writes("a.txt", "one\ntwo\nthree\n").refusal; (refusal == "") != shows {
			t.Errorf("after %s: %q", command, refusal)
		}
	}

	// Nor does a read show what was written while it ran.
	red.use("Read", args{"file_path": p.path("b.txt")}, func() { p.write("b.txt", "later\n") })
	p.says(red.writes("b.txt", "x").refusal, "by a person or a program", "+later")
}

func TestHookNeverBlocksAnAgentThatWorksAlone(t *testing.T) {
	p, red, _ := twoAgents(t)
	red.on("SessionStart", nil)
	red.ok("lease", "take", ".")
	p.quiet(red.writes("a.txt", "never read, but git has it\n"))
	p.quiet(red.writes("m.js", "import b from 'b'\nimport a from 'a'\nf(x=>x,'s')\n"))
	p.write("m.js", "import a from \"a\";\nimport b from \"b\";\n\nf((x) => x, \"s\");\n") // on save
	p.quiet(red.runs("ls"))
	p.quiet(red.writes("m.js", "second\n"))
	p.quiet(red.runs(unseen("echo its own fixer > m.js; echo x > gen.txt; echo x > out.log")))
	p.quiet(red.writes("m.js", "third\n"))
	p.quiet(red.runs("rm gen.txt; echo y > out.log"))
	p.write("m.js", "by hand\n")
	p.quiet(red.reads("m.js"))
	p.quiet(red.writes("m.js", "fourth\n"))
	p.quiet(red.runs("git checkout a.txt"))
	p.quiet(red.writes("a.txt", "again\n"))
	p.quiet(red.runs("git stash --include-untracked"))
	p.quiet(red.runs("git stash pop"))
	p.quiet(red.writes("a.txt", "popped\n"))
	p.quiet(red.runs(unseen("echo more >> a.txt") + " && git commit -qam Work"))
	p.quiet(red.writes("a.txt", "committed\n"))
	p.quiet(red.use("Bash", args{"command": "make fmt"}, func() { p.write("a.txt", "any formatter's work\n") }))
	p.quiet(red.writes("a.txt", "formatted\n"))

	// Its own command does not make it know an earlier edit by hand.
	red.writes("b.txt", "mine\n")
	p.write("b.txt", "mine\nby hand\n")
	red.runs(unseen("echo footer >> b.txt"))
	p.says(red.writes("b.txt", "x").refusal, "+by hand")
}

func TestHookTakesNothingUnshownForSeen(t *testing.T) {
	p, red, blue := twoAgents(t)
	build := args{"command": "make test"}
	red.reads("a.txt")
	red.use("Bash", build, func() {
		p.write("a.txt", "saved meanwhile\n")
		p.write("notes.txt", "by hand\n")
	})
	p.says(red.writes("a.txt", "x").refusal, "+saved meanwhile")
	p.says(red.writes("notes.txt", "x").refusal, "+by hand")

	red.writes("local.log", "a=1\n")
	p.write("local.log", "a=2\n")
	p.says(red.writes("local.log", "b=1\n").refusal, "+a=2")

	blue.writes("long.txt", strings.Repeat("a line\n", 3000))

	for range 2 {
		p.says(red.writes("long.txt", "x").refusal, "read the whole file first")
	}

	p.allowed(red.runs("mv long.txt old.txt"))
	p.says(red.runs("rm old.txt").refusal, "old.txt: was changed")

	red.use("Bash", build, func() { blue.runs(unnamed("echo blue >> b.txt")) })
	p.says(red.runs("git checkout b.txt").refusal, "b.txt: holds uncommitted work of", blue.name())
}

// An import that nobody is known to have added passes for a formatter's, so an agent's must always be known.
func TestHookNeverTakesAnAgentsImportForFormatting(t *testing.T) {
	t.Parallel()
	const source = "import os\n"
	addition := file{Path: "m.py", Edits: []edit{{source, source + "import sys\n"}}}
	t.Run("read between its commit and its rename", func(t *testing.T) {
		p, red, _ := twoAgents(t)
		p.write("m.py", source)
		read := args{"tool_name": "Read", "tool_input": args{"file_path": p.path("m.py")}, "tool_use_id": "1"}
		flag := p.path("../paused")

		red.on("PreToolUse", read)
		slow, noted := red, make(chan answer, 1)
		slow.project = red.faulty("BELAY_PAUSE_AT=hook", "BELAY_PAUSE_FILE="+flag)
		go func() { noted <- slow.on("PostToolUse", read) }()
		eventually(t, "the hook's pause", func() bool { return exists(flag) })
		rename := p.as("green").pausedAt("committed", applyArgs(addition)...)
		check(t, os.Remove(flag))
		p.quiet(<-noted)
		rename(false)
		p.says(red.writes("m.py", source+"x = 1\n").refusal, "was changed by green", "+import sys")
	})
	t.Run("followed by many changes elsewhere", func(t *testing.T) {
		p, red, _ := twoAgents(t)
		p.write("m.py", source)
		p.commit()
		red.reads("m.py")
		p.want(0, p.as("green").apply(addition))
		side := p.worktree("side").as("far")
		for i := range 20 {
			side.want(0, side.apply(file{Path: "m.py", Edits: []edit{{source, fmt.Sprintln(source+"x =", i)}}}))
		}

		p.says(red.writes("m.py", source+"x = 1\n").refusal, "was changed by green", "+import sys")
	})
}

func TestHookFollowsAMoveThatEndsInADeletion(t *testing.T) {
	p, red, blue := twoAgents(t)
	for i, command := range []string{
		"mv d/x y && rm y", "mv d/x y && echo new > y", "mv d/x y; mv y ../z; rm ../z", "mv d/x y; mv a.txt y",
		"mv d e && rm -r e", "mv d e && rm e/x", "mv d/x src && rm -r src",
	} {
		p.allowed(blue.writes("d/x", fmt.Sprintln("blue", i)))
		p.says(red.runs(command).refusal, "d/x: was changed by "+blue.name())
	}
	p.allowed(blue.writes("d/x", "kept\n"))
	p.allowed(red.runs("rm -f y; mv d/x y; mv y z; echo new > y; echo more >> z"))
	p.holds("z", "kept\nmore\n")
}

func TestHookKeepsGitFromDiscardingOthersWork(t *testing.T) {
	p, red, blue := twoAgents(t)
	blue.edits("src/c.txt", "one", "blue")
	blue.writes("new.txt", "blue")
	red.edits("src/c.txt", "two", "red")
	red.edits("a.txt", "one", "red")

	for command, lost := range map[string]string{
		"git reset --hard HEAD":        "src/c.txt",
		"git checkout .":               "src/c.txt",
		"git checkout HEAD -- '*.txt'": "src/c.txt",
		"git -C src restore .":         "src/c.txt",
		"git stash":                    "src/c.txt",
		"git clean -fd":                "new.txt",
		"git stash push -u new.txt":    "new.txt",
	} {
		p.says(red.runs(command).refusal, lost+": holds uncommitted work of "+blue.name())
	}

	for _, command := range []string{
		"git stash list", "git clean -n", "git restore --staged .", "git checkout -qb topic", "git checkout a.txt",
		"cd src && git clean -f",
	} {
		p.allowed(red.runs(command))
	}

	blue.on("SessionEnd", nil)
	p.says(red.runs("git clean -f").refusal, "Its author has left")
	p.allowed(red.runs("git clean -f"))
	p.commit()
	red.edits("src/c.txt", "three", "red")
	p.allowed(red.runs("git reset --hard"))
}

func TestHookAppliesPerFileChecksAtOnceAndSetChecksAtStop(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write("broken.json", "{,,")
	p.configure(`
[[check]]
kind = "path_deny"
paths = ["vendor"]
[[check]]
kind = "parses"
[[check]]
id = "needs-b"
kind = "companion"
when = "a.txt"
expect = "b.txt"
[[check]]
kind = "guard"
command = ["false"]
`)
	p.commit()
	key := "ghp_" + strings.Repeat("aB3x", 9)
	for name, a := range map[string]answer{
		"path_deny":    red.writes("vendor/x", "x"),
		"no-env-files": red.runs("echo A=1 > .env"),
		"parses":       red.writes("x.json", "{"),
		"no-secrets":   red.edits("a.txt", "one", key),
		"credential":   red.runs("cat >> a.txt <<EOF\n" + key + "\nEOF"),
	} {
		p.says(a.refusal, name)
		if strings.Contains(a.refusal, key) {
			t.Errorf("the refusal repeats the key: %s", a.refusal)
		}
	}

	p.allowed(red.edits("broken.json", ",,", ","))
	p.allowed(red.writes("broken.json", "{}"))

	p.allowed(red.edits("a.txt", "one", "1"))
	p.quiet(blue.on("Stop", nil))
	p.says(red.on("Stop", nil).refusal, "a.txt", "needs-b")
	p.quiet(red.on("Stop", args{"stop_hook_active": true}))
	red.edits("a.txt", "two", "2")
	p.says(red.on("Stop", nil).refusal, "needs-b")
	red.edits("a.txt", "three", "3")
	red.runs(unseen("echo x >> b.txt"))
	p.quiet(red.on("Stop", nil))
}
