package gate

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// previewLife is how long a preview can be applied by its digest.
const previewLife = 24 * time.Hour

// preview ends a dry run. It refuses what commit would, and keeps a change that can then be applied by its digest.
func preview(ctx context.Context, ws *workspace.Workspace, ch *change) (outcome, error) {
	if ch.writesFiles() {
		t := timeline.Of(ws.Repo, ws.Config)
		if err := t.CheckFree(timeline.AgentOf(ws.Caller), pathsOf(ch.steps)); err != nil {
			return outcome{}, err
		}
	}
	if err := commitOp(ctx, ws, store.NewID(), ch); err != nil { // a dry run rolls it back
		return outcome{}, err
	}

	if ch.method == history.Apply {
		if err := keepPreview(ctx, ws, ch); err != nil {
			return outcome{}, err
		}
	}

	out := ch.outcome(statusPreviewed)
	out.Diff = patch.Diff(treeSteps(ch.steps), diffBudget)
	return out, nil
}

func keepPreview(ctx context.Context, ws *workspace.Workspace, ch *change) error {
	defer PruneIfDue(ctx, ws) // also after a failure, since the disk may be full
	return saveUnapplied(unapplied.Previews(ws.Repo), ch.digest, ws.Caller, ch)
}

// findPreview fails with unapplied.ErrNotFound also for one that has expired.
func findPreview(repo git.Repo, digest string) (*unapplied.Change, error) {
	saved, err := unapplied.Previews(repo).Find(digest)
	if err != nil {
		return nil, err
	}

	age, err := saved.Age()
	if err != nil {
		return nil, err
	}
	if age > previewLife {
		return nil, unapplied.ErrNotFound
	}
	return saved, nil
}

// addPreview plans exactly the change that a dry run showed. If the tree has its files already, there is nothing to
// plan.
func (p *plan) addPreview(ctx context.Context, ch *change, digest string) error {
	saved, err := findPreview(p.ws.Repo, digest)
	if errors.Is(err, unapplied.ErrNotFound) {
		return p.requireApplied(ch, digest)
	}
	if err != nil {
		return err
	}
	ch.expectedDigest = saved.Name

	files := make([]record.File, len(saved.Files))
	for i, f := range saved.Files {
		files[i] = f.File
	}
	if len(files) > 0 && p.treeHas(files...) {
		return nil
	}
	return p.addUnapplied(ctx, ch, saved, refuseIfChanged)
}

// requireApplied accepts a digest without a preview only if it is of a change whose files the tree has.
func (p *plan) requireApplied(ch *change, digest string) error {
	r, err := findChange(p.tx, p.ws.Place(), digest)
	if fault.Is(err, fault.NotFound) {
		return noPreviewError(digest)
	}
	if err != nil {
		return err
	}

	files := r.Files()
	if len(files) == 0 || !p.treeHas(files...) {
		return noPreviewError(digest)
	}
	ch.expectedDigest = r.Get(record.Digest)
	return nil
}

func noPreviewError(digest string) error {
	return fault.New(fault.NotFound, "no preview has the digest %s; one is kept for a day, in its own worktree",
		digest).
		WithHint("Send the change again.")
}
