package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Files says where a harness looks for its settings. What it lacks is empty.
type Files struct {
	Home         string // a folder that shows that it is installed
	Server       string
	EditorServer string // if its editor looks elsewhere than its command line
	Hooks        string
	SharedHooks  string // if it keeps committed hooks apart
	Skills       string
	Instructions []string // it reads the first that exists
}

// under puts a folder before those of the files' names that are relative.
func (f Files) under(dir string) Files {
	join := func(name string) string {
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}

	joined := Files{
		Home:         dir,
		Server:       join(f.Server),
		EditorServer: join(f.EditorServer),
		Hooks:        join(f.Hooks),
		SharedHooks:  join(f.SharedHooks),
		Skills:       join(f.Skills),
	}
	for _, name := range f.Instructions {
		joined.Instructions = append(joined.Instructions, join(name))
	}
	return joined
}

// userDir returns the folder that a variable names, or else the usual one under home.
func userDir(variable, home, usual string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
}

const (
	hookMark    = "belay hook " // the text by which a hook is known to be Belay's
	hookSeconds = 10            // how long a harness waits for the hook
)

// groupedHook writes a hook in the form that Claude Code, Codex and Gemini CLI share.
func groupedHook(s Subscription, command string, timeout int) settings.Part {
	members := fmt.Sprintf(`"hooks": [{"type": "command", "command": %q, "timeout": %d}]`, command, timeout)
	if s.Matcher != "" {
		members = fmt.Sprintf(`"matcher": %q, %s`, s.Matcher, members)
	}
	return settings.JSON{Under: []string{"hooks", s.Event}, Value: "{" + members + "}", Mark: hookMark}
}

// listedHook writes a hook in the form that Cursor and Copilot share.
func listedHook(s Subscription, hook string) settings.Part {
	return settings.JSON{
		Under: []string{"hooks", s.Event},
		Value: hook,
		Mark:  hookMark,
		Start: "{\n  \"version\": 1\n}",
	}
}

// jsonServer writes the MCP entry under a key, with more members after its command.
func jsonServer(under string, more ...string) settings.Part {
	members := `"command": "belay", "args": ["mcp"]`
	for _, member := range more {
		members += ", " + member
	}
	return settings.JSON{Under: []string{under}, Key: "belay", Value: "{" + members + "}", Mark: `"mcp"`}
}

// envNaming is a member of an MCP entry. It tells the server its harness, for one whose client does not.
func envNaming(harness string) string {
	return fmt.Sprintf(`"env": {%q: %q}`, sessionVariable, harness)
}
