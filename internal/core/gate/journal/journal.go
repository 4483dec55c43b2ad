// Package journal moves a set of files from one version to another so that a crash at any instant can be completed or
// undone. It keeps three rules:
//
//   - Begin makes every byte of both versions durable before the tree changes.
//   - The journal holds bytes only. Which files change, and whether they do, is in the change's record, and every byte
//     is checked against it.
//   - A journal is closed by one rename.
//
// Callers hold the worktree's lock.
package journal

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Journal is the folder of a change that is under way.
type Journal struct {
	Change   string // the id of its record, which may never have been committed
	Worktree string

	state      statedir.Dir
	stagedHere bool // this process staged its files, so they need not be checked again
}

// Pending lists the journals of all the repository's worktrees, and clears away what is left of closed ones. After a
// failure it still returns those that it could list.
func Pending(repo git.Repo) ([]Journal, error) {
	state := statedir.Of(repo)
	entries, err := os.ReadDir(state.Journals())
	if fsx.Missing(err) {
		return nil, nil
	}

	var journals []Journal
	for _, entry := range entries {
		change, worktree, isOpen := statedir.ParseJournal(entry.Name())
		switch {
		case isOpen:
			journals = append(journals, Journal{Change: change, Worktree: worktree, state: state})
		case statedir.IsClosedJournal(entry.Name()):
			_ = os.RemoveAll(filepath.Join(state.Journals(), entry.Name())) // or else the next command does
		}
	}
	return journals, err
}

// Dir is the journal's folder, which is there for as long as the change is under way.
func (j Journal) Dir() string { return j.state.Journal(j.Change, j.Worktree) }

func (j Journal) packName() string { return filepath.Join(j.Dir(), "images.zip") }

// stagedName names the file that waits to be renamed to a path.
func (j Journal) stagedName(path string) string {
	return filepath.Join(j.Dir(), fsx.Sum([]byte(path))[:32])
}

// worktreeMark names a file in git's folder for a linked worktree. Git removes it with the worktree, and so it tells
// that one from a later one of the same name.
func (j Journal) worktreeMark() string {
	return git.Repo{CommonDir: j.state.GitDir(), Worktree: j.Worktree}.Own("belay")
}

// Exists reports whether the journal is still there.
func (j Journal) Exists() bool {
	_, err := os.Lstat(j.Dir())
	return !fsx.Missing(err)
}

// IsOrphan reports whether the journal's worktree has been removed.
func (j Journal) IsOrphan() bool {
	if j.Worktree == git.MainWorktree {
		return false
	}
	_, err := os.Lstat(j.worktreeMark())
	return fsx.Missing(err)
}

// IsClosed reports whether format 1 closed the journal, by moving its pack, and died before it removed the folder.
func (j Journal) IsClosed() bool {
	_, err := os.Lstat(j.state.Format1Pack(j.Change))
	return err == nil
}

// Versions returns what the journal holds, unless this process put it there and so has it. A damaged pack holds none.
func (j Journal) Versions() ([]blob.Blob, error) {
	if j.stagedHere {
		return nil, nil
	}

	pack := PackAt(j.packName())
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

	closed := j.state.ClosedJournal(j.Change)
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

// Discard removes the journal.
func (j Journal) Discard() error { return os.RemoveAll(j.Dir()) }
