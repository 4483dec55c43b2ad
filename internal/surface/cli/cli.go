// Package cli makes commands of the catalogue's actions.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// CLI is the command line, with the process's streams and environment.
type CLI struct {
	App      *app.App
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
}

// run is one command line being carried out.
type run struct {
	CLI
	globals
	acted bool // the application was entered, and so has recovered
	exit  int
}

// Run carries out a command line and returns the exit status.
func (c CLI) Run(ctx context.Context, args []string) int {
	r := &run{CLI: c}
	root := r.commands()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	if err := root.ExecuteContext(ctx); err != nil {
		r.json = r.json || slices.Contains(args, "--json")
		r.reply(action.Failure(err, nil))
	}
	if !r.acted {
		r.warn(app.Recover(ctx, r.dir))
	}
	return r.exit
}

// act runs an action with the words that follow its name.
func (r *run) act(ctx context.Context, a *action.Action, line commandLine) error {
	input, err := r.readInput(line.inputFile)
	if err != nil {
		return err
	}
	for _, flag := range line.fields {
		input = input.With(flag.Name, flag.Value)
	}
	if a.Effect != action.Reads {
		var stop func()
		ctx, stop = untilSignal(ctx)
		defer stop()
	}
	r.acted = true
	r.reply(r.App.Run(ctx, app.Request{Action: a, Input: input, Faults: line.faults, Dir: r.dir, Who: r.identity()}))
	return nil
}

func (r *run) identity() app.Identity {
	who := app.IdentityFromEnv(r.Getenv)
	if r.agent != "" {
		who.Name = r.agent
	}
	return who
}

func (r *run) readInput(name string) (schema.Object, error) {
	switch name {
	case "":
		return nil, nil
	case "-":
		return schema.Read(r.In)
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	if info, err := os.Stat(path); fsx.Missing(err) || err == nil && info.IsDir() {
		return nil, fault.Issues{{Path: "input", Message: "there is no file " + schema.Quote(name)}}.As(fault.Invalid).
			WithHint("--input takes the name of a JSON file, or - for stdin.")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return schema.Read(f)
}

// untilSignal lets a writer end cleanly on the first interrupt. A second one
// kills the process.
func untilSignal(ctx context.Context) (context.Context, func()) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
