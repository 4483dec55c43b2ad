package lane

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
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
		if n, err := c.Repo.Beyond(c.Ctx, head, append(merged, l.Base)...); err != nil {
			return "", err
		} else if n > 0 {
			holds = append(holds, text.Count(n, "unmerged commit"))
		}
	} else if !fault.Is(err, fault.NotFound) {
		return "", err
	}
	if l.Exists() {
		repo, err := l.Repo(c)
		if err != nil {
			return "", err
		}
		if dirty, err := repo.Dirty(c.Ctx); err != nil {
			return "", err
		} else if len(dirty) > 0 {
			holds = append(holds, fmt.Sprintf("%s not committed", text.Count(len(dirty), "file")))
		}
	}
	return strings.Join(holds, " and "), nil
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
