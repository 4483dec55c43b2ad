package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/session/review"
)

// PhaseRun is an assignment that a mission gives. The mission has the worktree, writes the brief, and judges what
// comes of it.
type PhaseRun struct {
	Title   string
	Task    string
	Phase   string // its id
	Model   string // the name by which its use is priced, if the one that its harness gives has no price
	Role    string
	Skills  []string // those of its role
	Attempt int
	Worker  worker.Worker
	Job     worker.Job // but for what each assignment has of its own

	Repo git.Repo
	// Before is a commit of Repo's files at the start. Without one, the worker's changes are thrown away, and it is no
	// author.
	Before string

	Briefing Briefing
}

// Briefing is what the worker of a phase is given.
type Briefing interface {
	// Write returns its brief. The workspace is the worker's own.
	Write(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, resultFile string) (string, error)
	// Unpack puts files into the folder that has the brief.
	Unpack(dir string) error
}

// PhaseResult is how a PhaseRun ended.
type PhaseResult struct {
	Assignment
	Answer  string // all that its worker said at its end
	Verdict review.Ruling
	// WorkerFault is what the worker did, such as "ended with status 1", if that is why the run failed.
	WorkerFault string
}

// Run runs the assignment to its end. Ending ctx stops only the worker, which is still accounted for.
func (p PhaseRun) Run(ctx context.Context, ws *workspace.Workspace) (PhaseResult, error) {
	uninterrupted := context.WithoutCancel(ctx)

	o, err := p.offer(uninterrupted, ws)
	if err != nil {
		return PhaseResult{}, err
	}
	defer o.unlock()

	var out worker.Outcome
	p.Job.Prompt, err = p.prepare(uninterrupted, ws, o.Assignment)
	if err != nil {
		out = worker.NeverStarted(err)
	} else {
		out = o.runWorker(ctx, ws, p.Worker, p.Job)
	}

	s := settlement{assignment: o.Assignment, outcome: out}
	err = s.settle(uninterrupted, ws)
	return PhaseResult{
		Assignment:  s.assignment,
		Answer:      worker.Clean(s.result.Summary + "\n" + out.Answer),
		Verdict:     s.result.Verdict,
		WorkerFault: worker.Clean(s.ending.workerFault),
	}, err
}

func (p PhaseRun) offer(ctx context.Context, ws *workspace.Workspace) (offer, error) {
	terms := order{Timeout: p.Job.Timeout, Role: p.Role, Skills: p.Skills, Phase: p.Phase, Model: p.Model}
	j := job{intent: Phase, worker: p.Worker, order: terms}

	offers, err := writeOffers(ctx, ws, func(tx *store.Tx, add addOffer) error {
		d := j.draft(tx, ws.Clone)
		d.SetText(p.Title)
		d.Set(record.ForTask, p.Task)
		d.Set(record.Attempt, strconv.Itoa(p.Attempt))
		d.Set(record.Worktree, p.Repo.Worktree)
		d.Set(record.Base, p.Before)

		r, err := tx.Saved(d)
		if err != nil {
			return err
		}
		return add(Of(ws, tx, r), p.Worker)
	})
	if err != nil {
		return offer{}, err
	}
	return offers[0], nil
}

func (p PhaseRun) prepare(ctx context.Context, ws *workspace.Workspace, a Assignment) (prompt string, err error) {
	own := a.asWorker(ws)
	err = own.View(ctx, func(tx *store.Tx) error {
		var err error
		prompt, err = p.Briefing.Write(ctx, own, tx, a.Result)
		return err
	})
	if err != nil {
		return "", err
	}

	if err := a.moveIn(ctx, ws, p.Repo, prompt); err != nil {
		return "", err
	}
	return prompt, p.Briefing.Unpack(filepath.Dir(a.Brief))
}

// EndedRun is what is stored of a PhaseRun that has ended, and has used tokens.
type EndedRun struct {
	Assignment
	Phase, Role, Model string // as it was given them
}

// EndedRuns returns those of a mission's task, oldest first.
func EndedRuns(ws *workspace.Workspace, tx *store.Tx, task string) ([]EndedRun, error) {
	records, err := tx.Records(assignmentsNewestFirst(task, false))
	if err != nil {
		return nil, err
	}

	var runs []EndedRun
	for _, r := range slices.Backward(records) {
		a := Of(ws, tx, r)
		if a.Intent == Phase && !a.isLive() && a.Usage != nil {
			runs = append(runs, EndedRun{Assignment: a, Phase: a.order.Phase, Role: a.order.Role, Model: a.order.Model})
		}
	}
	return runs, nil
}

// Log returns the brief and the output of an assignment, if both are in this clone.
func Log(repo git.Repo, id string) (prompt, output string, found bool) {
	told, err := os.ReadFile(statedir.Of(repo).Run(id).Brief())
	if err != nil {
		return "", "", false
	}
	said, err := os.ReadFile(statedir.Of(repo).Run(id).Log())
	if err != nil {
		return "", "", false
	}
	return string(told), string(said), true
}

// refuseIfPhase keeps the commands of dispatch away from a mission's assignments.
func (a Assignment) refuseIfPhase() error {
	if a.Intent != Phase {
		return nil
	}
	return fault.New(fault.Conflict, "the attempt at %s is part of a mission", a.ShortID()).
		WithHint("`belay mission cancel %s` stops that, and `belay mission resume %[1]s` tries again.", a.ShortID())
}
