package harness

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Asked names the variable that marks a harness which Belay itself has started. Hooks are silent in it.
const Asked = "BELAY_ASKED"

const maxModelAnswer = 256 << 10 // bytes

// CanBeAsked reports whether Answer knows a way to run the harness.
func (h *Harness) CanBeAsked() bool { return len(h.ask) > 0 }

// Answer runs the user's harness headless, in an empty folder, and returns what its model says to a prompt.
func (h *Harness) Answer(ctx context.Context, prompt string, moreArgs []string, limit time.Duration) ([]byte, error) {
	dir, err := os.MkdirTemp("", "belay-ask-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	command := proc.Command{
		Args:       slices.Concat(h.ask, moreArgs),
		Dir:        dir,
		Env:        slices.Concat(Apart(), []string{Asked + "=1"}, h.askEnv),
		Input:      []byte(prompt),
		Timeout:    limit,
		Keep:       maxModelAnswer,
		OnlyStdout: true,
	}
	outcome, err := command.Run(ctx)
	switch {
	case err != nil:
		return nil, fault.New(fault.IO, "%s could not be run: %v", h.Title, err)
	case outcome.TimedOut:
		return nil, fault.New(fault.IO, "%s did not answer within %s", h.Title, limit)
	case outcome.Exit != 0:
		return nil, fault.New(fault.IO, "%s ended with status %d", h.Title, outcome.Exit)
	}
	return outcome.Output, nil
}
