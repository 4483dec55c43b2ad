package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Where others have edited a file too, a seal takes only the caller's lines. Its step ends in HEAD with the caller's
// uncommitted lines, and starts from that version without the edits that are to be recorded, committed or not.

// fileWriters sorts the recent edits of one file by whose they are.
type fileWriters struct {
	path  string
	edits []timeline.Touch // latest first

	hasOwn       bool
	hasInherited bool // some of those are an earlier holder's of the caller's task
	hasUnknown   bool // that may as well be a person's as the caller's
	hasOthers    bool
}

func (s *sealer) writersOf(ctx context.Context, path string, since time.Time) (fileWriters, error) {
	edits, err := s.plan.history.Timeline.RecentTouches(ctx, path, since)
	if err != nil {
		return fileWriters{}, err
	}

	w := fileWriters{path: path, edits: edits}
	for _, e := range edits {
		switch {
		case s.claim.Has(e.Author):
			w.hasOwn = true
			w.hasInherited = w.hasInherited || !e.Author.MayBePerson() && !e.Author.IsLedBy(s.claim.Agent)
		case s.claim.MayHave(e.Author):
			w.hasUnknown = true
		default:
			w.hasOthers = true
		}
	}
	return w, nil
}

// followsAnother reports whether a file's recent edits began on top of another's, which an old commit still lacks.
func (s *sealer) followsAnother(ctx context.Context, inCommit git.Entry, w fileWriters) (bool, error) {
	touches, err := s.plan.history.Timeline.Touches(ctx, w.path, len(w.edits)+1)
	if err != nil || len(touches) <= len(w.edits) {
		return false, err
	}
	old, err := tree.FromGit(s.plan.history.Objects, inCommit)
	if err != nil {
		return false, err
	}

	earlier := touches[len(w.edits)]
	return earlier.After != old.SHA256 && !s.claim.MayHave(earlier.Author), nil
}

// takesUnknown decides whether a file's lines of unknown owner are the caller's. If it has hooks, they would have seen
// it write them, unless it used a tool that passes none on a file that it leases.
func (s *sealer) takesUnknown(w fileWriters) (bool, error) {
	if !w.hasUnknown {
		return false, nil
	}
	mine, known, err := s.owner(w.path, "")
	if err != nil {
		return false, err
	}

	isAnothers := known && !mine
	isLeased := slices.ContainsFunc(s.leases, func(l lease.Lease) bool { return l.Covers(w.path) })
	switch {
	case len(s.paths) > 0 && !isAnothers:
		return true, nil
	case mine && (!s.plan.ws.Caller.Hooked || isLeased && !w.hasOwn):
		return true, nil
	case !isAnothers:
		s.unowned = append(s.unowned, w.path)
	}
	return false, nil
}

// addLines plans the caller's unrecorded lines in a file.
func (s *sealer) addLines(ctx context.Context, w fileWriters) error {
	takesUnknown, err := s.takesUnknown(w)
	if err != nil {
		return err
	}
	claim := s.claim
	claim.Unknown = takesUnknown

	edits, isAll, err := s.unrecordedEdits(ctx, w, claim)
	if err != nil || len(edits) == 0 {
		return err
	}

	made, err := s.stepOf(ctx, w.path, claim, edits, isAll)
	if errors.Is(err, blob.ErrLost) || tree.IsObstacle(err) {
		s.plan.ws.Warn("not recorded: your lines in %s cannot be told from others': %v", w.path, err)
		return nil
	}
	if err != nil || !made.Changes() {
		return err
	}

	for _, e := range edits {
		s.noteSpan(e.Change)
	}
	s.change.shared[w.path] = w.hasOthers || w.hasUnknown
	return s.plan.addObserved(made)
}

// unrecordedEdits returns the claimed edits from the first that no change records on, latest first. It also reports
// whether those are all the claimed ones.
func (s *sealer) unrecordedEdits(
	ctx context.Context, w fileWriters, claim share.Claim,
) (edits []history.Edit, isAll bool, err error) {
	touches := slices.DeleteFunc(slices.Clone(w.edits), func(t timeline.Touch) bool { return !claim.Has(t.Author) })
	claimed, err := s.plan.history.EditsOf(ctx, w.path, touches)
	if err != nil || len(claimed) == 0 {
		return nil, false, err
	}
	seals, err := s.plan.history.Seals(w.path)
	if err != nil {
		return nil, false, err
	}

	isAll = true
	for _, e := range slices.Backward(claimed) {
		isSealed := slices.ContainsFunc(seals, func(seal *history.Change) bool { return s.records(ctx, seal, e) })
		isThroughGate := e.Change != "" || e.Kind == timeline.Reverting
		if isSealed || isThroughGate && len(edits) == 0 {
			isAll = false
			continue
		}
		edits = append(edits, e)
	}

	slices.Reverse(edits)
	return edits, isAll, nil
}

