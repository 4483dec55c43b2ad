//go:build unix

package proc

import (
	"os"
	"syscall"
)

// ownSession parts a program from Belay's terminal and process group.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
