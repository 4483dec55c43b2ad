package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// hooks returns Claude Code's events for an edit of a 200-line file that the agent has read.
func hooks() []row {
	const edited, leased = "edited.txt", "leased.txt"
	var body strings.Builder
	for words := newProse(0); strings.Count(body.String(), "\n") < 199; {
		body.WriteString(words.text(8) + "\n")
	}
	write := func(t turn, version int) error {
		return os.WriteFile(filepath.Join(t.dir, edited), fmt.Appendf(nil, "version %d.\n%s", version, &body), 0o666)
	}
	read := func(t turn) error { return errors.Join(write(t, 0), succeed(t.hook("PostToolUse", "Read", edited, 0))) }
	return []row{
		{name: "hook before an edit", goal: 9, growth: plain, reply: "{}", command: func(t turn) (*exec.Cmd, error) {
			next := t.hook("PreToolUse", "Edit", edited, t.run)
			if t.run == 0 {
				return next, read(t)
			}
			return next, errors.Join(write(t, t.run), succeed(t.hook("PostToolUse", "Edit", edited, t.run-1)))
		}},
		{name: "hook denying one", goal: 9, growth: plain, reply: "is leased by rival", command: func(t turn) (_ *exec.Cmd, err error) {
			if t.run == 0 {
				err = succeed(t.belay("lease", "take", leased, "--agent=rival"))
			}
			return t.hook("PreToolUse", "Edit", leased, t.run), err
		}},
		{name: "hook after an edit", growth: plain, reply: "{", command: func(t turn) (_ *exec.Cmd, err error) {
			if t.run == 0 {
				err = read(t)
			}
			return t.hook("PostToolUse", "Edit", edited, t.run), errors.Join(err, succeed(t.hook("PreToolUse", "Edit", edited, t.run)), write(t, t.run+1))
		}},
	}
}

// hook sends an event about an edit from one version of a file to the next.
func (p project) hook(moment, tool, file string, version int) *exec.Cmd {
	return fed(p.belay("hook", "claude"), fmt.Sprintf(`{"hook_event_name":%q,"session_id":"bench","cwd":%q,"tool_name":%q,"tool_use_id":"%d",`+
		`"tool_input":{"file_path":%q,"old_string":"version %[4]d.","new_string":"version %[6]d."}}`, moment, p.dir, tool, version, filepath.Join(p.dir, file), version+1))
}

// hookFailures matters since a hook exits 0 whatever happens: a fast failure would pass for a fast answer.
func (p project) hookFailures() error {
	if log, _ := os.ReadFile(filepath.Join(p.dir, ".git", "belay", "hook-failures.log")); len(log) > 0 {
		return errors.New(string(log))
	}
	return nil
}
