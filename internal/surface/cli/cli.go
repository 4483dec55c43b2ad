// Package cli makes commands of the catalogue's actions.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
)

// CLI is the command line, with the process's streams and environment.
type CLI struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
}

// run is one command line being carried out.
type run struct {
	CLI
	globals
	app       func() *app.App // made on first use
	recovered bool            // what a crash left has been seen to, as every command must
	exit      int
}

// Run carries out a command line and returns the exit status.
func (c CLI) Run(ctx context.Context, args []string) int {
	r := &run{CLI: c, app: sync.OnceValue(app.New)}
	if err := r.route(ctx, args); err != nil {
		r.json = r.json || slices.Contains(args, "--json") // the flags may not have been read
		r.reply(action.Failure(err, nil))
	}
	if !r.recovered {
		r.warn(app.Recover(ctx, r.dir))
	}
	return r.exit
}

// act runs an action with the words that follow its name.
func (r *run) act(ctx context.Context, a *action.Action, line commandLine) error {
	input, err := r.input(a.Input(), line)
	if err != nil {
		return err
	}
	if a.Effect != action.Reads {
		delayFirstCollection()

		var stop func()
		ctx, stop = untilSignal(ctx)
		defer stop()
	}
	if a.Piped {
		r.takePipedSession()
	}

	bar := &progress{out: r.Err, isWatched: isTerminal(r.Err)}
	live := newLiveArea(r)
	req := app.Request{
		Action:  a,
		Input:   input,
		Faults:  line.faults,
		Dir:     r.dir,
		Who:     r.identity(),
		Watcher: terminal{run: r, bar: bar, live: live},
	}
	if line.inputFile == "" {
		req.InputHint = "Usage: " + usage(a.Spec, a.Input()) + ". `--help` lists the flags."
	}

	reply := r.app().Run(ctx, req)
	r.recovered = true
	bar.clear()
	live.clear()
	r.reply(reply)
	return nil
}

func (r *run) identity() app.Identity {
	who := app.IdentityFromEnv(r.Getenv)
	if _, isStamp := harness.FromStamp(r.session); isStamp {
		who = who.Named(r.session)
	}
	who.Name = r.agent
	return who
}

// untilSignal lets a writer end cleanly on the first interrupt. A second one kills the process.
func untilSignal(ctx context.Context) (context.Context, func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}

	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
