package netns

import (
	"context"
	"fmt"
	"math"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// runSlirp connects a namespace until ctx ends. Slirp itself tells the inside, through the socket, when it is ready.
func runSlirp(ctx context.Context, namespace *os.File, socket *net.UnixConn) error {
	// For any user but root, bubblewrap moves on to a second user namespace, which has no say over the network.
	fd, err := unix.IoctlRetInt(int(namespace.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return fmt.Errorf("finding the owner of the network's namespace: %w", err)
	}
	owner := os.NewFile(uintptr(fd), "owner")
	defer owner.Close()

	ready, err := socket.File()
	if err != nil {
		return err
	}
	defer ready.Close()

	slirp := proc.Command{
		Args: []string{
			Slirp, "--configure", "--mtu=65520", "--disable-host-loopback",
			"--ready-fd=3", "--userns-path=/proc/self/fd/4", "--netns-type=path", "/proc/self/fd/5", "tap0",
		},
		Files:   []*os.File{ready, owner, namespace},
		Timeout: math.MaxInt64,
		Keep:    300,
	}
	out, err := slirp.Run(ctx)
	if ctx.Err() != nil {
		return nil // the command has ended first, as it should
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("%s ended with status %d: %s", Slirp, out.Exit, text.Line(string(out.Output)))
}
