// Package worker knows the programs that Belay can give a brief to, and runs one within its bounds.
package worker

import (
	"cmp"
	"os/exec"
	"strings"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Worker is a harness or a command.
type Worker struct {
	config.Worker
	Origin  string // project, user or built in
	Trusted bool
}

// All returns the project's workers, the user's, and the plain harnesses. The first of a name counts.
func All(repo git.Repo, cfg config.Config) ([]Worker, error) {
	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}

	var all []Worker
	add := func(w Worker) {
		if _, isTaken := byName(all, w.Name); !isTaken {
			all = append(all, w)
		}
	}
	for _, w := range cfg.Workers {
		program, needsTrust := w.Program()
		add(Worker{Worker: w, Origin: "project", Trusted: !needsTrust || guard.Trusted(repo, program)})
	}
	for _, w := range user.Workers {
		add(Worker{Worker: w, Origin: "user", Trusted: true})
	}
	for _, name := range config.Headless("").Choices() {
		plain := config.Worker{Name: name, Harness: config.Headless(name)}
		add(Worker{Worker: plain, Origin: "built in", Trusted: true})
	}
	return all, nil
}

// Named returns the workers of some names. It refuses one that is unknown or not trusted.
func Named(repo git.Repo, cfg config.Config, names ...string) ([]Worker, error) {
	all, err := All(repo, cfg)
	if err != nil {
		return nil, err
	}

	var workers []Worker
	for _, name := range names {
		w, found := byName(all, name)
		if !found {
			suggestion := text.Suggest(name, Names(all))
			return nil, fault.New(fault.NotFound, "there is no worker %s%s", schema.Quote(name), suggestion).
				WithHint("`belay dispatch workers` lists them, and a [[worker]] in %s adds one.", config.Path)
		}
		if !w.Trusted {
			return nil, fault.New(fault.Refused, "the command of the worker %s is not trusted", w.Name).
				WithHint("A person approves it with `belay trust`.")
		}
		workers = append(workers, w)
	}
	return workers, nil
}

// Chosen returns the named workers, or else the first harness that is installed.
func Chosen(repo git.Repo, cfg config.Config, names []string) ([]Worker, error) {
	if len(names) > 0 {
		return Named(repo, cfg, names...)
	}

	all, err := All(repo, cfg)
	if err != nil {
		return nil, err
	}
	for _, w := range all {
		if w.Harness != "" && w.Trusted && w.IsInstalled() {
			return []Worker{w}, nil
		}
	}
	return nil, fault.New(fault.NotFound, "no harness that Belay can run is on PATH").
		WithHint("Name a worker with --to. `belay dispatch workers` lists them.")
}

// Names returns the names of some workers.
func Names(workers []Worker) []string {
	var names []string
	for _, w := range workers {
		names = append(names, w.Name)
	}
	return names
}

func byName(workers []Worker, name string) (Worker, bool) {
	for _, w := range workers {
		if strings.EqualFold(w.Name, name) {
			return w, true
		}
	}
	return Worker{}, false
}

// IsInstalled reports whether the worker's program is on PATH. One with a path counts as installed, since it is looked
// for only in its worktree.
func (w Worker) IsInstalled() bool {
	program, _ := w.Program()
	name := program.Command[0]
	if strings.ContainsAny(name, `/\`) {
		return true
	}

	_, err := exec.LookPath(name)
	return err == nil
}

// Actor returns the agent that the worker is for one run. Until a harness names its model, the harness's own name
// stands in for it, which still tells the vendor.
func (w Worker) Actor(run string) oplog.Actor {
	name := w.Name + "-" + record.Short(run)[:6]
	return oplog.Actor{
		ID:      agent.ID("name", name),
		Name:    name,
		Harness: string(w.Harness),
		Model:   cmp.Or(w.Model, string(w.Harness)),
	}
}

// PricedAs returns the name by which the worker's use is priced, if the model that its harness names has no price.
func (w Worker) PricedAs() string { return cmp.Or(w.Model, string(w.Harness), w.Name) }
