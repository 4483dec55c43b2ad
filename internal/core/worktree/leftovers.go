package worktree

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
)

// leftoversFolder is beside the lanes, so that moving files there copies nothing. No lane has this name.
const leftoversFolder = "leftovers"

// Leftovers are ignored files that were moved out of a lane, before a removal or a merge could destroy them. Nothing
// tells a build's output from a worker's report, so they are all kept until the user deletes them.
type Leftovers struct {
	Paths []string `json:"paths"`
	Dir   string   `json:"folder"`
}

// moveLeftovers moves a worktree's ignored files out of it. It moves none if other work is left out too, such as that in
// a submodule, and then returns all that is left out.
func moveLeftovers(
	ctx context.Context,
	ws *workspace.Workspace,
	repo git.Repo,
) (_ *Leftovers, stays []string, _ error) {
	status, err := repo.Status(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	all, err := leftOut(ctx, repo, status)
	if err != nil {
		return nil, nil, err
	}
	if len(all) == 0 || len(all) > len(ignoredFiles(repo, status)) {
		return nil, all, nil
	}

	moved, err := moveAside(ws, repo, all)
	return moved, nil, err
}

// moveAside moves some paths of a worktree to a new folder of leftovers. After a failure it names those that are there.
func moveAside(ws *workspace.Workspace, repo git.Repo, paths []string) (*Leftovers, error) {
	name := repo.Worktree + time.Now().UTC().Format("-20060102-150405.000") // a lane may have several
	moved := &Leftovers{Paths: paths, Dir: filepath.Join(filepath.Dir(repo.Root), leftoversFolder, name)}
	if ws.DryRun {
		return moved, nil
	}

	for i, path := range paths {
		if err := move(repo.Path(path), filepath.Join(moved.Dir, path)); err != nil {
			moved.Paths = paths[:i]
			return moved, err
		}
	}
	return moved, nil
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(filepath.Clean(from), to)
}
