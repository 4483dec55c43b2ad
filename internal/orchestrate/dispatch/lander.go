package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// lander merges lanes into the caller's branch.
type lander struct {
	ws      *workspace.Workspace
	accepts bool            // it also accepts the tasks that have passed their review
	head    side            // the branch as the landings so far leave it, also in a dry run
	landed  map[string]bool // by task
}

// landAll tries every lane, and returns what became of each with the first refusal.
func (l *lander) landAll(ctx context.Context, queue []candidate) ([]landing, error) {
	var all []landing
	var firstRefusal error
	for _, c := range queue {
		item, err := l.land(ctx, c)
		if err != nil {
			item = landing{Status: landingRefused, Why: fault.From(err).Message}
			if firstRefusal == nil {
				firstRefusal = c.refusal(err)
			}
		}

		item.Task = c.Task
		item.Title = c.task.Get(record.Title)
		item.Branch = c.Branch
		all = append(all, item)
		l.landed[c.Task] = item.Status == record.Landed
	}
	return all, firstRefusal
}

// land merges one lane, or says why it must wait.
func (l *lander) land(ctx context.Context, c candidate) (landing, error) {
	if err := l.readHead(ctx); err != nil {
		return landing{}, err
	}

	var why string
	err := l.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		why, err = l.whyWaiting(tx, c)
		return err
	})
	if err != nil {
		return landing{}, err
	}
	if why != "" {
		return landing{Status: record.Waiting, Why: why}, nil
	}

	if !c.Exists() { // its verdict is of files
		if _, err := worktree.Open(ctx, l.ws, c.task); err != nil {
			return landing{}, err
		}
	}

	item, err := l.merge(ctx, c)
	if err != nil {
		return landing{}, err
	}
	item.LeftOut, err = c.LeftOut(ctx, l.ws)
	if err != nil {
		return landing{}, err
	}
	return item, l.advance(ctx, c, item.Commit)
}

// readHead looks where the branch is. A dry run looks only once, and goes on from the commits that it would make.
func (l *lander) readHead(ctx context.Context) error {
	if l.ws.DryRun && l.head.commit != "" {
		return nil
	}

	commit, err := l.ws.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	l.head.commit = commit
	return nil
}

// whyWaiting says why a lane cannot land yet, or returns "".
func (l *lander) whyWaiting(tx *store.Tx, c candidate) (string, error) {
	status := c.task.StatusAt(tx.Now)
	if status == record.InHumanReview && !l.accepts {
		return "has passed, and waits for a person to accept it", nil
	}
	if status != record.Done && status != record.InHumanReview {
		return "is " + status, nil
	}

	for _, id := range c.task.List(record.After) {
		lane, err := worktree.Of(l.ws, tx, id)
		if err != nil {
			return "", err
		}
		if lane == nil || l.landed[id] {
			continue
		}

		prerequisite, err := tx.Load(id)
		if err != nil {
			return "", err
		}
		if prerequisite != nil && prerequisite.Standing() != record.Dropped {
			return "builds on task " + record.Short(id) + ", which has not landed", nil
		}
	}
	return "", nil
}

// merge makes the commit that would land a lane, and has the gate judge it. The branch does not move.
func (l *lander) merge(ctx context.Context, c candidate) (landing, error) {
	repo := l.ws.Repo
	tip, err := c.SignedTip(ctx, l.ws, l.head.commit)
	if err != nil {
		return landing{}, err
	}

	isMerged, err := repo.Contains(ctx, l.head.commit, tip) // by hand, or by a landing that was cut short
	if err != nil {
		return landing{}, err
	}
	if isMerged {
		return landing{Status: record.Landed, Commit: l.head.commit, Why: "your branch has all of it already"}, nil
	}

	var base string
	err = l.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		base, err = checkVerdict(ctx, l.ws, tx, c.Lane)
		return err
	})
	if err != nil {
		return landing{}, err
	}
	if err := l.checkBase(ctx, base); err != nil {
		return landing{}, err
	}

	tree, collisions, err := mergeSides(ctx, repo, side{task: c.Task, branch: c.Branch, commit: tip}, l.head)
	if err != nil {
		return landing{}, err
	}
	if len(collisions) > 0 {
		return landing{}, fault.New(fault.Conflict, "%s", collisions[0])
	}

	message := fmt.Sprintf("Merge %s\n\n%s\n\nBelay-Task: %s", c.Branch, c.task.Get(record.Title), c.Task)
	commit, err := worktree.CommitMerge(ctx, l.ws, tree, message, l.head.commit, tip)
	if err != nil {
		return landing{}, err
	}
	passed, err := gate.Admit(ctx, l.ws, c.Task, l.head.commit, commit)
	if err != nil {
		return landing{}, err
	}
	return landing{Status: record.Landed, Commit: commit, Checks: passed}, nil
}

