package gate

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/core/gate/tree"
)

// A file's base is the version that the caller started from: the one that it names, or else the one that it last read
// or wrote.

// addFile plans one entry of a change's files.
func (p *plan) addFile(ctx context.Context, f fileInput) error {
	s, ok, err := p.stepFor(f.Path)
	if err != nil || !ok {
		return err
	}

	if err := p.setContent(ctx, s, f); err != nil {
		return err
	}
	if f.Mode != "" && s.After.Exists() {
		s.After.Mode = f.Mode
	}
	return nil
}

func (p *plan) setContent(ctx context.Context, s *step, f fileInput) error {
	switch {
	case f.isGivenWhole():
		data, err := f.content()
		if err != nil {
			return err
		}
		mode := cmp.Or(s.After.Mode, s.Before.Mode, tree.DefaultMode)
		return p.replace(ctx, s, tree.NewFile(data, mode), f.Base)
	case f.Delete:
		return p.replace(ctx, s, tree.File{}, f.Base)
	case !s.After.Exists():
		p.conflicts.Add(s.Path, "does not exist; give its content to create it")
		return nil
	default:
		return p.edit(ctx, s, f.Edits, f.Base)
	}
}

// edit makes replacements in a file's current version. It tries all of them, to report all that fail.
func (p *plan) edit(ctx context.Context, s *step, edits []editInput, givenBase string) error {
	data := s.After.Data
	for i, edit := range edits {
		if err := ctx.Err(); err != nil {
			return err
		}
		edited, err := edit.apply(data)
		if err != nil {
			p.conflicts.Add(s.Path, "edit %d: %v", i+1, err)
			continue
		}
		data = edited
	}
	return p.setEdited(ctx, s, data, givenBase)
}

// setEdited gives a file bytes that were made from its current ones. The caller saw only what it changed, so the result
// becomes its base only if it can have missed nothing.
func (p *plan) setEdited(ctx context.Context, s *step, data []byte, givenBase string) error {
	s.After = tree.NewFile(data, s.After.Mode)

	base, err := p.baseOf(ctx, s.Path, givenBase)
	if err != nil {
		return err
	}
	if base == s.Before.SHA256 || !s.Before.Exists() {
		return nil
	}
	if givenBase != "" {
		p.ws.Warn("%s has changed since your base; your change was made to its current version", s.Path)
	}

	missed, err := p.mayHaveMissed(ctx, s, base)
	if err != nil {
		return err
	}
	keepsBytes := s.After.SHA256 == s.Before.SHA256 // so the caller has shown no knowledge of them
	s.Unseen = missed || keepsBytes
	return nil
}

// baseOf returns the hash of a file's base, or "" if it has none.
func (p *plan) baseOf(ctx context.Context, path, givenBase string) (string, error) {
	if givenBase != "" {
		return givenBase, nil
	}
	return p.history.Seen(ctx, path)
}

// mayHaveMissed reports whether a file may hold work that the caller does not know of: its base is stale, or it has
// none and someone else wrote the file.
func (p *plan) mayHaveMissed(ctx context.Context, s *step, base string) (bool, error) {
	if !s.Before.Exists() {
		return false, nil
	}
	if base != "" {
		return base != s.Before.SHA256, nil
	}
	return p.history.OtherHasWritten(ctx, s.Path)
}

// replace plans to put wanted, which may be no file, in place of the caller's base.
func (p *plan) replace(ctx context.Context, s *step, wanted tree.File, givenBase string) error {
	base, err := p.baseOf(ctx, s.Path, givenBase)
	if err != nil {
		return err
	}

	if s.fromEarlierPiece {
		baseIsKnown := base == "" || base == s.Before.SHA256 || base == s.After.SHA256
		if baseIsKnown && !s.Unseen {
			s.After = wanted
			return nil
		}

		// The caller has not seen all that the piece left, or has seen another version since, so start again.
		fresh, err := p.stepFromTree(s.Path)
		if err != nil {
			return err
		}
		*s = *fresh
	}

	switch {
	case !s.Before.Exists() && !wanted.Exists() && base == "":
		p.conflicts.Add(s.Path, "cannot be deleted: it does not exist")
		return nil
	case wanted.SHA256 == s.Before.SHA256, base == s.Before.SHA256:
		s.After = wanted
		return nil
	case base == "":
		p.conflicts.Add(s.Path, "exists, and you have not read it through Belay; "+
			"give the sha256 of the version that you started from as base, or use edits")
		return nil
	case !s.Before.Exists() && givenBase == "":
		return p.createAgain(ctx, s, wanted, base)
	default:
		return p.mergeFrom(ctx, s, wanted, base)
	}
}

// createAgain plans a file that has been deleted since the caller saw it. That is a conflict only if another writer was
// the last to touch it.
func (p *plan) createAgain(ctx context.Context, s *step, wanted tree.File, base string) error {
	byOther, err := p.history.OtherWroteLast(ctx, s.Path)
	if err != nil {
		return err
	}
	if byOther {
		return p.mergeFrom(ctx, s, wanted, base)
	}

	p.ws.Warn("%s was deleted since you last saw it, and is created again", s.Path)
	s.After = wanted
	return nil
}
