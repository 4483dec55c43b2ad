package gate

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// undoer takes work out of the files, the latest first, and gives the result to a plan.
type undoer struct {
	plan     *plan
	work     selection
	rollback *change

	files   map[string]*undoneFile
	spanned map[string][]string // by a change's id, the paths on which it has gone with a seal that spans it

	// ungated are the steps that the gate cannot write: on symlinks, local files, and the files of submodules.
	ungated []tree.Step
}

func newUndoer(p *plan) *undoer {
	return &undoer{plan: p, files: map[string]*undoneFile{}, spanned: map[string][]string{}}
}

// prepare plans the undo as a rollback.
func (u *undoer) prepare(ctx context.Context, in undoInput) (*change, error) {
	p := u.plan
	work, err := selectWork(ctx, p.tx, p.history.Timeline, p.ws.Place(), in)
	if err != nil {
		return nil, err
	}
	u.work = work
	u.rollback = &change{method: history.Rollback, intent: "Undo " + work.description, task: work.task}

	if err := u.revertAll(ctx); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(u.files)) {
		if err := u.planFile(ctx, path, u.files[path]); err != nil {
			return nil, err
		}
	}

	p.conflicts = append(p.conflicts, timeline.Obstacles(p.ws.Repo.Root, u.ungated)...)
	if len(p.conflicts) > 0 {
		return nil, laterWorkError(p.conflicts)
	}
	if err := lease.MayWrite(p.ws, p.tx, u.ungatedPaths()); err != nil {
		return nil, err
	}
	return u.rollback, nil
}

// revertAll takes back the changes and the steps in one order, the latest first.
func (u *undoer) revertAll(ctx context.Context) error {
	changes, steps := u.work.changes, u.work.steps
	for len(changes) > 0 || len(steps) > 0 {
		changeIsNext := len(steps) == 0 || len(changes) > 0 && u.madeAt(changes[0]).After(steps[0].At)
		if changeIsNext {
			if err := u.revertChange(ctx, changes[0]); err != nil {
				return err
			}
			changes = changes[1:]
			continue
		}

		if err := u.revertStep(ctx, steps[0]); err != nil {
			return err
		}
		steps = steps[1:]
	}
	return nil
}

// madeAt returns when a change was made by this machine's clock, which is the one that times steps.
func (u *undoer) madeAt(r *record.Record) time.Time { return r.CreatedAt().Add(u.plan.clockSkew) }

// file returns a path as far as the undo has come with it.
func (u *undoer) file(path string) (*undoneFile, error) {
	if file, ok := u.files[path]; ok {
		return file, nil
	}

	now, err := u.plan.tree.Observe(path)
	if err != nil {
		return nil, err
	}
	u.files[path] = &undoneFile{now: now, result: now}
	return u.files[path], nil
}

