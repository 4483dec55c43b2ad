package timelinecmd

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// restorer takes one step back.
type restorer struct {
	ws       *workspace.Workspace
	timeline timeline.Timeline // of the step's worktree
	step     timeline.Step
	chosen   []timeline.Change
	out      restored
	isGone   bool   // the step's worktree
	seen     string // the digest of the plan that the caller agreed to, if any

	// The plan.
	edits        []tree.Step       // of the worktree
	staged       []timeline.Change // that go back into the index
	repositories []lostRepository
	problems     fault.Issues // any of which stops all of it
	unkept       fault.Issues // the files that have no copy
}

func newRestorer(ws *workspace.Workspace, t timeline.Timeline, step timeline.Step, paths []string) (*restorer, error) {
	chosen := choose(step, paths)
	onlyMakesWorktree := step.Removed != nil && len(paths) == 0
	if len(chosen) == 0 && !onlyMakesWorktree {
		return nil, nothingToRestore(step, paths)
	}

	there, exists := timelineOf(step, t)
	out := restored{ID: step.Seq.ID(), Files: []restoredFile{}, Left: []string{}}
	return &restorer{ws: ws, timeline: there, step: step, chosen: chosen, out: out, isGone: !exists}, nil
}

// inPlace takes the chosen files back in the step's worktree, which it makes again if the step removed it.
func (r *restorer) inPlace(ctx context.Context) error {
	if err := r.checkOffered(); err != nil {
		return err
	}

	switch {
	case r.step.Removed != nil:
		return r.inRemovedWorktree(ctx)
	case r.isGone:
		return fault.New(fault.NotFound, "the worktree %s of step %s is gone", r.step.Worktree, r.out.ID).
			WithHint("`belay restore %s --to FOLDER` gives the old files.", r.out.ID)
	}
	return r.inWorktree(ctx)
}

// inWorktree takes the chosen files back where the step changed them.
func (r *restorer) inWorktree(ctx context.Context) error {
	root := r.timeline.Repo().Root
	r.out.Folder = folderFor(r.ws, root)
	if !isOverHTTP(r.ws) && !r.ws.Origin.MayName(root) { // a server serves all of its repository's worktrees
		return workspace.OutOfReach("id", root)
	}

	if err := r.plan(ctx); err != nil {
		return err
	}
	if err := r.checkLeases(ctx); err != nil {
		return err
	}
	if r.seen != "" && r.seen != r.digest(ctx) {
		return fault.New(fault.Conflict, "the files have changed since the preview, so the restore would do something else").
			WithHint("Nothing was written. Look at the new preview: `belay timeline show %s --restore`.", r.out.ID)
	}
	if r.out.isDryRun {
		return nil
	}

	if len(r.edits) > 0 {
		agent := timeline.AgentOf(r.ws.Caller)
		made, err := r.timeline.Rewrite(ctx, agent, "restore "+r.out.ID, []timeline.Seq{r.step.Seq}, r.edits)
		if err != nil {
			return err
		}
		r.out.Step = made
	}
	for _, lost := range r.repositories {
		if err := r.restoreRepository(ctx, lost); err != nil {
			return err
		}
	}
	for _, f := range r.staged {
		if err := r.timeline.Stage(ctx, f); err != nil {
			return err
		}
	}
	return r.closeLosses(ctx)
}

// plan works out every file's new version, or else all that stands in the way.
func (r *restorer) plan(ctx context.Context) error {
	root := r.timeline.Repo().Root
	disk := tree.At(root)
	for _, f := range r.chosen {
		if err := r.planFile(ctx, disk, f); err != nil {
			return err
		}
	}

	r.problems = append(r.problems, timeline.Obstacles(root, r.edits)...)
	if len(r.problems) > 0 {
		const hint = "Nothing was written. `belay restore %s --to FOLDER` gives the old files, to merge by hand; " +
			"with paths, it takes only those."
		return r.problems.As(fault.Conflict).WithHint(hint, r.out.ID)
	}

	for _, e := range r.edits {
		file := record.File{Before: e.Before.Image, After: e.After.Image}
		r.out.Files = append(r.out.Files, restoredFile{e.Path, file.Op()})
	}
	return r.reportUnkept()
}

