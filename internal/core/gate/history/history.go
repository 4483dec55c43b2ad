// Package history knows the earlier versions of a worktree's files: who wrote them, who has seen them, and where their
// bytes are. It joins three sources: the changes in the store, the steps on the timeline, and git.
package history

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
)

// LookBack is how many of a file's changes are searched for a version.
const LookBack = 200

// Reader answers one caller's questions about files' earlier versions, from one snapshot of the store.
type Reader struct {
	Objects  *git.Objects
	Timeline timeline.Timeline

	tx     *store.Tx
	repo   git.Repo
	here   workspace.Place
	caller workspace.Caller

	changes map[string]*Change        // by id, since one change may hold thousands of files
	sights  map[string]timeline.Sight // the caller's, by path
	steps   map[timeline.Seq]indexedStep
	inGit   gitVersions // of the last path that was looked for there
}

// Change is a change's record, with its files by path.
type Change struct {
	*record.Record
	FileAt map[string]record.File
}

// NewReader returns a reader, which the caller closes.
func NewReader(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) *Reader {
	return &Reader{
		Objects:  ws.Repo.Objects(ctx),
		Timeline: timeline.Of(ws.Repo, ws.Config),
		tx:       tx,
		repo:     ws.Repo,
		here:     ws.Place(),
		caller:   ws.Caller,
		changes:  map[string]*Change{},
		steps:    map[timeline.Seq]indexedStep{},
		sights:   map[string]timeline.Sight{},
	}
}

// Close ends the git process that it may have started.
func (r *Reader) Close() { r.Objects.Close() }

// Changes returns the latest changes that wrote a path in any worktree, latest first.
func (r *Reader) Changes(path string, limit int) ([]*Change, error) {
	var changes []*Change
	err := r.walk(path, limit, func(change *Change) (stop bool) {
		changes = append(changes, change)
		return false
	})
	if err != nil {
		return nil, err
	}
	return changes, nil
}

// LastChange returns the last change to a path in the caller's worktree, or nil if there is none.
func (r *Reader) LastChange(path string) (*Change, error) {
	var last *Change
	err := r.walkHere(path, func(change *Change) (stop bool) {
		last = change
		return true
	})
	if err != nil {
		return nil, err
	}
	return last, nil
}

// Seals returns the latest changes that recorded a path from the caller's worktree, latest first.
func (r *Reader) Seals(path string) ([]*Change, error) {
	var seals []*Change
	err := r.walkHere(path, func(change *Change) (stop bool) {
		if MethodOf(change.Record).Seals() {
			seals = append(seals, change)
		}
		return false
	})
	return seals, err
}

// walk visits the changes that wrote a path, latest first. It loads none past the one at which visit says stop.
func (r *Reader) walk(path string, limit int, visit func(*Change) (stop bool)) error {
	ids, err := changeIDsOf(r.tx, path, limit, 0)
	if err != nil {
		return err
	}

	for _, id := range ids {
		change, err := r.load(id)
		if err != nil {
			return err
		}
		if visit(change) {
			break
		}
	}
	return nil
}

// walkHere is walk for the changes of the caller's worktree. It has no limit, or other worktrees' could hide them.
func (r *Reader) walkHere(path string, visit func(*Change) (stop bool)) error {
	for offset := 0; ; offset += LookBack {
		ids, err := changeIDsOf(r.tx, path, LookBack, offset)
		if err != nil {
			return err
		}

		for _, id := range ids {
			change, err := r.load(id)
			if err != nil {
				return err
			}
			if r.here.Made(change.Record) && visit(change) {
				return nil
			}
		}
		if len(ids) < LookBack {
			return nil
		}
	}
}

func (r *Reader) load(id string) (*Change, error) {
	if change, ok := r.changes[id]; ok {
		return change, nil
	}

	loaded, err := r.tx.Load(id)
	if err != nil {
		return nil, err
	}

	change := &Change{Record: loaded, FileAt: map[string]record.File{}}
	for _, f := range loaded.Files() {
		change.FileAt[f.Path] = f
	}
	r.changes[id] = change
	return change, nil
}
