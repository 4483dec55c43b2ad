//go:build !unix

package proc

import (
	"os"
	"syscall"
)

// There are no process groups here, so only the program itself is ended.

func ownGroup() *syscall.SysProcAttr { return nil }

func ownSession() *syscall.SysProcAttr { return nil }

func killGroup(leader *os.Process) error { return leader.Kill() }
