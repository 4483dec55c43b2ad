package netns

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Run runs a command in the network. If that cannot be set up, the command does not start.
func (n Network) Run(ctx context.Context, c proc.Command) (proc.Outcome, error) {
	args, err := n.commandLine(c.Args)
	if err != nil {
		return proc.Outcome{}, err
	}
	outer, inner, err := socketPair()
	if err != nil {
		return proc.Outcome{}, err
	}
	c.Args = args
	c.Files = []*os.File{inner}

	running, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() {
		defer outer.Close() // which tells the inside of a failure
		served <- n.serve(running, outer)
	}()

	out, err := c.Run(ctx)
	_ = inner.Close() // this ends the wait for a namespace that was never made
	stop()
	serveErr := <-served

	if err != nil {
		return out, err
	}
	return out, serveErr
}

func (n Network) commandLine(command []string) ([]string, error) {
	resolver, err := n.resolverOptions()
	if err != nil {
		return nil, err
	}

	handOut := `"$0" ` + insideArgument
	for _, port := range n.Ports {
		handOut += " " + strconv.Itoa(port)
	}
	script := handOut + ` || exit 125; exec "$@" 3<&-` // no test fails with that status
	return slices.Concat(n.Bwrap, resolver, []string{"--", "/bin/sh", "-c", script, n.Self}, command), nil
}

// resolverOptions name slirp's name server in the place of this machine's, which is often on loopback.
func (n Network) resolverOptions() ([]string, error) {
	const settings = "/etc/resolv.conf"
	data, err := os.ReadFile(settings)
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	lines := []string{"nameserver 10.0.2.3\n"}
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "nameserver") {
			lines = append(lines, line)
		}
	}

	own := filepath.Join(n.Scratch, "resolv.conf")
	if err := fsx.Save(own, []byte(strings.Join(lines, ""))); err != nil {
		return nil, err
	}
	return []string{"--ro-bind", own, fsx.Resolve(settings)}, nil
}

func socketPair() (outer *net.UnixConn, inner *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	inner = os.NewFile(uintptr(fds[0]), "inner")
	file := os.NewFile(uintptr(fds[1]), "outer")
	defer file.Close()

	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, inner.Close())
	}
	return conn.(*net.UnixConn), inner, nil
}

// serve connects the namespace that comes through the socket, until ctx ends.
func (n Network) serve(ctx context.Context, socket *net.UnixConn) error {
	files, err := receiveFiles(socket, 1+len(n.Ports))
	if errors.Is(err, io.EOF) {
		return nil // bubblewrap has failed, and its own outcome says why
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		defer file.Close()
	}

	var forwarders sync.WaitGroup
	defer forwarders.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	for i, file := range files[1:] {
		listener, err := net.FileListener(file)
		if err != nil {
			return err
		}
		forwarders.Go(func() { forward(ctx, listener, n.Ports[i]) })
	}
	return runSlirp(ctx, files[0], socket)
}

// receiveFiles reads one message, with a number of open files.
func receiveFiles(socket *net.UnixConn, count int) ([]*os.File, error) {
	const fdSize = 4
	control := make([]byte, unix.CmsgSpace(count*fdSize))
	_, size, _, _, err := socket.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}

	header, data, _, err := unix.ParseOneSocketControlMessage(control[:size])
	if err != nil {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return nil, err
	}

	var files []*os.File
	for _, fd := range fds {
		files = append(files, os.NewFile(uintptr(fd), "handed out"))
	}
	if len(files) != count {
		return nil, fmt.Errorf("the namespace handed out %d files, not %d", len(files), count)
	}
	return files, nil
}
