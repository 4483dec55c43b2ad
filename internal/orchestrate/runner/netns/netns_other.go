//go:build !linux

package netns

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/platform/proc"
)

var errNeedsLinux = errors.New("a network namespace needs Linux")

// Inside works only on Linux.
func Inside() error { return errNeedsLinux }

// Run works only on Linux.
func (Network) Run(context.Context, proc.Command) (proc.Outcome, error) {
	return proc.Outcome{}, errNeedsLinux
}
