package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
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

	prompt  string
	jobs    []job // that still run, if the harness lists them
	name    string
	harness *Harness
	input   json.RawMessage
}

// IsSubagent reports whether another agent started this one.
func (e Event) IsSubagent() bool { return len(e.Session.Ancestors) > 0 }

// job is something that a harness runs in the background.
type job struct {
	ID      string `json:"id"`
	Command string `json:"command"` // empty for a subagent
	Type    string `json:"type"`
}

func (j job) isCommand() bool {
	return j.Command != "" || strings.Contains(j.Type, "shell") || strings.Contains(j.Type, "bash")
}

const jobNotice = "<task-notification>"

// HasEnded reports whether the event says that a background command has ended, given its call's id and its job's.
func (e Event) HasEnded(call, name string) bool {
	switch {
	case name == "": // its shell put it in the background, and the harness knows nothing of it
		return false
	case e.jobs != nil:
		return !slices.ContainsFunc(e.jobs, func(j job) bool { return j.ID == name || name == AnyJob && j.isCommand() })
	case !strings.HasPrefix(strings.TrimSpace(e.prompt), jobNotice):
		return false
	}
	isNamed := strings.Contains(e.prompt, ">"+call+"<") || strings.Contains(e.prompt, ">"+name+"<")
	return isNamed || name == AnyJob && !strings.Contains(e.prompt, "<tool-use-id>")
}

// CommandsLinger reports whether a command whose end was not reported in its turn may well be running still.
func (e Event) CommandsLinger() bool { return e.harness == &codex }

// Answer is what a hook has to say.
type Answer struct {
	Refusal string // why the tool may not run, or the agent not stop
	Context string // for the model
}

// payload has the fields of every harness's events.
type payload struct {
	Event        string          `json:"hook_event_name"`
	EventCamel   string          `json:"hookEventName"`
	Session      string          `json:"session_id"`
	SessionCamel string          `json:"sessionId"`
	Conversation string          `json:"conversation_id"`
	Subagent     string          `json:"agent_id"`
	SubagentType *string         `json:"agent_type"`
	Ancestors    []string        `json:"ancestors"`
	Model        string          `json:"model"`
	Cwd          string          `json:"cwd"`
	Transcript   string          `json:"transcript_path"`
	Roots        []string        `json:"workspace_roots"`
	Timestamp    json.RawMessage `json:"timestamp"`
	Source       string          `json:"source"`
	Reason       string          `json:"reason"`
	Background   []job           `json:"background_tasks"`
	Prompt       string          `json:"prompt"`

	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response toolResponse    `json:"tool_response"`
	Call     string          `json:"tool_use_id"`
	Extra    struct {
		Call string `json:"tool_call_id"`
	} `json:"extra"`
	Remote bool `json:"tool_target_is_remote"`
}

// lenient decodes the fields that have the expected shape, and passes over the others.
func lenient(data []byte, into any) error {
	if err := json.Unmarshal(data, into); !errors.As(err, new(*json.UnmarshalTypeError)) {
		return err
	}
	return nil
}

// Parse reads an event. One that Belay has no use for is Unknown.
func (h *Harness) Parse(data []byte, getenv func(string) string) (e Event, err error) {
	var p payload
	if err := lenient(text.Decode(data), &p); err != nil {
		return e, fmt.Errorf("the event is not JSON: %w", err)
	}
	// These run Claude Code's hooks too. Each must stay one agent, whichever hook it calls.
	if h == &claude && p.Conversation != "" {
		h = &cursor
	} else if h == &claude && p.Timestamp != nil {
		h = &copilot
	}
	e = Event{name: cmp.Or(p.Event, p.EventCamel), harness: h, input: p.Input, Transcript: p.Transcript, Dir: cmp.Or(append([]string{p.Cwd}, p.Roots...)...)}
	e.Session = Session{Harness: h.Name, ID: cmp.Or(p.Conversation, p.Session, p.SessionCamel), Ancestors: p.Ancestors, Model: p.Model, Process: hookProcess(h, getenv)}
	i := slices.IndexFunc(h.Events, func(s Subscription) bool { return strings.EqualFold(s.Event, e.name) })
	compacting := p.SubagentType != nil && *p.SubagentType == "" && e.name == "SubagentStop"
	if i < 0 || e.Session.ID == "" || p.Remote || compacting {
		return e, nil
	}
	e.prompt, e.jobs = p.Prompt, p.Background
	e.IsMidTurn = e.name == "Stop" && slices.ContainsFunc(p.Background, func(j job) bool { return !j.isCommand() })
	if p.Subagent != "" && p.Subagent != e.Session.ID {
		e.Session.ID, e.Session.Ancestors = p.Subagent, []string{e.Session.ID}
	}
	e.Moment, e.Mute = h.Events[i].Moment, h == &hermes && h.Events[i].Moment != Prompt
	e.Cleared, e.Forgot = p.Source == "clear" || p.Reason == "clear", p.Source == "clear" || p.Source == "compact"
	if p.Reason == "resume" { // the session is only put aside
		e.Moment = Unknown
	}
	var quoted string
	if json.Unmarshal(e.input, &quoted) == nil && strings.HasPrefix(quoted, "{") {
		e.input = json.RawMessage(quoted)
	}
	if e.Moment == BeforeTool || e.Moment == AfterTool {
		e.Tool = toolOf(p, e.input)
		e.Tool.Failed = e.Tool.Failed || strings.HasSuffix(e.name, "Failure")
		if e.Tool.Kind == Belay && h == &claude {
			e.Session.Call = p.Call
		}
	}
	return e, nil
}

// MaxEvent is the size of the largest event that is read.
const MaxEvent = 48 << 20

// ParseStart reads what it can from the start of an event that is too large. Its tool is Unread.
func (h *Harness) ParseStart(start []byte, getenv func(string) string) (Event, error) {
	const enough = 64 << 10
	fields := map[string]json.RawMessage{}
	decoder := json.NewDecoder(bytes.NewReader(start[:min(len(start), enough)]))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var (
			name  json.Token
			value json.RawMessage
		)
		if name, err = decoder.Token(); err != nil {
			break
		}
		if err = decoder.Decode(&value); err == nil {
			fields[fmt.Sprint(name)] = value
		}
	}
	whole, err := json.Marshal(fields)
	if err != nil {
		return Event{}, err
	}
	e, err := h.Parse(whole, getenv)
	if e.Tool.Kind != Shell || e.Tool.Text == "" { // or else only the tool's result is large
		e.Tool.Kind, e.Tool.Name = Unread, cmp.Or(e.Tool.Name, "a tool")
	}
	return e, err
}

// Encode words an answer in the dialect of the event's harness.
func (e Event) Encode(a Answer) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e.harness.answer(e, a)) // its parts are text, or were just decoded
	return out.Bytes()
}

// arguments are a tool's input.
type arguments map[string]json.RawMessage

// stamped returns the input of a tool that calls Belay with the session put in,
// for a harness that gives it no other way. Otherwise it returns nil.
func (e Event) stamped(needed bool) (input arguments) {
	name, value := "agent", e.Session.Stamp()
	if !needed || e.Moment != BeforeTool || e.Tool.Kind != Belay && e.Tool.Kind != Shell {
		return nil
	}
	if e.Tool.Kind == Shell {
		if name, value = "command", shell.WithArgument(e.Tool.Text, "belay", sessionFlag+value); value == e.Tool.Text {
			return nil
		}
	}
	if _ = json.Unmarshal(e.input, &input); input == nil { // a call may have no input
		input = arguments{}
	}
	input[name], _ = json.Marshal(value) // text always encodes
	return input
}
