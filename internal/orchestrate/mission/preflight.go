package mission

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// The project's commands that phases run.
const (
	testCommand      config.ProjectCommand = "test"
	scanCommand      config.ProjectCommand = "scan"
	benchmarkCommand config.ProjectCommand = "benchmark"
)

// checkSteps refuses steps that this machine must not run, or cannot. They run in their own runners unless one is
// given.
func (m Mission) checkSteps(ctx context.Context, ws *workspace.Workspace, steps []Step, given runner.Name) error {
	if err := checkTrust(ws.Repo, ws.Config, Recipe{Name: m.recipe.Name, Steps: steps}); err != nil {
		return err
	}

	if err := worktree.CheckSetup(ws.Repo, ws.Config); err != nil {
		return err
	}

	isChecked := map[runner.Name]bool{}
	for _, s := range steps {
		where := cmp.Or(given, m.runnerOf(s))
		if !isChecked[where] {
			if err := checkRunner(ctx, ws, where); err != nil {
				return err
			}
			isChecked[where] = true
		}
		if where == runner.Remote {
			continue // the machine that takes it checks its own workers
		}

		if err := m.checkWorker(ws, s.Role, false, where); err != nil {
			return err
		}
		if err := m.checkWorker(ws, s.DoneWhen.Judge, true, where); err != nil {
			return err
		}
	}
	return nil
}

// checkTrust refuses a recipe that would run a command which is missing, or which nobody has approved.
func checkTrust(repo git.Repo, cfg config.Config, r Recipe) error {
	programs := r.programs()
	for _, s := range r.Steps {
		for _, name := range s.projectCommands(cfg) {
			program := cfg.Command(name)
			if len(program.Command) == 0 {
				return missingCommand(s, name)
			}
			programs = append(programs, program)
		}
	}

	for _, p := range programs {
		if !guard.Trusted(repo, p) {
			return fault.New(fault.Refused, "the command %s of %s is not trusted", guard.Spell(p.Command), p.Name).
				WithHint("A person approves it with `belay trust`, " +
					"and for a recipe outside .belay/recipes with `belay trust --recipe FILE`.")
		}
	}
	return nil
}

// projectCommands names those of the project's commands that a step runs. A scan can do without one.
func (s Step) projectCommands(cfg config.Config) []config.ProjectCommand {
	var names []config.ProjectCommand
	if s.DoneWhen.Run != "" {
		names = append(names, s.DoneWhen.Run)
	}
	if s.DoneWhen.Engine.isBenchmark() {
		names = append(names, benchmarkCommand)
	}
	if s.DoneWhen.Engine == scan && len(cfg.Mission.Scan) > 0 {
		names = append(names, scanCommand)
	}
	return names
}

func missingCommand(s Step, name config.ProjectCommand) error {
	e := fault.New(fault.Invalid, "the phase %s runs the project's %s command, and there is none", s.Name, name)
	if name == testCommand {
		return e.WithHint("Add a guard with the id \"tests\" to %s, as `belay init` suggests, and run `belay trust`.",
			config.Path)
	}
	const hint = "Add it to %s, as %s = [\"make\", \"%[2]s\"] under [mission], and run `belay trust`."
	return e.WithHint(hint, config.Path, name)
}

// checkWorker refuses a role whose worker cannot run, or cannot be kept to the budget.
func (m Mission) checkWorker(ws *workspace.Workspace, roleName string, judges bool, where runner.Name) error {
	if roleName == "" || m.isByHand(roleName) {
		return nil
	}
	w, err := workerFor(ws.Repo, ws.Config, m.terms.Roles[roleName], judges)
	if err != nil {
		return err
	}

	usesThisPath := where == runner.Local || where == runner.Sandbox
	if usesThisPath && !w.IsInstalled() {
		return fault.New(fault.NotFound, "the %s is played by %s, which is not on PATH", roleName, w.Name).
			WithHint("Install it, or name another with --cast %s=WORKER.", roleName)
	}

	_, hasPrice := ws.Config.PriceOf(w.PricedAs())
	if m.terms.Budget.Cost != "" && !hasPrice {
		const message = "a budget of cost needs a price for %s, which plays the %s"
		return fault.New(fault.Invalid, message, w.PricedAs(), roleName).WithHint("Add a [[price]] to %s.", config.Path)
	}
	return nil
}
