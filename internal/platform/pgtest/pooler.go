//go:build unix

package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// poolerSettings takes the folder of the server's socket, and that of the pooler's files. The server's session is
// wiped after each transaction, so whatever relies on keeping it fails every time.
const poolerSettings = `[databases]
postgres = host=%s user=belay
[pgbouncer]
unix_socket_dir = %s
listen_port = 5432
auth_type = any
pool_mode = transaction
server_reset_query = DISCARD ALL
server_reset_query_always = 1
`

// Pooled starts PgBouncer in transaction mode in front of the server, for one test, and returns its URL.
func (s *Server) Pooled(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	checkLaunch(t, err)

	dir, err := os.MkdirTemp(s.Dir, "pooler-") //nolint:usetesting // the server's user must be able to enter it
	checkLaunch(t, err)
	settings := filepath.Join(dir, "pgbouncer.ini")
	checkLaunch(t, os.WriteFile(settings, fmt.Appendf(nil, poolerSettings, s.Dir, dir), 0o644))

	cmd := exec.Command(program, settings)
	if os.Geteuid() == 0 {
		checkLaunch(t, os.Chown(dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	checkLaunch(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
	})

	pooler := &Server{URL: "postgres://belay@/postgres?host=" + dir}
	checkLaunch(t, pooler.awaitAnswer())
	return pooler.URL
}
