// Package harness knows the programs that run agents: how to tell their
// sessions apart, where their settings are, and the dialects of their hooks.
// Each has one file.
package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Harness is one program that runs agents.
type Harness struct {
	Name, Title string
	Run         bool   // Belay's tests run the real program; otherwise it follows documentation
	Trust       string // the step that is the user's

	Programs []string // on PATH
	Signs    []string // in a worktree that uses it
	Ask      []string // prints its model's answer to the prompt on stdin, and changes no file

	Project Files // from the worktree's root
	User    func(home string) Files

	Server func(file string) settings.Part // the MCP entry
	Events []Subscription
	hook   func(s Subscription, command string) settings.Part

	editTool string // takes file_path and content, or else a patch
	answer   func(Event, Answer) any
	headless func(Job) (args, env []string, err error)
	hear     func(line []byte, r *Report)
}

// Files says where a harness looks for its settings. What it lacks is empty.
type Files struct {
	Home         string // a folder that shows that it is installed
	Server       string
	Hooks        string
	SharedHooks  string // if it keeps committed hooks apart
	Skills       string
	Instructions []string // it reads the first that exists
}

// Subscription is an event that Belay's hook is installed for.
type Subscription struct {
	Event   string
	Moment  Moment
	Matcher string // of tools' names
}

// All returns every harness.
func All() []*Harness {
	return []*Harness{&claude, &codex, &gemini, &opencode, &cursor, &copilot, &hermes}
}

// Find returns the named harness, or nil.
func Find(name string) *Harness {
	if i := slices.IndexFunc(All(), func(h *Harness) bool { return h.Name == name }); i >= 0 {
		return All()[i]
	}
	return nil
}

// Name is input that names a harness, or none.
type Name string

// Choices implements schema.Chooser.
func (Name) Choices() (names []string) {
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return append(names, "none")
}

// hookSeconds is how long a harness waits for the hook.
const hookSeconds = 10

// HookCommand is silent where Belay is absent, and blocks nothing if it crashes.
// It must never change, or Codex asks its users to review it again.
func (h *Harness) HookCommand() string { return anyHook + h.Name + " 2>/dev/null || true" }

// Hooks returns the entries that install Belay's hook.
func (h *Harness) Hooks() (parts []settings.Part) {
	for _, s := range h.Events {
		if part := h.hook(s, h.HookCommand()); !slices.ContainsFunc(parts, func(p settings.Part) bool { return fmt.Sprint(p) == fmt.Sprint(part) }) {
			parts = append(parts, part)
		}
	}
	return parts
}

// grouped writes a hook in the form that Claude Code, Codex and Gemini CLI share.
func grouped(s Subscription, command string, timeout int) settings.Part {
	group := fmt.Sprintf(`"hooks": [{"type": "command", "command": %q, "timeout": %d}]`, command, timeout)
	if s.Matcher != "" {
		group = fmt.Sprintf(`"matcher": %q, %s`, s.Matcher, group)
	}
	return settings.JSON{Under: []string{"hooks", s.Event}, Value: "{" + group + "}", Mark: anyHook}
}

// anyHook is the text by which a hook is known to be Belay's.
const anyHook = "belay hook "

// server is an MCP entry with the given members after its command.
func server(under, more string) settings.Part {
	return settings.JSON{Under: []string{under}, Key: "belay", Value: `{"command": "belay", "args": ["mcp"]` + more + "}", Mark: `"mcp"`}
}

// naming makes a server know its harness, whose client does not tell.
func naming(harness string) string { return fmt.Sprintf(`, "env": {%q: %q}`, sessionVariable, harness) }

// userDir returns the folder that a variable names, or else its default under home.
func userDir(variable, home, usual string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
}

// under puts a folder before the files' names.
func (f Files) under(dir string) Files {
	f.Home, f.Instructions = dir, slices.Clone(f.Instructions)
	names := []*string{&f.Server, &f.Hooks, &f.SharedHooks, &f.Skills}
	for i := range f.Instructions {
		names = append(names, &f.Instructions[i])
	}
	for _, name := range names {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(dir, *name)
		}
	}
	return f
}

// In returns the harness's files in a worktree.
func (h *Harness) In(root string) Files { return h.Project.under(root) }
