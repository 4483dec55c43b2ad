// Package history knows the earlier versions of a worktree's files: who wrote
// them, who has seen them, and where their bytes are.
package history

import (
	"cmp"
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
)

// LookBack is how many of a file's changes are searched for a version.
const LookBack = 200

// Past answers questions about files' earlier versions, from one snapshot.
type Past struct {
	c       *action.Call
	Tx      *store.Tx
	Objects *git.Objects
	inGit   map[string]map[string]tree.File // by path and hash
	changes map[string]*Change              // by id, since one change may hold thousands of files

	Timeline timeline.Timeline
	sights   map[string]timeline.Sight // the caller's, by path
}

// Change is a change's record, with its files by path.
type Change struct {
	*record.Record
	FileAt map[string]record.File
}

// Method is how a change reaches the log.
type Method string

// The methods.
const (
	Apply    Method = "apply"
	Seal     Method = "seal"
	Reseal   Method = "reseal" // a seal of a whole branch, whoever wrote its files
	Rollback Method = "rollback"
)

// MethodOf returns a change's method.
func MethodOf(change *record.Record) Method { return Method(change.Get(record.Method)) }

// Seals reports whether the change's files were in the tree already.
func (m Method) Seals() bool { return m == Seal || m == Reseal }

// Authored reports whether a change is its author's own work, and still stands.
func Authored(change *record.Record) bool {
	return (MethodOf(change) == Apply || MethodOf(change) == Seal) && !record.Change.Finished(change.Standing())
}

// New returns the caller's view of the past, which the caller closes.
func New(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) *Past {
	return &Past{
		c: action.Shim(ctx, ws), Tx: tx, Objects: ws.Repo.Objects(ctx), Timeline: timeline.Of(ws.Repo, ws.Config),
		changes: map[string]*Change{}, sights: map[string]timeline.Sight{},
	}
}

// Close ends the git process that it may have started.
func (p *Past) Close() { p.Objects.Close() }

// Walk visits the changes that wrote a path, latest first, until visit says stop.
func (p *Past) Walk(path string, limit int, visit func(*Change, record.File) (stop bool)) error {
	q := store.Labelled(store.LabelFile, path).And("status NOT IN ('failed', 'removed')")
	q.Limit = limit
	ids, err := p.Tx.IDs(q)
	for _, id := range ids {
		change := p.changes[id]
		if change == nil {
			r, err := p.Tx.Load(id)
			if err != nil {
				return err
			}
			change = &Change{Record: r, FileAt: map[string]record.File{}}
			for _, f := range r.Files() {
				change.FileAt[f.Path] = f
			}
			p.changes[id] = change
		}
		if visit(change, change.FileAt[path]) {
			break
		}
	}
	return err
}

// Latest returns the last change to a path in the caller's worktree, or nil.
func (p *Past) Latest(path string) (last *Change, err error) {
	err = p.Walk(path, LookBack, func(change *Change, _ record.File) bool {
		if p.c.Place().Made(change.Record) {
			last = change
		}
		return last != nil
	})
	return last, err
}

// Version looks for the bytes of one version of a path: among the copies, and in git.
func (p *Past) Version(path, sum string) (file tree.File, found bool, err error) {
	data, err := Base(p.c.Ctx, p.Timeline, sum)
	if !errors.Is(err, blob.ErrLost) {
		return tree.NewFile(data, ""), err == nil, err
	}
	err = p.Walk(path, LookBack, func(change *Change, f record.File) bool {
		if f.Before.SHA256 == sum || f.After.SHA256 == sum {
			file, found = p.packed(change.ID, sum)
		}
		return found
	})
	if found || err != nil {
		return file, found, err
	}
	file, found = p.committed(path)[sum]
	return file, found, nil
}

// VersionIn is Version for a caller that knows a change which has it.
func (p *Past) VersionIn(change, path, sum string) (tree.File, bool, error) {
	if file, found := p.packed(change, sum); found {
		return file, true, nil
	}
	return p.Version(path, sum)
}

func (p *Past) packed(change, sum string) (tree.File, bool) {
	file, err := p.Kept(change, record.Image{SHA256: sum})
	return file, err == nil
}

// committed returns the versions of a path in git's index and latest commits,
// by hash, each with either line ending. It is a last resort, so what git
// cannot supply is simply not found.
func (p *Past) committed(path string) map[string]tree.File {
	const most = 64 << 20 // bytes
	if p.inGit[path] != nil {
		return p.inGit[path]
	}
	names := []string{":0:" + path, "HEAD:" + path}
	history, _ := p.c.Repo.History(p.c.Ctx, path, LookBack)
	for _, d := range history {
		names = append(names, cmp.Or(d.To.ID, d.From.ID))
	}
	versions, room := map[string]tree.File{}, most
	for _, name := range names {
		if data, err := p.Objects.Read(name, room); err == nil {
			for _, file := range []tree.File{tree.NewFile(data, ""), tree.NewFile(asCRLF(data), "")} {
				versions[file.SHA256] = file
			}
			room -= len(data)
		}
	}
	p.inGit = map[string]map[string]tree.File{path: versions} // one path at a time
	return versions
}
