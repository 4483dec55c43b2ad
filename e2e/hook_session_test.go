package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestHookDeliversNotesAndMailOnce(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.says(red.on("SessionStart", nil).context, "You are "+red.name())
	p.ok("remember", "--kind", "trap", "It swings inwards", "--paths", "src")
	p.ok("remember", "--kind", "constraint", "Keep it short", "--paths", "*.txt")
	p.ok("remember", "A mere fact", "--paths", "b.txt")
	p.says(red.reads("src/c.txt").context, "It swings inwards")
	p.quiet(red.edits("src/c.txt", "one", "1"))
	p.says(red.edits("a.txt", "one", "1").context, "Keep it short")
	p.quiet(red.reads("b.txt"))
	p.says(red.on("SessionStart", args{"source": "compact"}).context, "It swings inwards")
	p.says(red.reads("src/c.txt").context, "on src", "in your brief")

	id := blue.ok("mail", "send", red.name(), "May I have\n# a.txt?").Data.ID
	p.says(red.runs("true").context, "from "+blue.name(), "May I have # a.txt?")
	p.quiet(red.runs("true"))
	blue.want(4, blue.run("mail", "ack", id))
	p.says(red.ok("mail", "inbox").raw, id)
	red.ok("mail", "ack", id)
	if red.ok("mail", "inbox").Data.Total != 0 {
		t.Error("the message is still in the inbox")
	}

	p.says(blue.want(3, blue.run("mail", "send", red.name()+"x", "Hello")).Error.Message, "did you mean "+red.name())
}

func TestHooksDoNotRepeatWhatAToolHasSaid(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.reads("b.txt")
	blue.reads("b.txt")
	p.ok("task", "add", "Mend the gate", "--paths", "src")
	p.ok("remember", "--kind", "trap", "It swings inwards", "--paths", "src")

	p.says(red.serve().ok("start", args{"next": true}).raw, "It swings inwards")
	said := red.reads("src/c.txt").context
	if !strings.Contains(said, "in your brief") || strings.Contains(said, "swings") {
		t.Errorf("the hook said %q", said)
	}

	// A command's output may not have reached the model.
	p.says(blue.ok("context", "src").raw, "It swings inwards")
	p.says(blue.reads("src/c.txt").context, "It swings inwards")
}

func TestHookRenewsAndThenReleases(t *testing.T) {
	p, red, blue := twoAgents(t)
	task := p.ok("task", "add", "Mend the fence", "--paths", "a.txt").Data.ID
	red.ok("start", "--next")
	red.ok("lease", "take", "a.txt", "--ttl", "50s")
	taken := p.ok("lease", "list").Data.Items[0].ExpiresAt
	red.edits("a.txt", "one", "1")
	if !p.ok("lease", "list").Data.Items[0].ExpiresAt.After(taken) {
		t.Error("the edit did not renew the lease")
	}

	p.says(p.ok("status").raw, red.name(), "Mend the fence", `"leases":["a.txt"],"edited":["a.txt"]`)
	p.says(p.sh(`echo '{"session_id":"red"}' | belay statusline`), "belay "+red.name()+" · Mend the fence · 1 lease")
	blue.on("SessionStart", nil)

	for range 2 {
		red.on("SessionEnd", nil)
		blue.on("SessionEnd", nil)
	}

	leases := p.ok("lease", "list").Data.Total
	handoffs := p.ok("record", "find", "--kind", "handoff").Data.Total
	if leases != 0 || handoffs != 1 {
		t.Errorf("%d leases and %d handoffs are left", leases, handoffs)
	}

	p.says(p.ok("status").raw, `"total":0`)
	p.says(blue.ok("start", task).Data.Brief, "ended its session without finishing", "not recorded: a.txt")
}

func TestFinishSealsWhatHooksSawEachAgentWrite(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.on("SessionStart", nil)
	blue.on("SessionStart", nil)
	red.edits("a.txt", "one", "red")
	red.subagent("helper").writes("helped.txt", "x")
	blue.runs(unseen("echo blue >> b.txt"))
	p.says(red.ok("finish").raw, `"paths":["a.txt","helped.txt"]`, `"warnings":[]`)
	p.says(blue.ok("finish").raw, `"paths":["b.txt"]`)
}

