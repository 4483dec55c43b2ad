package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const diffBudget = 24 << 10

// plan works out what a change does to the tree as it is now, and collects
// all that stands in its way.
type plan struct {
	c    *action.Call
	past *history.Past
	tree *tree.Tree

	// A piece is planned on top of the earlier ones.
	shelved *shelf.Change
	earlier map[string]shelf.File // those that no step has taken up

	steps  []*step
	stepOf map[string]*step
	names  tree.Names
	size   int

	obstacles, conflicts fault.Issues
	stale                []tree.Step // from the caller's base to what the tree has
}

type step struct {
	shelf.Step
	resumed bool // from an earlier piece
	isBlind bool // it deletes a file that the caller has not read
}

// planning runs fn with a new plan, on one snapshot of the store.
func planning(ctx context.Context, ws *workspace.Workspace, fn func(*plan) error) error {
	return ws.View(ctx, func(tx *store.Tx) error {
		p := &plan{c: action.Shim(ctx, ws), past: history.New(ctx, ws, tx), tree: tree.At(ws.Repo.Root), stepOf: map[string]*step{}}
		defer p.past.Close()
		return fn(p)
	})
}

// at returns the step for a path, or nil if the gate will not touch it.
func (p *plan) at(path string) (s *step, err error) {
	if s := p.stepOf[path]; s != nil {
		return s, nil
	}
	s = &step{}
	if f, ok := p.earlier[path]; ok {
		delete(p.earlier, path)
		s.Step, err = p.shelved.Step(f)
		s.resumed = true
	} else if err = p.names.Add(path); err == nil {
		err = p.restart(s, path)
	}
	if obstacle, ok := errors.AsType[tree.Obstacle](err); ok {
		p.obstacles.Add(path, "%v", obstacle)
		return nil, nil
	}
	return s, cmp.Or(err, p.take(s))
}

// restart makes a step start from what the tree has.
func (p *plan) restart(s *step, path string) error {
	file, err := p.tree.Read(path)
	*s = step{Step: shelf.Step{Step: tree.Step{Path: path, Before: file, After: file}}}
	return err
}

func (p *plan) take(s *step) error {
	p.steps, p.stepOf[s.Path] = append(p.steps, s), s
	if p.size += len(s.Before.Data); p.size > maxBytes {
		return tooLarge()
	}
	return nil
}

// observed takes in a step that has already been made.
func (p *plan) observed(made tree.Step) error {
	const unfit = "has a name that is not UTF-8, which a change cannot record"
	switch {
	case utf8.ValidString(made.Path):
	case made.After.Exists():
		p.obstacles.Add(made.Path, unfit+"; rename it, or seal the other files by their paths")
	default: // or no rename could mend it
		p.c.Warn("not sealed: the deleted %s "+unfit+"; `belay verify` needs a pattern for it in verify.exempt", made.Path)
		return nil
	}
	s := &step{Step: shelf.Step{Step: made, Sight: shelf.Sight{Unseen: true}}}
	if p.size += max(len(made.After.Data)-len(made.Before.Data), 0); len(p.steps) == maxFiles {
		return tooMany()
	}
	return p.take(s)
}

// piece plans some files, and then a patch.
func (p *plan) piece(in piece) error {
	if err := p.past.Recall(in.paths()); err != nil {
		return err
	}
	for _, f := range in.Files {
		if err := p.file(f); err != nil {
			return err
		}
	}
	// Git copies from the file as it was, wherever in the diff its own edits stand.
	originals := map[string]tree.File{}
	for _, f := range in.patched {
		if f.Copy {
			if s, _ := p.patched(f.From); s != nil { // a failure comes again below
				originals[f.From] = s.After
			}
		}
	}
	for _, f := range in.patched {
		if err := p.patch(f, originals[f.From]); err != nil {
			return err
		}
	}
	return nil
}

func tooMany() error {
	return fault.New(fault.Invalid, "the change has more than the limit of %d files", maxFiles).WithHint("Split it into smaller changes.")
}

func tooLarge() error {
	return fault.New(fault.Invalid, "the change's files hold more than the limit of %s", text.Size(maxBytes)).WithHint("Split it into smaller changes.")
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
	for _, f := range p.earlier {
		size += f.Size
	}
	if size > maxBytes {
		return nil, tooLarge()
	}
	if len(changed)+len(p.earlier) > maxFiles {
		return nil, tooMany()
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
