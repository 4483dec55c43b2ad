package vm

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const (
	portTimeout = 5 * time.Second
	portPoll    = 10 * time.Millisecond
)

// boot loads the drivers, and opens the port to the host. The devices are not in /dev yet, where the root file system
// could overwrite them.
func boot() (*os.File, error) {
	if err := mount("devtmpfs", "/.dev"); err != nil {
		return nil, err
	}

	modules, _ := filepath.Glob("/" + modulePrefix + "*") // the pattern is sound
	for _, name := range modules {
		if err := loadModule(name); err != nil {
			return nil, err
		}
	}

	port, err := openPort("/.dev/vport*")
	if err != nil {
		return nil, err
	}
	if err := awaitHost(port); err != nil {
		return nil, err
	}
	return port, nil
}

func mount(kind, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, dir, kind, 0, "")
}

// loadModule also removes the file, which takes the guest's memory.
func loadModule(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()

	flags := 0
	if filepath.Ext(name) != ".ko" {
		flags = unix.MODULE_INIT_COMPRESSED_FILE
	}
	if err := unix.FinitModule(int(f.Fd()), "", flags); err != nil {
		return err
	}
	return os.Remove(name)
}

// openPort keeps trying, since the device appears before its driver lets it be opened.
func openPort(pattern string) (*os.File, error) {
	deadline := time.Now().Add(portTimeout)
	for {
		port, err := tryOpenPort(pattern)
		if err == nil || time.Now().After(deadline) {
			return port, err
		}
		time.Sleep(portPoll)
	}
}

func tryOpenPort(pattern string) (*os.File, error) {
	ports, _ := filepath.Glob(pattern) // the pattern is sound
	if len(ports) == 0 {
		return nil, errors.New("this kernel has no driver for virtio-mmio or virtio-console")
	}
	return os.OpenFile(ports[0], os.O_RDWR, 0)
}

// awaitHost returns once the driver has heard that the host is there. Until then a read would seem to meet the end.
func awaitHost(port *os.File) error {
	for {
		state := []unix.PollFd{{Fd: int32(port.Fd()), Events: unix.POLLOUT}}
		_, err := unix.Poll(state, int(portPoll.Milliseconds()))
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		if state[0].Revents == unix.POLLOUT {
			return nil
		}
		time.Sleep(portPoll)
	}
}

// setUpSystemFolders makes what programs expect of any Linux, and an image of a container lacks.
func setUpSystemFolders() error {
	for _, system := range []struct{ kind, dir string }{
		{kind: "devtmpfs", dir: "/dev"},
		{kind: "proc", dir: "/proc"},
		{kind: "sysfs", dir: "/sys"},
		{kind: "devpts", dir: "/dev/pts"},
	} {
		if err := mount(system.kind, system.dir); err != nil {
			return err
		}
	}

	if err := os.Symlink("/proc/self/fd", "/dev/fd"); err != nil {
		return err
	}
	if err := os.MkdirAll("/tmp", 0o777); err != nil {
		return err
	}
	return os.MkdirAll(Home, 0o700)
}
