//go:build !unix

package fsx

// TakeOwner does nothing where files have no numeric owner.
func TakeOwner(_, _ string) {}
