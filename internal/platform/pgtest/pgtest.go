//go:build unix

// Package pgtest starts throw-away PostgreSQL servers for tests. They listen on a Unix socket only.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Server is one cluster. The user belay needs no password, and any other does.
type Server struct {
	Dir string // holds its socket, and its files under data
	URL string

	bin      string
	settings []string
	process  *exec.Cmd
}

// ErrMissing says that PostgreSQL is not installed.
var ErrMissing = errors.New("PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql")

// Launch makes a cluster and starts it. The caller removes it.
func Launch(settings ...string) (*Server, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if onPath, err := exec.LookPath("initdb"); err == nil {
		candidates = append(candidates, onPath)
	}
	if len(candidates) == 0 {
		return nil, ErrMissing
	}
	dir, err := os.MkdirTemp("/tmp", "belay-pg-") // a socket's path must be short
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, URL: "postgres://belay@/postgres?host=" + dir, bin: filepath.Dir(candidates[len(candidates)-1]), settings: settings}
	if os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if out, initErr := s.command("initdb", "--no-sync", "--username=belay", "--encoding=UTF8", "--locale=C").CombinedOutput(); initErr != nil {
		err = fmt.Errorf("initdb: %w: %s", initErr, out)
	}
	if err == nil {
		err = errors.Join(os.WriteFile(filepath.Join(dir, "data", "pg_hba.conf"), []byte("local all belay trust\nlocal all all scram-sha-256\n"), 0o600), s.Start())
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

const nobody = 65534 // PostgreSQL refuses to run as root

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), append(args, "-D", filepath.Join(s.Dir, "data"))...)
	cmd.Dir, cmd.Env = s.Dir, []string{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start starts the server, and waits until it answers.
func (s *Server) Start() error {
	s.process = s.command("postgres", "-k", s.Dir, "--listen_addresses=", "--max_connections=200")
	s.process.Args = append(s.process.Args, s.settings...)
	err := s.process.Start()
	for began := time.Now(); err == nil; time.Sleep(20 * time.Millisecond) {
		if err := s.Exec("SELECT 1"); err == nil || time.Since(began) > time.Minute {
			return err
		}
	}
	return err
}

// Exec runs statements as the superuser.
func (s *Server) Exec(statements string) error {
	conn, err := pgconn.Connect(context.Background(), s.URL)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(context.Background(), statements).Close(), conn.Close(context.Background()))
}

// Crash stops the server at once, so that its next start has to recover.
func (s *Server) Crash() {
	if s.process != nil && s.process.Process != nil {
		_, _ = s.process.Process.Signal(syscall.SIGQUIT), s.process.Wait() // it may have ended already
	}
	s.process = nil
}

// Remove ends the server and deletes its files.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.Dir) // the system clears what stays
}

// need skips a test where PostgreSQL is missing, unless that is CI.
func need(t testing.TB, s *Server, err error) *Server {
	t.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return s
}

// Own returns a server for one test, which may crash it.
func Own(t testing.TB) *Server {
	t.Helper()
	s, err := Launch()
	t.Cleanup(need(t, s, err).Remove)
	return s
}

// Shared is one server for a package's tests, started on first use.
type Shared struct {
	Settings []string // such as --fsync=off

	once   sync.Once
	server *Server
	err    error
}

// Get returns the server.
func (s *Shared) Get(t testing.TB) *Server {
	t.Helper()
	s.once.Do(func() { s.server, s.err = Launch(s.Settings...) })
	return need(t, s.server, s.err)
}

// Remove ends the server, if it was started.
func (s *Shared) Remove() {
	if s.server != nil {
		s.server.Remove()
	}
}
