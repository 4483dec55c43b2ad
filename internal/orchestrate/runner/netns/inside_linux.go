package netns

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// socketFD is the socket that leads out, as the first of a command's extra files.
const socketFD = 3

// Inside hands out the namespace that it runs in, and a listener for each port. It returns once the network is up.
func Inside() error {
	namespace, err := os.Open("/proc/self/ns/net")
	if err != nil {
		return err
	}
	defer namespace.Close()

	fds := []int{int(namespace.Fd())}
	for _, port := range os.Args[2:] {
		file, err := listen(port)
		if err != nil {
			return err
		}
		defer file.Close()
		fds = append(fds, int(file.Fd()))
	}

	if err := unix.Sendmsg(socketFD, []byte{0}, unix.UnixRights(fds...), nil, 0); err != nil {
		return fmt.Errorf("handing the network out: %w", err)
	}
	if _, err := os.NewFile(socketFD, "socket").Read(make([]byte, 1)); err != nil {
		return fmt.Errorf("waiting for the network: %w", err)
	}
	return nil
}

// listen takes all addresses, to cover both loopbacks. Nothing outside the namespace can reach them.
func listen(port string) (*os.File, error) {
	address, err := net.ResolveTCPAddr("tcp", ":"+port)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()

	return listener.File()
}
