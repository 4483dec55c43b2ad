package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// settle ends an assignment whose worker has gone, by what that has left. The caller holds its lock. It may be
// repeated, and deletes nothing that a worker on a task has made. Also after a failure, it returns the assignment.
func settle(ctx context.Context, ws *workspace.Workspace, a Assignment, out worker.Outcome) (Assignment, error) {
	s := settlement{assignment: a, outcome: out}
	err := s.settle(ctx, ws)
	return s.assignment, err
}

// settlement is what is known of a worker that has gone. It begins with the assignment and the outcome, and its method
// settle finds out the rest.
type settlement struct {
	assignment Assignment
	outcome    worker.Outcome

	result    result
	hasResult bool
	resultErr error // why the result file cannot be used
	hasWorked bool  // the worker may have changed files
	ending    ending
}

// ending is how an assignment ends.
type ending struct {
	status      string
	summary     string
	workerFault string // what the worker did, if the summary says no more than that
	cause       Cause
}

func endedByWorker(status, how string) ending {
	return ending{status: status, summary: "its worker " + how, workerFault: how}
}

func (s *settlement) settle(ctx context.Context, ws *workspace.Workspace) error {
	worker.Stop(s.assignment.ID)
	s.result, s.hasResult, s.resultErr = s.assignment.readResult(ws.Console)
	s.takeReportedLimit()

	a, err := load(ctx, ws, s.assignment.ID)
	if err != nil {
		return err
	}
	a.actor.Model = cmp.Or(s.outcome.Model, a.actor.Model)
	s.assignment = a

	own := a.asWorker(ws)
	defer func() { ws.AddWarnings(own.Warnings()...) }()

	s.hasWorked = a.mayHaveChangedFiles(ctx, own.Repo)
	if a.isLive() {
		s.ending = s.decide(ctx, own)
		s.nameLeftOut(ctx, own)
	}
	pauseErr := s.updatePause(ctx, ws) // what the worker holds is freed in any case

	s.assignment, err = a.edit(ctx, own, func(tx *store.Tx, d *record.Draft) error { return s.write(own, tx, d) })
	if err != nil {
		return err
	}

	if a.isInClone(ws.Clone) {
		lease.MarkFinish(own, true)
		s.assignment.moveOut(ctx, ws)
	}
	return pauseErr
}

// mayHaveChangedFiles reports whether the worker's worktree differs from what it was given. If that cannot be told, it
// does.
func (a Assignment) mayHaveChangedFiles(ctx context.Context, repo git.Repo) bool {
	before := a.record.Get(record.Base)
	if a.Intent.worksInCopy() || before == "" {
		return false
	}
	if repo.Root != a.Worktree {
		return true
	}

	now, err := repo.Snapshot(ctx, a.Agent, "After an attempt")
	if err != nil {
		return true
	}
	files, err := changedFiles(ctx, repo, before, now)
	return err != nil || len(files) > 0
}

// decide says how the assignment ends. If its worker has ended well, that depends on delivering its work.
func (s *settlement) decide(ctx context.Context, own *workspace.Workspace) ending {
	end, wasCutShort := s.cutShort()
	if wasCutShort && !s.hadFinished(ctx, own) {
		return end
	}
	if end, failed := s.workerFailure(); failed && !wasCutShort {
		return end
	}

	summary, err := s.deliver(ctx, own)
	if err != nil {
		return ending{status: record.Failed, summary: err.Error()}
	}
	return ending{status: record.Succeeded, summary: summary}
}

// nameLeftOut adds to the summary what a worker has left in its lane, and no commit has.
func (s *settlement) nameLeftOut(ctx context.Context, own *workspace.Workspace) {
	a := s.assignment
	if a.Intent != Assign || own.Repo.Root != a.Worktree {
		return
	}
	leftOut, err := worktree.LeftOut(ctx, own.Repo)
	if err != nil {
		own.Warn("its lane could not be searched for files that do not land: %v", err)
		return
	}
	if len(leftOut) == 0 {
		return
	}

	note := "lane has " + worktree.DescribeLeftOut(leftOut)
	if s.ending.status == record.Succeeded {
		s.ending.summary = "Its " + note + ".\n" + s.ending.summary // first, since a long summary is shown only in part
	} else {
		s.ending.summary += "; its " + note
	}
}

