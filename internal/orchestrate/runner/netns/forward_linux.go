package netns

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync"
)

// forward passes a listener's connections on to a port of this machine's loopback, until ctx ends.
func forward(ctx context.Context, listener net.Listener, port int) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()

	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		connections.Go(func() { relay(ctx, client, port) })
	}
}

// relay carries one connection. Its client learns of any failure by seeing it close.
func relay(ctx context.Context, client net.Conn, port int) {
	defer client.Close()

	var dialer net.Dialer
	server, err := dialer.DialContext(ctx, "tcp", "localhost:"+strconv.Itoa(port))
	if err != nil {
		return
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() {
		_ = client.Close()
		_ = server.Close()
	})()

	var request sync.WaitGroup
	request.Go(func() { pass(server, client) })
	pass(client, server)
	request.Wait()
}

// pass copies one direction and then ends it, while the other may go on.
func pass(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}
