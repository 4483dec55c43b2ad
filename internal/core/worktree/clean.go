package worktree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Unmerged says what the lane holds that the caller's branch and its own target both lack, or returns "".
func (l Lane) Unmerged(c *action.Call) (string, error) {
	var holds []string
	if head, err := l.Head(c); err == nil {
		merged := []string{}
		for _, branch := range []string{l.Onto, c.Repo.Branch()} {
			if commit, err := c.Repo.Commit(c.Ctx, "refs/heads/"+branch); err == nil && branch != l.Branch {
				merged = append(merged, commit)
			}
		}
		if own, err := c.Repo.Beyond(c.Ctx, head, append(merged, l.Base)...); err != nil {
			return "", err
		} else if len(own) > 0 {
			holds = append(holds, text.Count(len(own), "unmerged commit"))
		}
	} else if !fault.Is(err, fault.NotFound) {
		return "", err
	}
	if l.Exists() {
		repo, err := l.Repo(c)
		if err != nil {
			return "", err
		}
		dirty, dirtyErr := repo.Dirty(c.Ctx)
		ignored, err := repo.Untracked(c.Ctx, true)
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
func (l Lane) Shelve(c *action.Call) error {
	return alone(c, func() error {
		if _, err := l.Tip(c); err != nil || !l.Exists() || c.DryRun {
			return err
		}
		return c.Repo.RemoveWorktree(c.Ctx, l.Dir, false)
	})
}

// Remove deletes the worktree and the branch, unless they hold unmerged work, which it then names.
func (l Lane) Remove(c *action.Call) (kept string, err error) {
	err = alone(c, func() (err error) {
		head, missing := l.Head(c)
		if kept, err = l.Unmerged(c); kept != "" || err != nil || c.DryRun {
			return err
		}
		if l.Exists() {
			err = c.Repo.RemoveWorktree(c.Ctx, l.Dir, false)
		} else {
			err = forget(c, l.Dir)
		}
		if err != nil || missing != nil {
			return err
		}
		return c.Repo.DeleteBranch(c.Ctx, l.Branch, head)
	})
	return kept, err
}
