//go:build !unix

package fsx

import "io/fs"

// Inode is 0 where files have none, so a copy passes for its original.
func Inode(fs.FileInfo) uint64 { return 0 }
