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
)

// project is a scratch repository with Belay set up in it.
type project struct {
	bin, home, dir string
	stdin          string
}

func newProject(bin, home, name string) (project, error) {
	p := project{bin: bin, home: home, dir: filepath.Join(home, name)}
	if out, err := exec.Command("git", "init", "--quiet", p.dir).CombinedOutput(); err != nil {
		return p, fmt.Errorf("git init: %w: %s", err, out)
	}
	_, err := p.measure("belay", "init", "none")
	return p, err
}

type usage struct {
	cpu, wall time.Duration // cpu is user and system time, children included
	peakMiB   float64
	said      string
}

func (p project) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "BELAY_AGENT=bench"}
}

// measure runs one of the built programs, which must succeed.
func (p project) measure(program string, args ...string) (usage, error) {
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	cmd.Env = p.env()
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if p.stdin != "" {
		cmd.Stdin = strings.NewReader(p.stdin)
	}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s %v: %w: %s", program, args, err, &out)
	}
	used := usage{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(began), said: out.String()}
	if counts, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		used.peakMiB = float64(counts.Maxrss) / 1024
		if runtime.GOOS == "darwin" { // which counts bytes
			used.peakMiB /= 1024
		}
	}
	return used, nil
}
