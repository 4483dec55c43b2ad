package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/journal"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// lookBack is how many of a file's changes are searched for a version.
const lookBack = 200

// past answers questions about files' earlier versions, from one snapshot.
type past struct {
	c       *action.Call
	tx      *store.Tx
	changes map[string]*recorded // by id, since one change may hold thousands of files
}

type recorded struct {
	*record.Record
	fileAt map[string]record.File
}

func newPast(c *action.Call, tx *store.Tx) *past {
	return &past{c: c, tx: tx, changes: map[string]*recorded{}}
}

// walk visits the changes that wrote a path, latest first, until visit says stop.
func (p *past) walk(path string, visit func(*recorded, record.File) (stop bool)) error {
	q := store.Labelled(store.LabelFile, path).And("status NOT IN ('failed', 'removed')")
	q.Limit = lookBack
	ids, err := p.tx.IDs(q)
	for _, id := range ids {
		change := p.changes[id]
		if change == nil {
			r, err := p.tx.Load(id)
			if err != nil {
				return err
			}
			change = &recorded{Record: r, fileAt: map[string]record.File{}}
			for _, f := range r.Files() {
				change.fileAt[f.Path] = f
			}
			p.changes[id] = change
		}
		if visit(change, change.fileAt[path]) {
			break
		}
	}
	return err
}

// latest returns the last change to a path in the caller's worktree, or nil.
func (p *past) latest(path string) (last *recorded, err error) {
	err = p.walk(path, func(change *recorded, _ record.File) bool {
		if change.Get(record.Worktree) == p.c.Repo.Worktree {
			last = change
		}
		return last != nil
	})
	return last, err
}

// whoWrote says, for a message, how a path came to have its current version.
func (p *past) whoWrote(path string, now record.Image) (string, error) {
	last, err := p.latest(path)
	if last == nil || last.fileAt[path].After != now {
		return "outside the gate", err
	}
	return fmt.Sprintf("by %s (change %s)", last.AuthorName(), last.Item(p.tx.Now)), nil
}

// otherWriter reports whether someone other than the caller made the last change to a path.
func (p *past) otherWriter(path string) (bool, error) {
	last, err := p.latest(path)
	return last != nil && last.First.Actor.ID != p.c.Caller.ID, err
}

// seen returns the hash of the version that the caller last read or wrote, or "".
func (p *past) seen(path string) (string, error) {
	return store.One[string](p.tx, "SELECT sha256 FROM seen WHERE agent = ? AND worktree = ? AND path = ?", p.c.Caller.ID, p.c.Repo.Worktree, path)
}

// see notes the version that the caller takes a file to be; "" is no file.
func see(c *action.Call, tx *store.Tx, path, sum string) error {
	if sum == "" {
		return tx.Exec("DELETE FROM seen WHERE agent = ? AND worktree = ? AND path = ?", c.Caller.ID, c.Repo.Worktree, path)
	}
	return tx.Exec(`INSERT INTO seen (agent, worktree, path, sha256) VALUES (?, ?, ?, ?)
		ON CONFLICT (agent, worktree, path) DO UPDATE SET sha256 = excluded.sha256`, c.Caller.ID, c.Repo.Worktree, path, sum)
}

// version looks for the bytes of one version of a path: among those that
// agents have read, in the changes' packs, and in git's index and HEAD.
func (p *past) version(path, sum string) (file tree.File, found bool, err error) {
	is := func(data []byte, err error) bool {
		file = tree.NewFile(data, "")
		found = err == nil && file.SHA256 == sum
		return found
	}
	if is(os.ReadFile(basePath(p.c.Repo, sum))) {
		return file, true, nil
	}
	err = p.walk(path, func(change *recorded, f record.File) bool {
		if f.Before.SHA256 != sum && f.After.SHA256 != sum {
			return false
		}
		pack := journal.Kept(p.c.Repo, change.ID)
		defer pack.Close()
		return is(pack.Read(sum))
	})
	for _, revision := range []string{":0:", "HEAD:"} {
		if found || err != nil {
			break
		}
		// The worktree's bytes differ from git's where it converts line endings.
		is(git.Run(p.c.Ctx, p.c.Repo.Root, "cat-file", "--filters", revision+path))
	}
	return file, found, err
}

func basePath(repo git.Repo, sum string) string { return filepath.Join(repo.StateDir(), "bases", sum) }

// keepBase keeps a version for a later merge. It is a cache, checked when it
// is read, so it needs no sync; without it, a merge is refused.
func keepBase(repo git.Repo, file tree.File) error {
	name := basePath(repo, file.SHA256)
	if info, err := os.Stat(name); err == nil && info.Size() == int64(len(file.Data)) || file.IsBinary() {
		return nil
	}
	return errors.Join(fsx.Mkdir(filepath.Dir(name)), os.WriteFile(name, file.Data, 0o600))
}
