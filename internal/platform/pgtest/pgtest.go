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
	process  *exec.Cmd // nil unless it runs
}

// ErrMissing says that PostgreSQL is not installed.
var ErrMissing = errors.New("PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql")

// nobody is the user who runs a server for root, as which PostgreSQL refuses to run.
const nobody = 65534

// Launch makes a cluster and starts it. The caller removes it.
func Launch(settings ...string) (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("/tmp", "belay-pg-") // a socket's path must be short
	if err != nil {
		return nil, err
	}

	s := &Server{Dir: dir, URL: "postgres://belay@/postgres?host=" + dir, bin: bin, settings: settings}
	if err := s.makeCluster(); err != nil {
		s.Remove()
		return nil, err
	}
	if err := s.Start(); err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// findPrograms returns the folder that holds PostgreSQL's programs. Debian keeps them off PATH.
func findPrograms() (string, error) {
	onPath, err := exec.LookPath("initdb")
	if err == nil {
		return filepath.Dir(onPath), nil
	}

	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(versions) == 0 {
		return "", ErrMissing
	}
	return filepath.Dir(versions[len(versions)-1]), nil
}

func (s *Server) makeCluster() error {
	if os.Geteuid() == 0 {
		if err := os.Chown(s.Dir, nobody, nobody); err != nil {
			return err
		}
	}

	out, err := s.command("initdb", "--no-sync", "--username=belay", "--encoding=UTF8", "--locale=C").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}

	const access = "local all belay trust\nlocal all all scram-sha-256\n"
	return os.WriteFile(filepath.Join(s.Dir, "data", "pg_hba.conf"), []byte(access), 0o600)
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	args = append(args, "-D", filepath.Join(s.Dir, "data"))
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir = s.Dir
	cmd.Env = []string{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start starts the server, and waits until it answers.
func (s *Server) Start() error {
	cmd := s.command("postgres", "-k", s.Dir, "--listen_addresses=", "--max_connections=200")
	cmd.Args = append(cmd.Args, s.settings...)
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd
	return s.awaitAnswer()
}

func (s *Server) awaitAnswer() error {
	deadline := time.Now().Add(time.Minute)
	for {
		err := s.Exec("SELECT 1")
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Exec runs statements as the superuser.
func (s *Server) Exec(statements string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.URL)
	if err != nil {
		return err
	}

	err = conn.Exec(ctx, statements).Close()
	return errors.Join(err, conn.Close(ctx))
}

// Crash stops the server at once, so that its next start has to recover.
func (s *Server) Crash() {
	if s.process == nil {
		return
	}
	_ = s.process.Process.Signal(syscall.SIGQUIT) // it may have ended already
	_ = s.process.Wait()
	s.process = nil
}

// Remove ends the server and deletes its files.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.Dir) // the system clears what stays
}

// checkLaunch ends a test whose server could not be launched. Where PostgreSQL is missing it skips it, unless in CI.
func checkLaunch(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Own returns a server for one test, which may crash it.
func Own(t testing.TB) *Server {
	t.Helper()
	s, err := Launch()
	checkLaunch(t, err)
	t.Cleanup(s.Remove)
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
	checkLaunch(t, s.err)
	return s.server
}

// Remove ends the server, if it was started.
func (s *Shared) Remove() {
	if s.server != nil {
		s.server.Remove()
	}
}
