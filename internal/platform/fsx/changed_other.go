//go:build !linux

package fsx

import (
	"io/fs"
	"time"
)

// Changed returns when a file was last written.
func Changed(info fs.FileInfo) time.Time { return info.ModTime() }
