// Package journal moves a set of files from one version to another so that a
// crash at any instant can be completed or undone. It keeps three rules:
//
//   - Begin makes every byte of both versions durable before the tree changes.
//   - The journal holds bytes only. Which files change, and whether they do,
//     is in the change's record, and every byte is checked against it.
//   - A journal is closed once its pack is among the kept packs.
//
// Callers hold the worktree's lock.
package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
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

	state string
	fresh bool // this process staged it, so its files need no second look
}

func folder(state string) string { return filepath.Join(state, "journal") }

func (j Journal) dir() string { return filepath.Join(folder(j.state), j.Change+"@"+j.Worktree) }

func (j Journal) pack() string { return filepath.Join(j.dir(), "images.zip") }

// staged names the file that waits to be renamed to a path.
func (j Journal) staged(path string) string {
	return filepath.Join(j.dir(), fsx.Sum([]byte(path))[:32])
}

// Pending lists the journals of all the repository's worktrees.
func Pending(repo git.Repo) ([]Journal, error) {
	entries, err := os.ReadDir(folder(repo.StateDir()))
	if fsx.Missing(err) {
		return nil, nil
	}
	var journals []Journal
	for _, entry := range entries {
		if change, worktree, ok := strings.Cut(entry.Name(), "@"); ok {
			journals = append(journals, Journal{Change: change, Worktree: worktree, state: repo.StateDir()})
		}
	}
	return journals, err
}

// Begin keeps a change's bytes and, if its files are yet to be written, stages
// them. The tree is not touched.
func Begin(repo git.Repo, change string, steps []tree.Step, toWrite bool) (Journal, error) {
	j := Journal{Change: change, Worktree: repo.Worktree, state: repo.StateDir(), fresh: true}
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
	if err := errors.Join(fsx.Mkdir(folder(j.state)), fsx.Mkdir(j.dir()), failpoint.Hit("journal")); err != nil {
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
	return errors.Join(write(0), others.Wait(), fsx.SyncDir(j.dir()), failpoint.Hit("staged"))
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
	_, err := os.Lstat(j.dir())
	return !fsx.Missing(err)
}

// mark names a file in git's folder for a linked worktree. Git removes it with
// the worktree, and so it tells that one from a later one of the same name.
func (j Journal) mark() string {
	return filepath.Join(filepath.Dir(j.state), "worktrees", j.Worktree, "belay")
}

// IsOrphan reports whether the journal's worktree has been removed.
func (j Journal) IsOrphan() bool {
	if j.Worktree == git.MainWorktree {
		return false
	}
	_, err := os.Lstat(j.mark())
	return fsx.Missing(err)
}

// IsClosed reports whether only the journal's empty folder is left to remove.
func (j Journal) IsClosed() bool {
	_, err := os.Lstat(keptPack(j.state, j.Change))
	return err == nil
}

// Close ends the journal of a change that reached the tree, and keeps its pack.
func (j Journal) Close() error {
	kept := keptPack(j.state, j.Change)
	if err := errors.Join(failpoint.Hit("close"), fsx.Mkdir(filepath.Dir(kept))); err != nil {
		return err
	}
	if err := os.Rename(j.pack(), kept); err != nil && !fsx.Missing(err) {
		return err
	}
	if err := errors.Join(fsx.SyncDir(filepath.Dir(kept)), failpoint.Hit("closed")); err != nil {
		return err
	}
	return j.Discard()
}

// Discard removes the journal.
func (j Journal) Discard() error { return os.RemoveAll(j.dir()) }
