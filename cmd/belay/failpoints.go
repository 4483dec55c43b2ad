//go:build failpoints

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-dev/belay/internal/platform/failpoint"
)

//nolint:gochecknoinits // the file is only in the tests' binary, so main cannot name it
func init() { failpoint.Inject = inject }

// hits maps each step to an *atomic.Int64 that counts how often it was reached.
var hits sync.Map

// inject is called at each marked step. What happens there depends on the variable that lists it:
//
//	BELAY_KILL_AT   the process is killed
//	BELAY_FAIL_AT   it returns an error
//	BELAY_PANIC_AT  it panics
//	BELAY_PAUSE_AT  it creates the file BELAY_PAUSE_FILE, and waits until the test removes it
//
// STEP stands for every time that the step is reached, and STEP#2 for the second only.
func inject(step string) error {
	counter, _ := hits.LoadOrStore(step, new(atomic.Int64))
	thisTime := fmt.Sprintf("%s#%d", step, counter.(*atomic.Int64).Add(1))
	isListedIn := func(variable string) bool {
		steps := strings.Fields(os.Getenv(variable))
		return slices.Contains(steps, step) || slices.Contains(steps, thisTime)
	}

	switch {
	case isListedIn("BELAY_KILL_AT"):
		killSelf()
	case isListedIn("BELAY_FAIL_AT"):
		return fmt.Errorf("failure injected at %s", step)
	case isListedIn("BELAY_PANIC_AT"):
		panic("injected at " + step)
	case isListedIn("BELAY_PAUSE_AT"):
		pauseUntilRemoved(os.Getenv("BELAY_PAUSE_FILE"))
	}
	return nil
}

func killSelf() {
	self, _ := os.FindProcess(os.Getpid()) // a process always finds itself
	_ = self.Kill()
	time.Sleep(time.Minute) // the next step must not begin before the signal arrives
}

func pauseUntilRemoved(file string) {
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return
	}

	for {
		time.Sleep(5 * time.Millisecond)
		if _, err := os.Stat(file); err != nil {
			return
		}
	}
}
