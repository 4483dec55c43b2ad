package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Wiring is what one settings file says of Belay.
type Wiring struct {
	Server []string          // the command of the MCP entry
	Hooks  map[string]string // the command that all watched tools wait for, at each event

	ServerOff, HooksOff bool
}

type hookEntry struct {
	Matcher string      `json:"matcher"`
	Command string      `json:"command"`
	Async   bool        `json:"async"`
	Hooks   []hookEntry `json:"hooks"`
}

type serverTable struct {
	Belay struct {
		Command  json.RawMessage `json:"command"`
		Args     []string        `json:"args"`
		Enabled  *bool           `json:"enabled"`
		Disabled bool            `json:"disabled"`
	} `json:"belay"`
}

func (t serverTable) command() (words []string) {
	if t.Belay.Disabled || t.Belay.Enabled != nil && !*t.Belay.Enabled {
		return nil
	}
	var program string
	if json.Unmarshal(t.Belay.Command, &program) == nil {
		return append([]string{program}, t.Belay.Args...)
	}
	_ = json.Unmarshal(t.Belay.Command, &words) // anything else is no command
	return words
}

// Wiring reads a settings file as the harness would.
func (h *Harness) Wiring(name string, file []byte) (w Wiring, err error) {
	w.Hooks = map[string]string{}
	if filepath.Ext(name) == ".js" { // what another plugin does cannot be told
		if settings.Has(file, h.Hooks()...) {
			for _, s := range h.Events {
				w.Hooks[s.Event] = h.HookCommand()
			}
		}
		return w, nil
	}
	var all struct {
		Usual    serverTable             `json:"mcpServers"`
		Snake    serverTable             `json:"mcp_servers"`
		Opencode serverTable             `json:"mcp"`
		VSCode   serverTable             `json:"servers"`
		Hooks    map[string][]hookEntry  `json:"hooks"`
		Off      bool                    `json:"disableAllHooks"`
		Gemini   struct{ Enabled *bool } `json:"hooksConfig"`
		Barred   []string                `json:"disabledMcpjsonServers"`
	}
	if err := settings.Decode(name, file, &all); err != nil {
		return w, err
	}
	for _, table := range []serverTable{all.Usual, all.Snake, all.Opencode, all.VSCode} {
		if w.Server == nil {
			w.Server = table.command()
		}
	}
	for _, s := range h.Events {
		for _, group := range all.Hooks[s.Event] {
			for _, hook := range append(group.Hooks, group) {
				if strings.Contains(hook.Command, anyHook) && !hook.Async && h.matchesAll(group.Matcher, s.Matcher) {
					w.Hooks[s.Event] = hook.Command
				}
			}
		}
	}
	w.HooksOff, w.ServerOff = all.Off || all.Gemini.Enabled != nil && !*all.Gemini.Enabled, slices.Contains(all.Barred, "belay")
	return w, nil
}

// matchesAll reports whether a matcher takes every tool that the wanted one does.
func (h *Harness) matchesAll(matcher, wanted string) bool {
	pattern, err := regexp.Compile(cmp.Or(strings.TrimPrefix(matcher, "*"), ".*"))
	return wanted == "" || err == nil && !slices.ContainsFunc(strings.Split(wanted, "|"), func(tool string) bool {
		isPatch := h == &codex && tool != "Bash" && slices.ContainsFunc([]string{h.editTool, "Edit", "Write"}, pattern.MatchString)
		return !isPatch && !pattern.MatchString(strings.ReplaceAll(tool, ".*", ""))
	})
}

// Probe returns an event as the harness would send it, in which a tool writes a
// file, and a test of whether a reply is that harness's way to refuse.
func (h *Harness) Probe(s Subscription, dir, file string) (event []byte, refuses func(reply []byte) bool) {
	input := map[string]string{"file_path": filepath.Join(dir, file), "content": "x"}
	if h == &codex {
		input = map[string]string{"command": "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch"}
	}
	event, _ = json.Marshal(struct { // text always encodes
		Event   string            `json:"hook_event_name"`
		Session string            `json:"session_id"`
		Cwd     string            `json:"cwd"`
		Tool    string            `json:"tool_name"`
		Input   map[string]string `json:"tool_input"`
	}{s.Event, "doctor", dir, h.editTool, input})
	const reason = "REASON"
	opening, _, _ := strings.Cut(string(Event{Moment: s.Moment, name: s.Event, harness: h}.Encode(Answer{Refusal: reason})), reason)
	return event, func(reply []byte) bool { return json.Valid(reply) && strings.HasPrefix(string(reply), opening) }
}
