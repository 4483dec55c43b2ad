package workspace

import (
	"fmt"
	"slices"
	"sync"

	"github.com/belay-dev/belay/internal/platform/term"
)

// Watcher is whoever follows a call while it runs.
type Watcher interface {
	// Confirm puts a question to the person at the terminal. Without one, the answer is no.
	Confirm(question string) bool
	// Streams reports whether Emit shows anything. It does not where the reply must be one object.
	Streams() bool
	// Emit shows part of a result at once.
	Emit(part term.Printer)
	// Live shows what is under way, in the place of what it showed last.
	Live(now term.Printer)
	// Progress shows how far a long step has come.
	Progress(step string, done, total int)
}

// Unwatched is the Watcher of a caller that sees only the reply.
type Unwatched struct{}

// Confirm implements Watcher.
func (Unwatched) Confirm(string) bool { return false }

// Streams implements Watcher.
func (Unwatched) Streams() bool { return false }

// Emit implements Watcher.
func (Unwatched) Emit(term.Printer) {}

// Live implements Watcher.
func (Unwatched) Live(term.Printer) {}

// Progress implements Watcher.
func (Unwatched) Progress(string, int, int) {}

const maxWarnings = 50

// Console takes what a call says beside its result. Several goroutines may warn at once.
type Console struct {
	Watcher

	mu       sync.Mutex
	warnings []string
}

// NewConsole returns a console with no warnings.
func NewConsole(watcher Watcher) *Console {
	return &Console{Watcher: watcher}
}

// Warn adds a warning to the reply, once.
func (c *Console) Warn(format string, args ...any) {
	c.AddWarnings(fmt.Sprintf(format, args...))
}

// AddWarnings adds warnings that are worded already, such as those of a fork.
func (c *Console) AddWarnings(warnings ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()

	for _, warning := range warnings {
		if len(c.warnings) >= maxWarnings {
			warning = "further warnings were left out"
		}
		if !slices.Contains(c.warnings, warning) {
			c.warnings = append(c.warnings, warning)
		}
	}
}

// Warnings returns the warnings so far, oldest first.
func (c *Console) Warnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()

	return slices.Clone(c.warnings)
}
