package proc

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc, on every architecture that Belay is built for.
const clockTick = 10 * time.Millisecond

// process is one of the system's, with the CPU time that it has used.
type process struct {
	pid, parent int
	cpu         time.Duration
	isMarked    bool
}

// CPUTime returns what a process and its descendants have used. On Linux, those that have a mark, as for KillMarked,
// count too. Where it cannot be told, as on Windows, isKnown is false.
func CPUTime(ctx context.Context, pid int, mark string) (used time.Duration, isKnown bool) {
	var all []process
	switch runtime.GOOS {
	case "linux":
		all = processesInProc(mark)
	case "windows":
	default:
		all = processesByPS(ctx)
	}

	children := map[int][]process{}
	var due []process
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p)
		if p.pid == pid || p.isMarked {
			due = append(due, p)
		}
	}

	counted := map[int]bool{}
	for len(due) > 0 {
		p := due[0]
		due = due[1:]
		if !counted[p.pid] {
			counted[p.pid] = true
			used += p.cpu
			due = append(due, children[p.pid]...)
		}
	}
	return used, len(counted) > 0
}

func processesInProc(mark string) []process {
	files, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is sound

	var all []process
	for _, file := range files {
		stat, _ := os.ReadFile(file) // it may be gone
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		fields := strings.Fields(string(afterName))
		if len(fields) < 15 {
			continue
		}

		dir := filepath.Dir(file)
		environ, _ := os.ReadFile(filepath.Join(dir, "environ")) // it may be another user's
		p := process{pid: number(filepath.Base(dir)), parent: number(fields[1]), isMarked: hasVariable(environ, mark)}
		for _, ticks := range fields[11:15] { // its own times, and those of the children that it has waited for
			p.cpu += time.Duration(number(ticks)) * clockTick
		}
		all = append(all, p)
	}
	return all
}

func processesByPS(ctx context.Context) []process {
	out, err := exec.CommandContext(ctx, "/bin/ps", "-A", "-S", "-o", "pid=,ppid=,time=").Output()
	if err != nil {
		return nil
	}
	return parsePS(string(out))
}

// parsePS reads lines of a process, its parent, and a time as [HOURS:]MINUTES:SECONDS.
func parsePS(out string) []process {
	var all []process
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue
		}

		var seconds float64
		for part := range strings.SplitSeq(fields[2], ":") {
			amount, _ := strconv.ParseFloat(part, 64) // a part that cannot be read counts as none
			seconds = seconds*60 + amount
		}
		cpu := time.Duration(seconds * float64(time.Second))
		all = append(all, process{pid: number(fields[0]), parent: number(fields[1]), cpu: cpu})
	}
	return all
}

// number reads one that the system has printed.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
