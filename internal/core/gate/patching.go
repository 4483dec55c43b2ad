package gate

import (
	"bytes"
	"cmp"
	"path/filepath"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// patch plans what a patch does to one file. A copy starts from original.
func (p *plan) patch(f patch.File, original tree.File) error {
	from, fromErr := p.patched(f.From)
	to, toErr := from, fromErr
	if f.To != f.From {
		to, toErr = p.patched(f.To)
	}
	if err := cmp.Or(fromErr, toErr); err != nil || f.From != "" && from == nil || f.To != "" && to == nil {
		return err
	}
	source := tree.NewFile(nil, tree.DefaultMode)
	if f.Copy && original.Exists() {
		source = original
	} else if from != nil && (from.After.Exists() || from != to || !f.Creates()) {
		source = from.After
	}
	switch {
	case !source.Exists():
		p.conflicts.Add(from.Path, "does not exist")
		return nil
	case to != nil && to != from && to.After.Exists():
		p.conflicts.Add(to.Path, "exists already, and the patch would overwrite it")
		return nil
	}
	name := cmp.Or(from, to).Path
	data, remarks, errs := patch.Apply(source.Data, f.Hunks)
	for _, err := range errs {
		p.conflicts.Add(name, "%v", err)
	}
	for _, remark := range remarks {
		p.c.Warn("%s: %s", name, remark)
	}
	switch {
	case len(errs) > 0:
		return nil
	case to == nil && len(f.Hunks) > 0 && len(bytes.TrimPrefix(data, []byte(text.BOM))) > 0:
		p.conflicts.Add(name, "holds more than the lines that the patch deletes with it")
		return nil
	case from != nil && from != to && !f.Copy:
		if err := p.vacate(from, to, len(f.Hunks) > 0); err != nil {
			return err
		}
	}
	if to == nil {
		return nil
	}
	to.After.Mode = p.modeAfter(name, source, f.Mode)
	return p.rewrite(to, data, "")
}

// vacate takes away a file that a patch moves or, if to is nil, deletes. Work that the caller
// may have missed stays unseen under the new name. A deletion needs no base, but a stale one refuses it.
func (p *plan) vacate(from, to *step, spelledOut bool) error {
	seen, err := p.past.Seen(from.Path)
	if err != nil {
		return err
	}
	switch missed, err := p.mayHaveMissed(from, seen); {
	case err != nil:
		return err
	case to != nil:
		to.Unseen = missed || from.Unseen
	case missed && seen != "" && !spelledOut && len(from.Before.Data) > 0:
		who, err := p.past.WhoWrote(from.Path, from.Before.Image)
		p.conflicts.Add(from.Path, "was changed %s and you have not read that version, so it is not deleted", who)
		return err
	}
	from.After = tree.File{}
	from.isBlind = to == nil && !spelledOut && seen != from.Before.SHA256
	return nil
}

// patched returns the step for a path as a patch spells it, or nil.
func (p *plan) patched(path string) (*step, error) {
	if path == "" {
		return nil, nil
	}
	if rel, err := filepath.Rel(p.c.Repo.Root, path); err == nil && filepath.IsLocal(rel) { // models often write the whole path
		path = filepath.ToSlash(rel)
	}
	clean, err := fsx.Writable(path)
	if err != nil {
		p.obstacles.Add("patch", "%s %v", schema.Quote(path), err)
		return nil, nil
	}
	return p.at(clean)
}

// modeAfter returns a patched file's mode. Git knows only whether a file can be
// run, so a mode that agrees in that stays as it is.
func (p *plan) modeAfter(name string, source tree.File, given string) string {
	if given == "" || given == tree.GitMode(source.Image) {
		return source.Mode
	}
	mode, err := schema.Mode.Clean(given)
	if err != nil {
		p.obstacles.Add(name, "%v", err)
	}
	return mode
}
