//go:build failpoints

package failpoint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var hits sync.Map

// Hit kills the process if BELAY_KILL_AT lists the step, fails if BELAY_FAIL_AT
// does, and panics if BELAY_PANIC_AT does. If BELAY_PAUSE_AT does, it creates
// the file BELAY_PAUSE_FILE and waits until the test removes it. STEP#2 is its second time.
func Hit(step string) error {
	count, _ := hits.LoadOrStore(step, new(atomic.Int64))
	nth := fmt.Sprintf("%s#%d", step, count.(*atomic.Int64).Add(1))
	listed := func(name string) bool {
		return slices.ContainsFunc(strings.Fields(os.Getenv(name)), func(s string) bool { return s == step || s == nth })
	}
	switch {
	case listed("BELAY_KILL_AT"):
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Minute)
	case listed("BELAY_FAIL_AT"):
		return fmt.Errorf("failure injected at %s", step)
	case listed("BELAY_PANIC_AT"):
		panic("injected at " + step)
	case listed("BELAY_PAUSE_AT"):
		flag := os.Getenv("BELAY_PAUSE_FILE")
		for err := os.WriteFile(flag, nil, 0o600); err == nil; _, err = os.Stat(flag) {
			time.Sleep(5 * time.Millisecond)
		}
	}
	return nil
}
