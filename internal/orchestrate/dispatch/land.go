package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type landInput struct {
	IDs    []string `json:"ids" is:"word" doc:"Sequences or tasks. Default: every lane that was made for your branch"`
	Accept bool     `json:"accept" doc:"Also accept, as your own verdict, the tasks that have passed their review. For people only"`
}

// landing is what became of one lane.
type landing struct {
	Task   string         `json:"task"`
	Title  string         `json:"title"`
	Branch string         `json:"branch"`
	Status string         `json:"status"` // landed, waiting or refused
	Commit string         `json:"commit,omitempty"`
	Checks []check.Result `json:"checks,omitempty"`
	Why    string         `json:"why,omitempty"`
}

func (l landing) Print(p *term.Page) {
	about := l.Why
	if l.Status == record.Landed && l.Why == "" {
		about = fmt.Sprintf("as %.12s, after %s", l.Commit, text.Count(len(l.Checks), "check"))
	}
	p.Row(record.Short(l.Task), l.Status, l.Title+" ("+about+")")
}

type landings struct {
	action.List[landing]
	Collisions []collision `json:"collisions"`
}

func (l landings) Print(p *term.Page) {
	l.List.Print(p)
	term.Group(p, "Lanes that touch the same lines", l.Collisions)
	if slices.ContainsFunc(l.Items, func(l landing) bool { return l.Status == record.Landed }) {
		p.Aside("`belay dispatch clean` removes the worktrees that have landed.")
	}
}

// candidate is a lane and its task.
type candidate struct {
	worktree.Lane
	task *record.Record
}

func (next candidate) remedy() string {
	back := "task reopen %s"
	if next.task.IsInReview() {
		back = "task review %s request_changes"
	}
	return fmt.Sprintf("`belay "+back+"` and `belay dispatch run %[1]s` have a worker mend it, on top of your branch.", record.Short(next.Task))
}

// lander merges lanes into the caller's branch. head is that branch as the landings so far leave it, also in a dry run.
type lander struct {
	desk
	c      *action.Call
	accept bool
	head   side
	landed map[string]bool
}

func (d desk) land(c *action.Call, in landInput) (out landings, err error) {
	l := &lander{desk: d, c: c, accept: in.Accept, head: side{branch: c.Repo.Branch()}, landed: map[string]bool{}}
	switch {
	case in.Accept && !c.Caller.Person:
		return out, fault.New(fault.Refused, "only a person accepts a task, and you are the agent %s", c.Caller.Name).WithHint("Leave accept out, to land what a person has accepted.")
	case l.head.branch == "" || c.Repo.IsMerging():
		return out, fault.New(fault.Conflict, "lanes land on your branch, and you are on none, or in the middle of a merge").WithHint("Complete that, or switch to the branch.")
	}
	unlock, err := fsx.Lock(c.Ctx, statedir.Of(c.Repo).LandingLock(), fsx.For(store.LockWait))
	if errors.Is(err, fsx.ErrBusy) {
		return out, fault.New(fault.Locked, "another landing has been under way for %s", store.LockWait).WithHint("Try again.")
	}
	if err != nil {
		return out, err
	}
	defer unlock()
	var queue []candidate
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		if queue, err = l.line(tx, in.IDs); err == nil {
			out.Collisions, err = collisions(c.Ctx, c.Workspace, tx)
		}
		return err
	})
	if err != nil {
		return out, err
	}
	var failure error
	for _, next := range queue {
		item := landing{Task: next.Task, Title: next.task.Get(record.Title), Branch: next.Branch, Status: record.Landed}
		if err := l.land(next, &item); err != nil {
			e := *fault.From(err)
			item.Status, item.Why = "refused", e.Message
			e.Message = fmt.Sprintf("task %s did not land: %s", record.Short(next.Task), e.Message)
			e.Hint = cmp.Or(e.Hint, next.remedy())
			failure = cmp.Or(failure, error(&e))
		}
		out.Items, l.landed[next.Task] = append(out.Items, item), item.Status == record.Landed
	}
	if out.Total = len(out.Items); failure == nil && !slices.ContainsFunc(out.Items, func(l landing) bool { return l.Status == record.Landed }) {
		failure = fault.New(fault.NotFound, "no lane is ready to land").WithHint("A lane lands once its task is done. `belay task queue` lists those that wait for a verdict.")
		if out.Total > 0 && len(in.IDs) > 0 {
			failure = fault.New(fault.Refused, "task %s cannot land yet: it %s", record.Short(out.Items[0].Task), out.Items[0].Why).WithHint("%s", fault.From(failure).Hint)
		}
	}
	if failure != nil && out.Total > 0 {
		failure = action.Partial{Done: out, Cause: failure}
	}
	return out, failure
}

