package review

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
)

const maxFiles = 10_000

// File is one of a task's files as it was judged. A deleted one has no hash.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Mode   string `json:"mode,omitempty"`
}

// work is what there is to judge of a task.
type work struct {
	repo     git.Repo
	base     string // all that differs from this commit is the task's; it is set only in the task's own worktree
	patterns []string
	files    []File
	authors  []oplog.Actor
}

// digest names the exact bytes and modes of all the files.
func (w *work) digest() string {
	data, _ := json.Marshal(w.files) // text always encodes
	return fsx.Sum(data)
}

// readFiles finds the task's files, adds some further paths, and hashes them all.
func (w *work) readFiles(ctx context.Context, tx *store.Tx, task *record.Record, further []string) error {
	w.patterns = sortedOnce(w.patterns, task.List(record.Paths))

	matching, err := filesMatching(ctx, w.repo, w.patterns)
	if err != nil {
		return err
	}
	written, err := filesWrittenFor(tx, task.ID)
	if err != nil {
		return err
	}
	changed, err := filesChangedSince(ctx, w.repo, w.base)
	if err != nil {
		return err
	}

	paths := sortedOnce(matching, written, changed, further)
	if len(paths) > maxFiles {
		const format = "task %s has %d files; the limit of a review is %d"
		return fault.New(fault.Invalid, format, task.Item(tx.Now), len(paths), maxFiles).WithHint("Narrow its paths.")
	}

	w.files, err = hashFiles(ctx, w.repo, paths)
	return err
}

func filesMatching(ctx context.Context, repo git.Repo, patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		files, err := repo.Files(ctx, glob.Stem(pattern))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if glob.Covers(pattern, file) {
				paths = append(paths, file)
			}
		}
	}
	return paths, nil
}

func filesWrittenFor(tx *store.Tx, task string) ([]string, error) {
	changes, err := tx.Records(changesThatWrote(task))
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, change := range changes {
		for _, f := range change.Files() {
			paths = append(paths, f.Path)
		}
	}
	return paths, nil
}

// filesChangedSince returns all that differs from a commit, committed or not. Without a commit it returns none.
func filesChangedSince(ctx context.Context, repo git.Repo, base string) ([]string, error) {
	if base == "" {
		return nil, nil
	}
	committed, err := repo.Diff(ctx, base, "HEAD")
	if err != nil {
		return nil, err
	}
	dirty, err := repo.Dirty(ctx)
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, difference := range committed {
		paths = append(paths, difference.To.Path)
	}
	for _, entry := range dirty {
		paths = append(paths, entry.Path)
	}
	return paths, nil
}

func hashFiles(ctx context.Context, repo git.Repo, paths []string) ([]File, error) {
	worktree := tree.WholeOf(ctx, repo)
	defer worktree.Close()

	files := []File{}
	for _, path := range paths {
		if _, err := fsx.Relative(path); err != nil {
			continue // it is outside the worktree
		}

		file, err := worktree.Observe(path)
		if err != nil {
			return nil, fault.Issues{{Path: path, Message: err.Error()}}.As(fault.From(err).Code)
		}
		if isManifest(path, file.Data) {
			continue // it follows from the other files, and may be written after them
		}
		files = append(files, File{Path: path, SHA256: file.SHA256, Mode: tree.GitMode(file.Image)})
	}
	return files, nil
}

func isManifest(path string, data []byte) bool {
	if !manifest.IsNew(tree.Step{Path: path}) {
		return false
	}
	_, err := manifest.Parse(data)
	return err == nil
}

// differing lists the files that are not as a round named them.
func differing(now, then []File) []string {
	was := byPath(then)
	var paths []string
	for _, f := range now {
		if was[f.Path] != f {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func byPath(files []File) map[string]File {
	index := make(map[string]File, len(files))
	for _, f := range files {
		index[f.Path] = f
	}
	return index
}

func pathsOf(files []File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

func sortedOnce(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
