//go:build !linux

package fsx

import (
	"io/fs"
	"time"
)

// Now returns the time by the clock that stamps files.
func Now() time.Time { return time.Now() }

// changed returns when a file was last written.
func changed(info fs.FileInfo) time.Time { return info.ModTime() }
