package journal

import (
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Syncs wait on the disk, and a file system commits those that overlap together, so several goroutines stage the files.
// For a few files the threads cost more than they save.
const (
	maxWriters     = 8
	filesPerWriter = 32
)

// Begin keeps a change's bytes and, if its files are yet to be written, stages them. The tree is not touched.
func Begin(repo git.Repo, change string, steps []tree.Step, toWrite bool) (Journal, error) {
	j := Journal{Change: change, Worktree: repo.Worktree, state: statedir.Of(repo), stagedHere: true}

	if j.IsOrphan() { // the worktree is there, so this is its first change
		if err := fsx.Save(j.worktreeMark(), nil); err != nil {
			return Journal{}, err
		}
	}

	if err := j.write(steps, toWrite); err != nil {
		_ = j.Discard() // or else the next command does
		return Journal{}, err
	}
	return j, nil
}

// write makes the journal's folder, and everything in it, durable. It syncs last, so that the syncs share their work.
func (j Journal) write(steps []tree.Step, toWrite bool) error {
	if err := fsx.Mkdir(j.state.Journals()); err != nil {
		return err
	}
	if err := os.Mkdir(j.Dir(), 0o777); err != nil {
		return err
	}
	if err := failpoint.Hit("journal"); err != nil {
		return err
	}

	var pack fsx.Batch
	defer pack.Abandon()
	if err := pack.Create(j.packName(), packMode, packOf(steps)); err != nil {
		return err
	}
	if toWrite {
		if err := j.stageAll(steps); err != nil {
			return err
		}
	}

	if err := pack.Sync(); err != nil {
		return err
	}
	if err := fsx.SyncDir(j.Dir()); err != nil {
		return err
	}
	if err := fsx.SyncDir(j.state.Journals()); err != nil {
		return err
	}
	return failpoint.Hit("staged")
}

// stageAll writes the new version of each file into the journal. The calling goroutine is the first of the writers.
func (j Journal) stageAll(steps []tree.Step) error {
	writers := min(maxWriters, 1+len(steps)/filesPerWriter)
	stageShare := func(writer int) error {
		var staged fsx.Batch
		defer staged.Abandon()
		for i := writer; i < len(steps); i += writers {
			if err := j.stage(&staged, steps[i]); err != nil {
				return err
			}
		}
		return staged.Sync()
	}

	var others errgroup.Group
	for writer := 1; writer < writers; writer++ {
		others.Go(func() error { return stageShare(writer) })
	}

	if err := stageShare(0); err != nil {
		_ = others.Wait() // none may still be writing when the journal is discarded
		return err
	}
	return others.Wait()
}

func (j Journal) stage(staged *fsx.Batch, s tree.Step) error {
	if !s.After.Exists() {
		return nil
	}
	if err := failpoint.Hit("stage:" + s.Path); err != nil {
		return err
	}

	perm, err := tree.Perm(s.After.Image)
	if err != nil {
		return err
	}
	return staged.Create(j.stagedName(s.Path), perm, fsx.Bytes(s.After.Data))
}

// create writes a version to a new file, and syncs it.
func create(name string, file tree.File) error {
	perm, err := tree.Perm(file.Image)
	if err != nil {
		return err
	}
	return fsx.Create(name, perm, fsx.Bytes(file.Data))
}
