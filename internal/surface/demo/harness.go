package demo

import (
	"bytes"
	"context"
	"encoding/json"
)

// toolInput is the input of one of Claude Code's tools.
type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
}

// useTool stands in for a harness: it runs a tool between its hooks, and returns what the model would be told.
func (s *story) useTool(ctx context.Context, agent, tool string, input toolInput, use func()) string {
	objection := s.hook(ctx, agent, "PreToolUse", tool, input)
	s.expect(objection == "", "%s was stopped: %s", agent, objection)

	use()
	return s.hook(ctx, agent, "PostToolUse", tool, input)
}

// hook sends one event to Belay's hook, and returns what its answer says to the model.
func (s *story) hook(ctx context.Context, agent, eventName, tool string, input toolInput) string {
	event, err := json.Marshal(map[string]any{
		"hook_event_name": eventName,
		"session_id":      agent,
		"cwd":             s.dir,
		"tool_name":       tool,
		"tool_use_id":     tool,
		"tool_input":      input,
	})
	s.check(err)
	if s.hasFailed() {
		return ""
	}

	cmd := s.command(ctx, s.belay, "hook", "claude")
	cmd.Env = append(cmd.Env, "BELAY_AGENT="+agent)
	cmd.Stdin = bytes.NewReader(event)
	out, exitErr := cmd.Output()
	s.countProcess()

	var answer struct {
		HookSpecificOutput struct{ PermissionDecisionReason, AdditionalContext string }
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		s.fail("a hook gave no answer: %v", exitErr)
		return ""
	}
	return answer.HookSpecificOutput.PermissionDecisionReason + answer.HookSpecificOutput.AdditionalContext
}
