package gate

import (
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// maxHeldBytes bounds the caller's files that are read for guards. The rest are copied from the worktree.
const maxHeldBytes = 64 << 20

// view is the tree that a caller's work is judged on: HEAD with its lines, at one instant.
type view struct {
	timeline timeline.Timeline
	pending  timeline.Pending
	claim    share.Claim
	share    share.Share
	isWhole  bool // it has everyone's lines

	taken map[string]share.File    // by path
	left  map[string]timeline.File // the other uncommitted files, which it has as HEAD does

	steps    []tree.Step       // a change, as it is on this tree
	buildsOn []timeline.Author // whose work was taken too, since the caller's cannot be parted from it
}

// lookAsCaller returns the caller's view. With all, or while a merge brings in others' work, that is the whole tree.
func lookAsCaller(ctx context.Context, ws *workspace.Workspace, all bool) (*view, error) {
	v := &view{timeline: timeline.Of(ws.Repo, ws.Config)}
	var err error
	v.pending, err = v.timeline.Pending(ctx)
	if err != nil {
		return nil, err
	}
	if all || ws.Repo.IsMerging() {
		v.takeAll()
		return v, nil
	}

	err = ws.View(ctx, func(tx *store.Tx) error {
		v.claim, err = share.ClaimOf(ws.Caller, tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	v.claim.Unknown = !ws.Caller.Hooked
	return v, v.takeClaimed(ctx)
}

func (v *view) takeAll() {
	v.isWhole = true
	v.share = share.Whole(v.timeline, v.pending)
	v.index()
}

func (v *view) takeClaimed(ctx context.Context) (err error) {
	v.share, err = share.In(ctx, v.timeline, v.pending, v.claim)
	v.index()
	return err
}

func (v *view) index() {
	v.taken = map[string]share.File{}
	for _, f := range v.share.Files {
		v.taken[f.Path] = f
	}

	v.left = map[string]timeline.File{}
	for _, f := range v.pending.Files {
		if _, isTaken := v.taken[f.Path]; !isTaken && !f.Ignored {
			v.left[f.Path] = f.File
		}
	}
}

// viewWith returns the caller's view with a change on it. Work that the change or the caller's lines cannot be parted
// from is no bystander's, so the view then has all of that author's.
func viewWith(ctx context.Context, ws *workspace.Workspace, ch *change) (*view, error) {
	v, err := lookAsCaller(ctx, ws, false)
	if err != nil {
		return nil, err
	}

	for {
		needed, err := v.carry(ctx, ch)
		if err != nil {
			return nil, err
		}
		needed = append(needed, ch.restsOn...)
		for _, f := range v.share.Tangled {
			needed = append(needed, f.Owners...)
		}
		if !v.widenClaim(needed) {
			break
		}
		if err := v.takeClaimed(ctx); err != nil {
			return nil, err
		}
	}

	for _, f := range v.share.Tangled { // no claim parts these, so they count as they are
		v.taken[f.Path] = share.File{File: f.File}
		delete(v.left, f.Path)
	}
	return v, nil
}

// carry sets the view's steps. It returns the owners of the lines that some of them cannot do without.
func (v *view) carry(ctx context.Context, ch *change) (needed []timeline.Author, err error) {
	others := map[string][]timeline.Author{}
	for _, f := range v.share.Left {
		others[f.Path] = f.Owners
	}

	v.steps = slices.Clone(ch.judgedSteps())
	for i, step := range v.steps {
		_, isTaken := v.taken[step.Path]
		hasMoreThanSeal := isTaken && len(v.buildsOn) > 0 && !ch.writesFiles() // whose step has only the caller's lines
		if len(others[step.Path]) == 0 && !hasMoreThanSeal {
			continue
		}
		shared, err := v.read(ctx, step.Path)
		if err != nil {
			return nil, err
		}

		if !ch.writesFiles() {
			v.steps[i] = share.Within(shared, step)
			continue
		}
		carried, isParted := share.Onto(shared, step)
		v.steps[i] = carried
		if !isParted {
			needed = append(needed, others[step.Path]...)
		}
	}
	return needed, nil
}

// absentOwners returns the owners of the work that is left out, other than agents that are at work.
func (v *view) absentOwners(ctx context.Context, ws *workspace.Workspace) (absent []timeline.Author, err error) {
	var present []agent.Agent
	err = ws.View(ctx, func(tx *store.Tx) error {
		present, err = agent.Present(ws.Config, ws.Place(), tx)
		return err
	})
	if err != nil {
		return nil, err
	}

	isAtWork := func(writer timeline.Agent) bool {
		isAnother := !writer.Person && !v.claim.Agent.Leads(writer)
		return isAnother && slices.ContainsFunc(present, func(a agent.Agent) bool {
			return a.ID == writer.ID || slices.Contains(writer.Ancestors, a.ID)
		})
	}
	for _, f := range v.share.Left {
		for _, owner := range f.Owners {
			if !f.IsNewSetUp() && !slices.ContainsFunc(owner.Agents, isAtWork) {
				absent = append(absent, owner)
			}
		}
	}
	return absent, nil
}

// widenClaim adds some owners' work to the claim, and reports whether any of it was not claimed before.
func (v *view) widenClaim(owners []timeline.Author) (hasGrown bool) {
	for _, owner := range owners {
		isNew := owner.MayBePerson() && !v.claim.Unknown
		v.claim.Unknown = v.claim.Unknown || isNew
		for _, writer := range owner.Agents {
			if !slices.ContainsFunc(v.claim.With, func(a timeline.Agent) bool { return a.ID == writer.ID }) {
				v.claim.With = append(v.claim.With, writer)
				isNew = true
			}
		}

		if isNew {
			v.buildsOn = append(v.buildsOn, owner)
			hasGrown = true
		}
	}
	return hasGrown
}

// read returns an uncommitted file as the view has it before its steps.
func (v *view) read(ctx context.Context, path string) (tree.File, error) {
	f, isTaken := v.taken[path]
	if !isTaken {
		return v.committed(ctx, v.left[path])
	}

	if f.IsWhole() { // the worktree is quicker to read than the copy
		onDisk, err := tree.At(v.timeline.Repo().Root).Observe(path)
		if err == nil && onDisk.SHA256 == f.Version.Sum {
			return onDisk, nil
		}
	}
	return v.share.Read(ctx, f)
}

func (v *view) committed(ctx context.Context, f timeline.File) (tree.File, error) {
	return v.timeline.File(ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Base)
}

// forGuards returns the view, with its steps, as a tree that guards can run on.
func (v *view) forGuards(ctx context.Context) (guard.Tree, error) {
	t := guard.Tree{Commit: v.pending.Head, Parts: map[string]string{}, Files: map[string]tree.File{}}
	for _, part := range v.pending.Parts {
		if v.hasPart(part) {
			t.Parts[part.Folder] = part.Head
		}
	}

	var held int64
	for _, path := range slices.Sorted(maps.Keys(v.taken)) {
		f := v.taken[path]
		if f.IsWhole() && f.Version.Exists() && (f.Version.Unkept || held+f.Version.Size > maxHeldBytes) {
			t.OnDisk = append(t.OnDisk, path)
			continue
		}

		file, err := v.read(ctx, path)
		if err != nil {
			return guard.Tree{}, err
		}
		t.Files[path] = file
		held += int64(len(file.Data))
	}

	for _, step := range v.steps {
		t.Files[step.Path] = step.After
	}
	return t, nil
}

// hasPart leaves out a nested repository that another agent has made.
func (v *view) hasPart(part timeline.PendingPart) bool {
	if v.isWhole || part.Maker == nil || part.Maker.MayBePerson() {
		return true
	}
	return part.Maker.Concerns(v.claim.Agent) || slices.ContainsFunc(v.claim.With, part.Maker.Concerns)
}

// viewSource is a view, before its steps, as a check.Source. What nobody has edited it reads from the worktree.
type viewSource struct {
	worktreeSource
	view *view
}

// List implements check.Source.
func (s viewSource) List(ctx context.Context, under string) ([]string, error) {
	paths, err := s.worktreeSource.List(ctx, under)
	if err != nil {
		return nil, err
	}

	for path := range s.view.left { // git lists no file whose deletion is staged
		if timeline.IsUnder(path, under) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// Read implements check.Source.
func (s viewSource) Read(ctx context.Context, path string) (tree.File, error) {
	_, isTaken := s.view.taken[path]
	_, isLeft := s.view.left[path]
	if isTaken || isLeft {
		return s.view.read(ctx, path)
	}
	return s.worktreeSource.Read(ctx, path)
}

// Has implements check.Source.
func (s viewSource) Has(ctx context.Context, path string) (bool, error) {
	if f, isLeft := s.view.left[path]; isLeft {
		return f.Base.Exists(), nil
	}
	return s.worktreeSource.Has(ctx, path)
}