// fileAfterMoves returns the file that has a step's lines now, which someone may have renamed.
func (u *undoer) fileAfterMoves(ctx context.Context, f timeline.Change) (*undoneFile, error) {
	file, err := u.file(f.Path)
	if err != nil {
		return nil, err
	}
	if file.result.Exists() || !f.After.Exists() {
		return file, nil
	}

	path, err := u.plan.history.Timeline.MovedTo(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	return u.file(path)
}

// revertStep takes back as much of a step as it can, and warns of the rest.
func (u *undoer) revertStep(ctx context.Context, step timeline.Step) error {
	u.rollback.revertsSteps = append(u.rollback.revertsSteps, step.Seq)
	for _, f := range step.Files {
		if err := u.revertStepFile(ctx, step.Seq, f); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoer) revertStepFile(ctx context.Context, step timeline.Seq, f timeline.Change) error {
	file, err := u.fileAfterMoves(ctx, f)
	if err != nil {
		return err
	}
	if f.Local {
		file.isLocal = true
	}

	t := u.plan.history.Timeline
	before, beforeErr := t.File(ctx, f, f.Before)
	after, afterErr := t.File(ctx, f, f.After)
	err = errors.Join(beforeErr, afterErr) // the message names each version that is lost
	if errors.Is(err, blob.ErrLost) {
		u.plan.ws.Warn("left step %s in %s, which cannot be restored: %v", step.ID(), f.Path, text.Line(err.Error()))
		return nil
	}
	if err != nil {
		return err
	}

	before.Mode = timeline.RevertedMode(f, file.result)
	if !file.revert(f.Path, before, after) {
		u.plan.ws.Warn("others have rewritten some of that work in %s, and their lines stay", f.Path)
	}
	return nil
}

// revertChange takes back a change whole. What it cannot take back is a conflict.
func (u *undoer) revertChange(ctx context.Context, r *record.Record) error {
	if err := u.plan.markReverted(ctx, u.rollback, r); err != nil {
		return err
	}

	// A seal may hold whole files, and the steps know better which of their lines are whose.
	isSeal := history.MethodOf(r).Seals()
	if isSeal && u.work.hasSteps() {
		u.warnOfFilesWithoutSteps(r)
		return nil
	}

	files, err := filesWrittenBy(r)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := u.revertChangeFile(ctx, r, f); err != nil {
			return err
		}
	}

	if !isSeal {
		return nil
	}
	u.plan.warnOfWholeFiles(r)
	u.noteSpanned(r)
	return u.plan.checkSpanned(r, u.work.changes)
}

func (u *undoer) noteSpanned(seal *record.Record) {
	files := seal.Files()
	for _, id := range seal.List(record.Spans) {
		for _, f := range files {
			u.spanned[id] = append(u.spanned[id], f.Path)
		}
	}
}

// warnOfFilesWithoutSteps names the files of a seal in which no step of the same work wrote anything.
func (u *undoer) warnOfFilesWithoutSteps(seal *record.Record) {
	written := map[string]bool{}
	for _, step := range slices.Concat(u.work.steps, u.work.likely) {
		for _, f := range step.Files {
			written[f.Path] = true
		}
	}

	var left []string
	for _, f := range seal.Files() {
		if !written[f.Path] {
			left = append(left, f.Path)
		}
	}
	if len(left) > 0 {
		u.plan.ws.Warn("left %s, which change %s recorded but no step of that work wrote",
			text.Some(left, 10), record.Short(seal.ID))
	}
}

func (u *undoer) revertChangeFile(ctx context.Context, r *record.Record, f record.File) error {
	p := u.plan
	file, err := u.file(f.Path)
	if err != nil {
		return err
	}

	wentWithSeal := file.result.Image != f.After && slices.Contains(u.spanned[r.ID], f.Path)
	if wentWithSeal {
		return nil
	}
	if f.Before.Mode == git.Submodule {
		p.conflicts.Add(f.Path, "cannot be restored: it was a submodule")
		return nil
	}

	before, beforeErr := p.history.Copy(ctx, r.ID, f.Before)
	after, afterErr := p.history.Copy(ctx, r.ID, f.After)
	err = errors.Join(beforeErr, afterErr) // the message names each version that is lost
	if errors.Is(err, blob.ErrLost) {
		p.conflicts.Add(f.Path, "cannot be restored: %v", text.Line(err.Error()))
		return nil
	}
	if err != nil {
		return err
	}

	if history.MethodOf(r).Seals() {
		file.wasSealed = true
	} else {
		file.wasApplied = true
	}

	keptMode := f.Before.Mode == f.After.Mode
	if keptMode && before.Exists() && file.result.Exists() { // a mode that was set since is not the change's
		before.Mode = file.result.Mode
	}
	if file.revert(f.Path, before, after) {
		return nil
	}

	who, err := p.history.WhoWrote(ctx, f.Path, file.now.Image)
	if err != nil {
		return err
	}
	p.conflicts.Add(f.Path, "was changed %s since change %s, in its own lines", who, record.Short(r.ID))
	return nil
}

// planFile spares others' lines in a file, and gives it to the plan, or else to the steps that the gate cannot write.
func (u *undoer) planFile(ctx context.Context, path string, file *undoneFile) error {
	if err := u.spareOthersLines(ctx, path, file); err != nil {
		return err
	}
	if !file.changes() {
		return nil
	}

	if !u.gateCanWrite(path, file) {
		u.ungated = append(u.ungated, tree.Step{Path: path, Before: file.now, After: file.result})
		return nil
	}

	s, ok, err := u.plan.stepFor(path)
	if err != nil || !ok {
		return err
	}
	if !file.result.Exists() && !file.wasApplied { // only an applied change knows which folders it made
		u.rollback.folders = append(u.rollback.folders, foldersAbove(path)...)
	}
	return u.plan.setRestored(ctx, s, file.result)
}

func (u *undoer) gateCanWrite(path string, file *undoneFile) bool {
	if file.isLocal || file.result.Mode == git.Symlink || !utf8.ValidString(path) {
		return false
	}

	_, err := u.plan.tree.Read(path)
	return err == nil
}

func foldersAbove(file string) []string {
	var folders []string
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// spareOthersLines puts back every uncommitted line that the undo would take and that is another's.
func (u *undoer) spareOthersLines(ctx context.Context, path string, file *undoneFile) error {
	if !file.now.Exists() || !file.changes() {
		return nil
	}

	owners, err := u.plan.history.Timeline.Owners(ctx, path, file.now.Data)
	if err != nil {
		return err
	}
	file.keep(path, len(owners), func(i int) bool { return u.isAnothers(owners[i], file) })
	return nil
}

func (u *undoer) isAnothers(line timeline.Line, file *undoneFile) bool {
	if !line.Uncommitted || line.Owner == nil || line.Owner.Cosmetic {
		return false
	}

	// A change's lines may be older than the timeline, which then takes them for a person's.
	if line.Owner.MayBePerson() && !line.Owner.Doubtful {
		return !file.wasApplied && !file.wasSealed
	}
	return !u.work.mayHaveWritten(line)
}

func (u *undoer) ungatedPaths() []string {
	var paths []string
	for _, s := range u.ungated {
		paths = append(paths, s.Path)
	}
	return paths
}