func TestDriftIsReportedAtTheNextCallAndAtFinish(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.on("SessionStart", nil)
	red.ok("lease", "take", "a.txt", "b.txt", "src")
	holder := red.name()
	writer := blue.name()

	p.says(blue.runs(unseen("echo x >> a.txt")).context, "your call changed a.txt")
	p.says(red.runs("true").context, "a.txt, which you lease, was changed during a call of "+writer)
	p.quiet(red.runs("true"))

	p.says(blue.writes("b.txt", "anyway\n").refusal, holder)
	p.write("b.txt", "anyway\n")
	p.says(strings.Join(red.ok("task", "ready").Warnings, "\n"),
		"b.txt, which you lease, was changed during a call of "+writer)

	p.write("src/c.txt", "no hook saw this\n")
	p.says(red.on("UserPromptSubmit", nil).context, "src/c.txt, which you lease, was changed by something other")
	p.says(red.ok("task", "ready").raw, `"warnings":[]`)
	p.says(strings.Join(red.ok("finish").Warnings, "\n"), "a.txt", "b.txt", "src/c.txt")
	p.says(strings.Join(blue.ok("finish").Warnings, "\n"), "your call changed a.txt", "your call changed b.txt")
}

func TestHookRaisesNoFalseAlarmElsewhere(t *testing.T) {
	p, red, blue := twoAgents(t)
	side := p.worktree("side")
	p.git("worktree", "add", "--quiet", "nested")
	red.on("SessionStart", nil)
	red.ok("lease", "take", ".")
	p.says(p.allowed(blue.writes("../side/a.txt", "x")).context, "expect to merge")
	p.quiet(blue.writes("nested/a.txt", "x"))
	p.quiet(blue.writes("../outside/.env", "x"))
	p.quiet(side.session("blue").runs(unseen("echo x > b.txt")))
	p.says(red.ok("task", "ready").raw, `"warnings":[]`)
	p.says(side.session("blue").writes("../repo/a.txt", "x").refusal, "is leased")
}

func TestOneIdentityAcrossHooksServerAndShell(t *testing.T) {
	p, red, _ := twoAgents(t)
	red = hooked{red.with(fmt.Sprint("CLAUDE_PID=", os.Getpid())), red.event}
	server := red.serve()
	name := red.name()
	callAs := func(a hooked, input args) reply {
		id := rand.Text()
		a.on("PreToolUse", args{"tool_name": "mcp__belay__do", "tool_use_id": id})
		server.meta = map[string]any{"claudecode/toolUseId": id}
		return server.ok("do", input)
	}

	whoami := args{"action": "whoami"}
	helper := red.subagent("helper")
	helperName := callAs(helper, whoami).Data.Name
	shell := args{"tool_name": "Bash", "tool_input": args{"command": "cd . && belay whoami | cat"}}
	stamped := helper.on("PreToolUse", shell).command
	p.says(helper.sh(stamped), helperName)
	if helperName == name || callAs(red, whoami).Data.Name != name {
		t.Errorf("the session is %s, and its subagent %s", name, helperName)
	}

	callAs(helper, args{"action": "lease.take", "input": args{"paths": []string{"b.txt"}}})
	p.says(red.subagent("sibling").edits("b.txt", "one", "1").refusal, helperName)
	helper.on("SubagentStop", nil)
	p.allowed(red.edits("b.txt", "one", "1"))

	// The server follows the agent into a worktree.
	side := red
	side.project = red.worktree("side")
	p.says(callAs(side, whoami).raw, `"worktree":"side"`)

	// A cleared session has a new id, and is still the holder.
	red.ok("lease", "take", "a.txt")

	for _, id := range []string{"second", "third"} {
		red.on("SessionEnd", args{"reason": "clear"})
		red = red.session(id)
		p.says(red.on("SessionStart", args{"source": "clear"}).context, "You are "+name, "You hold a.txt")
		p.allowed(red.edits("a.txt", "o", "0"))
	}

	if red.name() != name || callAs(red, whoami).Data.Name != name {
		t.Errorf("%s became %s", name, red.name())
	}
}
