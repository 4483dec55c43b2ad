package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Wiring is what one settings file says of Belay.
type Wiring struct {
	Server []string          // the command of the MCP entry
	Hooks  map[string]string // the command that all watched tools wait for, at each event

	ServerOff, HooksOff bool
}

// settingsFile has the fields of every harness's settings.
type settingsFile struct {
	Servers         serverTable `json:"mcpServers"`
	SnakeServers    serverTable `json:"mcp_servers"`
	OpencodeServers serverTable `json:"mcp"`
	VSCodeServers   serverTable `json:"servers"`
	DisabledServers []string    `json:"disabledMcpjsonServers"`

	Hooks         map[string][]installedHook `json:"hooks"`
	HooksDisabled bool                       `json:"disableAllHooks"`
	GeminiHooks   struct{ Enabled *bool }    `json:"hooksConfig"`
}

// installedHook is a hook, or a group of hooks with one matcher.
type installedHook struct {
	Matcher string          `json:"matcher"`
	Command string          `json:"command"`
	Async   bool            `json:"async"`
	Hooks   []installedHook `json:"hooks"`

	CommandWindows string `json:"commandWindows"`
	PowerShell     string `json:"powershell"`
}

// commandHere returns the command that the harness takes on this system.
func (group installedHook) commandHere() string {
	if runtime.GOOS == windows {
		return cmp.Or(group.CommandWindows, group.PowerShell, group.Command)
	}
	return group.Command
}

type serverTable struct {
	Belay struct {
		Command  json.RawMessage `json:"command"` // a program, or a list with its arguments too
		Args     []string        `json:"args"`
		Enabled  *bool           `json:"enabled"`
		Disabled bool            `json:"disabled"`
	} `json:"belay"`
}

// Wiring reads a settings file as the harness would.
func (h *Harness) Wiring(name string, file []byte) (Wiring, error) {
	if filepath.Ext(name) == ".js" {
		return h.pluginWiring(file), nil
	}

	var read settingsFile
	if err := settings.Decode(name, file, &read); err != nil {
		return Wiring{}, err
	}

	wiring := Wiring{
		Server:    read.serverCommand(),
		Hooks:     map[string]string{},
		ServerOff: slices.Contains(read.DisabledServers, "belay"),
		HooksOff:  read.HooksDisabled || isFalse(read.GeminiHooks.Enabled),
	}
	for _, s := range h.Events {
		for _, group := range read.Hooks[s.Event] {
			command := group.belayCommand()
			if command != "" && h.matchesAll(group.Matcher, s.Matcher) {
				wiring.Hooks[s.Event] = command
			}
		}
	}
	return wiring, nil
}

// pluginWiring knows only Belay's own plugin, unedited. What any other code does cannot be told.
func (h *Harness) pluginWiring(file []byte) Wiring {
	hooks := map[string]string{}
	if settings.Has(file, h.Hooks()...) {
		for _, s := range h.Events {
			hooks[s.Event] = h.HookCommand()
		}
	}
	return Wiring{Hooks: hooks}
}

func isFalse(setting *bool) bool { return setting != nil && !*setting }

func (f settingsFile) serverCommand() []string {
	for _, table := range []serverTable{f.Servers, f.SnakeServers, f.OpencodeServers, f.VSCodeServers} {
		if command := table.command(); command != nil {
			return command
		}
	}
	return nil
}

func (t serverTable) command() []string {
	entry := t.Belay
	if entry.Disabled || isFalse(entry.Enabled) {
		return nil
	}

	var program string
	if err := json.Unmarshal(entry.Command, &program); err == nil {
		return append([]string{program}, entry.Args...)
	}

	var words []string
	_ = json.Unmarshal(entry.Command, &words) // anything else is no command
	return words
}

// belayCommand returns the command of the last of Belay's hooks here that the harness waits for, or "".
func (group installedHook) belayCommand() string {
	command := ""
	for _, hook := range append(group.Hooks, group) {
		if strings.Contains(hook.commandHere(), hookMark) && !hook.Async {
			command = hook.commandHere()
		}
	}
	return command
}

// matchesAll reports whether a matcher takes every tool that the wanted one does.
func (h *Harness) matchesAll(matcher, wanted string) bool {
	if wanted == "" {
		return true
	}

	pattern, err := regexp.Compile(cmp.Or(strings.TrimPrefix(matcher, "*"), ".*"))
	if err != nil {
		return false
	}

	for tool := range strings.SplitSeq(wanted, "|") {
		if !slices.ContainsFunc(h.namesOf(tool), pattern.MatchString) {
			return false
		}
	}
	return true
}

// namesOf returns the names by which a matcher may take a tool. For a pattern of tools, it returns an example.
func (h *Harness) namesOf(tool string) []string {
	if h.editsByPatch && (tool == "Edit" || tool == "Write") {
		return []string{h.editTool, "Edit", "Write"}
	}
	return []string{strings.ReplaceAll(tool, ".*", "")}
}

// Probe returns an event as the harness would send it, in which a tool writes a file, and a test of whether a reply
// is that harness's way to refuse.
func (h *Harness) Probe(s Subscription, dir, file string) (event []byte, refuses func(reply []byte) bool) {
	input := map[string]string{"file_path": filepath.Join(dir, file), "content": "x"}
	if h.editsByPatch {
		input = map[string]string{"command": "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch"}
	}
	event, _ = json.Marshal(struct { // text always encodes
		Event   string            `json:"hook_event_name"`
		Session string            `json:"session_id"`
		Cwd     string            `json:"cwd"`
		Tool    string            `json:"tool_name"`
		Input   map[string]string `json:"tool_input"`
	}{Event: s.Event, Session: "doctor", Cwd: dir, Tool: h.editTool, Input: input})

	// All refusals of one event are the same up to their reason.
	const reason = "REASON"
	sample := Event{Moment: s.Moment, name: s.Event, harness: h}.Encode(Answer{Refusal: reason})
	opening, _, _ := bytes.Cut(sample, []byte(reason))
	return event, func(reply []byte) bool { return json.Valid(reply) && bytes.HasPrefix(reply, opening) }
}

// HasOwnHook reports whether the event's harness has a hook of its own for it, in a worktree or for the user.
func (e Event) HasOwnHook(root string) bool {
	h := e.harness
	names := []string{h.In(root).Hooks}
	if home, err := os.UserHomeDir(); err == nil {
		names = append(names, h.User(home).Hooks)
	}

	for _, name := range names {
		file, err := fsx.ReadFile(name, schema.MaxSettings)
		if err != nil {
			continue
		}
		wiring, _ := h.Wiring(name, file) // the harness cannot read a faulty file either
		for event := range wiring.Hooks {
			if strings.EqualFold(event, e.name) && !wiring.HooksOff {
				return true
			}
		}
	}
	return false
}
