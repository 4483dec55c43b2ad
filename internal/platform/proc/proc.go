// Package proc runs other people's programs so that none outlives its purpose.
package proc

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"time"
)

// Command is a program to run. No shell reads Args, and Env is all that it inherits.
type Command struct {
	Args       []string
	Dir        string
	Env        []string
	Input      []byte
	Timeout    time.Duration
	Keep       int  // how many bytes of the end of its output are kept
	OnlyStdout bool // or else stderr is part of its output
}

// Outcome is how a program ended.
type Outcome struct {
	Exit     int // -1 if a signal ended it
	TimedOut bool
	Output   []byte // stdout and stderr together
}

// Run runs the program in a process group of its own, without a terminal to prompt on, and ends that whole group
// when the program ends or its time is up. An error means that it did not run,
// or that ctx ended.
func (c Command) Run(ctx context.Context) (Outcome, error) {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	output := &tail{keep: c.Keep}
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, append([]string{}, c.Env...), output, output
	if c.OnlyStdout {
		cmd.Stderr = nil
	}
	if c.Input != nil {
		cmd.Stdin = bytes.NewReader(c.Input)
	}
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = 200 * time.Millisecond // a child that it left may hold the output open
	if err := cmd.Start(); err != nil {
		return Outcome{}, errors.Join(ctx.Err(), err)
	}
	_ = cmd.Wait()             // the state says how it ended
	_ = killGroup(cmd.Process) // usually nobody is left
	exit := cmd.ProcessState.ExitCode()
	return Outcome{Exit: exit, TimedOut: exit != 0 && limited.Err() != nil, Output: output.end()}, ctx.Err()
}

// Detach starts a program that goes on after this process has ended. It must bound itself.
func Detach(dir string, args ...string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.SysProcAttr = dir, ownSession()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

type tail struct {
	keep int
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 2*t.keep {
		t.data = t.data[:copy(t.data, t.end())]
	}
	return len(p), nil
}

func (t *tail) end() []byte { return t.data[max(len(t.data)-t.keep, 0):] }
