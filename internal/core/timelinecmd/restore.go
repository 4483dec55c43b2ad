package timelinecmd

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type restoreInput struct {
	stepInput
	Paths []string `json:"paths" is:"pattern" doc:"Take back only these files, folders or globs"`
	To    string   `json:"to" is:"line" doc:"Put the files as they were before the step in this folder, and leave the worktree alone"`
}

type restored struct {
	ID     string         `json:"id"`             // of the step that was taken back
	Step   string         `json:"step,omitempty"` // that the restore made
	Folder string         `json:"folder"`
	Files  []restoredFile `json:"files"`
	Left   []string       `json:"left"` // that have no copy

	isDryRun bool
}

type restoredFile struct {
	Path string `json:"path"`
	Op   string `json:"op"` // as a change's, or stage
}

func (r restored) Print(p *term.Page) {
	const most = 30
	switch {
	case len(r.Files) == 0:
		p.Line("Nothing to restore: the files are already so.")
	case r.isDryRun:
		p.Line("This would restore %s in %s.", text.Count(len(r.Files), "file"), r.Folder)
	default:
		p.Line("Restored %s in %s.", text.Count(len(r.Files), "file"), r.Folder)
	}
	for _, f := range r.Files[:min(len(r.Files), most)] {
		p.Line("%-6s  %s", f.Op, f.Path)
	}
	if len(r.Files) > most {
		p.Aside("And %d more.", len(r.Files)-most)
	}
	if r.Step != "" {
		p.Aside("That is step %s, which can be taken back in turn.", r.Step)
	}
}

func restore(c *action.Call, input restoreInput) (restored, error) {
	t, err := open(c)
	if err != nil {
		return restored{}, err
	}
	step, err := t.Find(c.Ctx, input.ID)
	if err != nil {
		return restored{}, err
	}
	r := &restorer{c: c, step: step}
	r.out = restored{ID: step.Seq.ID(), Files: []restoredFile{}, Left: []string{}, isDryRun: c.DryRun}
	if err := r.choose(input.Paths); err != nil {
		return restored{}, err
	}
	for _, pin := range step.Dropped {
		c.Warn("the step also dropped %.12s, which is kept; `git branch NAME %.12s` gives it a branch", pin.Commit, pin.Commit)
	}

	var exists bool
	r.timeline, exists = in(c.Workspace, t, step)
	switch {
	case input.To != "":
		err = r.copyTo(input.To)
	case step.Removed != nil:
		err = r.inRemovedWorktree()
	case !exists:
		err = fault.New(fault.NotFound, "the worktree %s of step %s is gone", step.Worktree, r.out.ID).
			WithHint("`belay restore %s --to FOLDER` gives the old files.", r.out.ID)
	default:
		err = r.inWorktree()
	}
	return r.out, err
}

// restorer takes one step back.
type restorer struct {
	c        *action.Call
	timeline timeline.Timeline // of the step's worktree
	step     timeline.Step
	chosen   []timeline.Change
	out      restored

	edits    []tree.Step
	staged   []timeline.Change
	problems fault.Issues
	unkept   fault.Issues
}

func (r *restorer) choose(paths []string) error {
	hasLost := slices.ContainsFunc(r.step.Files, func(f timeline.Change) bool { return f.Lost })
	for _, f := range r.step.Files {
		if len(paths) == 0 && (f.Lost || !hasLost || r.step.Removed != nil) || covers(paths, f.Path) {
			r.chosen = append(r.chosen, f)
		}
	}
	for _, f := range r.step.Files { // a file may stand where a folder was, or the reverse
		isInTheWay := func(other timeline.Change) bool {
			return other.Path != f.Path && (timeline.IsUnder(other.Path, f.Path) || timeline.IsUnder(f.Path, other.Path))
		}
		isChosen := func(other timeline.Change) bool { return other.Path == f.Path }
		if !f.Before.Exists() && slices.ContainsFunc(r.chosen, isInTheWay) && !slices.ContainsFunc(r.chosen, isChosen) {
			r.chosen = append(r.chosen, f)
		}
	}
	switch {
	case len(r.chosen) > 0, r.step.Removed != nil && len(paths) == 0:
		return nil
	case len(paths) == 0 && len(r.step.Dropped) > 0:
		return fault.New(fault.Conflict, "step %s changed no file, but dropped the commit %.12s", r.out.ID, r.step.Dropped[0].Commit).
			WithHint("That commit is kept: `git branch NAME %.12s` gives it a branch.", r.step.Dropped[0].Commit)
	}
	return fault.New(fault.NotFound, "step %s changed none of %s", r.out.ID, text.Some(paths, 5)).
		WithHint("`belay timeline show %s` lists its files. Paths start at the worktree's root.", r.out.ID)
}

func (r *restorer) inWorktree() error {
	root := r.timeline.Repo().Root
	r.out.Folder = root
	if !r.c.Origin.MayName(root) {
		return workspace.OutOfReach("id", root)
	}
	if err := r.plan(); err != nil {
		return err
	}
	if err := r.checkLeases(); err != nil || r.c.DryRun {
		return err
	}
	if len(r.edits) > 0 {
		made, err := r.timeline.Rewrite(r.c.Ctx, timeline.AgentOf(r.c.Caller), "restore "+r.out.ID, []timeline.Seq{r.step.Seq}, r.edits)
		if err != nil {
			return err
		}
		r.out.Step = made
	}
	for _, f := range r.staged {
		if err := r.timeline.Stage(r.c.Ctx, f); err != nil {
			return err
		}
	}
	return r.closeLosses()
}

