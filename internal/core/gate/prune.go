package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const pruneEvery = 24 * time.Hour

type pruneInput struct {
	OlderThan time.Duration `json:"older_than" doc:"Like 7d. Default: keep, under [gate] in the config"`
}

type pruned struct {
	Removed int   `json:"removed"`
	Bytes   int64 `json:"bytes"`
}

func (r pruned) Print(p *term.Page) {
	p.Line("Removed %s, with %d bytes.", text.Count(r.Removed, "old item"), r.Bytes)
}

func pruneNow(c *action.Call, in pruneInput) (pruned, error) {
	if !c.DryRun {
		if err := history.MoveOldCopies(c.Ctx, timeline.Of(c.Repo, c.Config)); err != nil {
			return pruned{}, err
		}
	}
	return prune(c.Ctx, c.Workspace, cmp.Or(in.OlderThan, c.Config.Gate.Keep), true)
}

// PruneIfDue keeps the copies bounded without a daemon: once a day, a writer prunes.
func PruneIfDue(ctx context.Context, ws *workspace.Workspace) {
	if history.HasOldCopies(ws.Repo) {
		bounded, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = history.MoveOldCopies(bounded, timeline.Of(ws.Repo, ws.Config)) // the next writer goes on, and they can be read meanwhile
	}
	mark := statedir.Of(ws.Repo).PruneMark()
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()) < pruneEvery {
		return
	}
	_, err := prune(ctx, ws, ws.Config.Gate.Keep, false)
	if err := errors.Join(err, os.WriteFile(mark, []byte("\n"), 0o666)); err != nil {
		ws.Warn("old copies could not be pruned: %v", err)
	}
}

// prune removes steps and copies, and nothing that exists only here: records stay, and so do changes
// that were begun, and the copies of what is uncommitted or lost.
func prune(ctx context.Context, ws *workspace.Workspace, age time.Duration, thorough bool) (out pruned, err error) {
	dryRun := ws.DryRun && thorough
	trimmed, err := timeline.Of(ws.Repo, ws.Config).Prune(ctx, age, thorough, dryRun)
	out = pruned{Removed: trimmed.Steps + trimmed.Copies, Bytes: trimmed.Bytes}
	err = errors.Join(err, out.sweep(statedir.Of(ws.Repo).Evidence(), age, dryRun))
	shelves := filepath.Dir(string(shelf.Previews(ws.Repo)))
	worktrees, _ := os.ReadDir(shelves) // there may be none
	for _, worktree := range worktrees {
		err = errors.Join(err, out.sweep(filepath.Join(shelves, worktree.Name()), min(age, previewLife), dryRun))
	}
	return out, err
}

func (r *pruned) sweep(dir string, age time.Duration, dryRun bool) error {
	entries, err := os.ReadDir(dir)
	if fsx.Missing(err) {
		return nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone != nil || time.Since(info.ModTime()) < age {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		r.Removed++
		_ = filepath.Walk(name, func(_ string, info fs.FileInfo, err error) error { // only the count depends on it
			if err == nil && !info.IsDir() {
				r.Bytes += info.Size()
			}
			return nil
		})
		if !dryRun {
			err = errors.Join(err, os.RemoveAll(name))
		}
	}
	return err
}