// records reports whether an earlier seal holds an edit.
func (s *sealer) records(ctx context.Context, seal *history.Change, e history.Edit) bool {
	if seal.CreatedAt().Add(s.plan.clockSkew).Before(e.Step.Time()) {
		return false
	}
	file := seal.FileAt[e.File.Path]
	sealer := timeline.Agent{ID: seal.First.Actor.ID}
	if !file.Shared || e.Author.IsLedBy(sealer) {
		return true
	}

	// Only its bytes tell whether it took what was not its author's own.
	sealed, err := s.plan.history.Copy(ctx, seal.ID, file.After)
	if err != nil {
		return false
	}
	edit, err := s.plan.history.Versions(ctx, e)
	if err != nil {
		return false
	}
	without, isClean := history.WithoutLines(sealed, edit)
	isForTask := slices.Contains(e.Author.Tasks, seal.Get(record.ForTask))
	return isForTask || isClean && without.SHA256 != sealed.SHA256
}

// stepOf returns the step that some claimed edits of a file make, without anyone else's uncommitted lines.
func (s *sealer) stepOf(
	ctx context.Context, path string, claim share.Claim, edits []history.Edit, isAll bool,
) (tree.Step, error) {
	t := s.plan.history.Timeline
	uncommitted, isParted, err := s.uncommittedStep(ctx, path, claim)
	if err != nil {
		return tree.Step{}, err
	}
	pending, err := t.UncommittedSteps(ctx, path)
	if err != nil {
		return tree.Step{}, err
	}
	if isParted && isAll && slices.Contains(pending, edits[len(edits)-1].Step) {
		return uncommitted, nil
	}

	made := tree.Step{Path: path, Before: uncommitted.After, After: uncommitted.After}
	for _, e := range edits {
		edit, err := s.plan.history.Versions(ctx, e)
		if err != nil {
			return tree.Step{}, err
		}
		made.Before, _ = history.WithoutLines(made.Before, edit) // what another has rewritten is no longer the caller's
	}
	return made, nil
}

// uncommittedStep leads from HEAD's version of a file to that with the claimed lines. If the file is as HEAD has it, or
// the lines cannot be parted, it only ends in the tree's version.
func (s *sealer) uncommittedStep(
	ctx context.Context, path string, claim share.Claim,
) (made tree.Step, isParted bool, err error) {
	t := s.plan.history.Timeline
	if s.pending == nil {
		pending, err := t.Pending(ctx)
		if err != nil {
			return tree.Step{}, false, err
		}
		s.pending = &pending
	}

	one := timeline.Pending{Head: s.pending.Head}
	if i := slices.IndexFunc(s.pending.Files, func(f timeline.PendingFile) bool { return f.Path == path }); i >= 0 {
		one.Files = s.pending.Files[i : i+1]
	}
	part, err := share.In(ctx, t, one, claim)
	if err != nil {
		return tree.Step{}, false, err
	}

	now, err := s.plan.tree.Observe(path)
	if err != nil || len(part.Files)+len(part.Left) == 0 {
		return tree.Step{Path: path, After: now}, false, err
	}

	head, err := t.File(ctx, timeline.Change{Path: path}, one.Files[0].Base)
	if err != nil {
		return tree.Step{}, false, err
	}
	made = tree.Step{Path: path, Before: withBitsOf(now, head), After: withBitsOf(now, head)}
	if len(part.Files) == 0 {
		return made, true, nil
	}

	taken, err := part.Read(ctx, part.Files[0])
	made.After = withBitsOf(now, taken)
	return made, true, err
}

// withBitsOf gives a version the permission bits that git does not keep, as a file in the tree has them.
func withBitsOf(now, version tree.File) tree.File {
	if tree.GitMode(version.Image) == tree.GitMode(now.Image) {
		version.Mode = now.Mode
	}
	return version
}
