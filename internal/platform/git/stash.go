package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Stashes returns the commits of the stash's entries, the latest first. It starts git only if the refs are in a table.
func (r Repo) Stashes(ctx context.Context) ([]string, error) {
	if exists(filepath.Join(r.CommonDir, "reftable")) {
		return r.runWords(ctx, "stash", "list", "--format=%H", "--no-show-signature")
	}

	log, err := os.ReadFile(filepath.Join(r.CommonDir, "logs", "refs", "stash"))
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	commits := reflogTargets(log)
	slices.Reverse(commits)
	return commits, nil
}

// Stashed lists what an entry of the stash changes from the commit that it was made on, with its untracked files.
func (r Repo) Stashed(ctx context.Context, commit string) ([]Difference, error) {
	changes, err := r.Diff(ctx, commit+"^1", commit)
	if err != nil {
		return nil, err
	}

	untracked, _ := r.Tree(ctx, commit+"^3", ".") // they are in a third parent, which most entries lack
	for _, e := range untracked {
		changes = append(changes, Difference{From: Entry{Path: e.Path}, To: e})
	}
	return slices.DeleteFunc(changes, func(d Difference) bool { return d.To.Mode == Submodule }), nil
}
