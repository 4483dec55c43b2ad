package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnAgentThatWorksAloneHearsNothing(t *testing.T) {
	p, red, _ := twoAgents(t)
	const function = "func %s() error {\n\treturn nil\n}\n"
	p.write("m.go", fmt.Sprintf(function+"\n"+function, "a", "b"))
	p.commit()
	red.on("SessionStart", nil)
	p.quiet(red.edits("m.go", "func b", fmt.Sprintf(function+"\nfunc b", "c")))
	p.quiet(red.edits("m.go", fmt.Sprintf(function, "a"), ""))
	p.quiet(red.subagent("helper").edits("a.txt", "one", "helper"))
	p.quiet(red.writes("new.txt", "new\n"))

	for _, command := range []string{
		"sed -i s/helper/red/ a.txt",
		unnamed("echo x > new.txt"),
		"git add -A",
		"echo y > new.txt",
		"git stash -u",
		"git stash pop",
		"git stash && ls && git stash pop",
		"git mv b.txt d.txt",
		"git checkout m.go",
		"git add -A && git commit -qm One",
		"echo z >> d.txt && git commit -qa --amend -m Two",
		"git reset --soft HEAD~",
		"git reset",
		"git checkout a.txt",
		"git reset --hard",
		"git clean -fd",
		"git checkout -qb topic && echo topic > a.txt && git commit -qam Topic",
		"git checkout -q main",
		"echo main > a.txt && git commit -qam Main",
		"git merge topic || true",
		"git merge --abort",
		"git rebase topic || true",
		"git rebase --abort",
		"git branch -D topic",
		"git worktree add -q ../mine && echo x > ../mine/a.txt",
		"git worktree remove --force ../mine",
		"echo x > a.txt; git stash; git stash drop",
		"rm -rf src",
	} {
		if got := red.runs(command); got != (answer{}) {
			t.Errorf("at %s, the hook says %+v", command, got)
		}
	}

	p.quiet(red.on("Stop", nil))
	p.noLoss()
	p.sh("git reflog expire --expire=now --all && git gc -q --prune=now")
	p.says(p.git("log", "--format=%s", "--glob=refs/belay/kept"), "One", "Two", "Topic")
}

func TestFormattersBuildsAndCommitsRaiseNoAlarm(t *testing.T) {
	p, red, blue := twoAgents(t)
	makes := func(a hooked, command string, files ...string) {
		t.Helper()
		p.quiet(a.use("Bash", args{"command": command}, func() {
			for i := 0; i < len(files); i += 2 {
				p.write(files[i], files[i+1])
			}
		}))
	}

	red.writes("m.js", "import unused from 'u'\nimport b from 'b'\nvar total=add(first,second,'s')\n")
	p.write("hand.py", "x=f(1,2)\n")
	makes(blue, "./tidy.sh",
		"m.js", "import b from \"b\";\nimport unused from \"u\";\n"+
			"var total = add(\n  first,\n  second,\n  \"s\",\n);\n",
		"hand.py", "x = f(1, 2)\n")
	makes(blue, "npx eslint --fix .",
		"m.js", "import b from \"b\";\nconst total = add(\n  first,\n  second,\n  \"s\",\n);\n")
	p.says(p.ok("why", "m.js:3").raw, `"agent":"`+red.name()+`"`)

	p.write("app", "\x00built by hand")

	for i, a := range []hooked{red, blue} {
		makes(a, fmt.Sprint("make -j", i),
			"app", fmt.Sprint("\x00", i),
			"gen.txt", fmt.Sprintln("made", i),
			"go.sum", fmt.Sprintln("dep", i))
		makes(a, "./generate.sh", "b.txt", fmt.Sprintln("generated", i), "__pycache__/m.pyc", fmt.Sprint("\x00", i))
	}

	p.quiet(red.runs("rm -r __pycache__"))

	// Lines that move, or that a commit takes, are not lost.
	p.quiet(blue.runs("mkdir lib && git mv src lib && mv m.js lib/m.js"))
	const commitAll = "git checkout -qb topic && git add -A && git commit -qm All && git checkout -q main"
	p.says(blue.runs(commitAll).refusal, "belay commit")
	p.quiet(blue.runs(commitAll))
	p.git("checkout", "--quiet", "topic")
	p.says(p.ok("why", "lib/m.js:3").raw, `"agent":"`+red.name()+`"`, `"kind":"step"`)
	p.says(red.runs("ls").context, "a person switched")
	p.quiet(red.runs("ls"))
	p.noLoss()
}