// line returns the lanes in the order of their landing: by rank, and each after its prerequisites.
func (l *lander) line(tx *store.Tx, names []string) (queue []candidate, err error) {
	lanes, err := worktree.Find(l.c.Workspace, tx, store.Of(record.Lane, record.Active))
	if err != nil {
		return nil, err
	}
	var named []*record.Record
	if len(names) > 0 {
		if named, err = scope(tx, names); err != nil {
			return nil, err
		}
	}
	var all []candidate
	for _, one := range lanes {
		task, err := tx.Load(one.Task)
		switch {
		case err != nil:
			return nil, err
		case one.Branch == l.head.branch:
			return nil, fault.New(fault.Conflict, "this worktree is a lane itself").WithHint("Run it in the worktree that has the branch %s.", one.Onto)
		case task != nil && (slices.ContainsFunc(named, is(one.Task)) || len(names) == 0 && one.Onto == l.head.branch):
			all = append(all, candidate{one, task})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.task.Int(record.Rank) - b.task.Int(record.Rank) })
	for len(all) > 0 {
		i := max(slices.IndexFunc(all, func(next candidate) bool {
			first := slices.Concat(next.task.List(record.After), next.task.List(record.SoftAfter))
			return !slices.ContainsFunc(all, func(other candidate) bool { return slices.Contains(first, other.Task) })
		}), 0)
		queue, all = append(queue, all[i]), slices.Delete(all, i, i+1)
	}
	return queue, nil
}

// land merges one lane, or says in item why it must wait.
func (l *lander) land(next candidate, item *landing) (err error) {
	c := l.c
	if l.head.commit == "" || !c.DryRun {
		if l.head.commit, err = c.Repo.Commit(c.Ctx, "HEAD"); err != nil {
			return err
		}
	}
	if item.Why, err = action.Reading(l.waits)(c, next); item.Why != "" || err != nil {
		item.Status = record.Waiting
		return err
	}
	if !next.Exists() { // its verdict is of files
		if _, err := worktree.Open(c.Ctx, c.Workspace, next.task); err != nil {
			return err
		}
	}
	tip, err := next.Tip(c.Ctx, c.Workspace)
	if err != nil {
		return err
	}
	item.Commit = l.head.commit
	merged, err := c.Repo.Contains(c.Ctx, l.head.commit, tip) // by hand, or by a landing that was cut short
	if merged {
		item.Why = "your branch has all of it already"
	} else if err == nil {
		item.Commit, item.Checks, err = l.merge(next, tip)
	}
	if err == nil {
		err = l.advance(next, item.Commit)
	}
	if err != nil {
		item.Commit, item.Checks = "", nil
	}
	return err
}

func (l *lander) waits(c *action.Call, tx *store.Tx, next candidate) (why string, err error) {
	switch status := next.task.StatusAt(tx.Now); {
	case status == record.InHumanReview && !l.accept:
		return "has passed, and waits for a person to accept it", nil
	case status != record.Done && status != record.InHumanReview:
		return "is " + status, nil
	}
	for _, id := range next.task.List(record.After) {
		first, err := worktree.Of(c.Workspace, tx, id)
		task, taskErr := tx.Load(id)
		if first != nil && !l.landed[id] && task != nil && task.Standing() != record.Dropped || cmp.Or(err, taskErr) != nil {
			return "builds on task " + record.Short(id) + ", which has not landed", cmp.Or(err, taskErr)
		}
	}
	return "", nil
}

// verdict refuses a lane that holds anything but what its last verdict names, and returns the commit that those files are counted from.
func verdict(c *action.Call, tx *store.Tx, next candidate) (base string, err error) {
	task, err := tx.Load(next.Task)
	if err != nil || !task.NeedsReview() {
		return next.Base, err
	}
	last, err := review.Latest(tx, task)
	if !next.Exists() && last.Record != nil {
		c.Warn("%s is shelved, so a dry run cannot tell whether its verdict holds", next.Branch)
		return cmp.Or(last.Get(record.Base), next.Base), nil
	}
	if where, _ := last.Where(c.Workspace); err != nil || !last.Is(record.Passed, record.Accepted, record.Waived) || where.Worktree != next.Worktree {
		return "", cmp.Or(err, error(fault.New(fault.Refused, "no verdict is of its lane").WithHint("`belay task reopen` and `belay task submit` have it reviewed.")))
	}
	changed, err := review.Changed(c.Ctx, c.Workspace, tx, task, last)
	if len(changed) > 0 {
		err = fault.New(fault.Refused, "its review has lapsed: %s changed after it was %s", text.Some(changed, 5), last.Standing()).
			WithHint("Undo that in %s, or have the task reviewed again.", next.Dir)
	}
	return cmp.Or(last.Get(record.Base), next.Base), err
}