// plan works out every file's new version, or else all that stands in the way.
func (r *restorer) plan() error {
	disk := tree.At(r.timeline.Repo().Root)
	for _, f := range r.chosen {
		if err := r.planFile(disk, f); err != nil {
			return err
		}
	}
	r.problems = append(r.problems, timeline.Obstacles(r.timeline.Repo().Root, r.edits)...)
	if len(r.problems) > 0 {
		return r.problems.As(fault.Conflict).WithHint("Nothing was written. `belay restore %s --to FOLDER` gives the old files, "+
			"to merge by hand; with paths, it takes only those.", r.out.ID)
	}
	for _, e := range r.edits {
		r.out.Files = append(r.out.Files, restoredFile{e.Path, record.File{Before: e.Before.Image, After: e.After.Image}.Op()})
	}
	return r.reportUnkept()
}

func (r *restorer) planFile(disk *tree.Tree, f timeline.Change) error {
	now, err := disk.Observe(f.Path)
	if obstacle, isObstacle := errors.AsType[tree.Obstacle](err); isObstacle {
		r.problems.Add(f.Path, "%v", obstacle)
		return nil
	}
	if err != nil {
		return err
	}
	isPlanned := slices.ContainsFunc(r.edits, func(e tree.Step) bool { return e.Path == f.Path })
	if f.Place == timeline.InIndex {
		r.staged = append(r.staged, f)
		r.out.Files = append(r.out.Files, restoredFile{f.Path, "stage"})
		isInTree := slices.ContainsFunc(r.chosen, func(other timeline.Change) bool { return other.Path == f.Path && other.Place != f.Place })
		if isInTree || !f.Lost {
			return nil
		}
	}
	if isPlanned {
		return nil
	}

	reverted, err := r.timeline.Reverted(r.c.Ctx, r.step, f, now)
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
		return r.unkept.As(fault.Conflict).WithHint("Nothing was written. `belay timeline dismiss %s` closes a loss.", r.out.ID)
	}
	for _, issue := range r.unkept {
		r.out.Left = append(r.out.Left, issue.Path)
		r.c.Warn("%s", issue)
	}
	return nil
}

// checkLeases lets lost work come back under any lease, since that is what its holder wants too.
func (r *restorer) checkLeases() error {
	var paths []string
	for _, e := range r.edits {
		if !slices.ContainsFunc(r.chosen, func(f timeline.Change) bool { return f.Path == e.Path && f.Lost }) {
			paths = append(paths, e.Path)
		}
	}
	there := r.c.Copy(r.c.Ctx)
	there.Repo = r.timeline.Repo()
	if there.Store == nil {
		return lease.MayWriteAsKnown(there.Caller, there.Repo, paths)
	}
	return there.View(there.Ctx, func(tx *store.Tx) error { return lease.MayWrite(there.Workspace, tx, paths) })
}

// closeLosses closes those of the files that are back, also where a merge has changed their lines.
func (r *restorer) closeLosses() error {
	lost, err := lossesOf(r.c.Ctx, r.timeline, r.step)
	if err != nil {
		return err
	}
	lost = slices.DeleteFunc(lost, func(l timeline.Loss) bool {
		isChosen := slices.ContainsFunc(r.chosen, func(f timeline.Change) bool { return f.Path == l.Path })
		return !isChosen || slices.Contains(r.out.Left, l.Path)
	})
	return r.timeline.Close(r.c.Ctx, lost)
}

// inRemovedWorktree makes the step's worktree again, unless it is back. If its files then conflict, it goes again.
func (r *restorer) inRemovedWorktree() error {
	was := r.step.Removed
	if repo, err := git.Find(was.Root); err == nil && repo.Root == was.Root && repo.CommonDir == r.c.Repo.CommonDir {
		r.timeline = r.timeline.In(repo)
		return r.inWorktree()
	}
	if _, err := r.c.Origin.Locate("id", was.Root); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(was.Root); len(entries) > 0 {
		return fault.New(fault.Conflict, "the worktree cannot be made again, since %s now holds something else", was.Root).
			WithHint("`belay restore %s --to FOLDER` gives its files.", r.out.ID)
	}
	if r.c.DryRun {
		r.out.Folder = was.Root
		for _, f := range r.chosen {
			r.out.Files = append(r.out.Files, restoredFile{f.Path, "create"})
		}
		return nil
	}

	commit := was.Head
	if _, err := r.c.Repo.Commit(r.c.Ctx, "refs/heads/"+was.Branch); err == nil {
		commit = ""
	}
	repo, err := r.c.Repo.AddWorktree(r.c.Ctx, was.Root, was.Branch, commit)
	if err != nil {
		return err
	}
	r.timeline = r.timeline.In(repo)
	if err := r.inWorktree(); err != nil {
		return errors.Join(err, r.c.Repo.RemoveWorktree(context.WithoutCancel(r.c.Ctx), was.Root, true))
	}
	r.c.Warn("the worktree %s was made again", was.Root)
	return nil
}
