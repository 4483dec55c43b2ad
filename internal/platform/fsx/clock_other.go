//go:build !linux

package fsx

import (
	"io/fs"
	"time"
)

// Now returns the time by the clock that stamps files.
func Now() time.Time { return time.Now() }

// Changed returns when a file was last written.
func Changed(info fs.FileInfo) time.Time { return info.ModTime() }

// Uptime reads a clock that all processes share. It can step back.
func Uptime() time.Duration { return time.Duration(time.Now().UnixNano()) }
