package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func (d sqlite) explain(err error) error {
	code, isFromSQLite := errors.AsType[sqlite3.ErrorCode](err)
	if !isFromSQLite {
		return err
	}

	// SQLite does not always pass on why a write failed, so one of our own finds out.
	if code == sqlite3.IOERR || code == sqlite3.CANTOPEN {
		if failed := tryWrite(filepath.Dir(d.path)); failed != nil {
			err = errors.Unwrap(failed) // without the name of the trial file
		}
	}

	cause := fmt.Errorf("the store at %s: %w", d.path, err)
	switch {
	case code == sqlite3.BUSY, code == sqlite3.LOCKED:
		return lockTimedOut()
	case code == sqlite3.FULL, errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.NoSpace(cause)
	case code == sqlite3.READONLY,
		code == sqlite3.PERM,
		errors.Is(err, syscall.EROFS),
		errors.Is(err, fs.ErrPermission):
		return fault.NoAccess(cause)
	case code == sqlite3.CORRUPT, code == sqlite3.NOTADB:
		return fault.New(fault.Damaged, "%v", cause).WithHint(RecoverHint)
	case code == sqlite3.INTERRUPT:
		return context.Canceled
	default:
		return fault.New(fault.IO, "%v", cause).
			WithHint("Check the disk's free space and the folder's permissions, then run `belay doctor`.")
	}
}

// tryWrite writes a small file in dir, and removes it.
func tryWrite(dir string) error {
	f, err := os.CreateTemp(dir, "probe-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()

	_, err = f.Write(make([]byte, 64<<10))
	return err
}
