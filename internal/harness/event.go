package harness

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/shell"
)

// Moment is what an event means, whatever its harness calls it.
type Moment int

// The moments.
const (
	Unknown Moment = iota
	Start          // of a session or a subagent, or of a new context
	Prompt
	BeforeTool
	AfterTool
	Stop // the agent wants to end its turn
	End
)

// Event is one call of a hook.
type Event struct {
	Moment     Moment
	Session    Session
	Dir        string
	Transcript string // its file, if the harness names one
	Tool       Tool
	Cleared    bool // the session ends, or starts, only to go on under another id
	Forgot     bool // it starts without the context that it had
	Mute       bool // context in the answer would not reach the model
	IsMidTurn  bool // the agent only waits for its subagents
	Aborted    bool // its user has stopped the agent
	// NamesParent says that the session's one ancestor is its parent, which may itself be a subagent. Other events of
	// the session may name none.
	NamesParent bool

	harness *Harness
	name    string // the harness's name for the event
	data    []byte // all of it, as it came
	prompt  string
	input   json.RawMessage  // the tool's
	running []backgroundTask // nil unless the harness lists them
}

// IsSubagent reports whether another agent started this one.
func (e Event) IsSubagent() bool { return len(e.Session.Ancestors) > 0 }

// CommandsLinger reports whether a command whose end was not reported in its turn may well be running still.
func (e Event) CommandsLinger() bool { return e.harness != nil && e.harness.commandsLinger }

// backgroundTask is a command or a subagent that a harness runs in the background.
type backgroundTask struct {
	ID      string `json:"id"`
	Command string `json:"command"` // empty for a subagent
	Type    string `json:"type"`
	Status  string `json:"status"`
}

func (t backgroundTask) hasEnded() bool {
	return slices.Contains([]string{"completed", "failed", "killed", "stopped"}, t.Status)
}

func (t backgroundTask) isCommand() bool {
	return t.Command != "" || strings.Contains(t.Type, "shell") || strings.Contains(t.Type, "bash")
}

// isSubagentAtWork reports whether the task will end by itself, and may edit until then. A server or a monitor may run
// for the whole session, so nothing waits for it.
func (t backgroundTask) isSubagentAtWork() bool {
	isSubagent := strings.Contains(t.Type, "agent") || strings.Contains(t.Type, "workflow")
	return isSubagent && !t.hasEnded()
}

// HasEnded reports whether the event says that a background command has ended, given its Tool's Call and Job.
func (e Event) HasEnded(call, job string) bool {
	if job == "" {
		return false // its shell put it in the background, and the harness knows nothing of it
	}
	if e.running == nil {
		return isNoticeOfEnd(e.prompt, call, job)
	}

	return !slices.ContainsFunc(e.running, func(task backgroundTask) bool {
		mayBeIt := job == AnyJob && task.isCommand()
		return (task.ID == job || mayBeIt) && !task.hasEnded()
	})
}

// isNoticeOfEnd reports whether a prompt is the harness's own notice that a background command has ended.
func isNoticeOfEnd(prompt, call, job string) bool {
	if !strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>") {
		return false
	}

	namesIt := strings.Contains(prompt, ">"+call+"<") || strings.Contains(prompt, ">"+job+"<")
	mayMeanIt := job == AnyJob && !strings.Contains(prompt, "<tool-use-id>")
	return namesIt || mayMeanIt
}

// Answer is what a hook has to say.
type Answer struct {
	Refusal string // why the tool may not run, or the agent not stop
	Context string // for the model
}

// Encode words an answer in the dialect of the event's harness.
func (e Event) Encode(a Answer) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e.harness.dialect.reply(e, a)) // its parts are text, or were just decoded
	return out.Bytes()
}

// arguments are a tool's input.
type arguments map[string]json.RawMessage

// stampedInput returns the input of a tool that is about to call Belay, with the session's stamp put in. That is for
// a harness that gives Belay the session in no other way. For any other event it returns nil.
func (e Event) stampedInput() arguments {
	if e.Moment != BeforeTool {
		return nil
	}

	switch e.Tool.Kind {
	case Belay:
		return e.inputWith("agent", e.Session.Stamp())
	case Shell:
		command := shell.WithArgument(e.Tool.Text, "belay", sessionFlag+e.Session.Stamp())
		if command == e.Tool.Text {
			return nil
		}
		return e.inputWith("command", command)
	default:
		return nil
	}
}

// inputWith returns the tool's input with one argument set.
func (e Event) inputWith(name, value string) arguments {
	var input arguments
	_ = json.Unmarshal(e.input, &input) // a call may have no input
	if input == nil {
		input = arguments{}
	}

	input[name] = json.RawMessage(asJSON(value))
	return input
}

// ServerlessCall returns the tool and the arguments' names of an MCP call whose harness does not say which server has
// that tool. Cursor does not.
func (e Event) ServerlessCall() (tool string, names []string, ok bool) {
	tool, ok = strings.CutPrefix(e.Tool.Name, "MCP:")
	if !ok || e.Tool.Kind == Unread {
		return "", nil, false
	}

	var input arguments
	_ = json.Unmarshal(e.input, &input) // a call may have no input
	return tool, slices.Collect(maps.Keys(input)), true
}
