package proc

import "syscall"

// ownGroup gives a program a process group of its own. On Linux it also dies if Belay is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
