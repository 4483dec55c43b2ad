package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Job is one run of a worker.
type Job struct {
	ID      string // marks its processes
	Dir     string // where it works
	Keep    string // the folder for its log
	Prompt  string
	Env     []string
	Timeout time.Duration
	Started func(pid int)

	Git    string                    // the repository's own folder
	Runner runner.Runner             // nil for a plain process with all of Belay's tools
	Tools  []string                  // in a runner, the only ones that it gets
	Enough func(harness.Report) bool // stops it, by what it has used so far
}

// Outcome is how a job ended.
type Outcome struct {
	harness.Report // whose Fault is empty if the program ran well
	TimedOut       bool
}

// LogFile is the name of a job's output in its folder.
const LogFile = "log"

const (
	maxLog    = 64 << 20
	maxLine   = 8 << 20
	maxAnswer = 64 << 10
	keptEnd   = 4000
)

func mark(id string) string { return agent.AssignmentVariable + "=" + id }

// Stop ends whatever is left of a job.
func Stop(id string) {
	proc.KillMarked(mark(id))
	_ = os.RemoveAll(scratch(id)) // or else the system does
}

// Run runs the worker until it ends, its time is up or ctx ends. No process of it is left.
func (w Worker) Run(ctx context.Context, j Job) (out Outcome) {
	file, err := os.OpenFile(filepath.Join(j.Keep, LogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		out.Fault = "has no log: " + err.Error()
		return out
	}
	defer file.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	hear := w.hear(&out.Report)
	log, complained, said := &bounded{to: file, room: maxLog}, &ending{}, &listener{hear: func(line []byte) {
		if hear(line); j.Enough != nil && j.Enough(out.Report) {
			stop()
		}
	}}
	ended, err := w.start(ctx, j, io.MultiWriter(log, said), io.MultiWriter(log, complained))
	Stop(j.ID)
	said.flush()
	out.Answer, out.TimedOut = strings.TrimSpace(strings.ToValidUTF8(out.Answer, "")), ended.TimedOut && ctx.Err() == nil
	why := cmp.Or(out.Fault, complained.words())
	switch {
	case ctx.Err() != nil:
		out.Fault = "was stopped"
	case err != nil:
		out.Fault = "never started: " + cmp.Or(errors.Unwrap(err), err).Error()
	case ended.TimedOut:
		out.Fault = "was stopped at its limit of " + j.Timeout.String()
	case ended.Exit < 0:
		out.Fault = "was ended by a signal"
	case ended.Exit > 0 || out.Fault != "":
		out.Fault = strings.TrimSuffix(fmt.Sprintf("ended with status %d: %s", ended.Exit, text.Clip(text.Line(why), 300)), ": ")
	}
	return out
}

func (w Worker) start(ctx context.Context, j Job, stdout, stderr io.Writer) (_ proc.Outcome, err error) {
	run := runner.Job{ID: j.ID, Host: harness.Apart(), Git: j.Git, Scratch: scratch(j.ID), Command: proc.Command{
		Args: w.Command, Dir: j.Dir, Input: []byte(j.Prompt), Timeout: j.Timeout, Started: j.Started, Stdout: stdout, Stderr: stderr,
	}}
	server := []string{runner.Self(), "mcp"}
	if j.Runner == nil {
		j.Runner = runner.New(runner.Local, config.Runners{}, "")
	} else {
		run.Socket = filepath.Join(run.Scratch, "mcp")
		server, j.Env = append(server, "--relay", run.Socket), append(j.Env, SocketVariable+"="+run.Socket)
		stop, err := serveTools(ctx, run.Socket, j)
		if err != nil {
			return proc.Outcome{}, err
		}
		defer stop()
	}
	if w.Harness != "" {
		run.Args, run.Env, err = harness.Find(string(w.Harness)).Headless(harness.Job{Model: w.Model, Args: w.Args, Server: server, Worktree: j.Dir, Keep: filepath.Join(j.Dir, worktree.Exchange)})
		if err != nil {
			return proc.Outcome{}, err
		}
	}
	run.Env = slices.Concat(run.Env, w.Env, j.Env, j.variables())
	return j.Runner.Run(ctx, run)
}

// Exec runs a plain command in a job's runner, with no log and no tools. Its outcome has the end of its output, and stdout, if given, the start of that stream.
func Exec(ctx context.Context, command []string, stdout *strings.Builder, j Job) (proc.Outcome, error) {
	defer Stop(j.ID)
	Stop(j.ID)
	end := &ending{}
	both := &bounded{to: end, room: math.MaxInt}
	run := runner.Job{ID: j.ID, Host: harness.Apart(), Git: j.Git, Scratch: scratch(j.ID), Command: proc.Command{
		Args: command, Dir: j.Dir, Input: []byte(j.Prompt), Timeout: j.Timeout, Stdout: both, Stderr: both, Env: append(j.Env, j.variables()...),
	}}
	if stdout != nil {
		run.Stdout = io.MultiWriter(both, &bounded{to: stdout, room: maxLog})
	}
	if err := os.Mkdir(run.Scratch, 0o700); err != nil {
		return proc.Outcome{}, err
	}
	out, err := j.Runner.Run(ctx, run)
	out.Output = end.data[max(len(end.data)-keptEnd, 0):]
	return out, err
}

// If a job breaks its worktree, git must not find the user's own above it.
func (j Job) variables() []string {
	return []string{mark(j.ID), "PWD=" + j.Dir, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(j.Dir)}
}

// hear returns what takes a line of output into a report. A plain command's answer is the end of what it prints.
func (w Worker) hear(r *harness.Report) func(line []byte) {
	if h := harness.Find(string(w.Harness)); h != nil {
		return func(line []byte) { h.Hear(line, r) }
	}
	return func(line []byte) {
		r.Answer += string(line)
		r.Answer = r.Answer[max(len(r.Answer)-maxAnswer, 0):]
	}
}

// listener passes on what is written to it, line by line.
type listener struct {
	hear func(line []byte)
	rest []byte
}

func (l *listener) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if l.rest = append(l.rest, line...); line[len(line)-1] == '\n' || len(l.rest) > maxLine {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *listener) flush() {
	l.hear(l.rest)
	l.rest = l.rest[:0]
}

// bounded is a log that two streams share. Neither its limit nor a full disk stops the worker.
type bounded struct {
	mu   sync.Mutex
	to   io.Writer
	room int
}

func (b *bounded) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.room > 0 {
		_, _ = b.to.Write(p[:min(len(p), b.room)])
		if b.room -= len(p); b.room <= 0 {
			_, _ = fmt.Fprintf(b.to, "\n(The log ends at its limit of %s.)\n", text.Size(maxLog))
		}
	}
	return len(p), nil
}

// ending keeps the end of a stream.
type ending struct{ data []byte }

func (e *ending) Write(p []byte) (int, error) {
	e.data = append(e.data[max(len(e.data)-keptEnd, 0):], p...)
	return len(p), nil
}

// words returns the last lines that fit in a message.
func (e *ending) words() string {
	said := bytes.TrimSpace(e.data)
	for i := bytes.IndexByte(said, '\n'); len(said) > 300 && i >= 0; i = bytes.IndexByte(said, '\n') {
		said = said[i+1:]
	}
	return string(said)
}

// Clean makes what a worker has said fit to be stored.
func Clean(said string) string {
	return text.Clip(secret.Redact(strings.ReplaceAll(strings.ToValidUTF8(strings.TrimSpace(said), "\uFFFD"), "\x00", "")), maxAnswer)
}
