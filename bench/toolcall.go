package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// toolCall is a call of one of Claude Code's tools.
type toolCall struct {
	session, id, tool string
	input             map[string]string
}

func shellCall(session string, id int, command string) toolCall {
	return toolCall{session, fmt.Sprint(id), "Bash", map[string]string{"command": command}}
}

// event returns the hook for one moment of a call.
func (p project) event(moment string, call toolCall) *exec.Cmd {
	event, _ := json.Marshal(map[string]any{ // text always encodes
		"hook_event_name": moment,
		"session_id":      call.session,
		"cwd":             p.dir,
		"tool_name":       call.tool,
		"tool_use_id":     call.id,
		"tool_input":      call.input,
	})
	return withInput(p.belay("hook", "claude"), string(event))
}

// around runs a tool between its hooks, which must have nothing to say, and returns their CPU time.
func (p project) around(call toolCall, tool func() error) (time.Duration, error) {
	before, err := measure(p.event("PreToolUse", call))
	if err != nil {
		return 0, err
	}
	if err := tool(); err != nil {
		return 0, err
	}
	after, err := measure(p.event("PostToolUse", call))
	if err != nil {
		return 0, err
	}

	if said := before.said + after.said; said != "{}\n{}\n" {
		return 0, fmt.Errorf("around %v, the hooks said %s", call.input, said)
	}
	return before.cpu + after.cpu, nil
}

// hookFailures matters since a hook exits 0 whatever happens: a fast failure would pass for a fast answer.
func (p project) hookFailures() error {
	log, _ := os.ReadFile(filepath.Join(p.dir, ".git", "belay", "hook-failures.log")) // there should be none
	if len(log) > 0 {
		return errors.New(string(log))
	}
	return nil
}
