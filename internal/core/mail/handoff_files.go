package mail

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

const (
	maxHandedFiles = 50
	recentWork     = 24 * time.Hour // how far back a handoff without a task looks
)

// FilesOf returns the files that were written for a task in the caller's worktree, committed or not. Without a task,
// it returns those that the caller has lately written.
func FilesOf(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task string) ([]string, error) {
	if task == "" {
		isOwn := func(s timeline.Step) bool { return s.Author.IsLedBy(timeline.AgentOf(ws.Caller)) }
		return timeline.Of(ws.Repo, ws.Config).WrittenSince(ctx, time.Now().Add(-recentWork), isOwn)
	}

	claims, err := tx.ClaimPeriods(task)
	if err != nil {
		return nil, err
	}
	return FilesDuring(ctx, ws, task, claims)
}

// FilesDuring is FilesOf for a caller that has the task's claims.
func FilesDuring(
	ctx context.Context, ws *workspace.Workspace, task string, claims []store.ClaimPeriod,
) ([]string, error) {
	if len(claims) == 0 {
		return nil, nil
	}
	since := claims[0].From
	if ws.Store.Server != "" { // whose clock has timed the claim
		since = since.Add(-time.Minute)
	}
	return timeline.Of(ws.Repo, ws.Config).WrittenFor(ctx, task, since)
}

// WithFiles returns the handoff with the files of its work, unless it names some itself.
func (h Handoff) WithFiles(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) Handoff {
	if h.Files != nil {
		return h
	}
	files, err := FilesOf(ctx, ws, tx, h.Task)
	if err != nil {
		ws.Warn("the handoff names no files: %v", err)
		return h
	}

	files = slices.DeleteFunc(files, func(file string) bool {
		cleaned, err := glob.Clean(file)
		return err != nil || cleaned != file
	})
	h.Files = files[:min(len(files), maxHandedFiles)]
	return h
}
