package demo

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	prices    = "prices.py"
	generated = "def total(items):\n    return sum(item.price for item in items)\n"
	discount  = "\ndef discounted(items):\n    return total(items) * 0.9\n"
	generator = "cp prices.template prices.py\n"
)

// wipe shows the main job: agents that never call Belay destroy work, and one command brings it back.
func wipe(s *stage) {
	s.say("1. Two agents share a scratch repository. Neither calls Belay; only their harness's hooks run.")
	s.run("setup", "", "init", "none")
	s.write(prices, generated)
	s.write("prices.template", generated)
	s.write("regenerate.sh", generator)
	s.execute("git", "add", "--all")
	s.execute("git", "-c", "user.name=you", "-c", "user.email=you@localhost", "commit", "--quiet", "--message=Start")

	s.say("   red adds a function to %s with its edit tool, and has not committed it.", prices)
	path := filepath.Join(s.dir, prices)
	s.useTool("red", "Write", toolInput{Path: path, Content: generated + discount}, func() { s.write(prices, generated+discount) })
	s.show("file", s.read(prices))

	s.say("\n2. blue runs `sh regenerate.sh`, which overwrites the file. Both are told.")
	toBlue := s.useTool("blue", "Bash", toolInput{Command: "sh regenerate.sh"}, func() { s.execute("sh", "regenerate.sh") })
	s.expect(s.read(prices) == generated, "the script left red's function")
	toRed := s.useTool("red", "Read", toolInput{Path: path}, func() {})
	step := stepIn(toBlue)
	s.expect(step != "" && stepIn(toRed) == step, "blue was told %q, and red %q", toBlue, toRed)
	s.show("file", s.read(prices))
	s.show("blue", toBlue)
	s.show("red", toRed)

	s.say("\n3. `belay restore %s` brings it back.", step)
	s.run("blue", "", "restore", step)
	s.expect(s.read(prices) == generated+discount, "red's function is not back")
	s.show("file", s.read(prices))
}

func stepIn(notice string) string {
	found := regexp.MustCompile("`belay restore (\\w+)`").FindStringSubmatch(notice)
	if found == nil {
		return ""
	}
	return found[1]
}

// toolInput is the input of one of Claude Code's tools.
type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
}

// useTool plays a harness: it runs a tool between its hooks, and returns what the model would be told.
func (s *stage) useTool(agent, tool string, input toolInput, use func()) string {
	before := s.hook(agent, "PreToolUse", tool, input)
	s.expect(before == "", "%s was stopped: %s", agent, before)
	use()
	return s.hook(agent, "PostToolUse", tool, input)
}

func (s *stage) hook(agent, moment, tool string, input toolInput) string {
	if s.failure() != nil {
		return ""
	}
	event, err := json.Marshal(map[string]any{
		"hook_event_name": moment, "session_id": agent, "cwd": s.dir,
		"tool_name": tool, "tool_use_id": tool, "tool_input": input,
	})
	s.expect(err == nil, "%v", err)
	cmd := s.command(s.belay, "hook", "claude")
	cmd.Env, cmd.Stdin = append(cmd.Env, "BELAY_AGENT="+agent), bytes.NewReader(event)
	out, err := cmd.Output()
	var answer struct {
		HookSpecificOutput struct{ PermissionDecisionReason, AdditionalContext string }
	}
	s.expect(json.Unmarshal(out, &answer) == nil, "a hook gave no answer: %v", err)
	s.countProcess()
	return answer.HookSpecificOutput.PermissionDecisionReason + answer.HookSpecificOutput.AdditionalContext
}

func (s *stage) execute(name string, args ...string) {
	if s.failure() == nil {
		out, err := s.command(name, args...).CombinedOutput()
		s.expect(err == nil, "%s %s: %v %s", name, strings.Join(args, " "), err, out)
	}
}

func (s *stage) write(path, content string) {
	err := os.WriteFile(filepath.Join(s.dir, path), []byte(content), 0o666)
	s.expect(err == nil, "%v", err)
}

func (s *stage) read(path string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, path))
	s.expect(err == nil, "%v", err)
	return string(data)
}