// workerFailure returns the ending of an assignment whose worker has not ended well.
func (s *settlement) workerFailure() (end ending, failed bool) {
	switch {
	case s.outcome.TimedOut:
		return endedByWorker(record.TimedOut, s.outcome.Fault), true
	case s.resultErr != nil:
		return ending{status: record.Failed, summary: s.resultErr.Error()}, true
	case s.outcome.Fault != "":
		return endedByWorker(record.Failed, s.outcome.Fault), true
	case !s.hasResult || s.result.Status == record.Done:
		return ending{}, false
	}

	status := string(s.result.Status)
	reason := strings.TrimSpace(s.result.Summary + " " + strings.Join(s.result.Questions, " "))
	if reason == "" {
		return endedByWorker(status, "gave no reason"), true
	}
	return ending{status: status, summary: reason}, true
}

// usage prefers what the harness has counted to what the worker says itself.
func (s *settlement) usage() harness.Usage {
	if s.outcome.Usage == (harness.Usage{}) && s.result.Usage != nil {
		return *s.result.Usage
	}
	return s.outcome.Usage
}

// write stores the end in the assignment's draft, and frees all that the worker still holds.
func (s *settlement) write(own *workspace.Workspace, tx *store.Tx, d *record.Draft) error {
	a := s.assignment
	d.SetJSON(record.Worker, a.actor)
	if s.hasWorked {
		d.Set(record.Worked, "true")
	}
	if usage := s.usage(); usage != (harness.Usage{}) {
		d.SetJSON(record.Usage, usage)
	}

	if a.isLive() {
		markEnded(d, s.ending.status, s.ending.summary)
	}
	if s.ending.cause != "" && d.Touches(record.Status) {
		d.Set(record.Cause, string(s.ending.cause))
	}
	if a.Intent == Assign && d.Touches(record.Status) {
		s.result.leaveHandoff(tx, a)
	}

	if _, err := lease.ReleaseAll(own.Caller, own.Place(), tx); err != nil {
		return err
	}
	if err := a.updateTask(tx, d); err != nil {
		return err
	}
	return agent.EndSession(own.Caller, tx)
}

// updateTask frees the worker's claim, and tells the task what became of the attempt, whose draft is given.
func (a Assignment) updateTask(tx *store.Tx, attempt *record.Draft) error {
	t, err := tx.Load(a.Task)
	if err != nil {
		return err
	}
	if t == nil || t.IsAbsent() {
		return nil
	}

	d := tx.Edit(t)
	status := attempt.Get(record.Status)
	claim, _ := t.Claim()
	holdsClaim := claim.Agent == a.actor.ID
	if holdsClaim {
		d.Set(record.ClaimField, "")
		if status == record.Blocked {
			d.Set(record.Status, record.Blocked)
		}
	}

	wasSettledBefore := !attempt.Touches(record.Status) && !holdsClaim
	if wasSettledBefore {
		return nil
	}

	summary := attempt.Get(record.Summary)
	switch {
	case Cause(attempt.Get(record.Cause)) == UsageLimit: // it says nothing of the task, and may come many times
	case a.Intent == Assign && status != record.Succeeded:
		d.Add(
			record.Comments,
			fmt.Sprintf("Attempt %d ended as %s: %s", a.Attempt, status, text.Abridge(summary, 2000)),
		)
	case a.Intent.isQuestion() && status == record.Succeeded:
		d.Add(record.Comments, summary)
	}
	return nil
}

// moveOut takes away what served only the run. What it leaves, `belay dispatch clean` finds.
func (a Assignment) moveOut(ctx context.Context, ws *workspace.Workspace) {
	a.identity().Close(git.Repo{
		Root:      a.Worktree,
		CommonDir: ws.Repo.CommonDir,
		Worktree:  a.record.Get(record.Worktree),
	})

	if a.Worktree != "" {
		if err := os.Rename(a.resultFile(), statedir.Of(ws.Repo).Run(a.ID).Result()); err != nil {
			_ = os.Remove(a.resultFile()) // usually there is none
		}
	}

	if a.Intent.worksInCopy() {
		if err := worktree.RemoveCopy(ctx, ws, a.copyName()); err != nil {
			ws.Warn("its copy of the work could not be removed: %v", err)
		}
	}
}
