// Package proc runs other people's programs with a time limit, and ends whatever they leave running.
package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// outputDelay is how long output is awaited after a program's end. A child that it left may hold the pipe open.
const outputDelay = 200 * time.Millisecond

// Command is a program to run. No shell reads Args, and Env is all that it inherits.
type Command struct {
	Args       []string
	Dir        string
	Env        []string
	Input      []byte
	Timeout    time.Duration
	Keep       int  // how many bytes of the end of its output are kept
	OnlyStdout bool // or else stderr is part of its output

	Stdout, Stderr io.Writer     // if set, they get all of that stream instead
	Started        func(pid int) // optional
	Files          []*os.File    // it inherits them, numbered from 3
}

// Outcome is how a program ended.
type Outcome struct {
	Exit     int // -1 if a signal ended it
	TimedOut bool
	Output   []byte // stdout and stderr together
}

// Runner runs a command somewhere else than Command.Run would, such as in a container.
type Runner func(context.Context, Command) (Outcome, error)

// Run runs the program in a process group of its own, without a terminal to prompt on, and ends that whole group when
// the program ends or its time is up. An error means that it did not run, or that ctx ended; in that case the outcome
// still says how far it came.
func (c Command) Run(ctx context.Context) (Outcome, error) {
	runtime.LockOSThread() // on Linux, the program dies with the thread that started it
	defer runtime.UnlockOSThread()

	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	output := NewTail(c.Keep)
	cmd := c.prepare(limited, output)
	if err := cmd.Start(); err != nil {
		return Outcome{}, errors.Join(ctx.Err(), err)
	}
	if c.Started != nil {
		c.Started(cmd.Process.Pid)
	}

	_ = cmd.Wait()             // the state says how it ended
	_ = killGroup(cmd.Process) // usually nobody is left

	exit := cmd.ProcessState.ExitCode()
	timedOut := exit != 0 && limited.Err() != nil
	return Outcome{Exit: exit, TimedOut: timedOut, Output: output.End()}, ctx.Err()
}

func (c Command) prepare(ctx context.Context, output io.Writer) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append([]string{}, c.Env...) // with nil, it would inherit all of Belay's
	cmd.ExtraFiles = c.Files
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = outputDelay

	if c.Input != nil {
		cmd.Stdin = bytes.NewReader(c.Input)
	}
	cmd.Stdout = c.Stdout
	if c.Stdout == nil {
		cmd.Stdout = output
	}
	cmd.Stderr = c.Stderr
	if c.Stderr == nil && !c.OnlyStdout {
		cmd.Stderr = output
	}
	return cmd
}

// Detach starts a program that goes on after this process has ended. It must limit its own time.
func Detach(dir string, args ...string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.SysProcAttr = ownSession()
	if err := cmd.Start(); err != nil {
		return err
	}

	go func() { _ = cmd.Wait() }() // a server that outlives it must leave no zombie
	return nil
}

// Tail is a writer that keeps only the last bytes. It holds up to twice as many, so that it seldom moves them.
type Tail struct {
	keep int
	data []byte
}

// NewTail returns a Tail that keeps so many bytes.
func NewTail(keep int) *Tail { return &Tail{keep: keep} }

func (t *Tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*t.keep {
		kept := copy(t.data, t.End())
		t.data = t.data[:kept]
	}
	return len(p), nil
}

// End returns what is kept.
func (t *Tail) End() []byte {
	if len(t.data) <= t.keep {
		return t.data
	}
	return t.data[len(t.data)-t.keep:]
}
