package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Kind is what a tool does.
type Kind int

// The kinds.
const (
	Other  Kind = iota
	Read        // lines of a file
	Write       // a whole file, as Text
	Edit        // parts of files
	Delete      // a file
	Move        // a file or a folder, to Target
	Patch       // Text is the patch
	Shell       // Text is the command
	Belay       // one of Belay's own MCP tools
	Unread      // the event was too large to tell, so it may do anything
)

// Tool is one call of a tool, whatever its harness calls it and its fields.
type Tool struct {
	Kind     Kind
	Name     string // the harness's
	Job      string // the harness's name for the command that runs on in the background, or AnyJob
	Call     string // tells it from the agent's other calls
	Path     string // as the model gave it; for a shell, its folder
	Target   string
	Text     string
	Edits    []Replacement
	From, To int // the lines that were read, from 1
	Failed   bool
	Cut      Cut // of its output

	IsPowerShell bool // the language of a Shell, if it is not sh
}

// AnyJob stands for a background command whose harness gives it no name.
const AnyJob = "?"

// Replacement is one edit. Without Old, only what it adds is known.
type Replacement struct {
	Path, Old, New string
	All            bool
}

// kindOf knows the tools of every harness by name.
func kindOf(tool string) Kind {
	tool = strings.ToLower(tool)
	switch tool {
	case "read", "read_file", "view":
		return Read
	case "write", "write_file", "create", "create_file":
		return Write
	case "edit", "multiedit", "notebookedit", "replace", "strreplace", "str_replace_editor", "patch", "apply_patch",
		"replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file":
		return Edit
	case "delete":
		return Delete
	case "bash", "powershell", "shell", "run_shell_command", "terminal", "run_in_terminal":
		return Shell
	}

	for _, prefix := range []string{"mcp__belay__", "mcp__plugin_belay_belay__", "mcp_belay_", "belay_", "belay-"} {
		if strings.HasPrefix(tool, prefix) {
			return Belay
		}
	}
	return Other
}

// madeUpSeparator is in the middle of each id that Belay makes up for a call, where the harness gives none.
const madeUpSeparator = "~"

// madeUpID is the same before and after a call. Its first half stands for the tool and its path, and its second for
// the rest of its input.
func (t Tool) madeUpID() string {
	const digits = 20
	target := fsx.Sum(fmt.Append(nil, t.Name, "\x00", t.Path))
	input := fsx.Sum(fmt.Append(nil, withoutStamp(t.Text), t.Edits))
	return target[:digits] + madeUpSeparator + input[:digits]
}

// MayBe reports whether a call that began with an id may be this one. Where a harness gives no ids, another hook may
// have rewritten the command in between.
func (t Tool) MayBe(call string) bool {
	target, _, isMadeUp := strings.Cut(t.Call, madeUpSeparator)
	return isMadeUp && strings.HasPrefix(call, target+madeUpSeparator)
}

// withoutStamp takes out of a command the argument that the hook before it may have added.
func withoutStamp(command string) string {
	if !strings.Contains(command, sessionFlag) {
		return command
	}

	isStamp := func(word string) bool { return strings.Contains(word, sessionFlag) }
	words := slices.DeleteFunc(strings.Split(command, " "), isStamp)
	return strings.Join(words, " ")
}
