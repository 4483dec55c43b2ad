package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/team"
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
)

func mark(id string) string { return team.AssignmentVariable + "=" + id }

// Stop ends whatever is left of a job's processes.
func Stop(id string) { proc.KillMarked(mark(id)) }

// Run runs the worker until it ends, its time is up or ctx ends. No process of it is left.
func (w Worker) Run(ctx context.Context, j Job) (out Outcome) {
	file, err := os.OpenFile(filepath.Join(j.Keep, LogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		out.Fault = "has no log: " + err.Error()
		return out
	}
	defer file.Close()
	log, said, complained := &bounded{to: file, room: maxLog}, &listener{hear: w.hear(&out.Report)}, &ending{}
	cmd, err := w.command(j)
	var ended proc.Outcome
	if cmd.Stdout, cmd.Stderr = io.MultiWriter(log, said), io.MultiWriter(log, complained); err == nil {
		ended, err = cmd.Run(ctx)
	}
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

func (w Worker) command(j Job) (cmd proc.Command, err error) {
	self, err := os.Executable()
	var env []string
	if cmd.Args = w.Command; w.Harness != "" && err == nil {
		cmd.Args, env, err = harness.Find(string(w.Harness)).Headless(harness.Job{Model: w.Model, Args: w.Args, Server: []string{self, "mcp"}, Worktree: j.Dir, Keep: j.Keep})
	}
	// If the worker breaks its worktree, git must not find the user's own above it.
	cmd.Env = slices.Concat(harness.Apart(), env, w.Env, j.Env, []string{mark(j.ID), "PWD=" + j.Dir, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(j.Dir)})
	cmd.Dir, cmd.Input, cmd.Timeout, cmd.Started = j.Dir, []byte(j.Prompt), j.Timeout, j.Started
	return cmd, err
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
	e.data = append(e.data[max(len(e.data)-1024, 0):], p...)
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
