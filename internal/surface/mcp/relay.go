package mcp

import (
	"context"
	"io"
	"net"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Relay passes a client's stdio on to the server behind a socket.
func Relay(ctx context.Context, socket string, in io.Reader, out io.Writer) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return fault.New(fault.Unreachable, "the server of this run cannot be reached: %v", err).
			WithHint("It is there only while the run lasts.")
	}
	defer conn.Close()

	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()

	go func() {
		_, _ = io.Copy(conn, in) // the server ends with its input, however that ends
		_ = conn.CloseWrite()
	}()

	_, err = io.Copy(out, conn)
	if ctx.Err() != nil {
		return nil // harnesses stop their servers with a signal
	}
	return err
}
