package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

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

func (b *bench) newProject(name string, on backend) (p project, err error) {
	p = project{bin: b.bin, dir: filepath.Join(b.home, name), backend: on, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home, "BELAY_AGENT=bench"}}
	if on == postgres {
		if b.server == nil {
			if b.server, err = pgtest.Launch(); err != nil {
				return p, err
			}
		}
		p.env = append(p.env, "BELAY_DATABASE_URL="+b.server.URL)
	}
	if out, err := exec.Command("git", "init", "--quiet", p.dir).CombinedOutput(); err != nil {
		return p, fmt.Errorf("git init: %w: %s", err, out)
	}
	return p, succeed(p.belay("init", "none"))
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

func fed(cmd *exec.Cmd, input string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

type usage struct {
	cpu, wall time.Duration // cpu is user and system time, children included
	peakMiB   float64
	said      string
}

// measure runs a command, which must succeed.
func measure(cmd *exec.Cmd) (usage, error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%.200s: %w: %s", cmd, err, &out)
	}
	return usage{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(began), peakMiB(cmd.ProcessState), out.String()}, nil
}

func peakMiB(ended *os.ProcessState) float64 {
	counts, ok := ended.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" { // which counts bytes
		return float64(counts.Maxrss) / (1 << 20)
	}
	return float64(counts.Maxrss) / (1 << 10)
}

// succeed runs commands whose cost does not count.
func succeed(cmds ...*exec.Cmd) error {
	for _, cmd := range cmds {
		if _, err := measure(cmd); err != nil {
			return err
		}
	}
	return nil
}

// settle keeps a run from paying for those before it. For five seconds, ext4
// without a journal searches past each deleted file whenever it creates one.
func settle() {
	syscall.Sync()
	time.Sleep(6 * time.Second)
}
