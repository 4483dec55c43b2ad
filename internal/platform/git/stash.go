package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Stashes returns the commits of the stash's entries, the latest first. It starts git only if the refs are in a table.
func (r Repo) Stashes(ctx context.Context) (commits []string, err error) {
	if exists(filepath.Join(r.CommonDir, "reftable")) {
		out, err := Run(ctx, r.Root, "stash", "list", "--format=%H", "--no-show-signature")
		return strings.Fields(string(out)), err
	}
	log, err := os.ReadFile(filepath.Join(r.CommonDir, "logs", "refs", "stash"))
	if fsx.Missing(err) {
		return nil, nil
	}
	commits = reflogTargets(log)
	slices.Reverse(commits)
	return commits, err
}

// Visited returns the commits that HEAD has been moved to since a mark, in that order.
func (r Repo) Visited(since Mark) []string {
	f, err := os.Open(r.Own("logs/HEAD"))
	if err != nil { // git keeps no reflog
		return nil
	}
	defer f.Close()
	log, _ := io.ReadAll(io.NewSectionReader(f, int64(since), 1<<30)) // what was read still counts
	return slices.Compact(reflogTargets(log))
}

func reflogTargets(log []byte) (commits []string) {
	for line := range strings.Lines(string(log)) {
		f := strings.SplitN(line, " ", 3)
		if len(f) == 3 && len(f[0]) == len(f[1]) && strings.Trim(f[1], "0") != "" {
			commits = append(commits, f[1])
		}
	}
	return commits
}

// Stashed lists what an entry of the stash changes from the commit that it was made on, with its untracked files.
func (r Repo) Stashed(ctx context.Context, commit string) ([]Difference, error) {
	changes, err := r.Diff(ctx, commit+"^1", commit)
	if err != nil {
		return nil, err
	}
	untracked, _ := r.Tree(ctx, commit+"^3", ".") // most entries have no third parent
	for _, e := range untracked {
		changes = append(changes, Difference{From: Entry{Path: e.Path}, To: e})
	}
	return slices.DeleteFunc(changes, func(d Difference) bool { return d.To.Mode == Submodule }), nil
}

// Unreachable returns those of some commits that no branch, tag, remote or worktree leads to.
func (r Repo) Unreachable(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	args := slices.Concat([]string{"rev-list", "--ignore-missing"}, commits, []string{"--not", "--exclude=refs/belay/*", "--exclude=refs/stash", "--all"})
	out, err := Run(ctx, r.Root, args...)
	beyond := strings.Fields(string(out))
	return slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return !slices.Contains(beyond, commit) }), err
}

// BranchTips returns the commits of all branches.
func (r Repo) BranchTips(ctx context.Context) ([]string, error) {
	out, err := Run(ctx, r.Root, "for-each-ref", "--format=%(objectname)", "refs/heads")
	return strings.Fields(string(out)), err
}
