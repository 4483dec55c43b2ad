package timeline

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// Pending is all of a worktree that is not committed, at one instant.
type Pending struct {
	Head  string // "" before the first commit
	Files []PendingFile
	Parts []PendingPart
}

// PendingPart is a submodule or a nested repository. Its own uncommitted work is among the files.
type PendingPart struct {
	Folder, Head string
	Maker        *Author // if a command made it
}

// PendingFile is a file that may differ from HEAD, with the owners of its lines.
type PendingFile struct {
	File
	owners ownership
}

// Pending looks at the worktree, and returns its files in order of path.
func (t Timeline) Pending(ctx context.Context) (pending Pending, err error) {
	err = t.With(ctx, func(r *Recorder) error {
		if err := r.Look(ctx); err != nil {
			return err
		}
		if err := r.Save(ctx); err != nil {
			return err
		}
		pending, err = r.Pending(ctx)
		return err
	})
	return pending, err
}

// Pending is the Timeline's, for a caller that has looked at all of the worktree and saved that.
func (r *Recorder) Pending(ctx context.Context) (Pending, error) {
	pending := Pending{Head: r.tree.Parts[""].Head}
	for folder, p := range r.tree.Parts {
		if folder != "" {
			pending.Parts = append(pending.Parts, PendingPart{Folder: folder, Head: p.Head, Maker: p.Maker})
		}
	}

	err := r.db.View(ctx, func(tx *kv.Tx) error {
		for _, f := range r.Uncommitted() {
			if f.Version.Git != "" && f.Version.Git == f.Base.Git { // it is only about to be edited
				continue
			}
			stored, _, err := owners.Get(tx, r.key(f.Path))
			if err != nil {
				return err
			}
			pending.Files = append(pending.Files, PendingFile{f, stored})
		}
		return nil
	})
	return pending, err
}

// Writers lists all who have a part in how the file differs from HEAD, however small. It reads no version.
func (f PendingFile) Writers() []Author {
	numbers := []int{f.owners.Shaper}
	if f.Version.Exists() { // whoever deletes a file has deleted all its lines
		for _, r := range f.owners.Runs {
			if r.Uncommitted {
				numbers = append(numbers, r.Author)
			}
		}
		for _, r := range f.owners.Ghosts {
			numbers = append(numbers, r.Author)
		}
	}
	slices.Sort(numbers)

	var writers []Author
	for _, number := range slices.Compact(numbers) {
		if author := f.owners.author(number); author != nil {
			writers = append(writers, *author)
		}
	}
	if len(writers) == 0 {
		return []Author{outside()}
	}
	return writers
}

// Removers lists those who took committed lines out of the file. In a deleted one, they include those whose lines went
// elsewhere before it did.
func (f PendingFile) Removers() (removers []Author) {
	for _, r := range f.owners.Ghosts {
		if author := f.owners.author(r.Author); author != nil && !author.Cosmetic {
			removers = append(removers, *author)
		}
	}
	return removers
}

// MayBeAsCommitted reports whether the file has no line that HEAD lacks, and lacks none. It may then differ only in
// the index, in its mode or in its line endings.
func (f PendingFile) MayBeAsCommitted() bool {
	hasNewLines := slices.ContainsFunc(f.owners.Runs, func(r run) bool { return r.Uncommitted })
	return f.Version.Exists() && f.Base.Exists() && !f.Version.Unkept && !hasNewLines && len(f.owners.Ghosts) == 0
}

// Weave is a text file as HEAD has it and as it is, with whose each difference is.
type Weave struct {
	Base, Now tree.File
	Strands   []Strand // none if either version is no text
	Ties      []Tie
	Shaper    *Author // who last changed its mode or its line endings, if that is known
}

// Weave reads a pending file's versions. It fails with blob.ErrLost if one was not kept.
func (t Timeline) Weave(ctx context.Context, f PendingFile) (Weave, error) {
	change := Change{Path: f.Path, Part: f.Part}
	base, err := t.File(ctx, change, f.Base)
	if err != nil {
		return Weave{}, err
	}
	now, err := t.File(ctx, change, f.Version)
	if err != nil {
		return Weave{}, err
	}

	text := f.owners.text(contentOf(f.Version, now.Data))
	w := Weave{Base: base, Now: now, Ties: text.ties, Shaper: text.shaper}
	if text.isWhole || !now.Exists() || base.IsBinary() || base.Mode == git.Symlink {
		return w, nil
	}

	var baseLines []string
	if len(base.Data) > 0 {
		baseLines = contentOf(f.Base, base.Data).lines
	}
	w.Strands = text.weave(baseLines)
	return w, nil
}

// UncommittedSteps returns, in order, the steps that added or removed a file's uncommitted lines, as of the last look.
func (t Timeline) UncommittedSteps(ctx context.Context, path string) ([]Seq, error) {
	return read(ctx, t, func(tx *kv.Tx) ([]Seq, error) { return t.uncommittedSteps(tx, path) })
}

func (t Timeline) uncommittedSteps(tx *kv.Tx, path string) ([]Seq, error) {
	stored, _, err := owners.Get(tx, t.key(path))
	if err != nil {
		return nil, err
	}

	var found []Seq
	for _, r := range stored.Runs {
		if r.Uncommitted {
			found = append(found, r.Step)
		}
	}
	for _, r := range stored.Ghosts {
		found = append(found, r.Step)
	}

	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(seq Seq) bool { return seq == 0 }), nil
}

// SharedWithOthers returns those of some files that had uncommitted work of others at the last look.
func (t Timeline) SharedWithOthers(ctx context.Context, agent Agent, paths []string) (map[string]bool, error) {
	shared := map[string]bool{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		for _, path := range paths {
			f, _, err := files.Get(tx, t.key(path))
			if err != nil {
				return err
			}
			shared[path] = slices.ContainsFunc(f.Holders, func(a Author) bool { return !a.IsLedBy(agent) })
		}
		return nil
	})
	return shared, err
}
