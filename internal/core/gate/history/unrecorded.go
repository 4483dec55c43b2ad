package history

import (
	"bytes"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// IsUnrecorded reports whether no chain of changes leads from a file's version in HEAD to the one in the tree. It asks
// what verify will ask once that is committed. Belay's own files are never unrecorded.
func (r *Reader) IsUnrecorded(t *tree.Tree, inHead git.Entry) (bool, error) {
	if manifest.IsOwn(inHead.Path) {
		return false, nil
	}

	recorded, err := r.recordedEdits(inHead.Path)
	if err != nil {
		return false, err
	}
	if len(recorded) == 0 {
		return true, nil
	}

	head, err := tree.FromGit(r.Objects, inHead)
	if err != nil {
		return false, err
	}
	now, err := t.Observe(inHead.Path)
	if tree.IsObstacle(err) { // it is too large for any change to have written it
		return true, nil
	}
	if err != nil {
		return false, err
	}
	if manifest.Follow(head, recorded).Reaches(now) {
		return false, nil
	}
	return !manifest.AddUp(tree.Step{Path: inHead.Path, Before: head, After: now}, recorded), nil
}

// UnrecordedEdit returns the step from the last version of a file that git or a change accounts for to the one in the
// tree.
func (r *Reader) UnrecordedEdit(ctx context.Context, t *tree.Tree, inHead git.Entry) (tree.Step, error) {
	step, err := StepFromGit(ctx, r.repo, r.Objects, t, inHead)
	if err != nil {
		return tree.Step{}, err
	}
	recorded, err := r.recordedEdits(step.Path)
	if err != nil {
		return tree.Step{}, err
	}

	chain := manifest.Follow(step.Before, recorded)
	latest := slices.IndexFunc(recorded, chain.Takes)
	if latest < 0 {
		return step, nil
	}

	accounted := recorded[latest].After
	if !accounted.Exists() {
		step.Before = tree.File{}
		return step, nil
	}

	file, found, err := r.Version(ctx, step.Path, accounted.SHA256)
	if err != nil {
		return tree.Step{}, err
	}
	if found { // or else the step starts from git's version
		step.Before = tree.File{Image: accounted, Data: file.Data}
	}
	return step, nil
}

// recordedEdits returns what the changes in the caller's worktree did to a path, latest first.
func (r *Reader) recordedEdits(path string) ([]record.File, error) {
	var edits []record.File
	err := r.walkHere(path, func(change *Change) (stop bool) {
		edits = append(edits, change.FileAt[path])
		return len(edits) == LookBack
	})
	return edits, err
}

// StepFromGit returns the step from a version in git to the file in the tree. The first is as a checkout would have it,
// so that a rollback restores what was there.
func StepFromGit(
	ctx context.Context, repo git.Repo, objects *git.Objects, t *tree.Tree, entry git.Entry,
) (tree.Step, error) {
	after, err := t.Observe(entry.Path)
	if tree.IsObstacle(err) {
		issues := fault.Issues{{Path: entry.Path, Message: err.Error()}}
		return tree.Step{}, issues.As(fault.Invalid).WithHint("Have git ignore that file, or name the others as paths.")
	}
	if err != nil {
		return tree.Step{}, err
	}

	before, err := tree.FromGit(objects, entry)
	if err != nil {
		return tree.Step{}, err
	}
	if tree.GitMode(before.Image) == tree.GitMode(after.Image) { // git does not know the other bits
		before.Mode = after.Mode
	}

	if mayBeCheckedOutAsCRLF(before, after) {
		converted, err := git.Run(ctx, repo.Root, "cat-file", "--filters", "--path="+entry.Path, entry.ID)
		if err == nil && bytes.Equal(converted, asCRLF(before.Data)) {
			before = tree.NewFile(converted, before.Mode)
		}
	}
	return tree.Step{Path: entry.Path, Before: before, After: after}, nil
}

// mayBeCheckedOutAsCRLF reports whether git has a text with LF that the tree has with CRLF.
func mayBeCheckedOutAsCRLF(inGit, inTree tree.File) bool {
	treeHasCRLF := bytes.Contains(inTree.Data, []byte("\r\n")) && !inTree.IsBinary()
	return treeHasCRLF && inGit.Exists() && !bytes.Contains(inGit.Data, []byte("\r"))
}
