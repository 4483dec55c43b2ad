package gate

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// undoer takes work out of the files, the latest first.
type undoer struct {
	*plan
	work  selection
	files map[string]*undoneFile
	aside []tree.Step // that the gate cannot write

	skew time.Duration       // of this machine's clock from the store's
	gone map[string][]string // the paths on which a change goes with a seal that spans it
}

func (u *undoer) run() (change, error) {
	ch := change{method: history.Rollback, intent: "Undo " + u.work.whose, task: u.work.task}
	u.gone = map[string][]string{}
	changes, steps := u.work.changes, u.work.steps
	for len(changes)+len(steps) > 0 {
		var err error
		if len(steps) == 0 || len(changes) > 0 && u.madeAt(changes[0]).After(steps[0].At) {
			err = u.takeChange(&ch, changes[0])
			changes = changes[1:]
		} else {
			err = u.takeStep(steps[0])
			ch.revertsSteps, steps = append(ch.revertsSteps, steps[0].Seq), steps[1:]
		}
		if err != nil {
			return ch, err
		}
	}
	if err := u.settle(&ch); err != nil {
		return ch, err
	}
	u.conflicts = append(u.conflicts, timeline.Obstacles(u.c.Repo.Root, u.aside)...)
	if len(u.conflicts) > 0 {
		return ch, u.conflicts.As(fault.Stale).WithHint("Nothing was written, so later work is safe. `belay why FILE` lists the changes since.")
	}
	return ch, nil
}

// madeAt returns when a change was made by this machine's clock, which is the one that times steps.
func (u *undoer) madeAt(r *record.Record) time.Time {
	if u.c.Store.Server == "" {
		return r.CreatedAt()
	}
	return r.CreatedAt().Add(u.skew)
}

func (u *undoer) file(path string) (*undoneFile, error) {
	if u.files[path] == nil {
		now, err := u.tree.Observe(path)
		if err != nil {
			return nil, err
		}
		u.files[path] = &undoneFile{now: now, result: now}
	}
	return u.files[path], nil
}

// fileOf returns the file that has a step's lines now, which someone may have renamed.
func (u *undoer) fileOf(f timeline.Change) (*undoneFile, error) {
	file, err := u.file(f.Path)
	if err != nil || file.result.Exists() || !f.After.Exists() {
		return file, err
	}
	path, err := u.past.Timeline.MovedTo(u.c.Ctx, f.Path)
	if err != nil {
		return nil, err
	}
	return u.file(path)
}

func (u *undoer) takeStep(step timeline.Step) error {
	for _, f := range step.Files {
		file, err := u.fileOf(f)
		if err != nil {
			return err
		}
		file.isLocal = file.isLocal || f.Local
		before, beforeErr := u.past.Timeline.File(u.c.Ctx, f, f.Before)
		after, afterErr := u.past.Timeline.File(u.c.Ctx, f, f.After)
		if err := errors.Join(beforeErr, afterErr); errors.Is(err, blob.ErrLost) {
			u.c.Warn("left step %s in %s, which cannot be restored: %v", step.Seq.ID(), f.Path, text.Line(err.Error()))
			continue
		} else if err != nil {
			return err
		}
		before.Mode = timeline.RevertedMode(f, file.result)
		if !file.revert(f.Path, before, after) {
			u.c.Warn("others have rewritten some of that work in %s, and their lines stay", f.Path)
		}
	}
	return nil
}

// takeChange takes back a change whole, or not at all.
func (u *undoer) takeChange(ch *change, r *record.Record) error {
	var kept, folders []string
	if err := errors.Join(r.Decode(record.Kept, &kept), r.Decode(record.Folders, &folders)); err != nil {
		return err
	}
	ch.reverts, ch.folders = append(ch.reverts, r.ID), append(ch.folders, folders...)

	if err := u.findStepOf(ch, r); err != nil {
		return err
	}

	isSeal := history.MethodOf(r).Seals()
	if isSeal && u.work.hasSteps() { // a seal holds whole files, and the steps know better which of their lines are whose
		u.warnOfUnknown(r)
		return nil
	}
	for _, f := range r.Files() {
		if slices.Contains(kept, f.Path) {
			continue
		}
		if err := u.takeChangeOf(r, f); err != nil {
			return err
		}
	}
	if !isSeal {
		return nil
	}
	u.c.Warn(sealWarning)
	return u.revertInside(r, u.work.changes, u.gone)
}

func (s selection) hasSteps() bool { return len(s.steps)+len(s.likely) > 0 }

// warnOfUnknown names the files of a seal in which no step of the same work wrote anything.
func (u *undoer) warnOfUnknown(seal *record.Record) {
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
		u.c.Warn("left %s, which change %s sealed but no step of that work wrote", text.Some(left, 10), record.Short(seal.ID))
	}
}

