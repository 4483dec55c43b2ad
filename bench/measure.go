package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

type usage struct {
	cpu, wall time.Duration // cpu is user and system time, children included
	peakMiB   float64
	said      string
}

// measure runs a command. If that starts and then fails, it returns the usage beside the error.
func measure(cmd *exec.Cmd) (usage, error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out

	began := time.Now()
	err := cmd.Run()
	wall := time.Since(began)
	if err != nil {
		err = fmt.Errorf("%.200s: %w: %s", cmd, err, &out)
	}

	ended := cmd.ProcessState
	if ended == nil {
		return usage{}, err
	}
	return usage{
		cpu:     ended.UserTime() + ended.SystemTime(),
		wall:    wall,
		peakMiB: peakMiB(ended),
		said:    out.String(),
	}, err
}

// emptyCPU returns the median CPU time of the empty program, in milliseconds.
func (b *bench) emptyCPU(p project) (float64, error) {
	var times []time.Duration
	for range b.runs {
		empty, err := measure(p.empty())
		if err != nil {
			return 0, err
		}
		times = append(times, empty.cpu)
	}
	return median(times), nil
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
