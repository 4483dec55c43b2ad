package vm

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// QEMU is the program that runs a machine.
const QEMU = "qemu-system-x86_64"

const guestWord = "belay-guest"

// IsGuest reports whether this program was started as the first process of a machine.
func IsGuest() bool { return os.Getpid() == 1 && os.Args[len(os.Args)-1] == guestWord }

// ErrSilent says that the guest never came up, so that nothing has run.
var ErrSilent = errors.New("the VM did not start")

// Machine is a microVM for one command.
type Machine struct {
	Kernel, Root    string
	Memory          int // MiB
	Network, KVM    bool
	Self            string // a static build of Belay
	Scratch, Socket string
}

// Run runs a command whose Dir is a worktree. Unless it is stopped, what it has changed there comes back.
func (m Machine) Run(ctx context.Context, c proc.Command) (proc.Outcome, error) {
	port, initrd := filepath.Join(m.Scratch, "port"), filepath.Join(m.Scratch, "initrd")
	listener, err := net.Listen("unix", port)
	if err != nil {
		return proc.Outcome{}, err
	}
	defer listener.Close()
	if err := m.writeInitrd(initrd); err != nil {
		return proc.Outcome{}, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		ended   ending
		talkErr = ErrSilent
		talked  = make(chan struct{})
	)
	silence := time.AfterFunc(map[bool]time.Duration{true: 10 * time.Second, false: 2 * time.Minute}[m.KVM], func() { stop(ErrSilent) })
	defer silence.Stop()
	go func() {
		defer close(talked)
		defer stop(nil)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			if w := newWire(conn); w.receiveAll(hello, nil, func(io.Reader) error { return nil }) == nil && silence.Stop() {
				ended, talkErr = m.talk(w, c)
			}
		}
	}()
	qemu, err := proc.Command{Args: m.arguments(port, initrd), Env: append(os.Environ(), "TMPDIR="+m.Scratch), Timeout: c.Timeout, Keep: 400, Started: c.Started}.Run(running)
	_ = listener.Close() // QEMU may never have called
	<-talked
	switch {
	case ctx.Err() != nil:
		return proc.Outcome{Exit: -1}, ctx.Err()
	case talkErr == nil && ended.Fault != "":
		return proc.Outcome{}, errors.New(ended.Fault)
	case talkErr == nil:
		return proc.Outcome{Exit: ended.Exit}, nil
	case qemu.TimedOut && err == nil:
		return proc.Outcome{Exit: -1, TimedOut: true}, nil
	case err != nil && running.Err() == nil:
		return proc.Outcome{}, err
	}
	return proc.Outcome{}, fmt.Errorf("%w; its last words were: %s", talkErr, cmp.Or(text.Line(string(qemu.Output)), "none"))
}

func (m Machine) arguments(port, initrd string) []string {
	kernel := "console=ttyS0 quiet loglevel=1 panic=-1 reboot=t pci=off"
	if !m.KVM { // on a busy host, an emulated kernel cannot time its own clock, and hangs
		kernel += fmt.Sprintf(" no_timer_check tsc_early_khz=%d", clockRate())
	}
	args := append(strings.Fields(QEMU+" -machine microvm,rtc=on -nodefaults -no-user-config -nographic -no-reboot -serial stdio -device virtio-serial-device -device virtserialport,chardev=port"),
		"-chardev", "socket,id=port,path="+strings.ReplaceAll(port, ",", ",,"), "-m", fmt.Sprint(m.Memory), "-kernel", m.Kernel, "-initrd", initrd,
		"-append", kernel+" -- "+guestWord)
	if m.KVM {
		args = append(args, "-accel", "kvm", "-cpu", "host", "-smp", "2")
	} else {
		args = append(args, "-accel", "tcg", "-cpu", "max")
	}
	if m.Network {
		args = append(args, "-netdev", "user,id=net", "-device", "virtio-net-device,netdev=net")
	}
	return args
}

