package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// KillMarked ends the processes that have inherited a variable, as NAME=VALUE, which only Belay's own child was given.
// That finds those which left its group or outlived their parent. It needs /proc.
func KillMarked(mark string) {
	const maxRounds = 10 // one may fork meanwhile

	for range maxRounds {
		if !killMarkedOnce(mark) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// killMarkedOnce reports whether it has ended any process.
func killMarkedOnce(mark string) bool {
	files, _ := filepath.Glob("/proc/[0-9]*/environ") // the pattern is sound

	killedAny := false
	for _, file := range files {
		environ, _ := os.ReadFile(file) // it may be gone, or another user's
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if pid == os.Getpid() || !hasVariable(environ, mark) {
			continue
		}
		if err := kill(pid); err == nil {
			killedAny = true
		}
	}
	return killedAny
}

// hasVariable looks for a whole entry in an environment, in which each ends in a NUL.
func hasVariable(environ []byte, entry string) bool {
	return bytes.HasPrefix(environ, []byte(entry+"\x00")) || bytes.Contains(environ, []byte("\x00"+entry+"\x00"))
}

func kill(pid int) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()

	return process.Kill()
}
