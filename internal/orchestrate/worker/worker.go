// Package worker knows the programs that Belay can give a brief to, and runs one within its bounds.
package worker

import (
	"cmp"
	"os/exec"
	"slices"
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
func All(repo git.Repo, cfg config.Config) (all []Worker, err error) {
	add := func(w config.Worker, origin string, trusted bool) {
		if !slices.ContainsFunc(all, func(other Worker) bool { return strings.EqualFold(other.Name, w.Name) }) {
			all = append(all, Worker{w, origin, trusted})
		}
	}
	for _, w := range cfg.Workers {
		program, needsTrust := w.Program()
		add(w, "project", !needsTrust || guard.Trusted(repo, program))
	}
	user, err := config.LoadUser()
	for _, w := range user.Workers {
		add(w, "user", true)
	}
	for _, name := range config.Headless("").Choices() {
		add(config.Worker{Name: name, Harness: config.Headless(name)}, "built in", true)
	}
	return all, err
}

// Named returns workers that may be run.
func Named(repo git.Repo, cfg config.Config, names ...string) (workers []Worker, err error) {
	all, err := All(repo, cfg)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, w := range all {
		known = append(known, w.Name)
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(w Worker) bool { return strings.EqualFold(w.Name, name) })
		if i < 0 {
			return nil, fault.New(fault.NotFound, "there is no worker %s%s", schema.Quote(name), text.Suggest(name, known)).
				WithHint("`belay dispatch workers` lists them, and a [[worker]] in %s adds one.", config.Path)
		} else if !all[i].Trusted {
			return nil, fault.New(fault.Refused, "the command of the worker %s is not trusted", all[i].Name).WithHint("A person approves it with `belay trust`.")
		}
		workers = append(workers, all[i])
	}
	return workers, nil
}

// IsInstalled reports whether the worker's program is on PATH. One with a path is looked for only in its worktree.
func (w Worker) IsInstalled() bool {
	program, _ := w.Program()
	_, err := exec.LookPath(program.Command[0])
	return err == nil || strings.ContainsAny(program.Command[0], `/\`)
}

// Actor returns the agent that the worker is for one run. Until a harness names its model, its own name stands for its maker's.
func (w Worker) Actor(run string) oplog.Actor {
	name := w.Name + "-" + record.Short(run)[:6]
	return oplog.Actor{ID: agent.ID("name", name), Name: name, Harness: string(w.Harness), Model: cmp.Or(w.Model, string(w.Harness))}
}

// Chosen returns the named workers, or else the first harness that is installed.
func Chosen(repo git.Repo, cfg config.Config, names []string) ([]Worker, error) {
	if len(names) > 0 {
		return Named(repo, cfg, names...)
	}
	all, err := All(repo, cfg)
	if i := slices.IndexFunc(all, func(w Worker) bool { return w.Harness != "" && w.Trusted && w.IsInstalled() }); i >= 0 {
		return all[i : i+1], err
	}
	return nil, cmp.Or(err, error(fault.New(fault.NotFound, "no harness that Belay can run is on PATH").WithHint("Name a worker with --to. `belay dispatch workers` lists them.")))
}
