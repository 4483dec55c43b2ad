package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/patch"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const diffBudget = 32 << 10

// plan works out what a change does to the tree as it is now, and collects
// all that stands in its way.
type plan struct {
	c    *action.Call
	past *past
	tree *tree.Tree

	steps  []*step
	stepOf map[string]*step
	size   int

	obstacles, conflicts fault.Issues
	stale                []tree.Step // from the caller's base to what the tree has
}

type step struct {
	tree.Step
	merged bool
	// unseen says that After holds text which the caller has not seen, so it
	// does not become its base. sent does, if the caller gave the whole file.
	unseen bool
	sent   tree.File
}

func newPlan(c *action.Call, tx *store.Tx) *plan {
	return &plan{c: c, past: newPast(c, tx), tree: tree.At(c.Repo.Root), stepOf: map[string]*step{}}
}

// at returns the step for a path, or nil if the gate will not touch it.
func (p *plan) at(path string) (*step, error) {
	if s := p.stepOf[path]; s != nil {
		return s, nil
	}
	file, err := p.tree.Read(path)
	if obstacle, ok := errors.AsType[tree.Obstacle](err); ok {
		p.obstacles.Add(path, "%v", obstacle)
		return nil, nil
	}
	if p.size += len(file.Data); p.size > maxBytes {
		return nil, tooLarge()
	}
	s := &step{Step: tree.Step{Path: path, Before: file, After: file}}
	p.steps, p.stepOf[path] = append(p.steps, s), s
	return s, err
}

func tooLarge() error {
	return fault.New(fault.Invalid, "the change's files hold more than the limit of %s", text.Size(maxBytes)).WithHint("Split it into smaller changes.")
}

// file plans one entry of a change's files.
func (p *plan) file(f fileInput) error {
	s, err := p.at(f.Path)
	if s == nil || err != nil {
		return err
	}
	switch {
	case f.replaces():
		data, _ := f.content() // checked with the input
		err = p.replace(s, tree.NewFile(data, cmp.Or(s.Before.Mode, tree.DefaultMode)), f.Base)
	case f.Delete:
		err = p.replace(s, tree.File{}, f.Base)
	case !s.Before.Exists():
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
// saw only what it changed, so that becomes its base only if it could miss
// nothing by it: its base was fresh, or it had none and no other agent wrote the file.
func (p *plan) rewrite(s *step, data []byte, givenBase string) error {
	s.After = tree.NewFile(data, s.After.Mode)
	seen, err := p.past.seen(s.Path)
	base := cmp.Or(givenBase, seen)
	if err != nil || base == s.Before.SHA256 || !s.Before.Exists() {
		return err
	}
	if givenBase != "" {
		p.c.Warn("%s has changed since your base; your change was made to its current version", s.Path)
	}
	other, err := p.past.otherWriter(s.Path)
	s.unseen = base != "" || other || s.After.SHA256 == s.Before.SHA256
	return err
}

// replace plans to put wanted, which may be no file, in place of the version
// that the caller started from.
func (p *plan) replace(s *step, wanted tree.File, givenBase string) error {
	seen, err := p.past.seen(s.Path)
	if err != nil {
		return err
	}
	switch base := cmp.Or(givenBase, seen); {
	case !s.Before.Exists() && !wanted.Exists() && base == "":
		p.conflicts.Add(s.Path, "cannot be deleted: it does not exist")
	case wanted.SHA256 == s.Before.SHA256, base == s.Before.SHA256:
		s.After = wanted
	case base == "":
		p.conflicts.Add(s.Path, "exists, and you have not read it through Belay; give the sha256 of the version that you started from as base, or use edits")
	case !s.Before.Exists() && givenBase == "":
		if other, err := p.past.otherWriter(s.Path); other || err != nil {
			return cmp.Or(err, p.merge(s, wanted, base))
		}
		p.c.Warn("%s was deleted since you last saw it, and is created again", s.Path)
		s.After = wanted
	default:
		return p.merge(s, wanted, base)
	}
	return nil
}

// merge plans a replacement whose base is no longer what the tree has.
func (p *plan) merge(s *step, wanted tree.File, sum string) error {
	base, found, err := p.past.version(s.Path, sum)
	if err != nil {
		return err
	}
	who, err := p.past.whoWrote(s.Path, s.Before.Image)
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
	case wanted.SHA256 == sum: // a merge would change nothing, which cannot be what was meant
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
			s.After, s.merged, s.unseen, s.sent = tree.NewFile(merged, wanted.Mode), true, true, wanted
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

// settled returns the steps that change something, or all that stands in their way.
func (p *plan) settled() ([]*step, error) {
	switch {
	case len(p.obstacles) > 0:
		return nil, slices.Concat(p.obstacles, p.conflicts).As(fault.Invalid).WithHint("Nothing was written.")
	case len(p.stale) > 0:
		e := p.conflicts.As(fault.Stale).WithHint("Nothing was written. Read the file again, with `belay file read`, and redo your change on that version.")
		e.Diff = patch.Diff(p.stale, diffBudget)
		return nil, e
	case len(p.conflicts) > 0:
		return nil, p.conflicts.As(fault.Conflict).WithHint("Nothing was written. `belay file read` shows a file as it is now, with its sha256.")
	}
	var (
		changed []*step
		size    int
	)
	for _, s := range p.steps {
		if s.Before.Image != s.After.Image {
			changed, size = append(changed, s), size+len(s.After.Data)
		}
	}
	if size > maxBytes {
		return nil, tooLarge()
	}
	if len(changed) > maxFiles {
		return nil, fault.New(fault.Invalid, "the change has more than the limit of %d files", maxFiles).WithHint("Split it into smaller changes.")
	}
	return changed, nil
}

// newFolders lists the folders that the steps create.
func (p *plan) newFolders(steps []*step) (folders []string) {
	for _, s := range steps {
		folders = append(folders, p.tree.Lacks(s.Path)...)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
