package worker

import (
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
	"time"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Job is one run of a worker, or of a plain command.
type Job struct {
	ID      string // marks its processes
	Dir     string // where it works
	GitDir  string // the repository's own folder
	Runner  runner.Runner
	Prompt  string // goes to its stdin
	Env     []string
	Timeout time.Duration

	// The rest is only for a worker.
	Kept        statedir.Run // where its log goes
	LimitsTools bool         // it gets only Tools, through a socket, and not all of Belay's
	Tools       []string     // by their MCP names
	Started     func(pid int)
	Enough      func(harness.Report) bool // stops it, by what it has used so far
	Says        func(activity string)     // optional; gets the last thing that it has said
	Silence     time.Duration             // how long it may give no sign of life; 0 is for ever
	IsPlain     bool                      // it is no agent, so it may be silent, and its output tells of no usage limit
}

// Outcome is how a job ended.
type Outcome struct {
	harness.Report // whose Fault is empty if the program ran well
	TimedOut       bool
	WasSilent      bool
	WasStopped     bool // from outside, or by Job.Enough
	HadEnough      bool // it was stopped at a dispatch's budget
}

// Failed returns the outcome of a worker that did not run well. The words go after "its worker".
func Failed(how string) Outcome {
	return Outcome{Report: harness.Report{Fault: how}}
}

// NeverStarted returns the outcome of a worker that could not be started.
func NeverStarted(cause error) Outcome {
	return Failed("never started: " + cause.Error())
}

// Stop ends whatever is left of a job.
func Stop(id string) {
	proc.KillMarked(processMark(id))
	_ = fsx.RemoveScratch(runner.ScratchDir(id)) // or else the system does
}

// processMark is the variable by which a job's processes are found.
func processMark(id string) string { return agent.AssignmentVariable + "=" + id }

// Run runs the worker until it ends, its time is up or ctx ends. No process of it is left.
func (w Worker) Run(ctx context.Context, j Job) Outcome {
	file, err := os.OpenFile(j.Kept.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Failed("has no log: " + err.Error())
	}
	defer file.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var used tally
	var weighed *tally // most lines report no use, and pricing each would hold the worker up
	live := &liveReport{changed: func(r harness.Report) {
		used.update(j.Kept, r)
		now := tally{Usage: r.Usage, Model: r.Model}
		if weighed != nil && *weighed == now {
			return
		}
		weighed = &now
		if j.Enough(r) {
			stop()
		}
	}}
	stdout := live.writer(w.listener(j.Says))
	stderr := &tailWriter{}
	log := &limitedWriter{to: file, room: maxLog}
	defer log.addEnd()

	signs := &pulse{job: j}
	j.Started = func(pid int) {
		signs.pid.Store(int64(pid))
		signs.job.Started(pid)
	}

	finishTranscripts := w.followTranscripts(j, live)
	finishWatch := signs.watch(ctx, stop)
	ended, err := w.execute(ctx, j, io.MultiWriter(log, signs, stdout), io.MultiWriter(log, signs, stderr))
	wasSilent := finishWatch()
	finishTranscripts() // before a sandbox's home goes
	Stop(j.ID)
	stdout.flush()

	report := live.report
	report.Answer = strings.TrimSpace(strings.ToValidUTF8(report.Answer, ""))
	hasFailed := ended.Exit > 0 && !j.IsPlain
	if hasFailed && report.Fault == "" { // it has given no account of its own
		report.Fault = w.limitInOutput(report.Answer, string(stderr.data))
		report.AtLimit = report.Fault != ""
	}

	out := Outcome{Report: report}
	out.AtLimit = report.AtLimit && report.Fault != "" && (err == nil || wasSilent)
	switch {
	case out.AtLimit:
		out.Fault = LimitFault(report.Fault)
		if out.ResetsAt.IsZero() {
			out.ResetsAt = harness.ResetTime(report.Fault, time.Now())
		}
	case wasSilent && err != nil:
		out.Fault = "was stopped after " + j.Silence.String() + " with no sign of life"
		out.WasSilent = true
	case err != nil && ctx.Err() != nil:
		out.Fault = "was stopped"
		out.WasStopped = true
	case err != nil:
		out.Fault = NeverStarted(causeOf(err)).Fault
	default:
		out.Fault = describeEnd(ended, j.Timeout, report.Fault, stderr.lastLines())
		out.TimedOut = ended.TimedOut
	}
	return out
}

// describeEnd says what went wrong with a program that ran, or returns "". What its harness has reported counts for
// more than its stderr, and is a fault even with the status 0.
func describeEnd(ended proc.Outcome, timeout time.Duration, reported, stderr string) string {
	switch {
	case ended.TimedOut:
		return "was stopped at its limit of " + timeout.String()
	case ended.Exit < 0:
		return "was ended by a signal"
	case ended.Exit == 0 && reported == "":
		return ""
	}

	why := text.Abridge(text.Line(text.Uncoloured(cmp.Or(reported, stderr))), maxComplaint)
	return strings.TrimSuffix(fmt.Sprintf("ended with status %d: %s", ended.Exit, why), ": ")
}

func causeOf(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}

// listener returns what takes a line of output into a report. A plain command's answer is the end of what it prints.
func (w Worker) listener(says func(string)) func(line []byte, r *harness.Report) {
	h := harness.Find(string(w.Harness))
	var printed strings.Builder // so that no line copies the whole answer
	return func(line []byte, r *harness.Report) {
		var said string
		if h != nil {
			h.Hear(line, r)
			said = cmp.Or(r.Answer, r.Activity)
		} else {
			said = string(line)
			if printed.Len() > 2*maxAnswer {
				printed.Reset()
				printed.WriteString(r.Answer)
			}
			printed.WriteString(said)
			r.Answer = lastBytes(printed.String(), maxAnswer)
		}

		if says != nil && strings.TrimSpace(said) != "" {
			says(text.Clip(said, maxTail))
		}
	}
}

func (w Worker) execute(ctx context.Context, j Job, stdout, stderr io.Writer) (proc.Outcome, error) {
	run := j.forRunner(w.Command, stdout, stderr)
	run.Started = j.Started

	server := []string{runner.Self(), "mcp"}
	var socketEnv []string
	if j.LimitsTools {
		run.Socket = filepath.Join(run.Scratch, "mcp")
		stop, err := serveTools(ctx, run.Socket, j)
		if err != nil {
			return proc.Outcome{}, err
		}
		defer stop()

		server = append(server, "--relay", run.Socket)
		socketEnv = []string{SocketVariable + "=" + run.Socket}
	}

	var harnessEnv []string
	if h := harness.Find(string(w.Harness)); h != nil {
		run.Followed = h.TranscriptFolder()

		var err error
		run.Args, harnessEnv, err = h.Headless(harness.Job{
			Model:    w.Model,
			Args:     w.Args,
			Server:   server,
			Worktree: j.Dir,
			Keep:     filepath.Join(j.Dir, worktree.Exchange),
			InImage:  runner.UsesImage(j.Runner),
		})
		if err != nil {
			return proc.Outcome{}, err
		}
	}

	run.Env = slices.Concat(harnessEnv, w.Env, j.Env, socketEnv, j.variables())
	return j.Runner.Run(ctx, run)
}

// Exec runs a plain command in a job's runner, with no log and no tools. Its outcome has the end of its output. If
// stdout is given, it gets the start of that stream alone.
func Exec(ctx context.Context, command []string, stdout *strings.Builder, j Job) (proc.Outcome, error) {
	Stop(j.ID) // an earlier run may have been cut short
	defer Stop(j.ID)

	tail := &tailWriter{}
	both := &limitedWriter{to: tail, room: math.MaxInt}
	run := j.forRunner(command, both, both)
	run.Env = slices.Concat(j.Env, j.variables())
	if stdout != nil {
		run.Stdout = io.MultiWriter(both, &limitedWriter{to: stdout, room: maxLog})
	}

	if err := os.Mkdir(run.Scratch, 0o700); err != nil {
		return proc.Outcome{}, err
	}
	out, err := j.Runner.Run(ctx, run)
	out.Output = lastBytes(tail.data, maxTail)
	return out, err
}

func (j Job) forRunner(command []string, stdout, stderr io.Writer) runner.Job {
	return runner.Job{
		ID:      j.ID,
		Host:    harness.Apart(),
		Git:     j.GitDir,
		Scratch: runner.ScratchDir(j.ID),
		Command: proc.Command{
			Args:    command,
			Dir:     j.Dir,
			Input:   []byte(j.Prompt),
			Timeout: j.Timeout,
			Stdout:  stdout,
			Stderr:  stderr,
		},
	}
}

// variables are those that every job gets.
func (j Job) variables() []string {
	return []string{
		processMark(j.ID),
		"PWD=" + j.Dir,
		// If a job breaks its worktree, git must not find the user's own above it.
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(j.Dir),
	}
}
