package fsx

import "golang.org/x/sys/unix"

func cloneBlocks(from, to string) error { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) }
