//go:build !unix

package fsx

import "os"

// TakeOwner does nothing where files have no numeric owner.
func TakeOwner(_, _ string) {}

// IsOwn is true of every file where files have no numeric owner.
func IsOwn(os.FileInfo) bool { return true }
