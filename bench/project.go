package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

// project is a scratch repository with Belay set up in it.
type project struct {
	bin, dir string
	env      []string
	backend  backend
	records  int
	imported usage
}

func (b *bench) newProject(name string, on backend) (project, error) {
	p := project{
		bin:     b.bin,
		dir:     filepath.Join(b.home, name),
		env:     []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home, "BELAY_AGENT=bench"},
		backend: on,
	}
	if on == postgres {
		if err := b.startServer(); err != nil {
			return p, err
		}
		p.env = append(p.env, "BELAY_DATABASE_URL="+b.server.URL)
	}

	out, err := exec.Command("git", "init", "--quiet", p.dir).CombinedOutput()
	if err != nil {
		return p, fmt.Errorf("git init: %w: %s", err, out)
	}
	return p, succeed(p.belay("init", "none"))
}

// startServer launches PostgreSQL, unless it runs already.
func (b *bench) startServer() (err error) {
	if b.server == nil {
		b.server, err = pgtest.Launch()
	}
	return err
}

// withEnv returns the project for commands that get one more variable.
func (p project) withEnv(variable string) project {
	p.env = append(slices.Clip(p.env), variable)
	return p
}

func (p project) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p project) belay(args ...string) *exec.Cmd {
	return p.command(filepath.Join(p.bin, "belay"), args...)
}

func (p project) empty() *exec.Cmd { return p.command(filepath.Join(p.bin, "empty")) }

// withInput gives a command its stdin.
func withInput(cmd *exec.Cmd, input string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

func (p project) write(path, content string) error {
	name := filepath.Join(p.dir, path)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o666)
}

func (p project) append(path, content string) error {
	f, err := os.OpenFile(filepath.Join(p.dir, path), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

func (p project) commit() error {
	add := p.command("git", "add", "--all")
	commit := p.command("git", "-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0",
		"commit", "--quiet", "--message=Files")
	return succeed(add, commit)
}
