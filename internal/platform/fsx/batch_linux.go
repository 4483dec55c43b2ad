package fsx

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriting sends a file's bytes on their way to the disk, and does not wait for them.
func startWriting(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // the sync does it otherwise
}
