package fsx

import (
	"io/fs"
	"syscall"
	"time"
)

// Changed returns when a file was last written, renamed or given a mode.
func Changed(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctim.Unix())
	}
	return info.ModTime()
}
