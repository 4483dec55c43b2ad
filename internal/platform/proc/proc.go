// Package proc runs other people's programs so that none outlives its purpose.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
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

	Stdout, Stderr io.Writer // if set, they get all of that stream instead
	Started        func(pid int)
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
	runtime.LockOSThread() // on Linux, the program dies with the thread that started it
	defer runtime.UnlockOSThread()
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	output := &tail{keep: c.Keep}
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, append([]string{}, c.Env...), output, output
	if c.OnlyStdout {
		cmd.Stderr = nil
	}
	cmd.Stdout, cmd.Stderr = cmp.Or(c.Stdout, cmd.Stdout), cmp.Or(c.Stderr, cmd.Stderr)
	if c.Input != nil {
		cmd.Stdin = bytes.NewReader(c.Input)
	}
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = 200 * time.Millisecond // a child that it left may hold the output open
	if err := cmd.Start(); err != nil {
		return Outcome{}, errors.Join(ctx.Err(), err)
	}
	if c.Started != nil {
		c.Started(cmd.Process.Pid)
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
	go func() { _ = cmd.Wait() }() // a server that outlives it must leave no zombie
	return nil
}

// KillMarked ends the processes that have inherited a variable, as NAME=VALUE, which only Belay's own
// child was given. That finds those which left its group or outlived their parent. It needs /proc.
func KillMarked(mark string) {
	for range 10 { // one may fork meanwhile
		found := false
		names, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, name := range names {
			environ, _ := os.ReadFile(name) // it may be gone, or another user's
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			if pid == os.Getpid() || !bytes.Contains(append([]byte{0}, environ...), []byte("\x00"+mark+"\x00")) {
				continue
			}
			if p, err := os.FindProcess(pid); err == nil {
				found = p.Kill() == nil || found
				_ = p.Release()
			}
		}
		if !found {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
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
