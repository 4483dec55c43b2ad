package e2e

import (
	"fmt"
	"strings"
	"testing"
)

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
