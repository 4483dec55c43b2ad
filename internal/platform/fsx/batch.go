package fsx

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// maxUnsynced bounds the files that a Batch holds open.
const maxUnsynced = 16

// Batch makes new files durable together. Each sync of a new file also writes its folder and its block of inodes, or
// commits the file system's journal. Files that are all written before the first is synced share that work.
type Batch struct{ unsynced []*os.File }

// Create writes a new file with exactly the given mode. It is durable once Sync has returned.
func (b *Batch) Create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if len(b.unsynced) == maxUnsynced {
		if err := b.Sync(); err != nil {
			return err
		}
	}

	f, err := createNew(path)
	if err != nil {
		return err
	}
	b.unsynced = append(b.unsynced, f)

	if err := fill(f, mode, write); err != nil {
		return err
	}
	startWriting(f)
	return nil
}

// Sync makes the files' contents durable, and closes them.
func (b *Batch) Sync() error {
	var errs []error
	for _, f := range b.unsynced {
		errs = append(errs, f.Sync(), f.Close())
	}
	b.unsynced = nil
	return errors.Join(errs...)
}

// Abandon closes the files that have not been synced. The caller removes them.
func (b *Batch) Abandon() {
	for _, f := range b.unsynced {
		_ = f.Close() // its content does not count
	}
	b.unsynced = nil
}
