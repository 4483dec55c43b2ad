package dispatch

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// lander puts lanes on the caller's branch, each as one commit. Its caller holds the landing lock.
type lander struct {
	ws      *workspace.Workspace
	accepts bool            // it also accepts the tasks that have passed
	isQuick bool            // a batch's test is enough for each of its commits
	head    side            // the branch as the landings so far leave it, also in a dry run
	landed  map[string]bool // by task

	queue   queue.Queue
	builder *queue.Builder
	read    map[string]queue.Work // by task
}

func newLander(ctx context.Context, ws *workspace.Workspace, in landInput) (*lander, error) {
	q, err := queue.Load(ws.Repo)
	if err != nil {
		return nil, err
	}
	builder, err := queue.NewBuilder(ctx, ws, q.Branch, q)
	if err != nil {
		return nil, err
	}

	return &lander{
		ws:      ws,
		accepts: in.Accept,
		isQuick: in.Quick,
		head:    side{branch: q.Branch},
		landed:  map[string]bool{},
		queue:   q,
		builder: builder,
		read:    map[string]queue.Work{},
	}, nil
}

// landAll tries every lane, and returns what became of each with the first refusal.
func (l *lander) landAll(ctx context.Context, candidates []candidate) ([]landing, error) {
	if l.isQuick {
		if err := l.testTogether(ctx, candidates); err != nil {
			return nil, err
		}
	}

	var all []landing
	var firstRefusal error
	for _, c := range candidates {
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

// testTogether has the builder test the lanes in batches. It remembers what has passed, and the others are left to land.
func (l *lander) testTogether(ctx context.Context, candidates []candidate) error {
	var waiting []queue.Work
	for _, c := range candidates {
		if !c.hasPassed || c.isMission || !l.accepts && c.task.Standing() != record.Done {
			continue
		}
		if work, err := l.workOf(ctx, c); err == nil {
			waiting = append(waiting, work)
		}
	}

	if err := l.readHead(ctx); err != nil {
		return err
	}
	_, err := l.builder.Build(ctx, l.head.commit, waiting)
	return err
}

// land lands one lane, or says why it must wait.
func (l *lander) land(ctx context.Context, c candidate) (landing, error) {
	if err := l.readHead(ctx); err != nil {
		return landing{}, err
	}
	if why := l.whyWaiting(c); why != "" {
		return landing{Status: record.Waiting, Why: why}, nil
	}

	entry, err := l.prove(ctx, c)
	if err != nil {
		l.hold(ctx, c, err)
		return landing{}, err
	}

	item := landing{Status: record.Landed, Commit: entry.Commit, Checks: entry.Checks, Tested: entry.Tested}
	if entry.Commit == l.head.commit {
		item = landing{Status: record.Landed, Commit: entry.Commit, Why: "your branch has all of it already"}
	}
	item.LeftOut, err = c.LeftOut(ctx, l.ws)
	if err != nil {
		return landing{}, err
	}
	return item, l.advance(ctx, c, entry)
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
func (l *lander) whyWaiting(c candidate) string {
	if !c.hasPassed {
		return "is " + c.status
	}
	if c.task.Standing() != record.Done && !l.accepts {
		return "has passed, and waits for a person to accept it"
	}

	for _, id := range c.needs {
		if !l.landed[id] {
			return "builds on task " + record.Short(id) + ", which has not landed"
		}
	}
	return ""
}

// prove makes the commit that would land a lane, and has the guards run on it, unless they have passed on those very
// files in the queue. The branch does not move.
func (l *lander) prove(ctx context.Context, c candidate) (queue.Entry, error) {
	tip, err := c.openTip(ctx, l.ws)
	if err != nil {
		return queue.Entry{}, err
	}
	isMergedByHand, err := l.ws.Repo.Contains(ctx, l.head.commit, tip)
	if err != nil || isMergedByHand {
		return queue.Entry{Commit: l.head.commit, Source: queue.Source{Tip: tip}}, err
	}

	work, err := l.workOf(ctx, c)
	if err != nil {
		return queue.Entry{}, err
	}
	entry, err := l.builder.Place(ctx, l.head.commit, work)
	if err != nil || entry.IsProven() || l.isQuick && entry.Tested == queue.InBatch {
		return entry, err
	}

	alone := []queue.Entry{entry}
	err = l.builder.Test(ctx, alone)
	return alone[0], err
}

// workOf reads a lane. A dry run does that only once, since it would make another commit of the same files each time.
func (l *lander) workOf(ctx context.Context, c candidate) (queue.Work, error) {
	if work, isRead := l.read[c.Task]; isRead && l.ws.DryRun {
		return work, nil
	}

	work, err := c.work(ctx, l.ws, queue.Entry{})
	if err != nil {
		return queue.Work{}, err
	}
	l.read[c.Task] = work
	return work, nil
}

// hold takes a lane out of the queue, and keeps why it could not land.
func (l *lander) hold(ctx context.Context, c candidate, cause error) {
	if l.ws.DryRun || ctx.Err() != nil {
		return
	}

	h := l.builder.HoldFor(c.Task, c.ID, cause)
	h.Review = c.task.Get(record.LastReview)
	l.queue.Remove(c.Task)
	l.queue.Held = append(l.queue.Held, h)
	if err := l.queue.Save(ctx, l.ws.Repo); err != nil {
		l.ws.Warn("the merge queue was not saved: %v", err)
	}
}

// checkVerdict refuses a lane that holds anything but what its last verdict names. It returns the commit that those
// files are counted from, or "" if no verdict says.
func checkVerdict(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, lane worktree.Lane) (string, error) {
	t, err := tx.Load(lane.Task)
	if err != nil {
		return "", err
	}
	if !t.NeedsReview() {
		return "", nil
	}

	last, err := review.Latest(tx, t)
	if err != nil {
		return "", err
	}
	if !lane.Exists() && last.Record != nil {
		ws.Warn("%s is shelved, so a dry run cannot tell whether its verdict holds", lane.Branch)
		return last.Get(record.Base), nil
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
	return last.Get(record.Base), nil
}

func approvesLane(ws *workspace.Workspace, round review.Round, lane worktree.Lane) bool {
	if !round.Is(record.Submitted, record.Passed, record.Accepted, record.Waived) {
		return false
	}
	reviewed, _ := round.Where(ws)
	return reviewed.Worktree == lane.Worktree
}

// advance moves the branch to a commit, and then records that. Once it has begun, an interrupt does not stop it. If it
// is killed between the two, the next landing finds that the branch has the commit.
func (l *lander) advance(ctx context.Context, c candidate, entry queue.Entry) error {
	commit := entry.Commit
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
			l.queue.Landing = &entry
			if err := l.queue.Save(ctx, ws.Repo); err != nil {
				return err
			}
			if err := ws.Repo.Advance(ctx, commit); err != nil {
				return err
			}
			if err := failpoint.Hit("advanced"); err != nil {
				return err
			}
		}
		l.head.commit = commit
		return l.recordLanding(ctx, ws, c, entry)
	})
}

func (l *lander) recordLanding(ctx context.Context, ws *workspace.Workspace, c candidate, entry queue.Entry) error {
	if !ws.DryRun {
		if err := c.MarkLanded(ctx, ws.Repo, entry.Source.Tip); err != nil {
			return err
		}
	}

	commit := entry.Commit
	own, err := changedFiles(ctx, ws.Repo, c.Base, entry.Source.Tip)
	if err == nil && len(own) == 0 { // then the commit is another task's
		commit = ""
	}

	err = ws.Update(ctx, func(tx *store.Tx) error { return c.End(tx, record.Landed, commit) })
	if err != nil || ws.DryRun {
		return err
	}

	l.queue.Remove(c.Task)
	return l.queue.Save(ctx, ws.Repo)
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
