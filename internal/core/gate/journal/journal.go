// Package journal moves a set of files from one version to another so that a
// crash at any instant can be completed or undone. It keeps three rules:
//
//   - Begin makes every byte of both versions durable before the tree changes.
//   - The journal holds bytes only. Which files change, and whether they do,
//     is in the change's record, and every byte is checked against it.
//   - A journal is closed by one rename.
//
// Callers hold the worktree's lock.
package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Syncs wait on the disk, and a file system commits those that overlap
// together. For a few files the threads cost more than they save.
const (
	writers        = 8
	filesPerWriter = 32
)

// Journal is the folder of a change that is under way.
type Journal struct {
	Change   string // the id of its record, which may never have been committed
	Worktree string

	state statedir.Dir
	fresh bool // this process staged it, so its files need no second look
}

// Dir is the journal's folder, which is there for as long as the change is under way.
func (j Journal) Dir() string { return filepath.Join(j.state.Journals(), j.Change+"@"+j.Worktree) }

func (j Journal) pack() string { return filepath.Join(j.Dir(), "images.zip") }

// staged names the file that waits to be renamed to a path.
func (j Journal) staged(path string) string {
	return filepath.Join(j.Dir(), fsx.Sum([]byte(path))[:32])
}

// Pending lists the journals of all the repository's worktrees, and clears away what is left of closed ones.
func Pending(repo git.Repo) ([]Journal, error) {
	entries, err := os.ReadDir(statedir.Of(repo).Journals())
	if fsx.Missing(err) {
		return nil, nil
	}
	var journals []Journal
	for _, entry := range entries {
		if change, worktree, ok := strings.Cut(entry.Name(), "@"); ok {
			journals = append(journals, Journal{Change: change, Worktree: worktree, state: statedir.Of(repo)})
		} else if strings.HasSuffix(entry.Name(), closedSuffix) {
			_ = os.RemoveAll(filepath.Join(statedir.Of(repo).Journals(), entry.Name())) // or else the next command does
		}
	}
	return journals, err
}

// Begin keeps a change's bytes and, if its files are yet to be written, stages
// them. The tree is not touched.
func Begin(repo git.Repo, change string, steps []tree.Step, toWrite bool) (Journal, error) {
	j := Journal{Change: change, Worktree: repo.Worktree, state: statedir.Of(repo), fresh: true}
	if j.IsOrphan() {
		if err := fsx.Save(j.mark(), nil); err != nil {
			return Journal{}, err
		}
	}
	if err := j.stage(steps, toWrite); err != nil {
		_ = j.Discard() // or else the next command does
		return Journal{}, err
	}
	return j, nil
}

func (j Journal) stage(steps []tree.Step, toWrite bool) error {
	if err := errors.Join(fsx.Mkdir(j.state.Journals()), fsx.Mkdir(j.Dir()), failpoint.Hit("journal")); err != nil {
		return err
	}
	if err := WritePack(j.pack(), steps); err != nil {
		return err
	}
	if !toWrite {
		steps = nil
	}
	lanes := min(writers, 1+len(steps)/filesPerWriter)
	write := func(lane int) error {
		for i := lane; i < len(steps); i += lanes {
			if s := steps[i]; s.After.Exists() {
				if err := errors.Join(failpoint.Hit("stage:"+s.Path), create(j.staged(s.Path), s.After)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	var others errgroup.Group
	for lane := 1; lane < lanes; lane++ {
		others.Go(func() error { return write(lane) })
	}
	return errors.Join(write(0), others.Wait(), fsx.SyncDir(j.Dir()), failpoint.Hit("staged"))
}

func create(name string, file tree.File) error {
	perm, err := tree.Perm(file.Image)
	if err != nil {
		return err
	}
	return fsx.Create(name, perm, fsx.Bytes(file.Data))
}

// Exists reports whether the journal is still there.
func (j Journal) Exists() bool {
	_, err := os.Lstat(j.Dir())
	return !fsx.Missing(err)
}

// mark names a file in git's folder for a linked worktree. Git removes it with
// the worktree, and so it tells that one from a later one of the same name.
func (j Journal) mark() string {
	return filepath.Join(filepath.Dir(j.state.String()), "worktrees", j.Worktree, "belay")
}

// IsOrphan reports whether the journal's worktree has been removed.
func (j Journal) IsOrphan() bool {
	if j.Worktree == git.MainWorktree {
		return false
	}
	_, err := os.Lstat(j.mark())
	return fsx.Missing(err)
}

// IsClosed reports whether format 1 closed the journal, by moving its pack, and died before it removed the folder.
func (j Journal) IsClosed() bool {
	_, err := os.Lstat(filepath.Join(j.state.Format1Images(), filepath.Base(j.Change)+".zip"))
	return err == nil
}

// Versions returns what the journal holds, unless this process put it there and so has it.
func (j Journal) Versions() ([]blob.Blob, error) {
	if j.fresh {
		return nil, nil
	}
	pack := PackAt(j.pack())
	defer pack.Close()
	versions, err := pack.All()
	if errors.Is(err, blob.ErrLost) {
		return nil, nil
	}
	return versions, err
}

// Close ends the journal of a change that reached the tree. The caller has kept its versions.
func (j Journal) Close() error {
	if err := failpoint.Hit("close"); err != nil {
		return err
	}
	closed := filepath.Join(j.state.Journals(), j.Change+closedSuffix)
	if err := os.Rename(j.Dir(), closed); err != nil {
		return err
	}
	if err := fsx.SyncDir(j.state.Journals()); err != nil {
		return err
	}
	if err := failpoint.Hit("closed"); err != nil {
		return err
	}
	return os.RemoveAll(closed)
}

const closedSuffix = ".closed"

// Discard removes the journal.
func (j Journal) Discard() error { return os.RemoveAll(j.Dir()) }
