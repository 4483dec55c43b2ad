package gate

import (
	"cmp"
	"fmt"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/gate/tree"
)

// file plans one entry of a change's files.
func (p *plan) file(f fileInput) error {
	s, err := p.at(f.Path)
	if s == nil || err != nil {
		return err
	}
	switch {
	case f.replaces():
		data, _ := f.content() // checked with the input
		err = p.replace(s, tree.NewFile(data, cmp.Or(s.After.Mode, s.Before.Mode, tree.DefaultMode)), f.Base)
	case f.Delete:
		err = p.replace(s, tree.File{}, f.Base)
	case !s.After.Exists():
		p.conflicts.Add(s.Path, "does not exist; give its content to create it")
	default:
		err = p.edit(s, f.Edits, f.Base)
	}
	if s.After.Exists() {
		s.After.Mode = cmp.Or(f.Mode, s.After.Mode)
	}
	return err
}

func (p *plan) edit(s *step, edits []editInput, base string) error {
	data := s.After.Data
	for i, edit := range edits {
		edited, err := patch.Replace(data, edit.Old, edit.New)
		if err != nil {
			p.conflicts.Add(s.Path, "edit %d: %v", i+1, err)
			continue
		}
		data = edited
	}
	return p.rewrite(s, data, base)
}

// rewrite gives a file bytes that were made from its current ones. The caller
// saw only what it changed, so that becomes its base only if it can have missed nothing.
func (p *plan) rewrite(s *step, data []byte, givenBase string) error {
	s.After = tree.NewFile(data, s.After.Mode)
	seen, err := p.past.Seen(s.Path)
	base := cmp.Or(givenBase, seen)
	if err != nil || base == s.Before.SHA256 || !s.Before.Exists() {
		return err
	}
	if givenBase != "" {
		p.c.Warn("%s has changed since your base; your change was made to its current version", s.Path)
	}
	missed, err := p.mayHaveMissed(s, base)
	s.Unseen = missed || s.After.SHA256 == s.Before.SHA256
	return err
}

// mayHaveMissed reports whether a file may hold work that the caller does not
// know of: its base is stale, or it has none and someone else wrote the file.
func (p *plan) mayHaveMissed(s *step, base string) (bool, error) {
	switch {
	case !s.Before.Exists():
		return false, nil
	case base != "":
		return base != s.Before.SHA256, nil
	}
	return p.past.OtherWriter(s.Path)
}

// replace plans to put wanted, which may be no file, in place of the version
// that the caller started from.
func (p *plan) replace(s *step, wanted tree.File, givenBase string) error {
	seen, err := p.past.Seen(s.Path)
	if err != nil {
		return err
	}
	base := cmp.Or(givenBase, seen)
	if s.resumed {
		if !s.Unseen && (base == "" || base == s.Before.SHA256 || base == s.After.SHA256) {
			s.After = wanted
			return nil
		}
		if err := p.restart(s, s.Path); err != nil { // the caller has seen another version since
			return err
		}
	}
	switch {
	case !s.Before.Exists() && !wanted.Exists() && base == "":
		p.conflicts.Add(s.Path, "cannot be deleted: it does not exist")
	case wanted.SHA256 == s.Before.SHA256, base == s.Before.SHA256:
		s.After = wanted
	case base == "":
		p.conflicts.Add(s.Path, "exists, and you have not read it through Belay; give the sha256 of the version that you started from as base, or use edits")
	case !s.Before.Exists() && givenBase == "":
		if other, err := p.past.OtherWriter(s.Path); other || err != nil {
			return cmp.Or(err, p.mergeFrom(s, wanted, base))
		}
		p.c.Warn("%s was deleted since you last saw it, and is created again", s.Path)
		s.After = wanted
	default:
		return p.mergeFrom(s, wanted, base)
	}
	return nil
}

func (p *plan) mergeFrom(s *step, wanted tree.File, sum string) error {
	base, found, err := p.past.Version(s.Path, sum)
	if err != nil {
		return err
	}
	base.SHA256 = sum
	return p.merge(s, wanted, base, found)
}

// merge plans a replacement whose base is no longer what the tree has. Unless
// it was found, the base has no bytes.
func (p *plan) merge(s *step, wanted, base tree.File, found bool) error {
	who, err := p.past.WhoWrote(s.Path, s.Before.Image)
	if err != nil {
		return err
	}
	base.Mode = cmp.Or(s.Before.Mode, tree.DefaultMode)
	var why string
	switch {
	case !s.Before.Exists():
		why = fmt.Sprintf("was deleted %s since your base", who)
	case !wanted.Exists():
		why = fmt.Sprintf("was changed %s since your base, so it is not deleted", who)
	case wanted.SHA256 == base.SHA256: // a merge would change nothing, which cannot be what was meant
		why = fmt.Sprintf("was changed %s since your base, and you sent that base again", who)
	case !found:
		why = fmt.Sprintf("was changed %s since your base, whose bytes Belay lacks for a merge", who)
	case base.IsBinary() || wanted.IsBinary() || s.Before.IsBinary():
		why = fmt.Sprintf("was changed %s since your base, and is binary", who)
	default:
		merged, clean, err := patch.Merge(p.c.Ctx, base.Data, wanted.Data, s.Before.Data)
		if err != nil {
			return err
		}
		if clean {
			p.c.Warn("%s was changed %s since your base; your version was merged with that", s.Path, who)
			s.After, s.Sight = tree.NewFile(merged, wanted.Mode), shelf.Sight{Merged: true, Unseen: true, Sent: wanted.SHA256}
			_ = history.KeepBase(p.c.Ctx, p.past.Timeline, wanted) // at worst, the next merge is refused
			return nil
		}
		why = fmt.Sprintf("was changed %s since your base, in the lines that you change", who)
	}
	if !found {
		base = wanted
	}
	p.conflicts.Add(s.Path, "%s", why)
	p.stale = append(p.stale, tree.Step{Path: s.Path, Before: base, After: s.Before})
	return nil
}
