package vm

import (
	"errors"
	"os/exec"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
)

func TestRunSaysWhyQEMUCouldNotBeStarted(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Chdir(newWorktree(t)) // the name of a socket must be short
	m := Machine{Self: "a", Scratch: "."}

	_, err := m.Run(t.Context(), proc.Command{Timeout: time.Minute})
	if !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
