package gate

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// plan works out what a change does to the tree as it is now, and collects all that stands in its way, so that the
// caller learns of it at once. Its methods return an error only if planning cannot go on.
type plan struct {
	ws      *workspace.Workspace
	tx      *store.Tx
	history *history.Reader
	tree    *tree.Tree

	clockSkew time.Duration // of this machine's clock, which times steps, from the store's

	steps  []*step
	stepOf map[string]*step
	names  tree.Names
	size   int // of the bytes that the steps start from

	// A piece is planned on top of the earlier ones.
	begun   *unapplied.Change
	earlier map[string]unapplied.File // their files that no step has taken up

	obstacles fault.Issues // paths that the gate will not touch
	conflicts fault.Issues // files that are not as the change needs them
	stale     []tree.Step  // for some of the conflicts: from the caller's base to what the tree has
}

// withPlan runs fn with a new plan, on one snapshot of the store.
func withPlan(ctx context.Context, ws *workspace.Workspace, fn func(*plan) error) error {
	return ws.View(ctx, func(tx *store.Tx) error {
		past := history.NewReader(ctx, ws, tx)
		defer past.Close()

		p := &plan{ws: ws, tx: tx, history: past, tree: tree.At(ws.Repo.Root), stepOf: map[string]*step{}}
		if ws.Store.Server != "" {
			p.clockSkew = time.Since(tx.Now)
		}
		return fn(p)
	})
}

// stepFor returns the plan's step for a path, which at first changes nothing. If the gate will not touch the path, it
// notes the obstacle, and ok is false.
func (p *plan) stepFor(path string) (s *step, ok bool, err error) {
	if s, ok := p.stepOf[path]; ok {
		return s, true, nil
	}

	s, err = p.newStep(path)
	if tree.IsObstacle(err) {
		p.obstacles.Add(path, "%v", err)
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}

	if err := p.addStep(s); err != nil {
		return nil, false, err
	}
	return s, true, nil
}

// newStep takes a path up where an earlier piece left it, or else as the tree has it.
func (p *plan) newStep(path string) (*step, error) {
	if f, ok := p.earlier[path]; ok {
		delete(p.earlier, path)
		saved, err := p.begun.Step(f)
		if err != nil {
			return nil, err
		}
		return &step{Step: saved.Step, Knowledge: saved.Knowledge, fromEarlierPiece: true}, nil
	}

	if err := p.names.Add(path); err != nil {
		return nil, err
	}
	return p.stepFromTree(path)
}

// stepFromTree returns a step that leaves a path as the tree has it.
func (p *plan) stepFromTree(path string) (*step, error) {
	file, err := p.tree.Read(path)
	if err != nil {
		return nil, err
	}
	return &step{Step: tree.Step{Path: path, Before: file, After: file}}, nil
}

func (p *plan) addStep(s *step) error {
	p.steps = append(p.steps, s)
	p.stepOf[s.Path] = s

	p.size += len(s.Before.Data)
	if p.size > maxBytes {
		return tooLargeError()
	}
	return nil
}

// addPiece plans some files, and then a patch.
func (p *plan) addPiece(ctx context.Context, in piece) error {
	if err := p.history.PreloadSeen(ctx, in.paths()); err != nil {
		return err
	}

	for _, f := range in.Files {
		if err := p.addFile(ctx, f); err != nil {
			return err
		}
	}
	if err := p.addPatch(ctx, in.patched); err != nil {
		return err
	}
	return p.checkSparse(ctx)
}

// checkSparse notes a conflict for each file that seems new only because a sparse checkout leaves it out.
func (p *plan) checkSparse(ctx context.Context) error {
	var absent []string
	for _, s := range p.steps {
		if !s.Before.Exists() {
			absent = append(absent, s.Path)
		}
	}

	leftOut, err := p.ws.Repo.LeftOut(ctx, absent)
	if err != nil {
		return err
	}
	for _, path := range absent {
		if _, isLeftOut := leftOut[path]; isLeftOut {
			p.conflicts.Add(path, "exists in git, but this sparse checkout leaves it out; "+
				"bring its folder in with `git sparse-checkout add`, and read it")
		}
	}
	return nil
}

// treeHas reports whether the tree is known to have the files as a change leaves them.
func (p *plan) treeHas(files ...record.File) bool {
	for _, f := range files {
		now, err := p.tree.Image(f.Path)
		if err != nil || now != f.After {
			return false
		}
	}
	return true
}

// checkLeases refuses the plan if another agent leases one of its files.
func (p *plan) checkLeases() error { return lease.MayWrite(p.ws, p.tx, pathsOf(p.steps)) }

// result returns the steps that change something, or all that stands in their way.
func (p *plan) result() ([]*step, error) {
	if err := p.refusal(); err != nil {
		return nil, err
	}

	var changed []*step
	size := 0
	for _, s := range p.steps {
		if s.Changes() {
			changed = append(changed, s)
			size += len(s.After.Data)
		}
	}
	for _, f := range p.earlier {
		size += f.Size
	}

	if size > maxBytes {
		return nil, tooLargeError()
	}
	if len(changed)+len(p.earlier) > maxFiles {
		return nil, tooManyError()
	}
	return changed, nil
}

// refusal returns what stands in the plan's way as one error, or nil.
func (p *plan) refusal() error {
	switch {
	case len(p.obstacles) > 0:
		return slices.Concat(p.obstacles, p.conflicts).As(fault.Invalid).WithHint("Nothing was written.")
	case len(p.stale) > 0:
		e := p.conflicts.As(fault.Stale).WithHint(
			"Nothing was written. Read the file again, with `belay file read`, and redo your change on that version.")
		e.Diff = patch.Diff(p.stale, diffBudget)
		return e
	case len(p.conflicts) > 0:
		return p.conflicts.As(fault.Conflict).
			WithHint("Nothing was written. `belay file read` shows a file as it is now, with its sha256.")
	default:
		return nil
	}
}

// newFolders lists the folders that the steps create.
func (p *plan) newFolders(steps []*step) []string {
	var folders []string
	for _, s := range steps {
		folders = append(folders, p.tree.MissingFolders(s.Path)...)
	}

	slices.Sort(folders)
	return slices.Compact(folders)
}

func tooManyError() error {
	return fault.New(fault.Invalid, "the change has more than the limit of %d files", maxFiles).
		WithHint("Split it into smaller changes.")
}

func tooLargeError() error {
	return fault.New(fault.Invalid, "the change's files hold more than the limit of %s", text.Size(maxBytes)).
		WithHint("Split it into smaller changes.")
}
