// Package harness knows the programs that run agents: how to tell their sessions apart, where their settings are, and
// the dialects of their hooks.
//
// Each has one file, with a Harness value and a type that implements dialect. To add one, write such a file
// (cursor.go is a short example) and list it in All. TestEveryHarnessIsComplete then says what is still missing.
package harness

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// All returns every harness.
func All() []*Harness {
	return []*Harness{
		&claude,
		&codex,
		&gemini,
		&opencode,
		&cursor,
		&copilot,
		&hermes,
	}
}

// Harness is one program that runs agents.
type Harness struct {
	Name  string // as in `belay hook NAME`
	Title string
	Run   bool   // Belay's tests run the real program; otherwise Belay follows its documentation
	Trust string // the step after `belay init` that only the user can take

	Programs []string // on PATH, where it is installed
	Signs    []string // files and folders of a worktree that uses it
	Project  Files    // from the worktree's root
	Events   []Subscription

	HooksInMainWorktree bool // it reads hooks only there, also while it works in another
	AlsoRunsMainHooks   bool // it reads those of a linked worktree, and the main one's private hooks too

	ask    []string // a command, if it has one, that prints its model's answer to stdin and changes no file
	askEnv []string // more variables for that command

	variables []string // by which it marks the processes of a session, other than those that end in _SESSION_ID
	editTool  string   // the name of a tool that writes a file
	moreTools string   // where its events have matchers, one for the tools of other MCP servers

	editsByPatch   bool // editTool takes a patch, and not file_path and content
	commandsLinger bool // see Event.CommandsLinger

	shellCut, readCut   Cut
	contextOnlyAtPrompt bool // context in the answer to any other event does not reach the model
	tellsServerCallID   bool // its MCP server gets the same id for a tool call as its hook does

	hooksHaveNoShell bool     // it splits a hook's command into words itself
	windowsKey       string   // beside a hook's "command", if it takes another for Windows
	formerMatchers   []string // that earlier releases wrote, and init replaces

	dialect dialect
}

// dialect is what differs between harnesses and cannot be said as data. A harness that Belay can dispatch to also
// implements headless.
type dialect interface {
	// userFiles says where the user's own settings are.
	userFiles(home string) Files
	// serverEntry returns the entry for Belay's MCP server in the named settings file.
	serverEntry(file string) settings.Part
	// hookEntry returns the entry that runs a command at an event.
	hookEntry(s Subscription, command string) settings.Part
	// reply returns what the hook prints, as JSON, to give an answer.
	reply(e Event, a Answer) any

	// sessionFromEnv finds a session in the variables of the harness's shell. Without that, its agent passes for a
	// person.
	sessionFromEnv(getenv func(string) string) (Session, rank)

	// The type defaults implements the rest, for a harness to embed.

	// processOfHook names the harness's process from inside its hook, or returns "".
	processOfHook(getenv func(string) string) string
	// otherSender returns the harness that really sent an event, where others run this one's hooks too.
	otherSender(p *payload) (*Harness, bool)
}

// defaults is the part of a dialect that most harnesses have no need of.
type defaults struct{}

func (defaults) processOfHook(func(string) string) string { return "" }

func (defaults) otherSender(*payload) (*Harness, bool) { return nil, false }

// Subscription is an event that Belay's hook is installed for.
type Subscription struct {
	Event   string // the harness's name for it
	Moment  Moment
	Matcher string // of tools' names; empty for all
}

// Find returns the named harness, or nil.
func Find(name string) *Harness {
	for _, h := range All() {
		if h.Name == name {
			return h
		}
	}
	return nil
}

// IsOnPath reports whether any of the harness's programs is installed.
func (h *Harness) IsOnPath() bool {
	return slices.ContainsFunc(h.Programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

// IsInstructionFile reports whether some harness reads its instructions from a file of this name, in any letter case.
func IsInstructionFile(name string) bool {
	for _, h := range All() {
		for _, file := range h.Project.Instructions {
			if strings.EqualFold(path.Base(file), name) {
				return true
			}
		}
	}
	return false
}

// Name is input that names a harness, or none.
type Name string

// Choices implements schema.Chooser.
func (Name) Choices() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return append(names, "none")
}

// In returns the harness's files in a worktree.
func (h *Harness) In(root string) Files { return h.Project.under(root) }

// User returns the harness's files for a user, which hold in every repository.
func (h *Harness) User(home string) Files { return h.dialect.userFiles(home) }

// Server returns the entry that installs Belay's MCP server in the named file.
func (h *Harness) Server(file string) settings.Part { return h.dialect.serverEntry(file) }
