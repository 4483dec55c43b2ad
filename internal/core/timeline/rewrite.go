package timeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Rewrite takes files to other versions, as a step that reverts some others, and returns that step's id.
//
// It does not go through the gate, which takes no symlink, no submodule's file and no unusual name, and whose record
// would carry a local file's hash off the machine. Every file is staged before the first is renamed. A crash
// between two renames leaves each file whole, and the same command then does the rest.
func (t Timeline) Rewrite(ctx context.Context, by Agent, via string, reverts []Seq, edits []tree.Step) (string, error) {
	call := Call{ID: rand.Text(), Agent: by, Kind: Reverting, Via: via, Reverts: reverts}
	for _, e := range edits {
		call.Writes = append(call.Writes, Write{Path: e.Path, Was: e.Before.SHA256, Expected: e.After.SHA256})
	}
	call.Anchor = statedir.Of(t.repo).Timeline().Staging(call.ID)
	if err := os.MkdirAll(call.Anchor, 0o700); err != nil {
		return "", err
	}
	defer os.RemoveAll(call.Anchor)

	for i, e := range edits {
		if err := Create(filepath.Join(call.Anchor, fmt.Sprint(i)), e.After); err != nil {
			return "", err
		}
	}
	if err := t.BeginWrite(ctx, call); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	replaceErr := t.replace(call.Anchor, edits)
	if err := errors.Join(replaceErr, t.EndWrite(ctx, call.ID, replaceErr == nil)); err != nil {
		return "", err
	}
	last, err := t.Touches(ctx, edits[0].Path, 1)
	if len(last) == 0 || last[0].Call != call.ID {
		return "", err
	}
	return last[0].Step.ID(), nil
}

// Create makes a new, durable file or symlink, unless the version is none.
func Create(name string, file tree.File) error {
	if !file.Exists() {
		return nil
	}
	if file.Mode == git.Symlink {
		return os.Symlink(string(file.Data), name)
	}
	perm, err := tree.Perm(file.Image)
	if err != nil {
		return err
	}
	return fsx.Create(name, perm, fsx.Bytes(file.Data))
}

func (t Timeline) replace(staging string, edits []tree.Step) error {
	if err := t.checkUnchanged(edits); err != nil {
		return err
	}

	folders := map[string]bool{}
	for _, e := range edits { // a deletion may free the name that another file needs
		if e.After.Exists() {
			continue
		}
		if err := os.Remove(t.repo.Path(e.Path)); err != nil {
			return err
		}
		dir := path.Dir(e.Path)
		for dir != "." && syscall.Rmdir(t.repo.Path(dir)) == nil {
			dir = path.Dir(dir)
		}
		folders[dir] = true
	}

	for i, e := range edits {
		if !e.After.Exists() {
			continue
		}
		if err := failpoint.Hit("restore:" + e.Path); err != nil {
			return err
		}
		if err := put(filepath.Join(staging, fmt.Sprint(i)), t.repo.Path(e.Path), e.After); err != nil {
			return err
		}
		folders[path.Dir(e.Path)] = true
	}

	for dir := range folders {
		if err := fsx.SyncDir(t.repo.Path(dir)); err != nil && !fsx.Missing(err) {
			return err
		}
	}
	return nil
}

func (t Timeline) checkUnchanged(edits []tree.Step) error {
	var changed fault.Issues
	disk := tree.At(t.repo.Root)
	for _, e := range edits {
		now, err := disk.Observe(e.Path)
		if err != nil {
			return err
		}
		if now.SHA256 != e.Before.SHA256 {
			changed.Add(e.Path, "was changed just now")
		}
	}
	if len(changed) > 0 {
		return changed.As(fault.Stale).WithHint("Nothing was written. Run the command again.")
	}
	return nil
}

func put(staged, target string, file tree.File) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}

	_ = syscall.Rmdir(target) // an empty folder may have taken the name
	if file.Mode != git.Symlink {
		fsx.TakeOwner(staged, target)
	}

	err := os.Rename(staged, target)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}

	// The worktree is on another file system than .git.
	beside := filepath.Join(filepath.Dir(target), ".belay-"+rand.Text())
	if err := Create(beside, file); err != nil {
		return err
	}
	if err := os.Rename(beside, target); err != nil {
		return errors.Join(err, os.Remove(beside))
	}
	return nil
}

// Obstacles says which of some edits cannot be made under a root, because a folder is in a file's place or the reverse.
func Obstacles(root string, edits []tree.Step) (found fault.Issues) {
	disk := tree.At(root)
	deleted := map[string]bool{}
	for _, e := range edits {
		deleted[disk.Name(e.Path)] = !e.After.Exists()
	}

	for _, e := range slices.DeleteFunc(slices.Clone(edits), func(e tree.Step) bool { return !e.After.Exists() }) {
		for dir := path.Dir(e.Path); dir != "."; dir = path.Dir(dir) {
			if info, err := os.Lstat(disk.Name(dir)); err == nil && !info.IsDir() && !deleted[disk.Name(dir)] {
				found.Add(e.Path, "lies under %s, which is now a file or a symlink", dir)
			}
		}
		if e.Before.Exists() {
			continue
		}
		if holdsOtherFiles(disk.Name(e.Path), deleted) {
			found.Add(e.Path, "is now a folder with other files")
		}
	}
	return found
}

// holdsOtherFiles reports whether there is a file at or under a name that is not about to be deleted.
func holdsOtherFiles(name string, deleted map[string]bool) (holds bool) {
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error { // usually nothing is there
		if err != nil || entry.IsDir() || deleted[name] {
			return nil
		}
		holds = true
		return filepath.SkipAll
	})
	return holds
}
