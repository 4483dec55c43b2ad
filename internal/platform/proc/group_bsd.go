//go:build unix && !linux

package proc

import "syscall"

// ownGroup gives a program a process group of its own.
func ownGroup() *syscall.SysProcAttr { return ownSession() }
