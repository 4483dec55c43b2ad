package harness

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/git"
)

// headless is the further part of the dialect of a harness that Belay can dispatch to. config.Headless lists these.
type headless interface {
	// command returns the command and the further variables for a job, and writes the files that it needs.
	command(j Job) (args, env []string, err error)
	// readOutput takes one line of the command's output into its report.
	readOutput(line []byte, r *Report)
}

// Job is a run of a harness with no person present. Its prompt is on stdin.
type Job struct {
	Model  string
	Args   []string // the user's own
	Server []string // the command of Belay's MCP server

	Worktree string
	Keep     string // a folder for what only this run needs
	InImage  bool   // the harness is that of a container or a VM, and not this machine's
}

// Report is what a harness says of its run.
type Report struct {
	Usage  Usage
	Model  string
	Answer string // its last words
	Fault  string

	Activity string // what it last said or did, where its Answer comes only at its end

	AtLimit  bool      // its fault is that the vendor serves this account no more for now
	ResetsAt time.Time // when that limit ends, if it has said so
	Session  string    // the harness's id for the run, if its transcript must be read

	messages messageUsage
}

// Usage is what a run has used. Input includes the tokens that were read from the cache, or written to it.
type Usage struct {
	Input  int `json:"input_tokens" is:"min=0"`
	Cached int `json:"cached_tokens,omitempty" is:"min=0"`
	Output int `json:"output_tokens" is:"min=0"`

	CacheWrite int `json:"cache_write_tokens,omitempty" is:"min=0"`
}

// Add counts more use.
func (u *Usage) Add(more Usage) {
	u.Input = addCounts(u.Input, more.Input)
	u.Cached = addCounts(u.Cached, more.Cached)
	u.Output = addCounts(u.Output, more.Output)
	u.CacheWrite = addCounts(u.CacheWrite, more.CacheWrite)
}

// Tokens counts input and output together.
func (u Usage) Tokens() int { return addCounts(u.Input, u.Output) }

// addCounts is never negative and never wraps round, whatever a worker reports.
func addCounts(a, b int) int {
	a = max(a, 0)
	b = max(b, 0)
	if b > math.MaxInt-a {
		return math.MaxInt
	}
	return a + b
}

// Headless returns the command and the further variables for a job. The server is given with them, since a new
// worktree lacks whatever settings are not committed.
func (h *Harness) Headless(j Job) (args, env []string, err error) {
	runner, ok := h.dialect.(headless)
	if !ok {
		return nil, nil, fmt.Errorf("%s cannot be run as a worker", h.Title)
	}
	return runner.command(j)
}

// Hear takes one line of a headless run's output into its report.
func (h *Harness) Hear(line []byte, r *Report) {
	if runner, ok := h.dialect.(headless); ok {
		runner.readOutput(line, r)
	}
}

// Apart returns the environment for a harness that is a session of its own, and no part of the one that starts it.
func Apart() []string {
	dropped := []string{sessionVariable, "BELAY_AGENT", "BELAY_MODEL", "PWD"}
	for _, h := range All() {
		dropped = append(dropped, h.variables...)
	}

	return slices.DeleteFunc(git.Unbound(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_SESSION_ID") || slices.Contains(dropped, name)
	})
}

// commandLine joins a harness's own words, the job's model and the user's arguments.
func (j Job) commandLine(words ...string) []string {
	if j.Model != "" {
		words = append(words, "--model", j.Model)
	}
	return append(words, j.Args...)
}

// serverMembers returns the members of an MCP entry that start the job's server. The separator stands between a name
// and its value: ": " for JSON, and "=" for TOML.
func (j Job) serverMembers(separator string) string {
	return `"command"` + separator + asJSON(j.Server[0]) + `, "args"` + separator + asJSON(j.Server[1:])
}

func asJSON[T string | []string](value T) string {
	data, _ := json.Marshal(value) // text always encodes
	return string(data)
}
