package e2e

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

// hooked is a session of Claude Code, as its hooks and its shell make it known.
type hooked struct {
	project
	event args // what all its events hold
}

func (p project) session(id string) hooked {
	return hooked{p.with("CLAUDE_CODE_SESSION_ID=" + id), args{"session_id": id}}
}

func (a hooked) subagent(id string) hooked {
	a.event = args{"session_id": a.event["session_id"], "agent_id": id, "agent_type": "helper"}
	return a
}

func (a hooked) name() string { return a.ok("whoami").Data.Name }

// hook sends an event, and returns the reply, which must be JSON or nothing.
func (p project) hook(harness string, event []byte) string {
	p.t.Helper()
	cmd := p.command("hook", harness)
	cmd.Stdin = bytes.NewReader(event)
	out, err := cmd.Output()
	if err != nil || len(out) > 0 && !json.Valid(out) {
		p.t.Errorf("the hook ended with %v, and said %s", err, out)
	}
	return string(out)
}

type answer struct{ refusal, context, command string }

func (a hooked) on(name string, more args) answer {
	a.t.Helper()
	event := args{"hook_event_name": name, "cwd": a.dir}
	maps.Copy(event, a.event)
	maps.Copy(event, more)
	var out struct {
		Reason             string
		HookSpecificOutput struct {
			PermissionDecisionReason, AdditionalContext string
			UpdatedInput                                struct{ Command string }
		}
	}

	_ = json.Unmarshal([]byte(a.hook("claude", encode(event))), &out) // silence is an answer
	inner := out.HookSpecificOutput
	return answer{
		refusal: cmp.Or(out.Reason, inner.PermissionDecisionReason),
		context: inner.AdditionalContext,
		command: inner.UpdatedInput.Command,
	}
}

// use runs a tool between its hooks, unless the first refuses.
func (a hooked) use(tool string, input args, do func()) answer {
	a.t.Helper()
	call := args{"tool_name": tool, "tool_input": input, "tool_use_id": rand.Text()}
	if before := a.on("PreToolUse", call); before.refusal != "" {
		return before
	}
	do()
	return a.on("PostToolUse", call)
}

func (a hooked) reads(path string) answer {
	return a.use("Read", args{"file_path": a.path(path)}, func() {})
}

func (a hooked) writes(path, content string) answer {
	return a.use("Write", args{"file_path": a.path(path), "content": content}, func() { a.write(path, content) })
}

func (a hooked) edits(path, old, text string) answer {
	input := args{"file_path": a.path(path), "old_string": old, "new_string": text}
	return a.use("Edit", input, func() { a.write(path, strings.Replace(a.read(path), old, text, 1)) })
}

func (a hooked) runs(command string) answer {
	return a.use("Bash", args{"command": command}, func() { a.sh(command) })
}

// unseen wraps a command so that its hook cannot tell what it does.
func unseen(command string) string { return "eval '" + command + "'" }

// unnamed wraps a command so that its hook cannot even tell which files it names.
func unnamed(command string) string {
	return "echo " + base64.StdEncoding.EncodeToString([]byte(command)) + " | base64 -d | sh"
}

// lossIn checks that a notice names a file and its owner, and returns the step that it says to restore.
func (p project) lossIn(notice string, want ...string) string {
	p.t.Helper()
	p.says(notice, want...)
	found := regexp.MustCompile("`belay restore ([0-9a-f]+)`").FindStringSubmatch(notice)
	if found == nil {
		p.t.Fatalf("no step to restore is named in %q", notice)
	}
	return found[1]
}

func (p project) says(got string, want ...string) {
	p.t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			p.t.Errorf("%q is missing from %q", part, got)
		}
	}
}

func (p project) allowed(a answer) answer {
	p.t.Helper()
	if a.refusal != "" {
		p.t.Errorf("refused: %s", a.refusal)
	}
	return a
}

func (p project) quiet(a answer) {
	p.t.Helper()
	if a != (answer{}) {
		p.t.Errorf("the hook should have said nothing: %+v", a)
	}
}

// twoAgents returns a project with committed files, in which no hook may fail.
func twoAgents(t *testing.T) (p project, red, blue hooked) {
	t.Parallel()
	return twoAgentsAlone(t)
}

// twoAgentsAlone is twoAgents for a test that shares the machine with no other.
func twoAgentsAlone(t *testing.T) (p project, red, blue hooked) {
	p = newProject(t)
	for _, name := range []string{"a.txt", "b.txt", "src/c.txt"} {
		p.write(name, "one\ntwo\nthree\n")
	}

	p.write(".gitignore", "*.log\n")
	p.commit()
	t.Cleanup(func() {
		if log, _ := os.ReadFile(p.path(".git/belay/hook-failures.log")); len(log) > 0 {
			t.Errorf("hooks failed:\n%s", log)
		}
	})
	return p, p.session("red"), p.session("blue")
}

// insists runs a command, and repeats it if it is denied. It returns the denial, and what came of the run.
func (a hooked) insists(command string) (denial string, last answer) {
	last = a.runs(command)
	if last.refusal == "" {
		return "", last
	}
	return last.refusal, a.allowed(a.runs(command))
}
