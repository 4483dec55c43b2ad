package vm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// belayInGuest is where Belay keeps itself, out of the way of the root file system's own /init.
const belayInGuest = "/.belay"

// Guest is the first process of a machine. It runs the host's command, and then waits to be switched off. When it
// returns, the machine stops, and the host learns the error from its console.
func Guest() error {
	port, err := boot()
	if err != nil {
		return err
	}

	w := newWire(port)
	if err := w.endStream(helloStream); err != nil {
		return err
	}
	var c command
	err = w.receiveStream(commandStream, dropFrame, func(r io.Reader) error { return json.NewDecoder(r).Decode(&c) })
	if err != nil {
		return err
	}

	if err := c.carryOut(w); err != nil {
		return err
	}
	time.Sleep(time.Minute)
	return nil
}

// carryOut runs the command, and tells the host how it ended and what it has changed.
func (c command) carryOut(w *wire) error {
	before, err := c.prepare(w)
	go w.deliverAll() // also after a failure, so that the host can finish sending
	if err != nil {
		return w.sendJSON(resultStream, result{Fault: err.Error()})
	}

	finishLogs := w.followLogs(Home, c.Followed)
	exit, err := c.run(w)
	finishLogs()
	if err != nil {
		return w.sendJSON(resultStream, result{Fault: err.Error()})
	}

	if err := w.sendJSON(resultStream, result{Exit: exit}); err != nil {
		return err
	}
	return w.sendStream(worktreeStream, func(out io.Writer) error { return pack(out, c.Dir, before) })
}

// prepare sets up the files and the network, and returns what the worktree holds before the command.
func (c command) prepare(w *wire) (listing, error) {
	if err := receiveRoot(w); err != nil {
		return nil, fmt.Errorf("the VM's root file system: %w", err)
	}
	if err := setUpSystemFolders(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return nil, err
	}
	for _, name := range []string{"/usr/local/bin/belay", c.Self} {
		if err := linkBelay(name); err != nil {
			return nil, err
		}
	}

	if err := w.receiveFiles(worktreeStream, dropFrame, c.Dir); err != nil {
		return nil, err
	}
	if err := setUpNetwork(c.Network); err != nil {
		return nil, err
	}
	return list(c.Dir)
}

func receiveRoot(w *wire) error {
	if err := os.Rename("/init", belayInGuest); err != nil {
		return err
	}
	return w.receiveFiles(rootStream, dropFrame, "/")
}

func linkBelay(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	return os.Link(belayInGuest, name)
}

// run returns the command's exit status, once nothing of it is left.
func (c command) run(w *wire) (int, error) {
	if c.Socket != "" {
		if err := w.forwardSocket(c.Socket); err != nil {
			return 0, err
		}
	}
	if err := adoptPath(c.Env); err != nil {
		return 0, err
	}

	cmd := proc.Command{
		Args:    c.Args,
		Dir:     c.Dir,
		Env:     c.Env,
		Input:   c.Input,
		Timeout: math.MaxInt64, // the host keeps the time
		Stdout:  w.sender(stdoutStream),
		Stderr:  w.sender(stderrStream),
	}
	out, err := cmd.Run(context.Background())

	const everyOtherProcess = -1
	_ = unix.Kill(everyOtherProcess, unix.SIGKILL) // usually nobody else is left to write
	return out.Exit, err
}

// adoptPath makes the command's PATH this process's own, since the program is looked for on that.
func adoptPath(env []string) error {
	for _, entry := range env {
		path, isPath := strings.CutPrefix(entry, "PATH=")
		if !isPath {
			continue
		}
		if err := os.Setenv("PATH", path); err != nil {
			return err
		}
	}
	return nil
}

// forwardSocket listens in place of the host's socket, and gives each connection a stream.
func (w *wire) forwardSocket(socket string) error {
	if err := os.MkdirAll(filepath.Dir(socket), 0o755); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}

	go func() {
		for s := firstConnection; ; s++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			w.forward(s, conn)
		}
	}()
	return nil
}

// deliverAll passes the host's frames to their connections, until the host hangs up.
func (w *wire) deliverAll() {
	for {
		s, data, err := w.receiveFrame()
		if err != nil {
			return
		}
		w.deliver(s, data)
	}
}
