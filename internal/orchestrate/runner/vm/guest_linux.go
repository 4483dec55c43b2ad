package vm

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// Guest is the first process of a machine. It runs the host's command, and then waits to be switched off.
func Guest() error {
	port, err := boot()
	if err != nil {
		return err
	}
	w := newWire(port)
	var c command
	if err := errors.Join(w.send(hello, nil), w.receiveAll(order, nil, func(r io.Reader) error { return json.NewDecoder(r).Decode(&c) })); err != nil {
		return err
	}
	var (
		ended  ending
		before listing
	)
	if err = c.furnish(w); err == nil {
		before, err = list(c.Dir)
	}
	go func() { // also after a failure, so that the host can finish sending
		for s, data, err := w.receive(); err == nil; s, data, err = w.receive() {
			w.deliver(s, data)
		}
	}()
	if err == nil {
		ended.Exit, err = c.run(w)
	}
	if err != nil {
		ended.Fault = err.Error()
	}
	err = errors.Join(
		w.sendAll(outcome, func(out io.Writer) error { return json.NewEncoder(out).Encode(ended) }),
		w.sendAll(worktree, func(out io.Writer) error { return pack(out, c.Dir, before) }),
	)
	if err == nil || ended.Fault != "" {
		time.Sleep(time.Minute)
	}
	return err
}

func mount(kind, dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o755), unix.Mount(kind, dir, kind, 0, ""))
}

// boot loads the drivers, and opens the port to the host. The devices are not in /dev yet, where the root file system could overwrite them.
func boot() (*os.File, error) {
	err := mount("devtmpfs", "/.dev")
	modules, _ := filepath.Glob("/" + modulePrefix + "*") // the pattern is sound
	for _, name := range modules {
		flags := 0
		if filepath.Ext(name) != ".ko" {
			flags = unix.MODULE_INIT_COMPRESSED_FILE
		}
		fd, openErr := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		err = errors.Join(err, openErr, unix.FinitModule(fd, "", flags), os.Remove(name))
	}
	if err != nil {
		return nil, err
	}
	port, err := openPort("/.dev/vport*")
	if err != nil {
		return nil, err
	}
	return port, awaitHost(port)
}

// openPort keeps trying, since the device appears before its driver lets it be opened.
func openPort(pattern string) (port *os.File, err error) {
	err = errors.New("this kernel has no driver for virtio-mmio or virtio-console")
	for deadline := time.Now().Add(5 * time.Second); err != nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if ports, _ := filepath.Glob(pattern); len(ports) > 0 {
			port, err = os.OpenFile(ports[0], os.O_RDWR, 0)
		}
	}
	return port, err
}

// awaitHost returns once the driver has heard that the host is there. Until then a read would seem to meet the end.
func awaitHost(port *os.File) error {
	for {
		state := []unix.PollFd{{Fd: int32(port.Fd()), Events: unix.POLLOUT}}
		if _, err := unix.Poll(state, 10); err != nil && !errors.Is(err, unix.EINTR) || state[0].Revents == unix.POLLOUT {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c command) furnish(w *wire) error {
	link := func(name string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.RemoveAll(name), os.Link("/.belay", name))
	}
	err := cmp.Or(os.Rename("/init", "/.belay"), w.receiveAll(root, nil, func(r io.Reader) error { return unpack(r, "/") }))
	if err != nil {
		return fmt.Errorf("the VM's root file system: %w", err)
	}
	err = errors.Join(
		mount("devtmpfs", "/dev"), mount("proc", "/proc"), mount("sysfs", "/sys"), mount("devpts", "/dev/pts"), os.Symlink("/proc/self/fd", "/dev/fd"),
		os.MkdirAll("/tmp", 0o777), os.MkdirAll("/root", 0o700), os.MkdirAll(c.Dir, 0o755), link("/usr/local/bin/belay"), link(c.Self),
		w.receiveAll(worktree, nil, func(r io.Reader) error { return unpack(r, c.Dir) }), raise("lo", nil),
	)
	if err == nil && c.Network {
		err = connect()
	}
	return err
}

// raise brings an interface up, with an address if it is given one.
func raise(name string, address []byte) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	request, nameErr := unix.NewIfreq(name)
	if err := cmp.Or(err, nameErr); err != nil {
		return err
	}
	defer unix.Close(socket)
	if address != nil {
		err = cmp.Or(request.SetInet4Addr(address), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request))
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return cmp.Or(err, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// connect takes the addresses that QEMU's own network always has.
func connect() error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	route := struct {
		unix.NlMsghdr
		unix.RtMsg
		Attribute unix.RtAttr
		Gateway   [4]byte
	}{
		unix.NlMsghdr{Len: unix.SizeofNlMsghdr + unix.SizeofRtMsg + 8, Type: unix.RTM_NEWROUTE, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE},
		unix.RtMsg{Family: unix.AF_INET, Table: unix.RT_TABLE_MAIN, Protocol: unix.RTPROT_BOOT, Type: unix.RTN_UNICAST},
		unix.RtAttr{Len: 8, Type: unix.RTA_GATEWAY}, [4]byte{10, 0, 2, 2},
	}
	request, _ := binary.Append(nil, binary.NativeEndian, route) // its size is fixed
	return errors.Join(
		raise("eth0", []byte{10, 0, 2, 15}), unix.Sendto(socket, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}),
		os.MkdirAll("/etc", 0o755), os.RemoveAll("/etc/resolv.conf"), os.WriteFile("/etc/resolv.conf", []byte("nameserver 10.0.2.3\n"), 0o644),
	)
}

func (c command) run(w *wire) (exit int, err error) {
	if c.Socket != "" {
		if err := w.serve(c.Socket); err != nil {
			return 0, err
		}
	}
	for _, entry := range c.Env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok { // the command is looked for on it
			err = os.Setenv("PATH", path)
		}
	}
	out, runErr := proc.Command{Args: c.Args, Dir: c.Dir, Env: c.Env, Input: c.Input, Timeout: 1<<63 - 1, Stdout: sender{w, stdout}, Stderr: sender{w, stderr}}.Run(context.Background())
	_ = unix.Kill(-1, unix.SIGKILL) // usually nobody else is left to write
	return out.Exit, cmp.Or(err, runErr)
}

// serve stands in for the host's socket.
func (w *wire) serve(socket string) error {
	if err := os.MkdirAll(filepath.Dir(socket), 0o755); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err == nil {
		go func() {
			for s := connections; ; s++ {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				w.carry(s, conn)
			}
		}()
	}
	return err
}
