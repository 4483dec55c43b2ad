package harness

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Name is input that names a harness.
type Name string

// Choices implements schema.Chooser.
func (Name) Choices() []string {
	names := make([]string, len(all))
	for i, h := range all {
		names[i] = h.name
	}
	return names
}

// Setup says how a harness learns of Belay's MCP server.
type Setup struct {
	name string
	File string // in the worktree; empty if the harness has no project settings
	Next string // the step that is left to the user

	section, entry string
}

const plainEntry = `{"command": "belay", "args": ["mcp"]}`

var all = []Setup{
	{"claude", ".mcp.json", "Start Claude Code here, trust the folder, and allow the belay server.",
		"mcpServers", `{"command": "belay", "args": ["mcp"], "alwaysLoad": true}`},
	{"codex", ".codex/config.toml", "Start Codex here and trust the project.",
		"", "[mcp_servers.belay]\ncommand = \"belay\"\nargs = [\"mcp\"]\nrequired = true\ndefault_tools_approval_mode = \"approve\"\nenv_vars = [\"BELAY_AGENT\", \"BELAY_MODEL\"]\n"},
	{"gemini", ".gemini/settings.json", "Start Gemini CLI here and trust the folder.",
		"mcpServers", `{"command": "belay", "args": ["mcp"], "trust": true}`},
	{"opencode", "opencode.json", "Start opencode here.", "mcp", `{"type": "local", "command": ["belay", "mcp"]}`},
	{"cursor", ".cursor/mcp.json", "Enable the belay server in Cursor's MCP settings.", "mcpServers", plainEntry},
	{"copilot", ".vscode/mcp.json", "Start the belay server from VS Code's list of MCP servers.", "servers", plainEntry},
	{"hermes", "", "Hermes has no project settings: add `belay: " + plainEntry + "` under mcp_servers in ~/.hermes/config.yaml.", "", ""},
}

// Setup returns the harness's set-up.
func (n Name) Setup() Setup {
	return all[slices.IndexFunc(all, func(h Setup) bool { return h.name == string(n) })]
}

// Register returns the settings file with Belay's server in it. Other
// entries, comments and an existing entry for Belay stay as they are.
func (s Setup) Register(settings []byte) ([]byte, error) {
	body, hasBOM := bytes.CutPrefix(settings, []byte(text.BOM))
	register := s.registerJSON
	if s.section == "" {
		register = s.registerTOML
	}
	newline := "\n"
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}
	body, err := register(body, newline)
	if hasBOM {
		body = append([]byte(text.BOM), body...)
	}
	return body, err
}

func (s Setup) registerTOML(settings []byte, newline string) ([]byte, error) {
	var have struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(settings, &have); err != nil {
		return nil, err
	}
	if _, ok := have.Servers["belay"]; ok {
		return settings, nil
	}
	entry := s.entry
	if len(settings) > 0 {
		entry = "\n" + entry
	}
	settings = slices.Concat(settings, bytes.ReplaceAll([]byte(entry), []byte("\n"), []byte(newline)))
	return settings, toml.Unmarshal(settings, &have) // an inline table cannot be extended
}

func (s Setup) registerJSON(settings []byte, newline string) ([]byte, error) {
	if len(bytes.TrimSpace(settings)) == 0 {
		settings = []byte("{}\n")
	}
	root, err := hujson.Parse(settings)
	if err != nil {
		return nil, err
	}
	if root.Find("/"+s.section) == nil {
		if err := addMember(&root, s.section, "{}", newline); err != nil {
			return nil, err
		}
	}
	if section := root.Find("/" + s.section); section.Find("/belay") == nil {
		if err := addMember(section, "belay", s.entry, newline+"  "); err != nil {
			return nil, fmt.Errorf("%s: %w", s.section, err)
		}
	}
	return root.Pack(), nil
}

// addMember puts a member first in an object, where it disturbs no comment.
func addMember(parent *hujson.Value, name, value, outerIndent string) error {
	object, ok := parent.Value.(*hujson.Object)
	if !ok {
		return errors.New("it is not a JSON object")
	}
	parsed, err := hujson.Parse([]byte(" " + value))
	if len(object.Members) == 0 {
		object.AfterExtra = []byte(cmp.Or(string(object.AfterExtra), outerIndent))
	}
	key := hujson.Value{BeforeExtra: []byte(outerIndent + "  "), Value: hujson.String(name)}
	object.Members = slices.Insert(object.Members, 0, hujson.ObjectMember{Name: key, Value: parsed})
	return err
}
