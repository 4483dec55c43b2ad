package proc

import (
	"os"
	"syscall"
)

// Here the program also dies if Belay is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
