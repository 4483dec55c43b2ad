package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachDialectDeniesInItsOwnWords(t *testing.T) {
	p, _, _ := twoAgents(t)
	p.as("rival").ok("lease", "take", "src")
	const (
		nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Belay`
		patch  = `"*** Begin Patch\n*** Add File: ../free\n+x\n*** Delete File: c.txt\n*** End Patch"`
	)
	for _, c := range []struct{ harness, event, want string }{
		{
			"codex",
			`"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":` + patch + `}`,
			nested,
		},
		{
			"codex",
			`"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Update File: c.txt\nnonsense"}`,
			nested,
		},
		{
			"claude",
			`"hook_event_name":"PreToolUse","tool_name":"NotebookEdit","tool_input":{"notebook_path":"n.ipynb","new_source":"x"}`,
			nested,
		},
		{
			"gemini",
			`"hook_event_name":"BeforeTool","tool_name":"replace","tool_input":{"file_path":"c.txt","old_string":"a","new_string":"b"}`,
			`{"decision":"deny","reason":"Belay`,
		},
		{
			"opencode",
			`"hook_event_name":"tool.execute.before","tool_name":"apply_patch","tool_input":{"patchText":` + patch + `}`,
			`{"refusal":"Belay`,
		},
		{
			"cursor",
			`"hook_event_name":"preToolUse","conversation_id":"c","tool_name":"Delete","tool_input":{"file_path":"c.txt"}`,
			`{"permission":"deny","agent_message":"Belay`,
		},
		{
			"claude",
			`"hook_event_name":"preToolUse","conversation_id":"c","tool_name":"Shell","tool_input":{"command":"rm c.txt"}`,
			`{"permission":"deny","agent_message":"Belay`,
		},
		{
			"copilot",
			`"hookEventName":"PreToolUse","tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[{"filePath":"c.txt"}]}`,
			nested,
		},
		{
			"copilot",
			`"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":"{\"path\":\"c.txt\",\"file_text\":\"x\"}"`,
			`},"permissionDecision":"deny"`,
		},
		{
			"hermes",
			`"hook_event_name":"pre_tool_call","tool_name":"patch","tool_input":{"path":"c.txt","old_string":"a","new_string":"b"}`,
			`{"decision":"block","reason":"Belay`,
		},
		{
			"hermes",
			`"hook_event_name":"pre_tool_call","tool_name":"patch","tool_input":{"path":"../free","patch":` + patch + `}`,
			`{"decision":"block","reason":"Belay`,
		},
		{
			"claude",
			`"hook_event_name":"PreToolUse","tool_name":"mcp__fs__write_file","tool_input":{"path":"c.txt","content":"x"}`,
			nested,
		},
		{
			"codex",
			`"hook_event_name":"PreToolUse","tool_name":"mcp__fs__move_file","tool_input":{"source":"c.txt","destination":"../d"}`,
			nested,
		},
	} {
		event := fmt.Appendf(nil, `{"session_id":"s","cwd":%q,%s}`, p.path("src"), c.event)
		p.says(p.hook(c.harness, event), c.want, "leased by rival")
	}
}

// Where a harness's server cannot tell its session, its hook must not hold the agent's own leases against it.
func TestUnstampedLeasesDoNotStopTheirHarness(t *testing.T) {
	p, red, _ := twoAgents(t)
	p.with("BELAY_SESSION=cursor").serve().ok("lease_take", args{"paths": []string{"a.txt"}})
	event := encode(args{
		"hook_event_name": "preToolUse",
		"conversation_id": "c",
		"workspace_roots": []string{p.dir},
		"tool_name":       "Delete",
		"tool_input":      args{"path": "a.txt"},
	})
	if reply := p.hook("cursor", event); reply != "{}\n" {
		t.Errorf("the holder was told %s", reply)
	}

	p.says(red.edits("a.txt", "one", "1").refusal, "is leased by cursor-")
}

// sender sends a harness's events for one session.
func (p project) sender(harness string, session args) func(event string, more args) string {
	return func(event string, more args) string {
		p.t.Helper()
		all := args{"hook_event_name": event, "cwd": p.dir}
		maps.Copy(all, session)
		maps.Copy(all, more)
		return p.hook(harness, encode(all))
	}
}

