package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// MaxEvent is the size of the largest event that is read.
const MaxEvent = 48 << 20

// payload has the fields of every harness's events.
type payload struct {
	Event        string           `json:"hook_event_name"`
	EventCamel   string           `json:"hookEventName"`
	Session      string           `json:"session_id"`
	SessionCamel string           `json:"sessionId"`
	Conversation string           `json:"conversation_id"`
	Subagent     string           `json:"agent_id"`
	SubagentType *string          `json:"agent_type"`
	Parent       string           `json:"parent_agent_id"`
	Child        string           `json:"subagent_id"`
	ChildsParent string           `json:"parent_conversation_id"`
	Status       string           `json:"status"`
	Ancestors    []string         `json:"ancestors"`
	Model        string           `json:"model"`
	Cwd          string           `json:"cwd"`
	Transcript   string           `json:"transcript_path"`
	Roots        []string         `json:"workspace_roots"`
	Timestamp    json.RawMessage  `json:"timestamp"`
	Source       string           `json:"source"`
	Reason       string           `json:"reason"`
	Background   []backgroundTask `json:"background_tasks"`
	Prompt       string           `json:"prompt"`

	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response toolResponse    `json:"tool_response"`
	Call     string          `json:"tool_use_id"`
	Extra    struct {
		Call string `json:"tool_call_id"`
	} `json:"extra"`
	Remote bool `json:"tool_target_is_remote"`

	data []byte
}

func (p *payload) eventName() string {
	name := cmp.Or(p.Event, p.EventCamel)
	if name == "" && p.Parent != "" { // the one event that Copilot CLI does not name
		return "SubagentStart"
	}
	return name
}

// endsCompaction reports whether the event comes from the nameless subagent that compacts a context.
func (p *payload) endsCompaction() bool {
	return p.eventName() == "SubagentStop" && p.SubagentType != nil && *p.SubagentType == ""
}

// kinship returns the agent that an event is about and its parent, in a harness whose subagents have sessions of their
// own.
func (p *payload) kinship(session string) (id, parent string) {
	if p.Child != "" { // Cursor tells of a subagent's start and stop in its parent's conversation
		return p.Child, cmp.Or(p.ChildsParent, session)
	}

	// It keeps a subagent's transcript in PARENT/subagents.
	folder := filepath.Dir(p.Transcript)
	if p.Conversation != "" && filepath.Base(folder) == "subagents" {
		return session, filepath.Base(filepath.Dir(folder))
	}
	return session, cmp.Or(p.Parent, p.ChildsParent)
}

// toolInput returns the tool's input, which some harnesses send as a string with JSON in it.
func (p *payload) toolInput() json.RawMessage {
	var quoted string
	err := json.Unmarshal(p.Input, &quoted)
	if err == nil && strings.HasPrefix(quoted, "{") {
		return json.RawMessage(quoted)
	}
	return p.Input
}

// Parse reads an event. One that Belay has no use for is Unknown.
func (h *Harness) Parse(data []byte, getenv func(string) string) (Event, error) {
	p := payload{data: text.Decode(data)}
	if err := decodeLeniently(p.data, &p); err != nil {
		return Event{}, fmt.Errorf("the event is not JSON: %w", err)
	}

	if sender, ok := h.dialect.otherSender(&p); ok {
		return sender.event(&p, getenv), nil
	}
	return h.event(&p, getenv), nil
}

// event works out what a payload of this harness means.
func (h *Harness) event(p *payload, getenv func(string) string) Event {
	e := Event{
		Session: Session{
			Harness:   h.Name,
			ID:        cmp.Or(p.Conversation, p.Session, p.SessionCamel),
			Ancestors: p.Ancestors,
			Model:     p.Model,
			Process:   h.dialect.processOfHook(getenv),
		},
		Dir:        cmp.Or(p.Cwd, cmp.Or(p.Roots...)),
		Transcript: p.Transcript,
		harness:    h,
		data:       p.data,
		name:       p.eventName(),
	}

	moment := h.momentOf(e.name)
	if moment == Unknown || e.Session.ID == "" || p.Remote || p.endsCompaction() {
		return e
	}

	if p.Subagent != "" && p.Subagent != e.Session.ID {
		e.Session.Ancestors = []string{e.Session.ID}
		e.Session.ID = p.Subagent
	}
	if id, parent := p.kinship(e.Session.ID); parent != "" && parent != id {
		e.Session.ID = id
		e.Session.Ancestors = []string{parent}
		e.NamesParent = true
	}
	e.Cleared = p.Source == "clear" || p.Reason == "clear"
	e.Forgot = p.Source == "clear" || p.Source == "compact"
	e.Mute = h.contextOnlyAtPrompt && moment != Prompt
	e.IsMidTurn = e.name == "Stop" && slices.ContainsFunc(p.Background, backgroundTask.isSubagentAtWork)
	e.Aborted = p.Status == "aborted"
	e.prompt = p.Prompt
	e.running = p.Background
	if p.Reason == "resume" {
		return e // the session does not end: it is only put aside
	}

	e.Moment = moment
	if moment == BeforeTool || moment == AfterTool {
		e.input = p.toolInput()
		e.Tool = parseTool(p, e.input)
		e.Tool.Cut = h.cutOf(e.Tool.Kind)
	}
	if e.Tool.Kind == Belay && h.tellsServerCallID {
		e.Session.Call = p.Call
	}
	return e
}

func (h *Harness) momentOf(event string) Moment {
	for _, s := range h.Events {
		if strings.EqualFold(s.Event, event) {
			return s.Moment
		}
	}
	return Unknown
}

// ParseStart reads what it can from the start of an event that is too large. Its tool is Unread, unless it is a
// command that was read whole: then only the tool's result is large.
func (h *Harness) ParseStart(start []byte, getenv func(string) string) (Event, error) {
	const enough = 64 << 10
	if len(start) > enough {
		start = start[:enough]
	}

	shortened, err := json.Marshal(wholeMembers(start))
	if err != nil {
		return Event{}, err
	}
	e, err := h.Parse(shortened, getenv)
	if err != nil {
		return Event{}, err
	}

	isWholeCommand := e.Tool.Kind == Shell && e.Tool.Text != ""
	if !isWholeCommand {
		e.Tool.Kind = Unread
		e.Tool.Name = cmp.Or(e.Tool.Name, "a tool")
	}
	return e, nil
}

// wholeMembers returns the members that come before the cut in a JSON object that is cut short.
func wholeMembers(start []byte) map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	decoder := json.NewDecoder(bytes.NewReader(start))
	if _, err := decoder.Token(); err != nil {
		return members
	}

	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			break
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			break
		}
		members[fmt.Sprint(name)] = value
	}
	return members
}

// decodeLeniently decodes the fields that have the expected shape, and passes over the others.
func decodeLeniently(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, isOtherShape := errors.AsType[*json.UnmarshalTypeError](err); isOtherShape {
		return nil
	}
	return err
}
