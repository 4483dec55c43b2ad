package mission

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	skillsFolder = "skills"
	maxChanged   = 200
)

func (a *attempt) needsWork() bool { return a.step.hasWork() && !a.phase.Worked }

// work has the phase done, and commits whatever came of that, even if it failed.
func (a *attempt) work() (failure error) {
	switch byHand := a.m.isByHand(a.step.Role); {
	case byHand && a.phase.Awaits != handwork:
		a.phase.Awaits = handwork
		return errWaits
	case byHand:
		a.phase.Awaits, a.notes = "", markers(a.phase.Answer)
	default:
		var back dispatch.PhaseResult
		if back, failure = a.send(a.step.Role, false, a.repo); back.ID != "" {
			a.phase.Answer, a.phase.Author = text.Clip(back.Answer, 32<<10), new(back.Actor())
		}
	}
	if a.m.writes(a.step) || a.m.isByHand(a.step.Role) {
		if err := a.commit(); err != nil {
			return cmp.Or(failure, err)
		}
	} else if failure == nil && a.phase.Answer == "" {
		failure = fmt.Errorf("the %s gave no answer", a.step.Role)
	}
	if a.phase.Worked = failure == nil; failure != nil {
		return failure
	}
	return a.save(record.Running, nil)
}

func (a *attempt) commit() error {
	if err := a.checkSite(); err != nil {
		return err
	}
	author := a.c.Caller.Name
	if a.phase.Author != nil {
		author = a.phase.Author.Name
	}
	commit, err := a.repo.CommitAll(a.c.Ctx, author, text.Clip(a.step.Name+": "+a.m.Title, 100)+"\n\n"+text.Clip(a.phase.Answer, 2000))
	if err != nil {
		return err
	}
	if commit == a.phase.Commit {
		return nil
	} else if builds, err := a.repo.Contains(a.c.Ctx, commit, a.phase.Base); err != nil {
		return err
	} else if !builds {
		return cmp.Or(a.setAside(commit), fmt.Errorf("it threw away the commits before it, which are now back; its own are at %s", refOf(a.m.ID, commit)))
	}
	changed, err := a.changes(a.phase.Base, commit)
	if a.phase.Changed = changed[:min(len(changed), maxChanged)]; err == nil && commit != a.phase.Base {
		err = a.publish(commit)
	}
	if err == nil {
		a.phase.Commit = commit
	}
	return err
}

// setAside keeps a commit under a ref, and takes the worktree back to the phase's own.
func (a *attempt) setAside(commit string) error {
	if err := a.c.Repo.SetRef(a.c.Ctx, refOf(a.m.ID, commit), commit); err != nil {
		return err
	}
	return a.repo.Reset(a.c.Ctx, a.head())
}

func (a *attempt) changes(from, to string) (paths []string, err error) {
	differences, err := a.c.Repo.Diff(a.c.Ctx, from, to)
	for _, d := range differences {
		paths = append(paths, cmp.Or(d.To.Path, d.From.Path))
	}
	return paths, err
}

// player returns the worker for a role.
func player(repo git.Repo, cfg config.Config, role role.Role, judges bool) (worker.Worker, error) {
	names := cfg.Dispatch.To
	if role.Harness != "" {
		names = []string{role.Harness}
	} else if judges && len(cfg.Dispatch.Review) > 0 {
		names = cfg.Dispatch.Review
	}
	workers, err := worker.Chosen(repo, cfg, names)
	if err != nil {
		return worker.Worker{}, err
	}
	return workers[0], nil
}

func modelOf(w worker.Worker) string { return cmp.Or(w.Model, string(w.Harness), w.Name) }

func newRunner(name runner.Name) (runner.Runner, error) {
	user, err := config.LoadUser()
	dir, _ := config.UserDir() // without one, it only learns nothing
	return runner.New(name, user.Runners, dir), err
}

func (a *attempt) timeout() time.Duration { return cmp.Or(a.step.Timeout, a.c.Config.Dispatch.Timeout) }

func (a *attempt) variables() []string {
	return []string{"BELAY_MISSION=" + a.m.ID, "BELAY_PHASE=" + a.step.Name, "BELAY_CYCLE=" + strconv.Itoa(a.phase.Cycle), "BELAY_START=" + a.phase.Start}
}

