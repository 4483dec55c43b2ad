package mission

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
)

// maxStrayed bounds the files that are named as outside one skill's bounds.
const maxStrayed = 10

// assign has a worker do or judge the phase in a worktree, and books what that was given and has used.
func (a *attempt) assign(ctx context.Context, repo git.Repo, judges bool) (dispatch.PhaseResult, error) {
	if _, err := a.makeReady(repo); err != nil {
		return dispatch.PhaseResult{}, err
	}
	b, err := a.briefing(ctx, judges)
	if err != nil {
		return dispatch.PhaseResult{}, err
	}
	assignment, err := a.prepareRun(b, repo)
	if err != nil {
		return dispatch.PhaseResult{}, err
	}

	before, err := repo.Snapshot(ctx, a.ws.Caller.Name, "Before a run")
	if err != nil {
		return dispatch.PhaseResult{}, err
	}
	if !judges && a.mission.writes(a.step) {
		assignment.Before = before
	}
	return a.persist(ctx, assignment, repo, b, before)
}

func (a *attempt) briefing(ctx context.Context, judges bool) (briefing, error) {
	var b briefing
	err := a.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		b, err = newBriefing(tx, a.mission, a.phase, judges)
		return err
	})
	if err != nil {
		return briefing{}, err
	}

	b.tools = a.toolsOf(b.role)
	return b, nil
}

// toolsOf leaves out those that change files if the agent is in a VM, since they would not see its files.
func (p performer) toolsOf(part role.Role) []string {
	var names []string
	for _, name := range part.Tools {
		tool := p.tools.Find(name)
		if tool == nil || !role.MayBeGiven(tool.Spec) { // an earlier release may have cast the role
			continue
		}

		changesFiles := tool.Category == action.Files && tool.Effect != action.Reads
		if p.runner != runner.VM || !changesFiles {
			names = append(names, tool.Tool())
		}
	}
	return names
}

func (a *attempt) prepareRun(b briefing, repo git.Repo) (dispatch.PhaseRun, error) {
	w, err := a.chooseWorker(b)
	if err != nil {
		return dispatch.PhaseRun{}, err
	}
	where, err := newRunner(a.runner)
	if err != nil {
		return dispatch.PhaseRun{}, err
	}

	skillsDir := filepath.Join(repo.Root, worktree.Exchange, skillsFolder)
	isOverBudget := func(report harness.Report) bool {
		soFar := a.priced(b.role.Name, w, report.Usage, report.Model)
		a.meter.note(a.phase.ID, append(slices.Clone(a.phase.Runs), soFar))

		spent := a.mission.Spent
		addRuns(&spent, soFar)
		_, isOver := a.mission.terms.Budget.Exceeded(spent)
		return isOver
	}

	return dispatch.PhaseRun{
		Title:    a.step.Name + " of " + a.mission.Title,
		Task:     a.mission.Task,
		Phase:    a.phase.ID,
		Model:    w.PricedAs(),
		Role:     b.role.Name,
		Skills:   b.role.Skills,
		Attempt:  a.phase.Attempt,
		Worker:   w,
		Repo:     repo,
		Briefing: b,
		Job: worker.Job{
			Timeout:     a.timeout(),
			Runner:      where,
			Env:         append(a.variables(), "BELAY_ROLE="+b.role.Name, "BELAY_SKILLS="+skillsDir),
			LimitsTools: true,
			Tools:       b.tools,
			Enough:      isOverBudget,
			IsPlain:     b.role.Name == "",
		},
	}, nil
}

// chooseWorker returns the one that plays the role, or else the step's command.
func (a *attempt) chooseWorker(b briefing) (worker.Worker, error) {
	if b.role.Name == "" {
		return worker.Worker{Worker: config.Worker{Name: a.step.Name, Command: a.step.Command}}, nil
	}
	return workerFor(a.ws.Repo, a.ws.Config, b.role, b.judges)
}

// priced returns a run with what it has used. A plain command costs nothing.
func (a *attempt) priced(roleName string, w worker.Worker, used harness.Usage, model string) Run {
	r := Run{Role: roleName, Usage: used}
	if roleName != "" {
		r.Cost = budget.CostOf(a.ws.Config, used, model, w.PricedAs())
	}
	return r
}

// book adds an assignment that has ended to the evidence, and to what the mission has spent.
func (a *attempt) book(assignment dispatch.PhaseRun, result dispatch.PhaseResult, skills []Given) {
	var used harness.Usage
	if result.Usage != nil {
		used = *result.Usage
	}
	if result.Usage == nil && result.Cause == "" && assignment.Role != "" && a.mission.terms.Budget.CountsTokens() {
		a.ws.Warn("the worker %s reports no tokens, so the budget cannot bound it", assignment.Worker.Name)
	}

	model := result.Actor().Model
	r := a.priced(assignment.Role, assignment.Worker, used, model)
	r.Assignment = result.ID
	r.Agent = result.Agent
	r.Model = model
	r.At = time.Now().UTC()
	r.Skills = skills
	r.Tools = assignment.Job.Tools

	a.phase.Runs = append(a.phase.Runs, r)
	addRuns(&a.mission.Spent, r)
	a.toFile = append(a.toFile, requestedTasks(result.Answer)...)
}

// failureOf says what an assignment that has been booked means for the phase.
func (a *attempt) failureOf(roleName string, result dispatch.PhaseResult) error {
	who := "the " + cmp.Or(roleName, "command")
	_, isOverBudget := a.mission.terms.Budget.Exceeded(a.mission.Spent)

	switch {
	case result.Status == record.Succeeded:
		return nil
	case isOverBudget:
		return errHalted
	case result.Status == record.Blocked:
		return blockedError{fmt.Errorf("%s says: %s", who, result.Summary)}
	case result.WorkerFault != "":
		return fmt.Errorf("%s %s", who, result.WorkerFault)
	default:
		return fmt.Errorf("%s failed: %s", who, result.Summary)
	}
}

// skillsGiven notes where a run has left its skills' bounds. That cannot wait, since a reader's copy is about to go.
func (a *attempt) skillsGiven(ctx context.Context, skills []role.Skill, repo git.Repo, before string) []Given {
	var changed []string
	if slices.ContainsFunc(skills, func(s role.Skill) bool { return len(s.Paths) > 0 }) {
		changed = a.changedSince(ctx, repo, before)
	}

	var given []Given
	for _, s := range skills {
		given = append(given, Given{
			Name:    s.Name,
			Version: s.Version,
			Digest:  s.Digest,
			Bounds:  s.Bounds,
			Strayed: strayed(s.Bounds, changed),
		})
	}
	return given
}

// changedSince lets no run pass for one within its bounds if that cannot be told.
func (a *attempt) changedSince(ctx context.Context, repo git.Repo, before string) []string {
	unreadable := []string{"(its worktree cannot be read)"}

	after, err := repo.Snapshot(ctx, a.ws.Caller.Name, "After a run")
	if err != nil {
		return unreadable
	}
	changed, err := changedFiles(ctx, a.ws.Repo, before, after)
	if err != nil {
		return unreadable
	}
	return changed
}

// strayed returns the first files that are outside some bounds. Without paths, there are no bounds.
func strayed(bounds role.Bounds, changed []string) []string {
	if len(bounds.Paths) == 0 {
		return nil
	}

	outside := slices.DeleteFunc(slices.Clone(changed), bounds.Allow)
	return outside[:min(len(outside), maxStrayed)]
}
