//go:build unix

package fsx

import (
	"io/fs"
	"syscall"
)

// Inode returns a number that stays with a file when it is moved, but not when it is copied.
func Inode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
