//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"
)

func TestRun(t *testing.T) {
	t.Setenv("NOT_PASSED", "secret")
	const both = "printf out; printf err >&2"

	tests := []struct {
		name, script string
		command      Command
		output       string
		exit         int
	}{
		{name: "both streams", script: both, output: "outerr"},
		{name: "only stdout", script: both, command: Command{OnlyStdout: true}, output: "out"},
		{name: "stdout goes elsewhere", script: both, command: Command{Stdout: io.Discard}, output: "err"},
		{name: "a failure is no error", script: "exit 3", exit: 3},
		{name: "only the end is kept", script: "printf 0123456789; printf abcdefghij", output: "cdefghij"},
		{name: "nothing is inherited", script: `printf "[$NOT_PASSED]"`, output: "[]"},
		{name: "a variable", script: "printf $A", command: Command{Env: []string{"A=1"}}, output: "1"},
		{name: "input", script: "read a; printf $a", command: Command{Input: []byte("in\n")}, output: "in"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			cmd := tt.command
			cmd.Args = []string{"sh", "-c", tt.script}
			cmd.Timeout = time.Minute
			cmd.Keep = 8

			got, err := cmd.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if string(got.Output) != tt.output || got.Exit != tt.exit || got.TimedOut {
				t.Errorf("got %+v, with the output %q", got, got.Output)
			}
		})
	}
}

func TestRunningOutOfTimeIsNoError(t *testing.T) {
	got, err := Command{Args: []string{"sleep", "60"}, Timeout: 200 * time.Millisecond}.Run(t.Context())
	if err != nil || !got.TimedOut || got.Exit != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBeingCancelledIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := Command{Args: []string{"sleep", "60"}, Timeout: time.Minute, Started: func(int) { cancel() }}

	got, err := cmd.Run(ctx)
	if !errors.Is(err, context.Canceled) || got.Exit != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOnlyAWholeVariableIsAMark(t *testing.T) {
	for environ, want := range map[string]bool{
		"RUN=1\x00":          true,
		"A=b\x00RUN=1\x00":   true,
		"RUN=12\x00":         false,
		"OTHER_RUN=1\x00":    false,
		"A=RUN=1\x00B=c\x00": false,
		"":                   false,
	} {
		if got := hasVariable([]byte(environ), "RUN=1"); got != want {
			t.Errorf("%q is marked: %t", environ, got)
		}
	}
}
