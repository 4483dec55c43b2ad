//go:build !linux

package proc

// HasAddressLimit knows of no such limit on this system.
func HasAddressLimit() bool { return false }
