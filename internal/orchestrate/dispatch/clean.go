package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

type cleanInput struct {
	Shelve bool `json:"shelve" doc:"Also remove the folders of unmerged lanes that nobody works on, after committing their files to their branches"`
}

type cleaned struct {
	worktree.Lane
	Outcome string `json:"status"` // removed, shelved or kept
	Why     string `json:"why,omitempty"`
}

func (item cleaned) Print(p *term.Page) {
	if item.Why != "" && item.Outcome == "kept" && item.Exists() {
		item.Why += "; it is in " + item.Dir
	}
	p.Row(record.Short(item.Task), item.Outcome, strings.TrimSuffix(item.Branch+": "+item.Why, ": "))
}

func (d desk) clean(c *action.Call, in cleanInput) (list action.List[cleaned], err error) {
	if _, err := d.reap(c.Ctx, c.Workspace, "", false); err != nil {
		return list, err
	}
	branches, err := c.Repo.Branches(c.Ctx, worktree.Prefix)
	if err != nil {
		return list, err
	}
	list.Items = []cleaned{}
	var live []Assignment
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		lanes, err := worktree.Find(c.Workspace, tx, store.Of(record.Lane))
		if err == nil {
			live, err = Live(c.Workspace, tx)
		}
		for _, l := range lanes {
			if err == nil && (l.Exists() || slices.Contains(branches, l.Branch)) {
				item := cleaned{Lane: l, Outcome: "kept"}
				item.Why, err = inUse(c.Repo, tx, l, live)
				list.Items = append(list.Items, item)
			}
		}
		return err
	})
	for i := range list.Items {
		if item := &list.Items[i]; item.Why == "" && err == nil {
			err = item.remove(c.Ctx, c.Workspace, in.Shelve)
		}
	}
	if list.Total = len(list.Items); err == nil && !c.DryRun {
		pruneLogs(c.Repo, c.Config, live)
	}
	return list, err
}

func inUse(repo git.Repo, tx *store.Tx, l worktree.Lane, live []Assignment) (why string, err error) {
	task, err := tx.Load(l.Task)
	switch {
	case l.Worktree == repo.Worktree:
		return "you are in it", err
	case task == nil || l.Status != record.Active:
		return "", err
	case task.IsInReview():
		return "it is in review", nil
	case task.Standing() == record.InProgress:
		return "it is in progress", nil
	case slices.ContainsFunc(live, func(a Assignment) bool { return a.Task == l.Task }):
		return "a worker has it", nil
	}
	if held, isHeld := task.LiveClaim(tx.Now); isHeld {
		why = held.Name + " works in it"
	}
	return why, nil
}

// remove keeps a lane that cannot be judged, and says why.
func (item *cleaned) remove(ctx context.Context, ws *workspace.Workspace, shelve bool) (err error) {
	item.Why, err = item.Remove(ctx, ws)
	switch {
	case err == nil && item.Why == "":
		if item.Outcome = "removed"; item.Status == record.Active {
			return ws.Update(ctx, func(tx *store.Tx) error { return item.End(tx, record.Discarded, "") })
		}
	case err == nil && shelve && item.Exists():
		if err = item.Shelve(ctx, ws); err == nil {
			item.Outcome, item.Why = "shelved", "all its work is on that branch"
		}
	case err == nil:
		item.Why = "it has " + item.Why
	}
	if err != nil {
		item.Why = err.Error()
	}
	return ctx.Err()
}

// pruneLogs keeps a run's brief and log for as long as the gate keeps its copies.
func pruneLogs(repo git.Repo, cfg config.Config, live []Assignment) {
	entries, _ := os.ReadDir(statedir.Of(repo).Runs()) // there may be none
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > cfg.Gate.Keep && !slices.ContainsFunc(live, func(a Assignment) bool { return a.ID == entry.Name() }) {
			_ = os.RemoveAll(filepath.Join(statedir.Of(repo).Runs(), entry.Name())) // or else the next clean-up does
		}
	}
}