// checkVerdict refuses a lane that holds anything but what its last verdict names. It returns the commit that those
// files are counted from.
func checkVerdict(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, lane worktree.Lane) (string, error) {
	t, err := tx.Load(lane.Task)
	if err != nil {
		return "", err
	}
	if !t.NeedsReview() {
		return lane.Base, nil
	}

	last, err := review.Latest(tx, t)
	if err != nil {
		return "", err
	}
	if !lane.Exists() && last.Record != nil {
		ws.Warn("%s is shelved, so a dry run cannot tell whether its verdict holds", lane.Branch)
		return cmp.Or(last.Get(record.Base), lane.Base), nil
	}
	if !approvesLane(ws, last, lane) {
		return "", fault.New(fault.Refused, "no verdict is of its lane").
			WithHint("`belay task reopen` and `belay task submit` have it reviewed.")
	}

	changed, err := review.Changed(ctx, ws, tx, t, last)
	if len(changed) > 0 {
		const message = "its review has lapsed: %s changed after it was %s"
		return "", fault.New(fault.Refused, message, text.Some(changed, 5), last.Standing()).
			WithHint("Undo that in %s, or have the task reviewed again.", lane.Dir)
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(last.Get(record.Base), lane.Base), nil
}

func approvesLane(ws *workspace.Workspace, round review.Round, lane worktree.Lane) bool {
	if !round.Is(record.Passed, record.Accepted, record.Waived) {
		return false
	}
	reviewed, _ := round.Where(ws)
	return reviewed.Worktree == lane.Worktree
}

// checkBase refuses a lane whose start has anything that the branch lacks, since no verdict of its own is on that.
func (l *lander) checkBase(ctx context.Context, base string) error {
	tree, conflicts, err := l.ws.Repo.Merge(ctx, l.head.commit, base)
	if err != nil {
		return err
	}
	files, err := changedFiles(ctx, l.ws.Repo, l.head.commit, tree)
	if err != nil {
		return err
	}

	files = append(files, conflicts...)
	if len(files) == 0 {
		return nil
	}
	const message = "it would bring along work that it was built on, and that has not landed: %s"
	return fault.New(fault.Refused, message, text.Some(files, 5)).
		WithHint("Land that first. If it was thrown out, send this task back, " +
			"and `belay dispatch retry --fresh` starts it anew.")
}

// advance moves the branch to a commit, and then records that. Once it has begun, an interrupt does not stop it. If it
// is killed between the two, the next landing finds the lane merged.
func (l *lander) advance(ctx context.Context, c candidate, commit string) error {
	files, err := changedFiles(context.WithoutCancel(ctx), l.ws.Repo, l.head.commit, commit)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)

	ws := l.ws.Fork() // what the call has learnt of HEAD does not hold for long
	ws.Console = l.ws.Console

	return gate.WithWorktreeLock(ctx, ws, func() error {
		if err := l.checkUnmoved(ctx); err != nil {
			return err
		}
		if err := checkFilesAreFree(ctx, ws, files); err != nil {
			return err
		}
		if err := acceptTask(ctx, ws, c.task); err != nil {
			return err
		}

		if !ws.DryRun && commit != l.head.commit {
			if err := ws.Repo.Advance(ctx, commit); err != nil {
				return err
			}
			if err := failpoint.Hit("advanced"); err != nil {
				return err
			}
		}
		l.head.commit = commit
		return ws.Update(ctx, func(tx *store.Tx) error { return c.End(tx, record.Landed, commit) })
	})
}

func (l *lander) checkUnmoved(ctx context.Context) error {
	now, err := l.ws.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}

	hasMoved := now != l.head.commit || l.ws.Repo.Branch() != l.head.branch
	if hasMoved && !l.ws.DryRun {
		return fault.New(fault.Stale, "your branch moved while the checks ran").WithHint("Land it again.")
	}
	return nil
}

// checkFilesAreFree refuses files that the caller may not land, or that someone in its worktree is working on.
func checkFilesAreFree(ctx context.Context, ws *workspace.Workspace, files []string) error {
	if slices.Contains(files, config.Path) {
		if !ws.Caller.Person {
			return fault.New(fault.Refused, "it changes %s, which only a person lands", config.Path).
				WithHint("Ask a person.")
		}
		ws.Warn("this changes %s", config.Path)
	}

	dirty, err := ws.Repo.Dirty(ctx)
	if err != nil {
		return err
	}
	var edited []string
	for _, entry := range dirty {
		if slices.Contains(files, entry.Path) {
			edited = append(edited, entry.Path)
		}
	}
	if len(edited) > 0 {
		const message = "it changes %s, where you have edits that are not committed"
		return fault.New(fault.Conflict, message, text.Some(edited, 5)).WithHint("Commit them, and land it again.")
	}

	if err := ws.View(ctx, func(tx *store.Tx) error { return lease.MayWrite(ws, tx, files) }); err != nil {
		return err
	}
	return timeline.Of(ws.Repo, ws.Config).CheckFree(timeline.AgentOf(ws.Caller), files)
}

// acceptTask gives the caller's verdict on a task that is not done yet. It writes in any case, so that a store that
// cannot be written stops the landing before the branch moves.
func acceptTask(ctx context.Context, ws *workspace.Workspace, t *record.Record) error {
	return ws.Update(ctx, func(tx *store.Tx) error {
		if t.Standing() == record.Done {
			return nil
		}
		_, err := review.GiveVerdict(ctx, ws, tx, review.Judgement{ID: t.ID, Verdict: review.Accept})
		return err
	})
}
