package git

import (
	"context"
	"os"
	"path/filepath"
)

// Stage puts bytes in the index, and leaves the worktree alone.
func (r Repo) Stage(ctx context.Context, path, mode string, data []byte) error {
	id, err := r.Store(ctx, data)
	if err != nil {
		return err
	}
	_, err = r.runUnhooked(ctx, nil, "update-index", "--add", "--cacheinfo", mode, id, path)
	return err
}

// withScratchIndex gives fn the variables with which git uses a copy of the worktree's index.
func (r Repo) withScratchIndex(fn func(env []string) error) error {
	dir, err := os.MkdirTemp("", "belay-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	scratch := filepath.Join(dir, "index")
	if err := copyIndex(r.Own("index"), scratch); err != nil {
		return err
	}
	return fn([]string{"GIT_INDEX_FILE=" + scratch})
}

// copyIndex keeps the index's time, because git trusts the times of files that are older than the index.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil { // a new repository has no index, and git starts with an empty one
		return nil
	}

	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