// merge makes the commit that would land a lane, and judges it.
func (l *lander) merge(next candidate, tip string) (commit string, passed []check.Result, err error) {
	c := l.c
	base, err := action.Reading(verdict)(c, next)
	if err != nil {
		return "", nil, err
	}
	if err := l.checkBase(base); err != nil {
		return "", nil, err
	}
	tree, places, err := merge(c.Ctx, c.Repo, side{task: next.Task, branch: next.Branch, commit: tip}, l.head)
	if len(places) > 0 {
		err = fault.New(fault.Conflict, "%s", places[0])
	}
	if err == nil {
		commit, err = c.Repo.CommitTree(c.Ctx, tree, c.Caller.Name, fmt.Sprintf("Merge %s\n\n%s\n\nBelay-Task: %s", next.Branch, next.task.Get(record.Title), next.Task), l.head.commit, tip)
	}
	if err == nil {
		passed, err = gate.Admit(c.Ctx, c.Workspace, l.head.commit, commit)
	}
	return commit, passed, err
}

// checkBase refuses a lane whose start has anything that the branch lacks, since no verdict of its own is on that.
func (l *lander) checkBase(base string) error {
	tree, conflicts, err := l.c.Repo.Merge(l.c.Ctx, l.head.commit, base)
	if err != nil {
		return err
	}
	files, err := changed(l.c.Ctx, l.c.Repo, l.head.commit, tree)
	if files = append(files, conflicts...); len(files) > 0 {
		return fault.New(fault.Refused, "it would bring along work that it was built on, and that has not landed: %s", text.Some(files, 5)).
			WithHint("Land that first. If it was thrown out, send this task back, and `belay dispatch retry --fresh` starts it anew.")
	}
	return err
}

// advance moves the branch, and then records that. If it is cut short between the two, the next landing finds the lane merged.
func (l *lander) advance(next candidate, commit string) error {
	c := l.c.Copy(context.WithoutCancel(l.c.Ctx))
	defer func() { l.c.AddWarnings(c.Warnings()...) }()
	files, err := changed(c.Ctx, c.Repo, l.head.commit, commit)
	if err = cmp.Or(err, l.c.Ctx.Err()); err != nil {
		return err
	}
	return gate.Alone(c.Ctx, c.Workspace, func() error {
		if err := l.clear(c.Ctx, c.Workspace, files); err != nil {
			return err
		}
		err := c.Update(c.Ctx, func(tx *store.Tx) error {
			if next.task.Standing() == record.Done {
				return nil
			}
			_, err := review.Judge(c, tx, review.Judgement{ID: next.Task, Verdict: review.Accept})
			return err
		})
		if err == nil && !c.DryRun && commit != l.head.commit {
			err = cmp.Or(c.Repo.Advance(c.Ctx, commit), failpoint.Hit("advanced"))
		}
		if err != nil {
			return err
		}
		l.head.commit = commit
		return c.Update(c.Ctx, func(tx *store.Tx) error { return next.End(tx, record.Landed, commit) })
	})
}

// clear refuses files that someone in the caller's worktree is working on.
func (l *lander) clear(ctx context.Context, ws *workspace.Workspace, files []string) error {
	if now, err := ws.Repo.Commit(ctx, "HEAD"); err != nil || !ws.DryRun && (now != l.head.commit || ws.Repo.Branch() != l.head.branch) {
		return cmp.Or(err, error(fault.New(fault.Stale, "your branch moved while the checks ran").WithHint("Land it again.")))
	}
	if slices.Contains(files, config.Path) && !ws.Caller.Person {
		return fault.New(fault.Refused, "it changes %s, which only a person lands", config.Path).WithHint("Ask a person.")
	} else if slices.Contains(files, config.Path) {
		ws.Warn("this changes %s", config.Path)
	}
	dirty, err := ws.Repo.Dirty(ctx)
	var mine []string
	for _, entry := range dirty {
		if slices.Contains(files, entry.Path) {
			mine = append(mine, entry.Path)
		}
	}
	if len(mine) > 0 {
		return fault.New(fault.Conflict, "it changes %s, where you have edits that are not committed", text.Some(mine, 5)).WithHint("Commit them, and land it again.")
	}
	if err != nil {
		return err
	}
	if err := ws.View(ctx, func(tx *store.Tx) error { return lease.MayWrite(ws, tx, files) }); err != nil {
		return err
	}
	return timeline.Of(ws.Repo, ws.Config).CheckFree(timeline.AgentOf(ws.Caller), files)
}
