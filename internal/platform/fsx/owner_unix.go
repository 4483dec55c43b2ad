//go:build unix

package fsx

import (
	"os"
	"syscall"
)

// TakeOwner gives a file the owner of the one that it is about to replace, as far as this process may. An agent that
// runs as root in a container would otherwise take files away from their user.
func TakeOwner(file, replaced string) {
	info, err := os.Lstat(replaced)
	if err != nil {
		return
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return
	}

	isOurs := int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid()
	if !isOurs {
		_ = os.Lchown(file, int(stat.Uid), int(stat.Gid))
	}
}

// IsOwn reports whether a file belongs to this process's user.
func IsOwn(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
