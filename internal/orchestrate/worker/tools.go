package worker

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
)

// SocketVariable names the socket to which `belay mcp` passes a worker's calls. The store stays outside its runner.
const SocketVariable = "BELAY_MCP_SOCKET"

// maxServers bounds the connections that one job has served at once.
const maxServers = 8

// serveTools starts a server with exactly the job's tools for each caller of the socket.
func serveTools(ctx context.Context, socket string, j Job) (stop func(), err error) {
	if err := os.Mkdir(filepath.Dir(socket), 0o700); err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(ctx)
	var servers sync.WaitGroup
	for range maxServers {
		servers.Go(func() {
			for {
				conn, err := listener.AcceptUnix()
				if err != nil {
					return // the listener is closed
				}
				serveConnection(ctx, conn, j)
			}
		})
	}

	return func() {
		cancel()
		_ = listener.Close()
		servers.Wait()
	}, nil
}

// serveConnection runs `belay mcp` on a connection. Its caller learns of any failure by seeing the connection close.
func serveConnection(ctx context.Context, conn *net.UnixConn, j Job) {
	defer conn.Close()

	file, err := conn.File()
	if err != nil {
		return
	}
	defer file.Close()

	tools := append([]string{"whoami"}, j.Tools...)
	cmd := exec.CommandContext(ctx, runner.Self(), "mcp", "--root", j.Dir, "--only", strings.Join(tools, ","))
	cmd.Dir = j.Dir
	cmd.Env = append(harness.Apart(), processMark(j.ID))
	cmd.Stdin = file
	cmd.Stdout = file
	_ = cmd.Run()
}
