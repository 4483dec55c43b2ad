package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const hugePatch = 300_000_000 // bytes

// refusal is one way to send a patch that is past the limit.
type refusal struct {
	way     string
	command *exec.Cmd
	goal    float64 // times the empty program's CPU
	peakMiB float64
}

// refusals measures what it costs to turn a huge patch down. A file's size tells at once, and a pipe is held up to the
// limit of 256 MiB.
func refusals(b *bench) error {
	p, err := b.newProject("refusals", sqlite)
	if err != nil {
		return err
	}
	if err := p.write("huge.patch", ""); err != nil {
		return err
	}
	if err := os.Truncate(filepath.Join(p.dir, "huge.patch"), hugePatch); err != nil {
		return err
	}
	empty, err := b.emptyCPU(p)
	if err != nil {
		return err
	}

	var missed error
	out := newTable("Refusing a patch of 300 MB",
		"sent as", "times the empty program", "goal", "wall ms", "peak MiB", "goal")
	for _, r := range waysToRefuse(p) {
		used, _ := measure(r.command) // it is meant to fail
		if !strings.Contains(used.said, "limit of 256 MiB") {
			return fmt.Errorf("to a patch sent as %s, Belay said %.200q", r.way, used.said)
		}

		ratio := used.cpu.Seconds() * 1000 / empty
		fmt.Fprintf(out, "%s\t%.0f\t%.0f\t", r.way, ratio, r.goal)
		fmt.Fprintf(out, "%d\t%.0f\t%.0f\t\n", used.wall.Milliseconds(), used.peakMiB, r.peakMiB)
		if ratio > r.goal || used.peakMiB > r.peakMiB {
			missed = errors.Join(missed, fmt.Errorf("refusing a patch sent as %s misses its goal", r.way))
		}
	}
	return errors.Join(missed, out.Flush())
}

func waysToRefuse(p project) []refusal {
	const (
		pipeGoal = 1000
		pipeMiB  = 256 + 2*memoryMiB
		call     = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"change_apply","arguments":`
	)
	piped := func(before, after string, args ...string) *exec.Cmd {
		patch := io.LimitReader(addedLines{}, hugePatch)
		cmd := p.belay(args...)
		cmd.Stdin = io.MultiReader(strings.NewReader(before), patch, strings.NewReader(after))
		return cmd
	}

	return []refusal{
		{"a file", p.belay("change", "apply", "--patch=huge.patch"), 12, memoryMiB},
		{"a pipe", piped("", "", "change", "apply", "--patch=-"), pipeGoal, pipeMiB},
		{"JSON in a pipe", piped(`{"patch":"`, `"}`, "change", "apply", "--input=-"), pipeGoal, pipeMiB},
		{"YAML in a pipe", piped("patch: |\n ", "\n", "change", "apply", "--input=-"), pipeGoal, pipeMiB},
		{"a call over MCP", piped(call+`{"patch":"`, `"}}}`, "mcp"), pipeGoal, pipeMiB},
	}
}

// addedLines is an endless patch, with its line ends as JSON spells them.
type addedLines struct{}

func (addedLines) Read(p []byte) (int, error) {
	const line = `+the line that a generator has written, once again\n`
	for n := 0; n < len(p); {
		n += copy(p[n:], line)
	}
	return len(p), nil
}
