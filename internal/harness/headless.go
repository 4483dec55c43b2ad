package harness

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Job is a run of a harness that nobody attends. Its prompt is on stdin.
type Job struct {
	Model  string
	Args   []string // the user's own
	Server []string // the command of Belay's MCP server

	Worktree string
	Keep     string // a folder for what only this run needs
}

// Report is what a harness says of its run.
type Report struct {
	Usage  Usage
	Model  string
	Answer string // its last words
	Fault  string
}

// Usage is what a run has used. Input includes the tokens that were cached.
type Usage struct {
	Input  int `json:"input_tokens" is:"min=0"`
	Cached int `json:"cached_tokens,omitempty" is:"min=0"`
	Output int `json:"output_tokens" is:"min=0"`
}

// Add counts more use.
func (u *Usage) Add(more Usage) {
	u.Input, u.Cached, u.Output = sum(u.Input, more.Input), sum(u.Cached, more.Cached), sum(u.Output, more.Output)
}

// Tokens counts input and output together.
func (u Usage) Tokens() int { return sum(u.Input, u.Output) }

// sum never wraps round, whatever a worker reports.
func sum(a, b int) int { return max(a, 0) + min(max(b, 0), math.MaxInt-max(a, 0)) }

// Headless returns the command and the further variables for a job. The server is given with
// them, since a new worktree lacks whatever settings are not committed.
func (h *Harness) Headless(j Job) (args, env []string, err error) { return h.headless(j) }

// Hear takes one line of a headless run's output into its report.
func (h *Harness) Hear(line []byte, r *Report) { h.hear(line, r) }

// Apart returns the environment for a harness that is a session of its own, and no part of the one that starts it.
func Apart() []string {
	return slices.DeleteFunc(git.Unbound(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_SESSION_ID") || slices.Contains([]string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE_PID", "CURSOR_AGENT", sessionVariable, "BELAY_AGENT", "BELAY_MODEL", "PWD",
		}, name)
	})
}

// command joins a harness's own words, its model and the user's arguments.
func (j Job) command(words ...string) []string {
	if j.Model != "" {
		words = append(words, "--model", j.Model)
	}
	return append(words, j.Args...)
}

// entry returns the members that name the server, in JSON or with another sign between name and value.
func (j Job) entry(sign string) string {
	return `"command"` + sign + spell(j.Server[0]) + `, "args"` + sign + spell(j.Server[1:])
}

func spell[T string | []string](value T) string {
	data, _ := json.Marshal(value) // text always encodes
	return string(data)
}
