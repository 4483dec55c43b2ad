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

const maxServers = 8

// scratch is a job's own folder. A socket's path must be short.
func scratch(id string) string {
	dir := os.TempDir()
	if len(dir) > 60 {
		dir = "/tmp"
	}
	return filepath.Join(dir, "belay-run-"+filepath.Base(id))
}

// serveTools starts a server with exactly the job's tools for each caller of the socket.
func serveTools(ctx context.Context, socket string, j Job) (stop func(), err error) {
	if err := os.Mkdir(filepath.Dir(socket), 0o700); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var servers sync.WaitGroup
	for range maxServers {
		servers.Go(func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				cmd := exec.CommandContext(ctx, runner.Self(), "mcp", "--root", j.Dir, "--only", strings.Join(append([]string{"whoami"}, j.Tools...), ","))
				if file, err := conn.(*net.UnixConn).File(); err == nil {
					cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = j.Dir, append(harness.Apart(), mark(j.ID)), file, file
					_ = cmd.Run() // its caller sees it go
					_ = file.Close()
				}
				_ = conn.Close()
			}
		})
	}
	return func() {
		cancel()
		_ = listener.Close()
		servers.Wait()
	}, nil
}
