package harness

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const (
	geminiTools        = "read_file|write_file|replace|run_shell_command"
	geminiTrustsFolder = "GEMINI_CLI_TRUST_WORKSPACE=true"
)

var gemini = Harness{
	Name:  "gemini",
	Title: "Gemini CLI",
	Run:   true,
	Trust: "Start Gemini CLI here and trust the folder. With --skip-trust it runs neither the server nor the hooks.",

	Programs: []string{"gemini"},
	Signs:    []string{".gemini", "GEMINI.md"},
	Project: Files{
		Server:       ".gemini/settings.json",
		Hooks:        ".gemini/settings.json",
		Skills:       ".agents/skills",
		Instructions: []string{"GEMINI.md"},
	},
	Events: []Subscription{
		{Event: "SessionStart", Moment: Start},
		{Event: "BeforeAgent", Moment: Prompt},
		{Event: "BeforeTool", Moment: BeforeTool, Matcher: geminiTools + "|mcp_belay_.*"},
		{Event: "AfterTool", Moment: AfterTool, Matcher: geminiTools},
		{Event: "AfterAgent", Moment: Stop},
		{Event: "SessionEnd", Moment: End},
	},
	ask:    []string{"gemini", "--prompt", "Answer as the text above asks."},
	askEnv: []string{geminiTrustsFolder},

	variables: []string{"GEMINI_CLI"},
	editTool:  "write_file",
	moreTools: foreignMatcher("mcp_.*_"),
	dialect:   geminiDialect{},

	shellCut: Cut{Bytes: 40000, Head: 8000, Tail: 32000},
}

type geminiDialect struct{ defaults }

func (geminiDialect) userFiles(home string) Files {
	files := Files{
		Server:       "settings.json",
		Hooks:        "settings.json",
		Skills:       "../.agents/skills",
		Instructions: []string{"GEMINI.md"},
	}
	return files.under(userDir("GEMINI_CLI_HOME", home, "") + "/.gemini")
}

func (geminiDialect) serverEntry(string) settings.Part {
	return jsonServer("mcpServers", `"trust": true`)
}

func (geminiDialect) hookEntry(s Subscription, command string) settings.Part {
	const milliseconds = hookSeconds * 1000
	return groupedHook(s, command, milliseconds)
}

type geminiReply struct {
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Specific *geminiDetail `json:"hookSpecificOutput,omitempty"`
}

type geminiDetail struct {
	Event   string    `json:"hookEventName"`
	Context string    `json:"additionalContext,omitempty"`
	Input   arguments `json:"tool_input,omitempty"`
}

func (geminiDialect) reply(e Event, a Answer) any {
	if a.Refusal != "" {
		return geminiReply{Decision: "deny", Reason: a.Refusal}
	}

	input := e.stampedInput()
	if a.Context == "" && input == nil {
		return geminiReply{}
	}
	return geminiReply{Specific: &geminiDetail{Event: e.name, Context: a.Context, Input: input}}
}

func (geminiDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	if id := getenv("GEMINI_SESSION_ID"); id != "" {
		return Session{Harness: gemini.Name, ID: id}, bySession
	}
	if getenv("GEMINI_CLI") == "" {
		return Session{}, noSession
	}

	// Without an id, its process stands for the session.
	process := processThatSet("GEMINI_CLI")
	return Session{Harness: gemini.Name, ID: process, Process: process}, bySession
}

func (geminiDialect) processOfHook(getenv func(string) string) string {
	if getenv("GEMINI_SESSION_ID") == "" {
		return ""
	}
	return processThatSet("GEMINI_SESSION_ID")
}

func (geminiDialect) command(j Job) (args, env []string, err error) {
	if err := writeGeminiSettings(j); err != nil {
		return nil, nil, err
	}

	args = j.commandLine(
		"gemini",
		"--prompt", "Do as the text above asks.",
		"--approval-mode", "yolo",
		"--output-format", "stream-json",
	)
	return args, []string{geminiTrustsFolder}, nil
}

// writeGeminiSettings gives a worktree without settings some that git ignores, since no flag names a server.
func writeGeminiSettings(j Job) error {
	dir := filepath.Join(j.Worktree, ".gemini")
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		return nil // a link may lead out of a sandbox
	}

	settingsPath := filepath.Join(dir, "settings.json")
	ignorePath := filepath.Join(dir, ".gitignore")
	for _, path := range []string{settingsPath, ignorePath} {
		if _, err := os.Lstat(path); err == nil {
			return nil
		}
	}

	// Without this file, the settings would be committed with the worker's changes.
	if err := fsx.Save(ignorePath, []byte("/.gitignore\n/settings.json\n")); err != nil {
		return err
	}
	servers := `{"mcpServers": {"belay": {` + j.serverMembers(": ") + `, "trust": true}}}`
	return fsx.Save(settingsPath, []byte(servers))
}

func (geminiDialect) readOutput(line []byte, r *Report) {
	var event struct {
		Type, Role, Content, Model, Status string

		Session string `json:"session_id"`
		Error   struct{ Type, Message string }
		Stats   struct {
			Total  int `json:"total_tokens"`
			Input  int `json:"input_tokens"`
			Cached int `json:"cached"`
			Output int `json:"output_tokens"`
		}
	}
	if err := decodeLeniently(line, &event); err != nil {
		return
	}

	switch event.Type {
	case "init":
		r.Session = event.Session
		if !strings.HasPrefix(event.Model, "auto") {
			r.Model = event.Model
		}
	case "tool_use":
		r.Answer = ""
	case "message":
		if event.Role == "assistant" {
			r.Answer += event.Content // it comes in pieces
		}
	case "result":
		r.countTotal(geminiTokens(event.Stats).usage())
		if event.Status != "success" {
			r.Fault = cmp.Or(event.Error.Message, event.Status)
			r.AtLimit = strings.HasSuffix(event.Error.Type, "QuotaError") || speaksOfLimit(event.Error.Message)
		}
	}
}

type geminiTokens struct{ Total, Input, Cached, Output int }

// usage counts thinking as output. Only the total has it.
func (t geminiTokens) usage() Usage {
	return Usage{Input: t.Input, Cached: t.Cached, Output: max(t.Output, t.Total-t.Input)}
}

func (geminiDialect) transcriptDir(getenv func(string) string, home string) string {
	return filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini", "tmp")
}

func (geminiDialect) transcripts(dir fs.FS, session string) []string {
	const idInName = 8 // characters

	own := glob(dir, "*/chats/session-*-"+session[:min(len(session), idInName)]+".jsonl")
	ofSubagents := glob(dir, "*/chats/"+session+"/*.jsonl")
	return append(own, ofSubagents...)
}

func (geminiDialect) readTranscript(line []byte, r *Report) {
	var message struct {
		ID     string
		Tokens geminiTokens
	}
	if err := decodeLeniently(line, &message); err != nil {
		return
	}
	r.countMessage(message.ID, message.Tokens.usage())
}
