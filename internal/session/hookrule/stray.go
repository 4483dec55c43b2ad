package hookrule

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// checkWorktree stops, once for each file, a write to the main checkout by an agent that has a worktree of its own.
// Models keep the absolute paths that they saw before they were given one.
func (d *decision) checkWorktree(ctx context.Context) error {
	if len(d.paths) == 0 || d.ws.Repo.Worktree != git.MainWorktree {
		return nil
	}
	own, err := d.ownWorktrees(ctx)
	if err != nil || len(own) == 0 {
		return err
	}

	// No commit would bring an ignored file over from the worktree.
	paths := d.paths[:min(len(d.paths), maxFiles)]
	ignored := d.ignored(ctx, paths)

	var issues fault.Issues
	for _, path := range paths {
		if slices.Contains(ignored, path) {
			continue
		}
		subject := "main checkout " + fsx.Sum([]byte(path))
		untold, err := d.timeline.Untold(ctx, d.agent, time.Now().Add(-warningTime), subject)
		if err != nil {
			return err
		}
		d.rec.Tell(d.agent, subject) // also anew, for as long as it goes on there
		if len(untold) == 0 {
			continue
		}

		var right []string
		for _, repo := range own {
			right = append(right, repo.Path(path))
		}
		issues.Add(
			d.ws.Repo.Path(path),
			"is in the main checkout; in your worktree it is %s",
			strings.Join(right, " or "),
		)
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Conflict).
		WithHint("Write it in your worktree. If the main checkout is really meant, repeat the call.")
}

// ownWorktrees returns the linked worktree where the caller stands, or else those that it was given.
func (d *decision) ownWorktrees(ctx context.Context) ([]git.Repo, error) {
	if d.work.further {
		for _, repo := range d.ws.Repo.Siblings() {
			if repo.Root == d.work.home {
				return []git.Repo{repo}, nil
			}
		}
	}

	if assignment := d.ws.Caller.Assigned; assignment != "" {
		for _, repo := range d.ws.Repo.Siblings() {
			worker, _ := agent.FindWorker(repo, "")
			if worker.Assignment == assignment {
				return []git.Repo{repo}, nil
			}
		}
	}
	return d.lanesOfTasks(ctx)
}

// lanesOfTasks returns the worktrees of the caller's tasks, unless it also holds one that is done in place.
func (d *decision) lanesOfTasks(ctx context.Context) (lanes []git.Repo, err error) {
	if len(d.call.Tasks) == 0 {
		return nil, nil
	}
	err = d.view(ctx, func(tx *store.Tx) error {
		for _, task := range d.call.Tasks {
			lane, err := worktree.Of(d.ws, tx, task)
			if err != nil {
				return err
			}
			if lane == nil || !lane.Exists() {
				lanes = nil
				return nil
			}
			if repo, err := lane.Repo(d.ws); err == nil { // a broken one is no place to write
				lanes = append(lanes, repo)
			}
		}
		return nil
	})
	return lanes, err
}
