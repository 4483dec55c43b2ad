package git

import (
	"context"
	"strings"
)

// MayBeSparse reports whether the worktree is, or once was, a sparse checkout. It starts no process.
func (r Repo) MayBeSparse() bool {
	return r.CommonDir != "" && exists(r.Own("info/sparse-checkout"))
}

// LeftOut returns those of some files that git tracks, and that a sparse checkout leaves out of the worktree, by path.
// It may return others too.
func (r Repo) LeftOut(ctx context.Context, paths []string) (map[string]Entry, error) {
	const maxNamed = 200 // so that they fit any command line

	if len(paths) == 0 || !r.MayBeSparse() {
		return nil, nil
	}
	if len(paths) > maxNamed {
		paths = []string{"."}
	}

	lines, err := r.runFields(ctx, append([]string{"ls-files", "-z", "--stage", "-t", "--"}, paths...)...)
	if err != nil {
		return nil, err
	}

	entries := map[string]Entry{}
	for _, line := range lines {
		rest, isSkipped := strings.CutPrefix(line, "S ")
		if !isSkipped {
			continue
		}
		about, path, _ := strings.Cut(rest, "\t")
		columns := strings.Fields(about) // mode, id, stage
		entries[path] = newEntry(path, columns[0], columns[1])
	}
	return entries, nil
}