func TestCursorIsOneAgentWithItsServerAndItsSubagents(t *testing.T) {
	p, _, _ := twoAgents(t)
	send := p.sender("cursor", args{"conversation_id": "c"})
	send("sessionStart", nil)
	deletion := args{"tool_name": "Delete", "tool_input": args{"path": "a.txt"}}

	taking := args{"tool_name": "MCP:lease_take", "tool_input": args{"paths": []string{"a.txt"}}}
	p.says(send("preToolUse", taking), `"agent":"cursor:c"`)
	p.with("BELAY_SESSION=cursor").serve().ok("lease_take", args{"paths": []string{"a.txt"}, "agent": "cursor:c"})
	p.says(p.sender("cursor", args{"conversation_id": "other"})("preToolUse", deletion), "is leased by cursor-")

	if reply := send("preToolUse", args{"tool_name": "MCP:start", "tool_input": args{"engine": 1}}); reply != "{}\n" {
		t.Errorf("another server's tool got %s", reply)
	}

	send("subagentStart", args{"subagent_id": "sub", "parent_conversation_id": "c"})
	if reply := p.sender("cursor", args{"conversation_id": "sub"})("preToolUse", deletion); reply != "{}\n" {
		t.Errorf("its subagent was told %s", reply)
	}
}

func TestAnAgentThatItsUserStoppedIsNotSentOn(t *testing.T) {
	p, _, _ := twoAgents(t)
	p.configure("[[check]]\nid = 'paired'\nkind = 'companion'\nwhen = 'a.txt'\nexpect = 'b.txt'\n")
	p.commit()
	send := p.sender("cursor", args{"conversation_id": "c"})
	writing := args{"tool_name": "Write", "tool_input": args{"path": "a.txt", "content": "x\n"}}
	send("preToolUse", writing)
	p.write("a.txt", "x\n")
	send("postToolUse", writing)

	if reply := send("stop", args{"status": "aborted"}); reply != "{}\n" {
		t.Errorf("it was told %s", reply)
	}
	p.says(send("stop", args{"status": "completed"}), "followup_message", "paired")
}

func TestHermesReleasesAtItsEndWhatItsShellTook(t *testing.T) {
	p, _, _ := twoAgents(t)
	p.with("HERMES_SESSION_ID=h").ok("lease", "take", "a.txt")

	p.sender("hermes", args{"session_id": "h"})("on_session_finalize", nil)

	if left := p.ok("lease", "list"); left.Data.Total != 0 {
		t.Errorf("it still holds %s", left.raw)
	}
}

func TestCopilotIsAnsweredOnceAndItsSubagentsAreItsOwn(t *testing.T) {
	p, _, _ := twoAgents(t)
	session := args{"session_id": "s", "timestamp": "now"}
	p.says(p.sender("claude", session)("SessionStart", nil), "the brief")
	p.ok("init", "copilot")
	if reply := p.sender("claude", session)("SessionStart", nil); reply != "" {
		t.Errorf("Claude Code's hook answers beside its own: %s", reply)
	}

	p.with("COPILOT_AGENT_SESSION_ID=s").ok("lease", "take", "a.txt")
	for _, line := range [][2]string{{"s", "child"}, {"child", "grandchild"}} {
		send := p.sender("copilot", args{"session_id": line[1], "parent_agent_id": line[0]})
		removal := args{"tool_name": "Bash", "tool_input": args{"command": "rm a.txt"}}
		if reply := send("PreToolUse", removal); reply != "{}\n" {
			t.Errorf("its %s was told %s", line[1], reply)
		}
		send("PostToolUse", removal)
	}
}

func TestCapturedEventsAreAnsweredByAnyHook(t *testing.T) {
	skipIfShort(t)
	p, _, _ := twoAgents(t)
	bare := p
	bare.dir = p.home
	names, _ := filepath.Glob(filepath.Join(sharedData(t, "../contracts/hook-payloads"), "*.json"))
	answered := 0
	for _, name := range names {
		captured, err := os.ReadFile(name)
		check(t, err)
		own, _, _ := strings.Cut(filepath.Base(name), "-")
		event := bytes.ReplaceAll(captured, []byte(`"/repo`), []byte(`"`+p.dir))
		for _, harness := range []string{own, own, "claude"} {
			answered += min(len(p.hook(harness, event)), 1)
		}
		if reply := bare.hook(own, bytes.ReplaceAll(captured, []byte(`"/repo`), []byte(`"`+p.home))); reply != "" {
			t.Errorf("outside a project, %s got %s", name, reply)
		}
	}

	if answered < len(names) {
		t.Errorf("only %d answers to %d events", answered, len(names))
	}
}

