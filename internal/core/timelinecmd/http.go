package timelinecmd

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func isOverHTTP(ws *workspace.Workspace) bool { return ws.Origin.Surface == workspace.HTTP }

// folderFor keeps the layout of the server's machine from its clients.
func folderFor(ws *workspace.Workspace, root string) string {
	if isOverHTTP(ws) {
		return filepath.Base(root)
	}
	return root
}

// checkWriter refuses an agent over HTTP. A restore passes no check, and reaches ignored files and other worktrees.
func checkWriter(ws *workspace.Workspace) error {
	if isOverHTTP(ws) && !ws.Caller.Person {
		return fault.New(fault.Refused, "over HTTP, only a person may restore a step or dismiss a loss").
			WithHint("Run it on the server's machine.")
	}
	return nil
}

// checkOffered refuses, over HTTP, a restore that does more than write files in one of the worktrees.
func (r *restorer) checkOffered() error {
	makesRepository := slices.ContainsFunc(r.chosen, func(f timeline.Change) bool {
		return f.Place == timeline.InCommits
	})
	if isOverHTTP(r.ws) && (makesRepository || r.step.Removed != nil) {
		return fault.New(fault.Refused, "this restore makes a worktree or a repository, which is not offered over HTTP").
			WithHint("Run `belay restore %s` on the server's machine.", r.out.ID)
	}
	return nil
}

// hiddenFiles returns, by path, why the content of some files is not shown to the caller.
func hiddenFiles(
	ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, files []timeline.Change,
) map[string]string {
	hidden := map[string]string{}
	if isOverHTTP(ws) {
		for _, path := range t.IgnoredAmong(ctx, files) {
			hidden[path] = "git may ignore it, so its content is not shown over HTTP"
		}
	}

	for _, f := range files {
		if (f.Local || t.IsLocal(f.Path)) && !t.Repo().Tracks(ctx, f.Path) {
			hidden[f.Path] = "it is a local file, whose content is not shown"
		}
	}
	return hidden
}
