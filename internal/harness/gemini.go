package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const geminiTools = "read_file|write_file|replace|run_shell_command"

var gemini = Harness{
	Name: "gemini", Title: "Gemini CLI", Run: true,
	Trust:    "Start Gemini CLI here and trust the folder. With --skip-trust it runs neither the server nor the hooks.",
	Programs: []string{"gemini"}, Signs: []string{".gemini", "GEMINI.md"},
	Ask:     []string{"gemini", "--prompt", "Answer as the text above asks."},
	Project: Files{Server: ".gemini/settings.json", Hooks: ".gemini/settings.json", Skills: ".agents/skills", Instructions: []string{"GEMINI.md"}},
	User: func(home string) Files {
		return Files{Server: "settings.json", Hooks: "settings.json", Skills: "../.agents/skills", Instructions: []string{"GEMINI.md"}}.
			under(userDir("GEMINI_CLI_HOME", home, "") + "/.gemini")
	},
	Server: func(string) settings.Part { return server("mcpServers", `, "trust": true`) },
	Events: []Subscription{
		{"SessionStart", Start, ""},
		{"BeforeAgent", Prompt, ""},
		{"BeforeTool", BeforeTool, geminiTools + "|mcp_belay_.*"},
		{"AfterTool", AfterTool, geminiTools},
		{"AfterAgent", Stop, ""},
		{"SessionEnd", End, ""},
	},
	hook:     func(s Subscription, command string) settings.Part { return grouped(s, command, hookSeconds*1000) },
	editTool: "write_file",
	answer: func(e Event, a Answer) any {
		type detail struct {
			Event   string    `json:"hookEventName"`
			Context string    `json:"additionalContext,omitempty"`
			Input   arguments `json:"tool_input,omitempty"`
		}
		var out struct {
			Decision string  `json:"decision,omitempty"`
			Reason   string  `json:"reason,omitempty"`
			Specific *detail `json:"hookSpecificOutput,omitempty"`
		}
		if input := e.stamped(true); a.Refusal != "" {
			out.Decision, out.Reason = "deny", a.Refusal
		} else if a.Context != "" || input != nil {
			out.Specific = &detail{e.name, a.Context, input}
		}
		return out
	},
	headless: func(j Job) (args, env []string, err error) {
		return j.command("gemini", "--prompt", "Do as the text above asks.", "--approval-mode", "yolo", "--output-format", "stream-json"),
			[]string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, serveGemini(j)
	},
	hear: hearGemini,
}

// serveGemini gives a worktree without settings some that git ignores, since no flag names a server.
func serveGemini(j Job) error {
	dir := filepath.Join(j.Worktree, ".gemini")
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() { // a link may lead out of a sandbox
		return nil
	}
	for _, name := range []string{"settings.json", ".gitignore"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil
		}
	}
	return cmp.Or(fsx.Save(filepath.Join(dir, ".gitignore"), []byte("/.gitignore\n/settings.json\n")),
		fsx.Save(filepath.Join(dir, "settings.json"), []byte(`{"mcpServers": {"belay": {`+j.entry(": ")+`, "trust": true}}}`)))
}

func hearGemini(line []byte, r *Report) {
	var e struct {
		Type, Role, Content, Model, Status string
		Error                              struct{ Message string }
		Stats                              struct {
			Input  int `json:"input_tokens"`
			Cached int `json:"cached"`
			Output int `json:"output_tokens"`
		}
	}
	switch {
	case lenient(line, &e) != nil:
	case e.Type == "init" && !strings.HasPrefix(e.Model, "auto"):
		r.Model = e.Model
	case e.Type == "tool_use":
		r.Answer = ""
	case e.Type == "message" && e.Role == "assistant": // it comes in pieces
		r.Answer += e.Content
	case e.Type == "result":
		if r.Usage = Usage(e.Stats); e.Status != "success" {
			r.Fault = cmp.Or(e.Error.Message, e.Status)
		}
	}
}
