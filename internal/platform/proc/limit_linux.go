package proc

import "golang.org/x/sys/unix"

// HasAddressLimit reports whether memory that this process only reserves counts against a limit, as under `ulimit -v`.
func HasAddressLimit() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}
