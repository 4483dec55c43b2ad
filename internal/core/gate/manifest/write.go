package manifest

import (
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Write puts a change's manifest into a worktree, and returns its path. It may be repeated.
func Write(repo git.Repo, change *record.Record) (string, error) {
	statement, err := Of(change)
	if err != nil {
		return "", err
	}
	data, err := statement.Encode()
	if err != nil {
		return "", err
	}
	if err := failpoint.Hit("manifest"); err != nil {
		return "", err
	}

	dir := repo.Path(Dir)
	if err := makePlainFolder(filepath.Dir(dir)); err != nil {
		return "", err
	}
	if err := makePlainFolder(dir); err != nil {
		return "", err
	}

	// A crash may leave the file short. The change's journal is then still open, so it is written again.
	name := repo.Path(statement.Path())
	if err := os.RemoveAll(name); err != nil {
		return "", err
	}
	if err := fsx.Create(name, 0o644, fsx.Bytes(data)); err != nil {
		return "", err
	}
	if err := fsx.SyncDir(filepath.Dir(name)); err != nil {
		return "", err
	}
	return statement.Path(), nil
}

// makePlainFolder makes a folder if there is none, and refuses a file or a symlink in its place.
func makePlainFolder(dir string) error {
	if err := fsx.Mkdir(dir); err != nil {
		return err
	}

	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return fault.New(fault.IO, "its manifest cannot be written: %s is not a plain folder", dir)
	}
	return nil
}
