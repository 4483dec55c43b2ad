//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// editNatively reads a file and writes all of it back, as Claude Code's tools
// do. It goes on only while each hook has really checked its step.
func (a *agent) editNatively(e event) {
	a.report(e)
	e.Answer = refused
	path := filepath.Join(a.Clone.Dir, e.Files[0])

	var text []byte
	r := a.useTool("Read", toolInput{Path: path}, e.Mark, func() (err error) {
		text, err = os.ReadFile(path)
		return err
	})
	if !r.OK {
		a.reportEnd(e, r)
		return
	}

	in := toolInput{Path: path, Content: a.insert(string(text), e.Mark)}
	r = a.useTool("Write", in, e.Mark, func() error {
		if err := os.WriteFile(a.tempFile(), []byte(in.Content), 0o644); err != nil {
			return err
		}
		if err := os.Rename(a.tempFile(), path); err != nil {
			return err
		}
		e.Answer = landed
		return nil
	})
	a.reportEnd(e, r)
}

// tempFile is a name of the agent's own on its clone's disk, outside the worktree.
func (a *agent) tempFile() string { return filepath.Join(filepath.Dir(a.Clone.Dir), a.Name+".tmp") }

type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
}

// useTool runs a tool between its hooks, if the first allows it.
func (a *agent) useTool(tool string, in toolInput, id string, use func() error) reply {
	if r := a.hook("PreToolUse", tool, in, id); !r.OK {
		return r
	}
	if err := use(); err != nil {
		return failed("disk_full", err)
	}
	return a.hook("PostToolUse", tool, in, id)
}

// hook sends one of Claude Code's events. The reply is OK if the hook has checked the call, and allows it.
func (a *agent) hook(moment, tool string, in toolInput, id string) reply {
	var complaint strings.Builder
	cmd := a.belay(nil, "hook", "claude")
	cmd.Stderr = &complaint
	cmd.Stdin = bytes.NewReader(encode(map[string]any{
		"hook_event_name": moment,
		"session_id":      a.Name,
		"cwd":             a.Clone.Dir,
		"tool_name":       tool,
		"tool_use_id":     id + tool,
		"tool_input":      in,
	}))

	began := time.Now()
	out, err := cmd.Output()
	switch {
	case wasKilled(cmd):
		return failed(killed, err)
	case err != nil:
		return failed(garbled, fmt.Sprintf("%v: %s %s", err, out, &complaint))
	case len(out) == 0:
		return failed(unchecked, "the hook gave up")
	}

	var said struct{ HookSpecificOutput hookAnswer }
	if err := json.Unmarshal(out, &said); err != nil {
		return failed(garbled, fmt.Sprintf("%v: %s %s", err, out, &complaint))
	}
	a.reportContext(began, said.HookSpecificOutput)
	return said.HookSpecificOutput.asReply()
}

// hookAnswer is what a hook tells Claude Code.
type hookAnswer struct{ PermissionDecisionReason, AdditionalContext string }

// asReply has only the answer's words to go by, as a model has.
func (h hookAnswer) asReply() reply {
	if h.PermissionDecisionReason != "" {
		return failed(denied, h.PermissionDecisionReason)
	}

	said := h.AdditionalContext
	if isUnchecked(said) {
		return failed(unchecked, said)
	}
	return reply{OK: true}
}

func isUnchecked(said string) bool {
	return strings.Contains(said, "unchecked") || strings.Contains(said, "could not keep a copy")
}