// send runs a role, or else the step's command, and books what it was given and has used.
func (a *attempt) send(name string, judges bool, repo git.Repo) (back dispatch.PhaseResult, err error) {
	role, w := a.m.terms.Roles[name], worker.Worker{Worker: config.Worker{Name: a.step.Name, Command: a.step.Command}}
	if name != "" {
		w, err = player(a.c.Repo, a.c.Config, role, judges)
	}
	where, runnerErr := newRunner(a.runner)
	skills, skillsErr := action.Reading(skillsOf)(a.c, role)
	before, snapshotErr := repo.Snapshot(a.c.Ctx, a.c.Caller.Name, "Before a run")
	if err := cmp.Or(err, runnerErr, skillsErr, snapshotErr); err != nil {
		return back, err
	}
	run := Run{Role: name, Tools: a.toolsOf(role)}
	use := func(r harness.Report) (over bool) {
		spent := a.m.Spent
		if run.Usage = r.Usage; name != "" {
			run.Cost, _ = costOf(a.c.Config, r.Usage, r.Model, modelOf(w)) // without a price, there is no budget of cost
		}
		spent.add(run)
		return a.m.terms.Budget.exceeded(spent) != ""
	}
	errand := dispatch.PhaseRun{
		Title: a.step.Name + " of " + a.m.Title, Task: a.m.Task, Role: name, Skills: role.Skills, Attempt: a.phase.Attempt, Worker: w, Repo: repo,
		Job: worker.Job{
			Timeout: a.timeout(), Runner: where, LimitsTools: true, Tools: run.Tools, Enough: use,
			Env: append(a.variables(), "BELAY_ROLE="+name, "BELAY_SKILLS="+filepath.Join(repo.Root, worktree.Exchange, skillsFolder)),
		},
		Briefing: prompt{m: a.m, phase: a.phase, role: role, judges: judges, skills: skills, tools: run.Tools},
	}
	if !judges && a.m.writes(a.step) {
		errand.Before = before
	}
	if back, err = errand.Run(a.ctx, a.c.Workspace); err != nil {
		return back, err
	}
	run.Assignment, run.Agent, run.Model, run.At = back.ID, back.Agent, back.Actor().Model, time.Now().UTC()
	over := use(harness.Report{Usage: *cmp.Or(back.Usage, &harness.Usage{}), Model: run.Model})
	run.Skills = a.given(skills, repo, before)
	a.phase.Runs, a.notes = append(a.phase.Runs, run), append(a.notes, markers(back.Answer)...)
	if a.m.Spent.add(run); name != "" && back.Usage == nil && (a.m.terms.Budget.Tokens > 0 || a.m.terms.Budget.Cost != "") {
		a.c.Warn("the worker %s reports no tokens, so the budget cannot bound it", w.Name)
	}
	who := "the " + cmp.Or(name, "command")
	switch {
	case back.Status == record.Succeeded:
		return back, nil
	case over:
		return back, errHalted
	case back.Status == record.Blocked:
		return back, blockedError{fmt.Errorf("%s says: %s", who, back.Summary)}
	}
	if back.WorkerFault != "" {
		return back, fmt.Errorf("%s %s", who, back.WorkerFault)
	}
	return back, fmt.Errorf("%s failed: %s", who, back.Summary)
}

func skillsOf(_ *action.Call, tx *store.Tx, part role.Role) (skills []role.Skill, err error) {
	library, err := role.Skills(tx)
	for _, name := range part.Skills {
		s, missing := library.Get(name)
		skills, err = append(skills, s), cmp.Or(err, missing)
	}
	return skills, err
}

// toolsOf leaves out those on files in a VM, where they would not see the agent's.
func (a *attempt) toolsOf(role role.Role) (tools []string) {
	for _, name := range role.Tools {
		if act := a.Crew.Catalogue().Find(name); act != nil && (a.runner != runner.VM || act.Category != action.Files || act.Effect == action.Reads) {
			tools = append(tools, act.Tool())
		}
	}
	return tools
}

// given notes where a run has left its skills' bounds, since a reader's copy is about to go.
func (a *attempt) given(skills []role.Skill, repo git.Repo, before string) (all []Given) {
	var changed []string
	if slices.ContainsFunc(skills, func(s role.Skill) bool { return len(s.Paths) > 0 }) {
		after, err := repo.Snapshot(a.c.Ctx, a.c.Caller.Name, "After a run")
		if changed, _ = a.changes(before, after); err != nil { // then that fails too
			changed = []string{"(its worktree cannot be read)"}
		}
	}
	for _, s := range skills {
		strayed := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return len(s.Paths) == 0 || s.Allow(file) })
		all = append(all, Given{s.Name, s.Version, s.Digest, s.Bounds, strayed[:min(len(strayed), 10)]})
	}
	return all
}