func (u *undoer) takeChangeOf(r *record.Record, f record.File) error {
	file, err := u.file(f.Path)
	if err != nil {
		return err
	}
	if file.result.Image != f.After && slices.Contains(u.gone[r.ID], f.Path) {
		return nil
	}
	if f.Before.Mode == git.Submodule {
		u.conflicts.Add(f.Path, "cannot be restored: it was a submodule")
		return nil
	}
	before, beforeErr := u.past.Kept(r.ID, f.Before)
	after, afterErr := u.past.Kept(r.ID, f.After)
	if err := errors.Join(beforeErr, afterErr); errors.Is(err, blob.ErrLost) {
		u.conflicts.Add(f.Path, "cannot be restored: %v", text.Line(err.Error()))
		return nil
	} else if err != nil {
		return err
	}

	if history.MethodOf(r).Seals() {
		file.hasSeal = true
	} else {
		file.hasChange = true
	}
	if before.Exists() && file.result.Exists() && f.Before.Mode == f.After.Mode {
		before.Mode = file.result.Mode
	}
	if file.revert(f.Path, before, after) {
		return nil
	}
	who, err := u.past.WhoWrote(f.Path, file.now.Image)
	u.conflicts.Add(f.Path, "was changed %s since change %s, in its own lines", who, record.Short(r.ID))
	return err
}

// settle spares others' lines, and hands each file to the gate, or else puts it aside.
func (u *undoer) settle(ch *change) error {
	for _, path := range slices.Sorted(maps.Keys(u.files)) {
		file := u.files[path]
		if err := u.spare(path, file); err != nil {
			return err
		}
		if file.result.Image == file.now.Image {
			continue
		}
		_, obstacle := u.tree.Read(path)
		if file.isLocal || obstacle != nil || file.result.Mode == git.Symlink || !utf8.ValidString(path) {
			u.aside = append(u.aside, tree.Step{Path: path, Before: file.now, After: file.result})
			continue
		}
		s, err := u.at(path)
		if err != nil {
			return err
		}
		if s == nil {
			continue
		}
		seen, err := u.past.Seen(path)
		if err != nil {
			return err
		}
		s.After, s.Unseen = file.result, seen != s.Before.SHA256
		if !s.After.Exists() && !file.hasChange { // a step does not know which folders it made
			ch.folders = append(ch.folders, foldersOf(path)...)
		}
	}
	return nil
}

func foldersOf(file string) (folders []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// spare puts back every uncommitted line that the undo would take and that is another's.
func (u *undoer) spare(path string, file *undoneFile) error {
	if !file.now.Exists() || file.result.Image == file.now.Image {
		return nil
	}
	owners, err := u.past.Timeline.Owners(u.c.Ctx, path, file.now.Data)
	if err != nil {
		return err
	}
	isAnothers := func(i int) bool {
		line := owners[i]
		switch {
		case !line.Uncommitted || line.Owner == nil || line.Owner.Cosmetic:
			return false
		case line.Owner.MayBePerson() && !line.Owner.Doubtful:
			return !file.hasChange && !file.hasSeal
		}
		return !u.work.hasWritten(line)
	}
	file.keep(path, len(owners), isAnothers)
	return nil
}

// hasWritten reports whether a line may be of the work that is undone.
func (s selection) hasWritten(line timeline.Line) bool {
	if slices.ContainsFunc(s.likely, func(step timeline.Step) bool { return step.Seq == line.Step }) {
		return false
	}
	return slices.ContainsFunc(line.Owner.Agents, func(owner timeline.Agent) bool {
		return slices.ContainsFunc(s.changes, func(r *record.Record) bool { return r.First.Actor.ID == owner.ID }) ||
			slices.ContainsFunc(s.steps, func(step timeline.Step) bool { return step.Author.Agents[0].ID == owner.ID })
	})
}

func (u *undoer) asidePaths() (paths []string) {
	for _, s := range u.aside {
		paths = append(paths, s.Path)
	}
	return paths
}

// writeAside takes back the files that the gate cannot write: symlinks, local files, and those of submodules.
func (u *undoer) writeAside(out *undone) error {
	if len(u.aside) == 0 {
		return nil
	}
	out.Status = previewed
	if !u.c.DryRun {
		var reverts []timeline.Seq
		for _, s := range u.work.steps {
			reverts = append(reverts, s.Seq)
		}
		_, err := u.past.Timeline.Rewrite(u.c.Ctx, timeline.AgentOf(u.c.Caller), "change undo", reverts, u.aside)
		if err != nil {
			return fmt.Errorf("%s could not be taken back: %w", strings.Join(u.asidePaths(), ", "), err)
		}
		out.Status = record.Applied
	}
	for _, s := range u.aside {
		out.Files = append(out.Files, writtenFile{Path: s.Path, Op: record.File{Before: s.Before.Image, After: s.After.Image}.Op()})
	}
	return nil
}