func TestAFailingHookBlocksNothingAndShowsInDoctor(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.as("rival").ok("lease", "take", "a.txt")

	for _, event := range []string{
		`{"hook_event_name":"Novel","session_id":"s"}`,
		`[1]`,
		`null`,
		`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Edit","tool_input":7,"cwd":1}`,
	} {
		p.hook("claude", []byte(event))
	}

	p.hook("no-such-harness", nil)
	p.sh("belay hook; belay hook claude --no-such-flag </dev/null")
	check(t, os.Remove(p.path(".git/belay/hook-failures.log"))) // of the empty input
	p.healthy()

	p.hook("claude", []byte(`{"cut`))
	p.quiet(p.faulty("BELAY_PANIC_AT=hook").session("red").on("SessionStart", nil))
	p.says(p.want(5, p.run("doctor", "--strict")).Error.Message,
		"2 failures", "injected at hook", "edits through unchecked")

	// All rules still bind while another process holds the store, and leases with a broken config.
	red := p.session("red")
	red.on("SessionStart", nil)
	p.want(0, p.as("rival").apply(file{Path: "b.txt", Content: "unseen\n"}))
	resume := p.pausedAt("commit:remember", "remember", "A slow write")
	wanted := [][2]string{{"a.txt", "leased by rival"}, {"b.txt", "+unseen"}, {".env", "no-env-files"}}
	race(len(wanted), func(i int) {
		input := args{"file_path": p.path(wanted[i][0]), "content": "x"}
		got := red.on("PreToolUse", args{"tool_name": "Write", "tool_input": input})
		p.says(got.refusal+got.context, wanted[i][1])
	})
	p.quiet(red.writes("c.txt", "red\n"))
	blue := p.session("blue")
	p.says(blue.runs("git clean -f c.txt").refusal, "c.txt: holds uncommitted work")
	p.lossIn(blue.runs(unnamed("rm c.txt")).context, "c.txt")
	if exit := resume(false); exit != 0 {
		t.Errorf("the slow write ended with %d", exit)
	}

	p.write(".belay/config.toml", "[broken")
	p.says(red.writes("a.txt", "x").refusal, "leased by rival")
}

func TestAHookThatGivesUpSaysSo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	stuck := p.faulty("BELAY_PAUSE_AT=hook", "BELAY_PAUSE_FILE="+p.path("../paused")).session("red")

	input := args{"file_path": p.path("a.txt"), "content": "x"}
	p.says(stuck.on("PreToolUse", args{"tool_name": "Write", "tool_input": input}).context, "goes ahead unchecked")
	p.says(p.ok("doctor").raw, "gave up after 8s")
}

func TestHooksLeaveNoProcess(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newProject(t)
	mark := "MARK=" + p.home
	p = p.with(mark)
	// One hook meets a git that hangs, and another a harness that never ends its event.
	p.write("../hung/git", "#!/bin/sh\nexec sleep 600\n")
	check(t, os.Chmod(p.path("../hung/git"), 0o755))
	race(3, func(job int) {
		switch job {
		case 0:
			stuck := p.with("PATH=" + p.path("../hung") + ":/usr/bin:/bin").session("stuck")
			stuck.on("PostToolUse", args{"tool_name": "Bash", "tool_input": args{"command": "make"}})
		case 1:
			cmd := p.command("hook", "claude")
			_, err := cmd.StdinPipe()
			if err == nil {
				err = cmd.Run()
			}
			if err != nil {
				t.Error(err)
			}
		default:
			for i := range 100 {
				a := p.session(fmt.Sprint(i))
				a.on("SessionStart", nil)
				a.on("SessionEnd", nil)
			}
		}
	})
	names, _ := filepath.Glob("/proc/*/environ")
	for _, name := range names {
		if env, _ := os.ReadFile(name); bytes.Contains(env, []byte(mark+"\x00")) {
			t.Errorf("the process %s is left", filepath.Dir(name))
		}
	}

	p.says(p.want(5, p.run("doctor", "--strict")).Error.Message, "2 failures")
}
