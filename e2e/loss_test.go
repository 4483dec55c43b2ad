package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const (
	committedText = "one\ntwo\nthree\n"
	precious      = "one\ntwo\nprecious line\nthree\n"
)

// insists runs a command, and repeats it if it is denied. It returns the denial, and what came of the run.
func (a hooked) insists(command string) (denial string, last answer) {
	last = a.runs(command)
	if last.refusal == "" {
		return "", last
	}
	return last.refusal, a.allowed(a.runs(command))
}

// step is an item of the timeline.
type step struct {
	ID, Agent, Certainty, Via string
	Files, Dropped            []string
	Lost                      []struct{ Path, Owner string }
}

func (p project) steps(filters ...string) []step {
	p.t.Helper()
	return dataOf[struct{ Items []step }](p.t, p.ok(append([]string{"timeline", "--limit=1000"}, filters...)...)).Items
}

func (p project) noLoss() {
	p.t.Helper()
	if open := p.steps("--lost"); len(open) > 0 {
		p.t.Errorf("these losses are open: %+v", open)
	}
}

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
	p.says(p.sh("belay status"), "in the stash")
	p.noLoss()
	green.insists("git stash pop")
	p.says(p.ok("why", "a.txt:1").raw, `"agent":"`+red.name()+`"`)
	p.noLoss()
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

func TestABackgroundCommandIsUnderWayUntilItsHarnessSaysSo(t *testing.T) {
	p, red, blue := twoAgents(t)
	task := p.ok("task", "add", "Mend the fence").Data.ID
	red.ok("start", task)
	red.edits("a.txt", "two\n", "two\nprecious line\n")
	launch := args{
		"tool_name":   "Bash",
		"tool_use_id": "1",
		"tool_input":  args{"command": "./watch.sh", "run_in_background": true},
	}

	blue.on("PreToolUse", launch)
	launch["tool_response"] = args{"backgroundTaskId": "job"}
	blue.on("PostToolUse", launch)
	blue.on("Stop", args{"background_tasks": []args{{"id": "job", "type": "shell", "command": "./watch.sh"}}})

	p.write("a.txt", committedText)
	p.write("b.txt", "generated\n")
	p.lossIn(red.reads("src/c.txt").context, "a.txt", "background command of "+blue.name())
	if s := p.steps("--lost")[0]; s.Certainty != "unknown" || s.Agent != blue.name() || s.Lost[0].Owner != red.name() {
		t.Errorf("the step is %+v", s)
	}
	if sealed := red.ok("finish", "--done").raw; strings.Contains(sealed, `"paths":["b.txt"]`) {
		t.Errorf("another's file was sealed: %s", sealed)
	}

	ended := blue.on("UserPromptSubmit", args{"prompt": "<task-notification>\n<task-id>job</task-id>"})
	p.lossIn(ended.context, "a.txt")
	p.write("b.txt", "by hand\n")
	if s := p.steps()[0]; s.Agent != "outside" {
		t.Errorf("after the command's end, the step is %+v", s)
	}
}

func TestEachStepSaysHowSureItsAuthorIs(t *testing.T) {
	p, red, blue := twoAgents(t)
	build := args{"command": "make"}
	for want, do := range map[string]func(){
		"sure " + red.name() + " Edit": func() { red.edits("a.txt", "o", "oo") },
		"sure green change apply": func() {
			p.as("green").apply(file{Path: "gate.txt", Content: "x"})
		},
		"likely " + red.name() + " make": func() {
			red.use("Bash", build, func() { p.write("made.txt", "x") })
		},
		"unknown outside ": func() { p.write("hand.txt", "x") },
		"sure " + blue.name() + " touch one.txt": func() {
			red.use("Bash", build, func() { blue.runs("touch one.txt") })
		},
		"sure " + red.name() + " TOKEN=[redacted]": func() { red.runs("TOKEN=hunter2 touch two.txt") },
		"unknown " + either(red, blue) + " make": func() {
			red.use("Bash", build, func() { blue.use("Bash", build, func() { p.write("whose.txt", "x") }) })
		},
	} {
		p.ok("timeline")
		do()
		s := p.steps()[0]
		if !strings.HasPrefix(fmt.Sprint(s.Certainty, " ", s.Agent, " ", s.Via), want) || len(s.Files) != 1 {
			t.Errorf("the step is %+v, want %s", s, want)
		}
	}

	got := p.steps("--author", blue.name(), "one.txt", "gate.txt")
	if len(got) != 1 || len(p.steps("--since", "2999-01-01")) > 0 {
		t.Errorf("the filters give %+v", got)
	}

	p.want(3, p.run("restore", "0123456789"))
}

func either(a, b hooked) string { return min(a.name(), b.name()) + " or " + max(a.name(), b.name()) }

func TestEveryDialectsCommandsAreSteps(t *testing.T) {
	p, red, _ := twoAgents(t)
	for harness, names := range map[string][3]string{
		"claude":   {"PreToolUse", "PostToolUse", "Bash"},
		"codex":    {"PreToolUse", "PostToolUse", "Bash"},
		"gemini":   {"BeforeTool", "AfterTool", "run_shell_command"},
		"opencode": {"tool.execute.before", "tool.execute.after", "bash"},
		"cursor":   {"preToolUse", "postToolUse", "Shell"},
		"copilot":  {"PreToolUse", "PostToolUse", "Bash"},
		"hermes":   {"pre_tool_call", "post_tool_call", "terminal"},
	} {
		send := func(event, command string) string {
			return p.hook(harness, encode(args{
				"hook_event_name": event,
				"session_id":      "s",
				"cwd":             p.dir,
				"tool_name":       names[2],
				"tool_input":      args{"command": command},
			}))
		}

		red.writes("a.txt", precious)
		send(names[0], "./wipe.sh")
		send(names[0], "./other.sh") // without ids, this one's end must not be taken for the first one's
		send(names[1], "./other.sh")
		p.write("a.txt", committedText)
		told := send(names[1], "./wipe.sh")
		if harness == "hermes" { // which takes context only before a call to its model
			told = send("pre_llm_call", "")
		}
		if s := p.steps()[0]; !strings.HasPrefix(s.Agent, harness+"-") || s.Via != "./wipe.sh" {
			t.Errorf("the step of %s is %+v", harness, s)
		}

		p.ok("restore", p.lossIn(told, "a.txt"))
	}
}

