package review

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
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
	base     string // the commit from which all that differs is the task's; only in its own worktree
	patterns []string
	files    []File
	authors  []oplog.Actor
}

func (w work) digest() string {
	data, _ := json.Marshal(w.files) // text always encodes
	return fsx.Sum(data)
}

// Where returns the worktree that a round was of, if this clone still has it.
func (r Round) Where(ws *workspace.Workspace) (git.Repo, bool) {
	if r.Record == nil || r.Get(record.Clone) != ws.Clone {
		return git.Repo{}, false
	}
	return ws.Repo.Sibling(r.Get(record.Worktree))
}

// now returns a round's work as it is at present. Without its worktree, the caller's stands in.
func (r Round) now(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (w work, err error) {
	w = work{repo: ws.Repo, authors: r.Authors}
	if r.Record != nil {
		w.patterns = r.List(record.Paths)
	}
	if repo, ok := r.Where(ws); ok {
		w.repo, w.base = repo, r.Get(record.Base)
	}
	return w, w.hash(ctx, tx, task, r.Files)
}

// hash finds the task's files, beside those that are named, and reads them.
func (w *work) hash(ctx context.Context, tx *store.Tx, task *record.Record, named []File) error {
	w.patterns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.patterns, task.List(record.Paths)))))
	paths, err := w.find(ctx, tx, task)
	if err != nil {
		return err
	}
	for _, f := range named {
		paths[f.Path] = true
	}
	if len(paths) > maxFiles {
		return fault.New(fault.Invalid, "task %s has %d files; the limit of a review is %d", task.Item(tx.Now), len(paths), maxFiles).WithHint("Narrow its paths.")
	}
	t := tree.At(w.repo.Root)
	w.files = []File{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if _, outside := fsx.Relative(name); outside != nil {
			continue
		}
		file, err := t.Observe(name)
		if err != nil {
			return fault.Issues{{Path: name, Message: err.Error()}}.As(fault.From(err).Code)
		}
		if manifest.IsNew(tree.Step{Path: name}) { // it follows from the other files, and may be written after them
			if _, err := manifest.Parse(file.Data); err == nil {
				continue
			}
		}
		w.files = append(w.files, File{name, file.SHA256, tree.GitMode(file.Image)})
	}
	return nil
}

func (w work) find(ctx context.Context, tx *store.Tx, task *record.Record) (map[string]bool, error) {
	paths := map[string]bool{}
	for _, pattern := range w.patterns {
		files, err := w.repo.Files(ctx, glob.Stem(pattern))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if glob.Covers(pattern, file) {
				paths[file] = true
			}
		}
	}
	changes, err := tx.Records(store.Belonging(task.ID, record.Change).And("status IN ('applied', 'interrupted')"))
	for _, change := range changes {
		for _, f := range change.Files() {
			paths[f.Path] = true
		}
	}
	if w.base == "" || err != nil {
		return paths, err
	}
	committed, err := w.repo.Diff(ctx, w.base, "HEAD")
	dirty, dirtyErr := w.repo.Dirty(ctx)
	for _, d := range committed {
		paths[d.To.Path] = true
	}
	for _, entry := range dirty {
		paths[entry.Path] = true
	}
	return paths, cmp.Or(err, dirtyErr)
}

// differing lists the files that are not as a round named them.
func differing(now, then []File) (paths []string) {
	was := map[string]File{}
	for _, f := range then {
		was[f.Path] = f
	}
	for _, f := range now {
		if was[f.Path] != f {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Changed lists the task's files that are no longer as a round named them. With any, that round has lapsed.
func Changed(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, r Round) ([]string, error) {
	w, err := r.now(ctx, ws, tx, task)
	return differing(w.files, r.Files), err
}
