package mission

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// complete checks and records the whole of the work, and hands it in for review in the name of its last author.
func (e *engine) complete(ctx context.Context, m Mission) error {
	author, err := m.asLastAuthor(e.ws)
	if err != nil {
		return err
	}
	from := m.lane.Start(ctx, e.ws.Repo)
	tip, err := m.lane.Tip(ctx, author)
	if err != nil {
		return err
	}

	hasUnjudged, err := m.hasUnjudgedCommits(ctx, e.ws.Repo, tip)
	if err != nil {
		return err
	}
	if hasUnjudged {
		return e.update(ctx, e.reopenLastPhase)
	}

	err = m.deliver(ctx, author, from, tip)
	if fault.Is(err, fault.Refused) || fault.Is(err, fault.Secret) {
		return e.stop(ctx, record.Failed, "its work does not pass the checks: "+err.Error())
	}
	if err != nil {
		return err
	}

	m.dropRefs(ctx, e.ws)
	return nil
}

// asLastAuthor returns a workspace in the mission's worktree, for whoever last changed a file.
func (m Mission) asLastAuthor(ws *workspace.Workspace) (*workspace.Workspace, error) {
	repo, err := m.repo(ws)
	if err != nil {
		return nil, err
	}

	own := ws.Fork()
	own.Repo = repo
	own.Origin.Dir = repo.Root
	for _, p := range m.Phases {
		if len(p.Changed) > 0 && p.Author != nil {
			own.Caller = workspace.Caller{Actor: *p.Author}
		}
	}
	return own, nil
}

// hasUnjudgedCommits reports whether the mission's branch has commits that no phase has seen.
func (m Mission) hasUnjudgedCommits(ctx context.Context, repo git.Repo, tip string) (bool, error) {
	var seen, merges []string
	for _, p := range m.withStatus(record.Passed) {
		seen = append(seen, p.Base, p.head())
		merges = append(merges, p.Merge)
	}
	if len(seen) == 0 {
		return false, nil
	}

	unseen, err := repo.Beyond(ctx, tip, seen...)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(unseen, func(commit string) bool { return !slices.Contains(merges, commit) }), nil
}

// reopenLastPhase has the last phase judged again. Its work is not repeated.
func (e *engine) reopenLastPhase(tx *store.Tx, m Mission) error {
	passed := m.withStatus(record.Passed)
	last := passed[len(passed)-1]
	e.ws.Warn("the worktree has changed since the phase %s was judged, so that is judged again", last.Name)

	last.Stands = true
	last.write(tx, record.Passed)
	return m.redoFrom(tx, last.Name)
}

// deliver records the work between two commits as a change, and ends the mission. The workspace is its author's.
func (m Mission) deliver(ctx context.Context, ws *workspace.Workspace, from, tip string) error {
	changes, err := ws.Repo.Diff(ctx, from, tip)
	if err != nil {
		return err
	}

	hasChanges := len(changes) > 0
	if hasChanges {
		if err := gate.SealAll(ctx, ws, from, m.Title, m.Task); err != nil {
			return err
		}
		if _, err := m.lane.Tip(ctx, ws); err != nil { // a manifest may have been written
			return err
		}
	}

	leftOut, err := m.lane.LeftOut(ctx, ws)
	if err != nil {
		return err
	}
	var remark string
	if len(leftOut) > 0 {
		remark = "its worktree has " + worktree.DescribeLeftOut(leftOut)
	}

	summary := text.Clip(cmp.Or(m.lastAnswer(), "Mission "+record.Short(m.ID)+" has completed."), 8000)
	return ws.Update(ctx, func(tx *store.Tx) error { return handIn(ctx, ws, tx, m.ID, summary, remark, hasChanges) })
}

// handIn marks a mission as completed, with a remark as its reason. Its task goes to review, or is closed if there is
// nothing to review.
func handIn(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	id, summary, remark string,
	hasChanges bool,
) error {
	m, err := read(ws, tx, id)
	if err != nil || m.Status != record.Running {
		return err
	}
	if err := m.move(tx, record.Completed, remark); err != nil {
		return err
	}

	t, err := tx.Load(m.Task)
	if err != nil || t == nil {
		return err
	}
	if t.Standing() != record.InProgress && t.Standing() != record.Open {
		return nil // someone has seen to it
	}

	if hasChanges {
		_, err = review.Submit(ctx, ws, tx, t, summary, nil)
		return err
	}
	_, err = task.Close(ws.Caller, ws.Console, tx, t, summary)
	return err
}