// clockRate returns the host's, in kHz, or a likely one.
func clockRate() int {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, rest, _ := strings.Cut(string(info), "bogomips")
	twice := 5000.0
	_, _ = fmt.Sscanf(strings.TrimLeft(rest, "\t :"), "%f", &twice)
	return int(twice * 500)
}

func (m Machine) talk(w *wire, c proc.Command) (ended ending, err error) {
	err = errors.Join(
		w.sendAll(order, func(out io.Writer) error {
			return json.NewEncoder(out).Encode(command{c.Args, c.Env, c.Dir, m.Self, m.Socket, c.Input, m.Network})
		}),
		w.sendAll(root, m.copyRoot),
		w.sendAll(worktree, func(out io.Writer) error { return pack(out, c.Dir, nil) }),
	)
	if err != nil {
		return ended, err
	}
	meanwhile := func(s stream, data []byte) {
		switch {
		case s == stdout:
			_, _ = c.Stdout.Write(data) // a log must not stop the work
		case s == stderr:
			_, _ = c.Stderr.Write(data)
		case s >= connections && !w.deliver(s, data):
			if conn, err := net.Dial("unix", m.Socket); err == nil {
				w.carry(s, conn)
				w.deliver(s, data)
			}
		}
	}
	err = w.receiveAll(outcome, meanwhile, func(r io.Reader) error { return json.NewDecoder(io.LimitReader(r, maxFrame)).Decode(&ended) })
	if err != nil || ended.Fault != "" {
		return ended, err
	}
	return ended, w.receiveAll(worktree, meanwhile, func(r io.Reader) error { return unpack(r, c.Dir) })
}

// copyRoot unzips here, since the guest's processor may be emulated.
func (m Machine) copyRoot(out io.Writer) error {
	f, err := os.Open(m.Root)
	if err != nil {
		return err
	}
	defer f.Close()
	buffered := bufio.NewReader(f)
	var r io.Reader = buffered
	if head, _ := buffered.Peek(2); bytes.Equal(head, []byte("\x1f\x8b")) { // a short file fails as a tar file
		if r, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	_, err = io.Copy(out, r)
	return err
}

// modules returns the files of the drivers that the kernel has not built in, each after those that it needs.
func (m Machine) modules() (files []string) {
	_, version, _ := strings.Cut(filepath.Base(m.Kernel), "-")
	dir := filepath.Join("/lib/modules", version)
	needs, _ := os.ReadFile(filepath.Join(dir, "modules.dep")) // a kernel that is made for microVMs has none
	for _, wanted := range []string{"virtio_mmio", "virtio_console", "virtio_net"} {
		for line := range strings.Lines(string(needs)) {
			names := strings.Fields(strings.Replace(line, ":", "", 1))
			if len(names) == 0 || !strings.HasPrefix(path.Base(names[0]), wanted+".ko") {
				continue
			}
			for _, name := range slices.Backward(names) {
				if name = filepath.Join(dir, name); !slices.Contains(files, name) {
					files = append(files, name)
				}
			}
		}
	}
	return files
}

const modulePrefix = "module-"

// writeInitrd writes the guest's first files, in the kernel's own format "newc".
func (m Machine) writeInitrd(name string) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	add := func(name string, data []byte) {
		header := fmt.Sprintf("070701%08x%08x%016x%08x%08x%08x%032x%08x%08x%s\x00", 0, 0o100755, 0, 1, 0, len(data), 0, len(name)+1, 0, name)
		for _, part := range [][]byte{[]byte(header), data} {
			_, _ = out.Write(part) // Flush reports a failure
			_, _ = out.Write(make([]byte, -len(part)&3))
		}
	}
	for i, source := range append([]string{m.Self}, m.modules()...) {
		data, readErr := os.ReadFile(source)
		if err = cmp.Or(err, readErr); i == 0 {
			add("init", data)
		} else {
			add(fmt.Sprintf("%s%02d-%s", modulePrefix, i, filepath.Base(source)), data)
		}
	}
	add("TRAILER!!!", nil)
	return errors.Join(err, out.Flush(), f.Close())
}
