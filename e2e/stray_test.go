package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAnAgentWithAWorktreeIsStoppedOnceInTheMainCheckout(t *testing.T) {
	p, red, blue := twoAgents(t)
	edit := func(a hooked, name string) answer {
		return a.use("Edit", args{"file_path": name, "old_string": "one", "new_string": "1"}, func() {})
	}

	// Its harness has moved it to a worktree.
	red.dir = p.worktree("own").dir
	p.allowed(edit(red, red.path("a.txt")))
	p.says(edit(red, p.path("a.txt")).refusal, "in your worktree it is "+red.path("a.txt"))
	p.allowed(edit(red, p.path("a.txt")))
	p.says(red.runs("echo x >> "+p.path("src/c.txt")).refusal, red.path("src/c.txt"))
	p.allowed(red.runs("cat " + p.path("b.txt") + " >> " + p.path("out.log")))

	// It has claimed a task with one, and still stands in the main checkout.
	p.allowed(edit(blue, p.path("b.txt")))
	task := p.ok("task", "add", "Count").Data.ID
	blue.ok("task", "claim", task, "--worktree")
	lanes, err := filepath.Glob(p.path(".belay/worktrees/*/b.txt"))
	check(t, err)
	p.says(edit(blue, p.path("b.txt")).refusal, "in your worktree it is "+lanes[0])
	p.says(blue.subagent("helper").runs("rm b.txt").refusal, lanes[0])
	p.allowed(edit(blue, lanes[0]))
}

func TestAFailedCommandSaysWhoseLinesItNames(t *testing.T) {
	p, red, blue := twoAgents(t)
	blue.edits("src/c.txt", "two", "2")
	build := args{"tool_name": "Bash", "tool_input": args{"command": "make"}, "tool_use_id": "build"}
	fails := func() answer {
		red.on("PreToolUse", build)
		build["error"] = "Exit code 2\nsrc/c.txt:2: not a word"
		return red.on("PostToolUseFailure", build)
	}

	p.says(fails().context, "src/c.txt, with uncommitted lines of "+blue.name(), "`belay test`")
	p.quiet(fails())
}

func TestAnAgentLeavesWithItsMCPClient(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	task := p.ok("task", "add", "Count", "--paths", "a.txt").Data.ID
	isAtWork := func(name string) bool { return strings.Contains(p.ok("who").raw, `"`+name+`"`) }

	c := p.serve("--tools", "all")
	name := c.ok("whoami", nil).Data.Name
	c.ok("start", args{"next": true})
	c.ok("start", args{"agent": "idle"})
	c.ok("lease_take", args{"agent": "holder", "paths": []string{"b.txt"}})
	if !isAtWork(name) || !isAtWork("idle") {
		t.Fatal("the client's agents are not at work")
	}

	check(t, c.Close())

	if isAtWork(name) || isAtWork("idle") {
		t.Errorf("they are still at work: %s", p.ok("who").raw)
	}
	p.as("next").ok("task", "claim", task)
	p.as("next").ok("lease", "take", "a.txt")
	p.want(fault.Leased.Exit(), p.as("next").run("lease", "take", "b.txt")) // a name outlives its connection
}

func TestADispatchedWorkerIsStoppedOnceInTheMainCheckout(t *testing.T) {
	p, _, _ := twoAgents(t)
	event := encode(args{
		"hook_event_name": "PreToolUse", "session_id": "worker", "cwd": p.dir, "tool_use_id": "write",
		"tool_name": "Write", "tool_input": args{"file_path": p.path("new.txt"), "content": "new\n"},
	})
	p.write("../event", string(event))
	p.worker("stray", "model", "cd "+p.dir+"; for try in 1 2; do belay hook claude < ../event; done > ../replies")
	p.commit()

	p.run("dispatch", "run", p.ok("task", "add", "Count").Data.ID, "--to", "stray") // it does no work

	said := p.read("../replies")
	if strings.Count(said, "in your worktree it is "+p.path(".belay/worktrees")) != 1 {
		t.Errorf("its two tries got: %s", said)
	}
}