func TestAPersonAtTheirEditorIsNoLoss(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write("a.txt", "one\nmy first draft\nthree\n")
	p.quiet(red.runs("./script.sh || true"))
	p.write("a.txt", "one\nsomething else\nthree\n")
	p.quiet(red.use("Bash", args{"command": "go test ./..."}, func() {
		p.write("a.txt", "one\nsaved during tests\nthree\n")
	}))
	p.quiet(blue.use("Bash", args{"command": "npm run dev", "run_in_background": true}, func() {}))
	p.quiet(blue.use("Bash", args{"command": "pytest a.txt"}, func() { p.write("a.txt", "one\nand again\nthree\n") }))

	for _, line := range []string{"and again, with a server running", "quite another line"} {
		p.write("a.txt", "one\n"+line+"\nthree\n")
		p.quiet(red.runs("true; git add -n ."))
	}

	p.quiet(blue.on("Stop", args{"background_tasks": []args{}}))
	p.noLoss()

	// An agent whose lines they change is told once, and nothing more.
	red.writes("b.txt", "first\nsecond\nthird\n")
	p.write("b.txt", "first\nby hand\nthird\n")
	p.says(red.runs("ls").context, "probably a person", "b.txt")
	p.write("b.txt", "by hand\n")
	p.quiet(red.runs("ls"))
	p.noLoss()
	if status := p.sh("belay status"); strings.Contains(status, "LOST") {
		t.Error(status)
	}
}

func TestAnothersTestsMakeNoWorkLookLost(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two", "a first draft")
	p.quiet(blue.use("Bash", args{"command": "npm test"}, func() {
		p.quiet(red.runs(unnamed("sed -i s/a.first.draft/better/ a.txt; echo {} 1 > scratch.json")))
		p.quiet(red.runs("rm scratch.json"))
	}))
	p.noLoss()
}

func TestAPersonEditsTheirOwnLinesWhileCommandsRun(t *testing.T) {
	p, red, _ := twoAgents(t)
	during := func(command, content string) {
		t.Helper()
		p.quiet(red.use("Bash", args{"command": command}, func() { p.write("a.txt", content) }))
	}

	for _, command := range []string{
		"go build ./...", "npm install", "npx tsc --noEmit", "git push", "gh run watch", "curl localhost",
	} {
		p.write("a.txt", committedText+"timeout = 10\n")
		during(command, committedText+"timeout = 20\n")
	}

	during("npm test", committedText)
	p.noLoss()
}

func TestToolsThatKeepFilesInOrderRaiseNoAlarm(t *testing.T) {
	p, red, blue := twoAgents(t)
	const mark = "// Code generated by a tool. DO NOT EDIT.\n"
	p.write("go.mod", "module m\n")
	p.write("gen.go", mark)
	p.commit()

	for _, c := range []struct {
		agent                  hooked
		command, path, content string
	}{
		{red, "go get x", "go.mod", "module m\nrequire x v1 // indirect\n"},
		{blue, "go mod tidy", "go.mod", "module m\nrequire (\n\tx v1\n)\n"},
		{red, "go generate", "gen.go", mark + "var first int\n"},
		{blue, "./scripts/codegen", "gen.go", mark + "func second() {}\n"},
	} {
		p.quiet(c.agent.use("Bash", args{"command": c.command}, func() { p.write(c.path, c.content) }))
	}

	// A rename in lines that its agent has read is an edit like any other.
	red.edits("a.txt", "two", "total = oldName(items)")
	blue.reads("a.txt")
	p.quiet(blue.runs("sed -i s/oldName/newName/ a.txt"))
	p.noLoss()
}
