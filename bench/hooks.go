package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

const (
	editedFile = "edited.txt"
	leasedFile = "leased.txt"
)

// hookRows returns Claude Code's events for an edit of a 200-line file that the agent has read.
func hookRows() []row {
	f := versionedFile{body: newProse(0).lines(199)}
	return []row{
		{name: "hook before an edit", goal: 5, growth: plain, reply: "{}", command: f.beforeEdit},
		{name: "hook denying one", goal: 9, growth: plain, reply: "is leased by rival", command: deniedEdit},
		{name: "hook after an edit", growth: plain, reply: "{", command: f.afterEdit},
	}
}

// versionedFile is editedFile, whose first line names its version. Each run edits that line.
type versionedFile struct{ body string }

func (f versionedFile) write(t turn, version int) error {
	return t.write(editedFile, fmt.Sprintf("version %d.\n%s", version, f.body))
}

// readFirst has the agent read the first version.
func (f versionedFile) readFirst(t turn) error {
	if err := f.write(t, 0); err != nil {
		return err
	}
	return succeed(t.hook("PostToolUse", "Read", editedFile, 0))
}

// beforeEdit completes the last run's edit, and returns the hook before the next.
func (f versionedFile) beforeEdit(t turn) (*exec.Cmd, error) {
	next := t.hook("PreToolUse", "Edit", editedFile, t.run)
	if t.run == 0 {
		return next, f.readFirst(t)
	}

	if err := f.write(t, t.run); err != nil {
		return nil, err
	}
	return next, succeed(t.hook("PostToolUse", "Edit", editedFile, t.run-1))
}

// afterEdit makes an edit, and returns the hook after it.
func (f versionedFile) afterEdit(t turn) (*exec.Cmd, error) {
	if t.run == 0 {
		if err := f.readFirst(t); err != nil {
			return nil, err
		}
	}

	if err := succeed(t.hook("PreToolUse", "Edit", editedFile, t.run)); err != nil {
		return nil, err
	}
	if err := f.write(t, t.run+1); err != nil {
		return nil, err
	}
	return t.hook("PostToolUse", "Edit", editedFile, t.run), nil
}

// deniedEdit returns the hook before an edit of a file that another agent leases.
func deniedEdit(t turn) (*exec.Cmd, error) {
	if t.run == 0 {
		if err := succeed(t.belay("lease", "take", leasedFile, "--agent=rival")); err != nil {
			return nil, err
		}
	}
	return t.hook("PreToolUse", "Edit", leasedFile, t.run), nil
}

// hook sends an event about an edit from one version of a file to the next.
func (p project) hook(moment, tool, file string, version int) *exec.Cmd {
	return p.event(moment, toolCall{
		session: "bench",
		id:      fmt.Sprint(version),
		tool:    tool,
		input: map[string]string{
			"file_path":  filepath.Join(p.dir, file),
			"old_string": fmt.Sprintf("version %d.", version),
			"new_string": fmt.Sprintf("version %d.", version+1),
		},
	})
}
