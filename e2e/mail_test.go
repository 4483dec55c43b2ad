package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWaitingForMailSleeps(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.as("red").ok("task", "ready")
	waiter, wait := p.as("red").background("mail", "wait", "--timeout", "1m")
	turns := func() (all string) { // that its threads have had on a processor
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", waiter.Process.Pid))
		for _, name := range threads {
			status, _ := os.ReadFile(name)
			_, switches, _ := strings.Cut(string(status), "voluntary_ctxt_switches:")
			all += switches
		}
		return all
	}

	eventually(t, "the waiter slept for a second", func() bool {
		before := turns()
		time.Sleep(time.Second)
		return before != "" && turns() == before
	})
	began := time.Now()
	p.ok("mail", "send", "red", "Wake up")
	p.says(p.want(0, wait()).raw, "Wake up")
	if time.Since(began) > 8*time.Second {
		t.Error("only the fallback woke it")
	}
}
