package worktree

import (
	"context"
	"fmt"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/ports"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// MakeReady gives a lane or a copy what it needs to run, and returns the first of its ports. It does only what is still
// due, so it comes before each use. The set-up goes through run, and its failure is a *SetupError.
func MakeReady(ctx context.Context, ws *workspace.Workspace, repo git.Repo, run proc.Runner) (port int, err error) {
	if err := CheckIntact(repo); err != nil {
		return 0, err
	}

	// The lock is this worktree's alone, so that others get ready meanwhile.
	unlock, err := fsx.Lock(ctx, repo.Own("belay-ready.lock"), fsx.Forever)
	if err != nil {
		return 0, err
	}
	defer unlock()

	port, err = ports.Assign(ctx, repo)
	if err != nil {
		return 0, err
	}

	// The work may not need a submodule that is out of reach.
	if err := repo.CheckOutSubmodules(ctx); err != nil {
		ws.Warn("a submodule is not checked out: %s", text.Line(secret.Redact(err.Error())))
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}

	given := loadGiven(repo)
	if err := given.copyIncluded(ctx, ws); err != nil {
		return 0, fmt.Errorf("copying what %s names: %w", includeFile, err)
	}
	return port, given.setUp(ctx, ws, port, run)
}
