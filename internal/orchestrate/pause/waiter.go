package pause

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Waiter is a dispatcher or a phase, which waits only so long for a limit to end.
type Waiter struct {
	Repo     git.Repo
	Began    time.Time
	Patience time.Duration // from when a limit was first met, or from Began if that is later
}

// Pauses returns those that hold the waiter up now. One that is too long to wait for counts only if it was met in the
// waiter's own time: the user may have changed plans or accounts since, and a try costs nothing.
func (w Waiter) Pauses() []Pause {
	return slices.DeleteFunc(Active(w.Repo, time.Now()), func(p Pause) bool {
		return w.GivesUpOn(p) && p.MetAt.Before(w.Began)
	})
}

// GivesUpOn reports whether a pause is too long to wait for.
func (w Waiter) GivesUpOn(p Pause) bool {
	return p.Until.After(later(p.Since, w.Began).Add(w.Patience))
}

// TooLongError is a pause that is not waited for.
type TooLongError struct {
	Pause    Pause
	Patience time.Duration
}

func (e TooLongError) Error() string {
	return fmt.Sprintf("%s, which is beyond the limit_wait of %s: %s", e.Pause, e.Patience, e.Pause.Reason)
}

// Await returns once a kind of worker is not paused. It tells of each pause that it waits for, and fails with a
// TooLongError or when ctx ends.
func (w Waiter) Await(ctx context.Context, kind string, tell func(Pause)) error {
	var told time.Time
	for {
		p, isPaused := Find(w.Pauses(), kind)
		if !isPaused {
			return ctx.Err()
		}
		if w.GivesUpOn(p) {
			return TooLongError{Pause: p, Patience: w.Patience}
		}
		if !p.Until.Equal(told) {
			told = p.Until
			tell(p)
		}

		// It looks again each second, since another process may end the pause, and no timer runs in a sleeping laptop.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Until(p.Until), time.Second)):
		}
	}
}

// Find returns the pause of a kind.
func Find(pauses []Pause, kind string) (Pause, bool) {
	at := slices.IndexFunc(pauses, func(p Pause) bool { return p.Kind == kind })
	if at < 0 {
		return Pause{}, false
	}
	return pauses[at], true
}
