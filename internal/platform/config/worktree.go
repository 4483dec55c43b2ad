package config

import (
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Worktree says how the worktrees that Belay makes are got ready to run.
type Worktree struct {
	Setup   []string      `json:"setup" doc:"A program and its arguments, run once in each new worktree; no shell reads them"`
	Timeout time.Duration `json:"timeout" is:"default=10m" doc:"How long it may run"`
}

// Program returns the set-up, if there is one.
func (w Worktree) Program() (program Program, found bool) {
	return Program{Name: "setup", Command: w.Setup}, len(w.Setup) > 0
}

// LongestSetup returns the time that a new worktree's set-up may take.
func (w Worktree) LongestSetup() time.Duration {
	if len(w.Setup) == 0 {
		return 0
	}
	return w.Timeout
}

func (w Worktree) validate(issues *fault.Issues) {
	if len(w.Setup) > 0 && w.Setup[0] == "" {
		issues.Add("worktree.setup", "must begin with a program")
	}
}
