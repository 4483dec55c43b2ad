package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Unmerged says what the lane holds that the caller's branch and its own target both lack, or returns "".
func (l Lane) Unmerged(ctx context.Context, ws *workspace.Workspace) (string, error) {
	var holds []string
	if head, err := l.Head(ctx, ws.Repo); err == nil {
		merged := []string{}
		for _, branch := range []string{l.Onto, ws.Repo.Branch()} {
			if commit, err := ws.Repo.Commit(ctx, "refs/heads/"+branch); err == nil && branch != l.Branch {
				merged = append(merged, commit)
			}
		}
		if own, err := ws.Repo.Beyond(ctx, head, append(merged, l.Base)...); err != nil {
			return "", err
		} else if len(own) > 0 {
			holds = append(holds, text.Count(len(own), "unmerged commit"))
		}
	} else if !fault.Is(err, fault.NotFound) {
		return "", err
	}
	if l.Exists() {
		repo, err := l.Repo(ws)
		if err != nil {
			return "", err
		}
		dirty, dirtyErr := repo.Dirty(ctx)
		ignored, err := repo.Untracked(ctx, true)
		if err := cmp.Or(dirtyErr, err); err != nil {
			return "", err
		}
		if len(dirty) > 0 {
			holds = append(holds, text.Count(len(dirty), "file")+" not committed")
		}
		// Where nothing has landed, an ignored file may be all that came of the work.
		if ignored = slices.DeleteFunc(ignored, isOurs); len(ignored) > 0 && len(holds) == 0 && l.Status != record.Landed {
			holds = append(holds, "ignored files, such as "+ignored[0])
		}
	}
	return strings.Join(holds, " and "), nil
}

// Exchange is the ignored folder in which a worker finds its brief and leaves its result, since a sandbox lets it write only in its worktree.
const Exchange = ".belay-run"

func isOurs(path string) bool {
	return strings.HasPrefix(path, Exchange+"/") || strings.HasPrefix(path, ".gemini/")
}

// Shelve commits all that the worktree holds to the lane's branch, and removes the folder.
func (l Lane) Shelve(ctx context.Context, ws *workspace.Workspace) error {
	return alone(ctx, ws, func() error {
		if _, err := l.Tip(ctx, ws); err != nil || !l.Exists() || ws.DryRun {
			return err
		}
		return ws.Repo.RemoveWorktree(ctx, l.Dir, false)
	})
}

// Remove deletes the worktree and the branch, unless they hold unmerged work, which it then names.
func (l Lane) Remove(ctx context.Context, ws *workspace.Workspace) (kept string, err error) {
	err = alone(ctx, ws, func() (err error) {
		head, missing := l.Head(ctx, ws.Repo)
		if kept, err = l.Unmerged(ctx, ws); kept != "" || err != nil || ws.DryRun {
			return err
		}
		if l.Exists() {
			err = ws.Repo.RemoveWorktree(ctx, l.Dir, false)
		} else {
			err = forget(ctx, ws.Repo, l.Dir)
		}
		if err != nil || missing != nil {
			return err
		}
		return ws.Repo.DeleteBranch(ctx, l.Branch, head)
	})
	return kept, err
}
