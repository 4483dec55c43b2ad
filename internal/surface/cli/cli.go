// Package cli makes commands of the catalogue's actions.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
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
	root := r.commands(args)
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
	input, err := r.input(a.Input(), line)
	if err != nil {
		return err
	}
	if a.Effect != action.Reads {
		var stop func()
		ctx, stop = untilSignal(ctx)
		defer stop()
	}
	if r.acted = true; a.Piped {
		r.takePipedSession()
	}
	req := app.Request{Action: a, Input: input, Faults: line.faults, Dir: r.dir, Who: r.identity()}
	bar := &progress{out: r.Err, isWatched: isTerminal(r.Err)}
	req.Watcher = terminal{run: r, bar: bar}
	reply := r.App.Run(ctx, req)
	bar.clear()
	if reply.Error != nil && reply.Error.Hint == a.InputHint() && line.inputFile == "" {
		reply.Error.Hint = "Usage: " + usage(a.Spec, a.Input()) + ". `--help` lists the flags."
	}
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

// input joins the input file, the flags, and the files that flags name.
func (r *run) input(t schema.Type, line commandLine) (input schema.Object, err error) {
	if line.inputFile != "" {
		err = r.reading("input", line.inputFile, func(f io.Reader) (err error) {
			if input, err = schema.Read(f, line.inputFile); line.inputFile == "-" { // a program is held to the schema
				return err
			}
			t.Loosen(input)
			if e, ok := errors.AsType[*fault.Error](err); ok {
				e.Message = strings.Replace(e.Message, "input:", line.inputFile+":", 1)
			}
			return err
		})
	}
	for _, flag := range line.fields {
		field, _ := t.Field(flag.Name)
		if words, _ := flag.Value.(schema.Typed); err == nil && field.Stream && len(words) == 1 && words[0] != "" && !strings.Contains(words[0], "\n") {
			err = r.reading(flag.Name, words[0], func(f io.Reader) error {
				data, err := io.ReadAll(io.LimitReader(text.NewReader(f), schema.MaxInput))
				flag.Value = string(data)
				return err
			})
		}
		input = input.With(flag.Name, flag.Value)
	}
	return input, err
}

// reading opens the file that a flag names, or stdin for -.
func (r *run) reading(flag, name string, read func(io.Reader) error) error {
	if name == "-" {
		return read(r.In)
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	if info, err := os.Stat(path); fsx.Missing(err) || errors.Is(err, syscall.ENAMETOOLONG) || err == nil && info.IsDir() {
		return fault.Issues{{Path: flag, Message: "there is no file " + schema.Quote(name)}}.As(fault.Invalid).
			WithHint("--%s takes the name of a file, or - for stdin.", flag)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return read(f)
}

// untilSignal lets a writer end cleanly on the first interrupt. A second one
// kills the process.
func untilSignal(ctx context.Context) (context.Context, func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