func (r *restorer) planFile(ctx context.Context, disk *tree.Tree, f timeline.Change) error {
	if f.Place == timeline.InCommits {
		return r.planRepository(ctx, f)
	}

	now, err := disk.Observe(f.Path)
	if obstacle, isObstacle := errors.AsType[tree.Obstacle](err); isObstacle {
		r.problems.Add(f.Path, "%v", obstacle)
		return nil
	}
	if err != nil {
		return err
	}

	if f.Place == timeline.InIndex {
		r.staged = append(r.staged, f)
		r.out.Files = append(r.out.Files, restoredFile{f.Path, "stage"})
		isInTree := slices.ContainsFunc(r.chosen, func(other timeline.Change) bool {
			return other.Path == f.Path && other.Place != f.Place
		})
		if isInTree || !f.Lost {
			return nil
		}
	}
	if slices.ContainsFunc(r.edits, func(e tree.Step) bool { return e.Path == f.Path }) {
		return nil
	}

	reverted, err := r.timeline.Reverted(ctx, r.step, f, now)
	switch {
	case errors.Is(err, timeline.ErrConflict) && f.Place == timeline.InIndex: // the index gets it all the same
	case errors.Is(err, timeline.ErrConflict):
		r.problems.Add(f.Path, "%v", err)
	case errors.Is(err, blob.ErrLost):
		r.unkept.Add(f.Path, "cannot be restored: %v", err)
	case err != nil:
		return err
	case reverted.Image != now.Image:
		r.edits = append(r.edits, tree.Step{Path: f.Path, Before: now, After: reverted})
	}
	return nil
}

// reportUnkept lets the files that have a copy come back without those that have none.
func (r *restorer) reportUnkept() error {
	if len(r.unkept) > 0 && len(r.out.Files) == 0 {
		return r.unkept.As(fault.Conflict).
			WithHint("Nothing was written. `belay timeline dismiss %s` closes a loss.", r.out.ID)
	}
	for _, issue := range r.unkept {
		r.out.Left = append(r.out.Left, issue.Path)
		r.ws.Warn("%s", issue)
	}
	return nil
}

// checkLeases lets lost work come back under any lease, since that is what its holder wants too.
func (r *restorer) checkLeases(ctx context.Context) error {
	var paths []string
	for _, e := range r.edits {
		if !slices.ContainsFunc(r.chosen, func(f timeline.Change) bool { return f.Path == e.Path && f.Lost }) {
			paths = append(paths, e.Path)
		}
	}

	there := r.ws.Fork()
	there.Repo = r.timeline.Repo()
	if there.Store == nil {
		return lease.MayWriteAsKnown(there.Caller, there.Repo, paths)
	}
	return there.View(ctx, func(tx *store.Tx) error { return lease.MayWrite(there, tx, paths) })
}

// closeLosses closes those of the files that are back, also where a merge has changed their lines.
func (r *restorer) closeLosses(ctx context.Context) error {
	lost, err := lossesOf(ctx, r.timeline, r.step)
	if err != nil {
		return err
	}
	lost = slices.DeleteFunc(lost, func(l timeline.Loss) bool {
		return !hasPath(r.chosen, l.Path) || slices.Contains(r.out.Left, l.Path)
	})
	return r.timeline.CloseLosses(ctx, lost)
}

// inRemovedWorktree makes the step's worktree again, unless it is back.
func (r *restorer) inRemovedWorktree(ctx context.Context) error {
	root := r.step.Removed.Root
	repo, err := git.Find(root)
	isBack := err == nil && repo.Root == root && repo.CommonDir == r.ws.Repo.CommonDir
	if isBack {
		r.timeline = r.timeline.In(repo)
		return r.inWorktree(ctx)
	}

	if _, err := r.ws.Origin.Locate("id", root); err != nil {
		return err
	}
	entries, _ := os.ReadDir(root) // usually there is no such folder
	if len(entries) > 0 {
		return fault.New(fault.Conflict, "the worktree cannot be made again, since %s now holds something else", root).
			WithHint("`belay restore %s --to FOLDER` gives its files.", r.out.ID)
	}

	if r.out.isDryRun {
		r.out.Folder = root
		for _, f := range r.chosen {
			r.out.Files = append(r.out.Files, restoredFile{f.Path, "create"})
		}
		return nil
	}
	return r.inNewWorktree(ctx, *r.step.Removed)
}

// inNewWorktree makes a worktree as it was. If its files then conflict, it goes again.
func (r *restorer) inNewWorktree(ctx context.Context, was timeline.Removal) error {
	repo, err := worktree.Recreate(ctx, r.ws, was.Root, was.Branch, was.Head)
	if err != nil {
		return err
	}

	r.timeline = r.timeline.In(repo)
	if err := r.inWorktree(ctx); err != nil {
		return errors.Join(err, worktree.UndoRecreate(context.WithoutCancel(ctx), r.ws, was.Root))
	}
	r.ws.Warn("the worktree %s was made again", was.Root)
	return nil
}
