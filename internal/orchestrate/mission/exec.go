package mission

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/ports"
)

// commandEnd is how a command ended that ran to its end.
type commandEnd struct {
	command string // as a person would type it
	status  int
	output  string // its last part
}

func (e commandEnd) String() string {
	return fmt.Sprintf("%s ended with status %d: %s", e.command, e.status, e.output)
}

// exec runs a command of the engine's own on the phase's work, in the phase's runner. If stdout is given, it gets that
// stream. env has further variables.
func (a *attempt) exec(
	ctx context.Context, command []string, stdout *strings.Builder, env ...string,
) (commandEnd, error) {
	where, err := newRunner(a.runner)
	if err != nil {
		return commandEnd{}, err
	}
	port, err := a.makeReady(a.repo)
	if err != nil {
		return commandEnd{}, err
	}

	end, failure := runCommand(a.held, command, stdout, worktree.SecretsOf(a.repo), worker.Job{
		ID:      a.phase.ID,
		Dir:     a.repo.Root,
		GitDir:  a.repo.CommonDir,
		Prompt:  a.phase.Answer,
		Env:     slices.Concat(env, a.variables(), []string{ports.Variable(port)}),
		Timeout: a.timeout(),
		Runner:  where,
	})
	if !a.mission.isInPlace(a.step) {
		return end, failure
	}

	err = a.setLeftoversAside(ctx) // also after a failure
	if failure != nil {
		return end, failure
	}
	return end, err
}

// inWorktree fits a guard's program to a phase's worktree. That may lack an interpreter which the guard needs, and
// then it is taken from the user's. The runner decides which of the user's variables are passed on.
func inWorktree(p config.Program, phases, users git.Repo) config.Program {
	p.Env = slices.DeleteFunc(
		slices.Clone(p.Env),
		func(variable string) bool { return !strings.Contains(variable, "=") },
	)
	if len(p.Command) == 0 {
		return p
	}

	name := path.Clean(p.Command[0])
	isNeeded := slices.ContainsFunc(p.Needs, func(need string) bool { return glob.Covers(need, name) })
	if isNeeded && !fsx.Exists(phases.Path(name)) {
		p.Command = slices.Concat([]string{users.Path(name)}, p.Command[1:])
	}
	return p
}

func runCommand(
	ctx context.Context,
	command []string,
	stdout *strings.Builder,
	secrets worktree.Secrets,
	j worker.Job,
) (commandEnd, error) {
	// From this status on, it is a shell or a runner that says that it could not run the command.
	const notRun = 125

	spelled := guard.Spell(command)
	out, err := worker.Exec(ctx, command, stdout, j)
	if err != nil {
		return commandEnd{}, fmt.Errorf("%s could not be run: %w", spelled, err)
	}
	if out.TimedOut {
		return commandEnd{}, fmt.Errorf("%s was stopped at its limit of %s", spelled, j.Timeout)
	}

	output := strings.TrimSpace(secrets.Hide(string(out.Output)))
	if out.Exit < 0 || out.Exit >= notRun {
		return commandEnd{}, fmt.Errorf("%s did not run to its end (status %d): %s", spelled, out.Exit, output)
	}
	return commandEnd{command: spelled, status: out.Exit, output: output}, nil
}

// setLeftoversAside takes what a test has left out of the mission's worktree, since it is no part of the work. It
// keeps a copy, since someone may have edited the worktree meanwhile.
func (a *attempt) setLeftoversAside(ctx context.Context) error {
	if err := worktree.CheckIntact(a.repo); err != nil {
		return err
	}
	left, err := a.repo.Snapshot(ctx, a.ws.Caller.Name, "What was left after the test of the phase "+a.step.Name)
	if err != nil || left == a.phase.head() {
		return err
	}

	ref := refOf(a.mission.ID, left)
	a.ws.Warn("files that changed during the test of the phase %s were set aside, as %s", a.step.Name, ref)
	return a.setAside(ctx, left)
}

// timeout bounds each of the phase's programs.
func (a *attempt) timeout() time.Duration {
	return cmp.Or(a.step.Timeout, a.ws.Config.Dispatch.Timeout)
}

// variables are those that each of the phase's programs gets.
func (a *attempt) variables() []string {
	return []string{
		"BELAY_MISSION=" + a.mission.ID,
		"BELAY_PHASE=" + a.step.Name,
		"BELAY_CYCLE=" + strconv.Itoa(a.phase.Cycle),
		"BELAY_START=" + a.phase.Start,
	}
}
