package runner

import (
	"context"
	"crypto/rand"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Strictest returns the one of some runners that shows a command the least of this machine. That is Local if none of
// them keeps it apart.
func Strictest(names []Name) Name {
	for _, name := range []Name{VM, Container, Sandbox} {
		if slices.Contains(names, name) {
			return name
		}
	}
	return Local
}

// ForGuards returns a runner for a project's guards. They get none of the keys and logins that are meant for a harness.
func ForGuards(name Name, settings config.Runners, cacheDir string) proc.Runner {
	settings.Env = nil
	settings.Share = nil
	r := New(name, settings, cacheDir)

	return func(ctx context.Context, command proc.Command) (proc.Outcome, error) {
		output := proc.NewTail(command.Keep)
		command.Stdout = output
		command.Stderr = output

		id := rand.Text()
		j := Job{Command: command, ID: id, Scratch: ScratchDir(id)}
		if name == Container { // its engine needs them, and passes none on
			j.Host = os.Environ()
		}
		if err := os.Mkdir(j.Scratch, 0o700); err != nil {
			return proc.Outcome{}, err
		}
		defer func() { _ = fsx.RemoveScratch(j.Scratch) }() // or else the system does

		out, err := r.Run(ctx, j)
		out.Output = output.End()
		return out, err
	}
}
