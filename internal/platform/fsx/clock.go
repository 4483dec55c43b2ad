package fsx

import (
	"os"
	"path/filepath"
	"time"
)

// ClockLag is the most by which a file's time lags behind the moment of its writing.
const ClockLag = 10 * time.Millisecond

// LastChange returns when a file was last changed. For one that is gone, that is the time of the nearest folder above
// it.
func LastChange(name string) time.Time {
	for ; !isRoot(name); name = filepath.Dir(name) {
		if info, err := os.Lstat(name); err == nil {
			return Changed(info)
		}
	}
	return time.Time{}
}