func TestAFileThatIsTooLargeIsNamedAsNotKept(t *testing.T) {
	p, _, blue := twoAgents(t)
	p.write("data.csv", "")
	check(t, os.Truncate(p.path("data.csv"), 17<<20))
	p.write("notes.txt", "by hand\n")
	p.says(p.ok("doctor").whole, "not kept", "data.csv")
	p.quiet(blue.runs("echo more >> data.csv"))
	id := p.lossIn(blue.runs(unnamed("rm data.csv notes.txt")).context, "apart from data.csv, which was not kept")
	p.says(p.ok("restore", id).raw, `"left":["data.csv"]`)
	p.holds("notes.txt", "by hand\n")
	p.says(p.want(4, p.run("restore", id, "data.csv")).Error.Message, "was not kept")
}

func TestWithoutRoomForACopy(t *testing.T) {
	t.Parallel()
	for _, full := range []string{"write:copies.db", "write:copies.db write:steps.db"} {
		p := newProject(t)
		p.write("a.txt", committedText)
		p.commit()
		p.write("a.txt", precious)
		blue := p.faulty("BELAY_FAIL_AT=" + full).session("blue")
		for range 2 {
			p.says(blue.runs("git reset --hard").refusal, "a.txt", "could not copy", "the disk is full")
		}
		call := args{"tool_name": "Bash", "tool_input": args{"command": "rm -rf cache; make"}}
		p.says(p.allowed(blue.on("PreToolUse", call)).context, "could not keep a copy", "the disk is full")

		// Once there is room, the next look makes the copy.
		green := p.session("green")
		p.ok("restore", p.lossIn(green.runs("sed -i 3d a.txt").context))
		p.holds("a.txt", precious)
	}
}

func TestAReservationEndsWhateverTheClockSays(t *testing.T) {
	p, red, blue := twoAgents(t)
	// A time namespace moves the clock that times reservations, as only a new boot otherwise does.
	if exec.Command("unshare", "--map-root-user", "--time", "true").Run() != nil {
		t.Skip("there are no time namespaces")
	}

	call := args{
		"hook_event_name": "PreToolUse",
		"session_id":      "red",
		"cwd":             p.dir,
		"tool_name":       "Write",
		"tool_input":      args{"file_path": "a.txt", "content": "x"},
	}

	p.write("../call.json", string(encode(call)))

	for _, offset := range []time.Duration{24 * time.Hour, -31 * time.Second} {
		const hook = "unshare --map-root-user --time --boottime=%d belay hook claude < ../call.json"
		p.sh(fmt.Sprintf(hook, int(offset.Seconds())))
		p.allowed(blue.edits("a.txt", "o", "oo"))
		red.reads("a.txt")
	}

	p.sh("belay hook claude < ../call.json")
	p.says(blue.edits("a.txt", "o", "oo").refusal, "being written")
}

func TestAnEventPastTheLimitsIsAnsweredAndRecorded(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("a.txt", precious)
	blue := p.session("blue")
	for _, command := range []string{
		strings.Repeat("$(", 1_000_000),
		strings.Repeat("$(", 400_000),
		strings.Repeat("x", 49<<20),
	} {
		call := args{"tool_name": "Bash", "tool_input": args{"command": command}}
		before := p.allowed(blue.on("PreToolUse", call))
		if isTooLarge := len(command) > 48<<20; isTooLarge != strings.Contains(before.context, "limit of 48 MiB") {
			t.Errorf("for %d bytes, the answer is %q", len(command), before.context)
		}
		p.write("a.txt", "")
		p.ok("restore", p.lossIn(blue.on("PostToolUse", call).context, "a.txt"))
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

// shellHook defines, for a script, hook MOMENT SESSION COMMAND.
const shellHook = `hook() { printf '{"hook_event_name": "%s", "session_id": "%s", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "%s"}}' \
	"$1" "$2" "$PWD" "$3" | belay hook claude; }
`

func TestAFullDiskLosesNoCopy(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	out := newProject(t).mounted(shellHook + `
		mkdir ../small && mount -t tmpfs -o size=4m none ../small && cd ../small && git init -q && belay init >/dev/null || exit 1
		echo copied >early.txt && belay timeline >/dev/null
		head -c 1000000 /dev/urandom >late.bin
		cat /dev/zero >.git/filler 2>/dev/null
		hook PreToolUse blue "rm late.bin"
		hook PreToolUse blue make
		rm early.txt .git/filler
		hook PostToolUse blue make
		belay restore "$(belay timeline --lost | head -c 10)" && cat early.txt`)
	inOrder(t, out, `"deny"`, "late.bin", "could not copy", "could not keep a copy", "Restored 1 file", "copied")
}

func TestARestoreInASandboxPointsToTheServer(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two", "precious")
	id := p.lossIn(blue.runs(unnamed("git checkout a.txt")).context)
	out := p.mounted(
		`mount --bind .git .git && mount -o remount,bind,ro .git && belay restore ` + id + ` --json; echo "exit $?"`,
	)
	inOrder(t, out, `"read_only"`, "MCP tool", "exit 1")
	p.holds("a.txt", committedText)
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
