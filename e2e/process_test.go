package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// background starts a command, and returns a function that waits for its reply.
func (p project) background(args ...string) (*exec.Cmd, func() reply) {
	p.t.Helper()
	var out bytes.Buffer
	cmd := p.command(append(args, "--json")...)
	cmd.Stdout = &out
	check(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd, func() reply {
		_ = cmd.Wait()
		if cmd.ProcessState.ExitCode() == -1 {
			return reply{exit: -1}
		}
		r := decode(p.t, out.Bytes())
		r.exit = cmd.ProcessState.ExitCode()
		return r
	}
}

// pid waits for a worker to write a process's id into a file in the home folder.
func (p project) pid(file string) (pid int) {
	p.t.Helper()
	eventually(p.t, file+" was written", func() bool {
		data, _ := os.ReadFile(filepath.Join(p.home, file))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	})
	return pid
}

func isAlive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

// pausedAt starts a command and waits until it stands at a step. resume lets it
// go on, or kills it, and returns its exit status.
func (p project) pausedAt(step string, args ...string) (resume func(kill bool) int) {
	p.t.Helper()
	flag := filepath.Join(p.t.TempDir(), "paused")
	cmd := p.faulty("BELAY_PAUSE_AT="+step, "BELAY_PAUSE_FILE="+flag).command(args...)
	check(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Process.Kill() })
	eventually(p.t, "the pause at "+step, func() bool { return exists(flag) })
	return func(kill bool) int {
		if kill {
			check(p.t, cmd.Process.Kill())
		}
		check(p.t, os.Remove(flag))
		_ = cmd.Wait() // the exit status says more
		return cmd.ProcessState.ExitCode()
	}
}

// mounted runs a shell script that may mount file systems, in namespaces of its own.
func (p project) mounted(script string) string {
	p.t.Helper()
	if out, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
		p.t.Skipf("no mount namespace: %v %s", err, out)
	}
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// race runs n functions at once.
func race(n int, do func(i int)) {
	var all sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		all.Go(func() {
			<-start
			do(i)
		})
	}
	close(start)
	all.Wait()
}
