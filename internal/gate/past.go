package gate

import (
	"cmp"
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
	objects *git.Objects
	inGit   map[string]map[string]tree.File
	changes map[string]*recorded // by id, since one change may hold thousands of files
}

type recorded struct {
	*record.Record
	fileAt map[string]record.File
}

func newPast(c *action.Call, tx *store.Tx) *past {
	return &past{c: c, tx: tx, objects: c.Repo.Objects(c.Ctx), changes: map[string]*recorded{}}
}

func (p *past) close() { p.objects.Close() }

// walk visits the changes that wrote a path, latest first, until visit says stop.
func (p *past) walk(path string, limit int, visit func(*recorded, record.File) (stop bool)) error {
	q := store.Labelled(store.LabelFile, path).And("status NOT IN ('failed', 'removed')")
	q.Limit = limit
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
	err = p.walk(path, lookBack, func(change *recorded, _ record.File) bool {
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
// agents have read, in the changes' packs, and in git.
func (p *past) version(path, sum string) (file tree.File, found bool, err error) {
	if data, err := os.ReadFile(filepath.Join(basesDir(p.c.Repo), filepath.Base(sum))); err == nil && fsx.Sum(data) == sum {
		return tree.NewFile(data, ""), true, nil
	}
	err = p.walk(path, lookBack, func(change *recorded, f record.File) bool {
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

// versionIn is version for a caller that knows a change which has it.
func (p *past) versionIn(change, path, sum string) (tree.File, bool, error) {
	if file, found := p.packed(change, sum); found {
		return file, true, nil
	}
	return p.version(path, sum)
}

func (p *past) packed(change, sum string) (tree.File, bool) {
	pack := journal.Kept(p.c.Repo, change)
	defer pack.Close()
	file, err := pack.File(record.Image{SHA256: sum})
	return file, err == nil
}

// committed returns the versions of a path in git's index and latest commits,
// by hash, each with either line ending. It is a last resort, so what git
// cannot supply is simply not found.
func (p *past) committed(path string) map[string]tree.File {
	const most = 64 << 20 // bytes
	if p.inGit[path] != nil {
		return p.inGit[path]
	}
	names := []string{":0:" + path, "HEAD:" + path}
	history, _ := p.c.Repo.History(p.c.Ctx, path, lookBack)
	for _, d := range history {
		names = append(names, cmp.Or(d.To.ID, d.From.ID))
	}
	versions, room := map[string]tree.File{}, most
	for _, name := range names {
		if data, err := p.objects.Read(name, room); err == nil {
			for _, file := range []tree.File{tree.NewFile(data, ""), tree.NewFile(asCRLF(data), "")} {
				versions[file.SHA256] = file
			}
			room -= len(data)
		}
	}
	p.inGit = map[string]map[string]tree.File{path: versions} // one path at a time
	return versions
}

func basesDir(repo git.Repo) string { return filepath.Join(repo.StateDir(), "bases") }

// keepBase keeps a version for a later merge. It is a cache, checked when it
// is read, so it needs no sync; without it, a merge is refused.
func keepBase(repo git.Repo, file tree.File) error {
	name := filepath.Join(basesDir(repo), file.SHA256)
	if info, err := os.Stat(name); err == nil && info.Size() == int64(len(file.Data)) || file.IsBinary() {
		return nil
	}
	return errors.Join(fsx.Mkdir(filepath.Dir(name)), os.WriteFile(name, file.Data, 0o600))
}
