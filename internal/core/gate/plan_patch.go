package gate

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// addPatch plans what a patch does to each of its files.
func (p *plan) addPatch(ctx context.Context, files []patch.File) error {
	originals, err := p.copiedFiles(files)
	if err != nil {
		return err
	}

	for _, f := range files {
		if err := p.addPatchedFile(ctx, f, originals[f.From]); err != nil {
			return err
		}
	}
	return nil
}

// copiedFiles returns the files that a patch copies, as they are before it. Git copies from that version, wherever in
// the diff the file's own edits stand.
func (p *plan) copiedFiles(files []patch.File) (map[string]tree.File, error) {
	originals := map[string]tree.File{}
	for _, f := range files {
		if !f.Copy || f.From == "" {
			continue
		}

		s, ok, err := p.stepForPatch(f.From)
		if err != nil {
			return nil, err
		}
		if ok {
			originals[f.From] = s.After
		}
	}
	return originals, nil
}

// patchSteps are the steps on the two paths of a patched file. They are one step if the file stays where it is.
type patchSteps struct {
	from *step // nil for a new file
	to   *step // nil for a deleted one
}

// name is the path by which messages call the file.
func (s patchSteps) name() string { return cmp.Or(s.from, s.to).Path }

// addPatchedFile plans what a patch does to one file. A copy starts from original.
func (p *plan) addPatchedFile(ctx context.Context, f patch.File, original tree.File) error {
	steps, ok, err := p.stepsForPatch(f)
	if err != nil || !ok {
		return err
	}
	from, to := steps.from, steps.to

	source := patchSource(f, steps, original)
	if !source.Exists() {
		p.conflicts.Add(from.Path, "does not exist")
		return nil
	}
	if to != nil && to != from && to.After.Exists() {
		p.conflicts.Add(to.Path, "exists already, and the patch would overwrite it")
		return nil
	}

	data, ok := p.applyHunks(ctx, steps.name(), source.Data, f.Hunks)
	if !ok {
		return ctx.Err() // unless it was interrupted, the plan has the conflicts
	}
	if to == nil {
		return p.deleteByPatch(ctx, from, f, data)
	}

	isMoved := from != nil && from != to && !f.Copy
	if isMoved {
		if err := p.moveAway(ctx, from, to); err != nil {
			return err
		}
	}

	to.After.Mode = p.modeAfterPatch(steps.name(), source, f.Mode)
	return p.setEdited(ctx, to, data, "")
}

// stepsForPatch looks at both paths, so that the obstacles of both are noted.
func (p *plan) stepsForPatch(f patch.File) (steps patchSteps, ok bool, err error) {
	fromOK, toOK := true, true
	if f.From != "" {
		steps.from, fromOK, err = p.stepForPatch(f.From)
		if err != nil {
			return patchSteps{}, false, err
		}
	}

	switch f.To {
	case "":
	case f.From:
		steps.to = steps.from
	default:
		steps.to, toOK, err = p.stepForPatch(f.To)
		if err != nil {
			return patchSteps{}, false, err
		}
	}
	return steps, fromOK && toOK, nil
}

// stepForPatch is stepFor for a path as a patch spells it.
func (p *plan) stepForPatch(path string) (s *step, ok bool, err error) {
	relative, err := filepath.Rel(p.ws.Repo.Root, path)
	if err == nil && filepath.IsLocal(relative) { // models often write the whole path
		path = filepath.ToSlash(relative)
	}

	clean, err := fsx.Writable(path)
	if err != nil {
		p.obstacles.Add("patch", "%s %v", schema.Quote(path), err)
		return nil, false, nil
	}
	return p.stepFor(clean)
}

// patchSource returns the version to which a file's hunks apply. For a new file, that is an empty one.
func patchSource(f patch.File, steps patchSteps, original tree.File) tree.File {
	if f.Copy && original.Exists() {
		return original
	}

	isNew := steps.from == nil || steps.from == steps.to && !steps.from.After.Exists() && f.Creates()
	if isNew {
		return tree.NewFile(nil, tree.DefaultMode)
	}
	return steps.from.After
}

// applyHunks returns the patched bytes, or notes a conflict for each hunk that does not fit.
func (p *plan) applyHunks(ctx context.Context, path string, data []byte, hunks []patch.Hunk) (patched []byte, ok bool) {
	patched, remarks, errs := patch.Apply(ctx, data, hunks)
	for _, err := range errs {
		p.conflicts.Add(path, "%v", err)
	}
	for _, remark := range remarks {
		p.ws.Warn("%s: %s", path, remark)
	}
	return patched, len(errs) == 0
}

// deleteByPatch plans a deletion, given what its hunks leave of the file. A patch that spells out the file's lines has
// shown that it knows them. One that does not needs no base, but a stale one refuses it.
func (p *plan) deleteByPatch(ctx context.Context, s *step, f patch.File, left []byte) error {
	if len(f.Hunks) > 0 {
		if len(bytes.TrimPrefix(left, []byte(text.BOM))) > 0 {
			p.conflicts.Add(s.Path, "holds more than the lines that the patch deletes with it")
			return nil
		}
		s.After = tree.File{}
		s.deletesUnread = false
		return nil
	}

	seen, err := p.history.Seen(ctx, s.Path)
	if err != nil {
		return err
	}

	isUnread := seen != s.Before.SHA256
	if isUnread && seen != "" && len(s.Before.Data) > 0 {
		who, err := p.history.WhoWrote(ctx, s.Path, s.Before.Image)
		if err != nil {
			return err
		}
		p.conflicts.Add(s.Path, "was changed %s and you have not read that version, so it is not deleted", who)
		return nil
	}

	s.After = tree.File{}
	s.deletesUnread = isUnread
	return nil
}

// moveAway takes a moved file from its old path. Work that the caller may have missed stays unseen under the new one.
func (p *plan) moveAway(ctx context.Context, from, to *step) error {
	seen, err := p.history.Seen(ctx, from.Path)
	if err != nil {
		return err
	}
	missed, err := p.mayHaveMissed(ctx, from, seen)
	if err != nil {
		return err
	}

	to.Unseen = missed || from.Unseen
	from.After = tree.File{}
	from.deletesUnread = false
	return nil
}

// modeAfterPatch returns a patched file's mode. Git knows only whether a file can be run, so a mode that agrees in that
// stays as it is.
func (p *plan) modeAfterPatch(path string, source tree.File, given string) string {
	if given == "" || given == tree.GitMode(source.Image) {
		return source.Mode
	}

	mode, err := schema.Mode.Clean(given)
	if err != nil {
		p.obstacles.Add(path, "%v", err)
	}
	return mode
}
