package vm

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// guestArgument is what the kernel passes to its first process.
const guestArgument = "belay-guest"

// IsGuest reports whether this program was started as the first process of a machine.
func IsGuest() bool { return os.Getpid() == 1 && os.Args[len(os.Args)-1] == guestArgument }

// ErrNotStarted says that the guest never came up, so that nothing has run.
var ErrNotStarted = errors.New("the VM did not start")

// Machine is a microVM for one command.
type Machine struct {
	Kernel, Root    string
	Memory          int // MiB
	Network, KVM    bool
	Online          proc.Runner // runs QEMU if there is a network
	Self            string      // a static build of Belay
	Scratch, Socket string

	Followed string // a folder in the guest's home, whose logs are copied as they grow
	HomeCopy string // the host's folder for those copies
}

// Run runs a command whose Dir is a worktree. Unless it is stopped, what it has changed there comes back.
func (m Machine) Run(ctx context.Context, c proc.Command) (proc.Outcome, error) {
	port := filepath.Join(m.Scratch, "port")
	listener, err := net.Listen("unix", port)
	if err != nil {
		return proc.Outcome{}, err
	}
	defer listener.Close()

	initrd := filepath.Join(m.Scratch, "initrd")
	if err := m.writeInitrd(initrd); err != nil {
		return proc.Outcome{}, err
	}

	// The guest never switches itself off. QEMU is stopped when the guest is done, or has not come up in time.
	running, stopQEMU := context.WithCancel(ctx)
	defer stopQEMU()
	bootTimer := time.AfterFunc(m.bootTime(), stopQEMU)
	defer bootTimer.Stop()

	var guest result
	var guestErr error
	guestDone := make(chan struct{})
	go func() {
		defer close(guestDone)
		defer stopQEMU()
		guest, guestErr = m.serveGuest(listener, bootTimer, c)
	}()

	qemu, qemuErr := m.launch(running, m.qemu(port, initrd, c))
	_ = listener.Close() // QEMU may never have connected
	<-guestDone

	switch {
	case ctx.Err() != nil:
		return proc.Outcome{Exit: -1}, ctx.Err()
	case guestErr == nil && guest.Fault != "":
		return proc.Outcome{}, errors.New(guest.Fault)
	case guestErr == nil:
		return proc.Outcome{Exit: guest.Exit}, nil
	case qemuErr == nil && qemu.TimedOut:
		return proc.Outcome{Exit: -1, TimedOut: true}, nil
	case qemuErr != nil && !errors.Is(qemuErr, context.Canceled): // QEMU itself could not be started
		return proc.Outcome{}, qemuErr
	}
	lastWords := cmp.Or(text.Line(string(qemu.Output)), "none")
	return proc.Outcome{}, fmt.Errorf("%w; its last words were: %s", guestErr, lastWords)
}

func (m Machine) launch(ctx context.Context, qemu proc.Command) (proc.Outcome, error) {
	if m.Network {
		return m.Online(ctx, qemu)
	}
	return qemu.Run(ctx)
}

// bootTime is how long a guest may take to come up.
func (m Machine) bootTime() time.Duration {
	if m.KVM {
		return 10 * time.Second
	}
	return 2 * time.Minute
}

// serveGuest waits for the guest's greeting, stops the timer, and then has the guest run the command.
func (m Machine) serveGuest(listener net.Listener, bootTimer *time.Timer, c proc.Command) (result, error) {
	conn, err := listener.Accept()
	if err != nil {
		return result{}, ErrNotStarted
	}
	defer conn.Close()

	w := newWire(conn)
	if err := w.receiveStream(helloStream, dropFrame, func(io.Reader) error { return nil }); err != nil {
		return result{}, ErrNotStarted
	}
	if inTime := bootTimer.Stop(); !inTime {
		return result{}, ErrNotStarted
	}

	if err := m.sendJob(w, c); err != nil {
		return result{}, err
	}
	return m.receiveResult(w, c)
}

func (m Machine) sendJob(w *wire, c proc.Command) error {
	err := w.sendJSON(commandStream, command{
		Args:     c.Args,
		Env:      c.Env,
		Dir:      c.Dir,
		Self:     m.Self,
		Socket:   m.Socket,
		Input:    c.Input,
		Network:  m.Network,
		Followed: m.Followed,
	})
	if err != nil {
		return err
	}

	if err := w.sendStream(rootStream, m.copyRoot); err != nil {
		return err
	}
	return w.sendStream(worktreeStream, func(out io.Writer) error { return pack(out, c.Dir, nil) })
}

// receiveResult passes on the command's output and connections until it ends, and then applies its changes.
func (m Machine) receiveResult(w *wire, c proc.Command) (result, error) {
	meanwhile := func(s stream, data []byte) {
		switch {
		case s == stdoutStream:
			_, _ = c.Stdout.Write(data) // a log must not stop the work
		case s == stderrStream:
			_, _ = c.Stderr.Write(data)
		case s == logStream:
			_ = writeLogPiece(m.HomeCopy, data) // then its tokens count at its end
		case s >= firstConnection:
			m.passToSocket(w, s, data)
		}
	}

	var ended result
	err := w.receiveStream(resultStream, meanwhile, func(r io.Reader) error {
		return json.NewDecoder(io.LimitReader(r, maxFrame)).Decode(&ended)
	})
	if err != nil {
		return result{}, err
	}
	if ended.Fault != "" { // it did not run, so nothing has changed
		return ended, nil
	}

	if err := w.receiveFiles(worktreeStream, meanwhile, c.Dir); err != nil {
		return result{}, err
	}
	return ended, nil
}

// passToSocket hands a frame to Belay's socket. The first of its stream opens a connection.
func (m Machine) passToSocket(w *wire, s stream, data []byte) {
	if !w.isForwarding(s) {
		conn, err := net.Dial("unix", m.Socket)
		if err != nil {
			return
		}
		w.forward(s, conn)
	}
	w.deliver(s, data)
}

// copyRoot unzips here, since the guest's processor may be emulated.
func (m Machine) copyRoot(out io.Writer) error {
	f, err := os.Open(m.Root)
	if err != nil {
		return err
	}
	defer f.Close()

	root, err := unzipped(bufio.NewReader(f))
	if err != nil {
		return err
	}
	_, err = io.Copy(out, root)
	return err
}

func unzipped(r *bufio.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"

	start, _ := r.Peek(len(gzipMagic)) // a short file fails as a tar file
	if string(start) != gzipMagic {
		return r, nil
	}
	return gzip.NewReader(r)
}
