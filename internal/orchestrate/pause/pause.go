// Package pause keeps which kinds of worker are at their usage limit, and until when. All dispatchers and missions of a
// clone share that, in one file.
package pause

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

const (
	firstBackoff = 10 * time.Second
	maxBackoff   = 30 * time.Minute

	// trustedResets is how often in a row a named reset is taken at its word. Later ones are no sooner than a backoff.
	trustedResets = 3

	// forgetAfter is how long after a pause's end the next limit is a new one.
	forgetAfter = time.Hour

	lockPatience = 5 * time.Second
)

// Pause is the time in which one kind of worker gets no work.
type Pause struct {
	Kind   string    `json:"kind"`
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"` // as the worker has put it

	Since time.Time `json:"since"`  // when the limit was first met, with no success after it
	MetAt time.Time `json:"met_at"` // when it was last met
	Tries int       `json:"tries"`  // how often it was met
}

func (p Pause) String() string {
	layout := time.TimeOnly
	if time.Until(p.Until) > 12*time.Hour {
		layout = "Jan 2 15:04"
	}
	return fmt.Sprintf("%s is at its usage limit until %s", p.Kind, p.Until.Local().Format(layout))
}

// Print implements term.Printer.
func (p Pause) Print(page *term.Page) { page.Row(fmt.Sprintf("%-8s", "limit"), "paused", p.String()) }

// Active returns the pauses that have not ended.
func Active(repo git.Repo, now time.Time) []Pause {
	return slices.DeleteFunc(load(repo), func(p Pause) bool { return !p.Until.After(now) })
}

// Limit is a usage limit that a run has met.
type Limit struct {
	Kind   string
	Reason string
	Began  time.Time // the run's start
	Resets time.Time // zero if it was not named
}

// Begin pauses a kind of worker.
func Begin(ctx context.Context, repo git.Repo, limit Limit) error {
	return edit(ctx, repo, func(all []Pause) []Pause {
		at := slices.IndexFunc(all, func(p Pause) bool { return p.Kind == limit.Kind })
		if at < 0 {
			return append(all, Pause{}.after(limit, time.Now().UTC()))
		}
		all[at] = all[at].after(limit, time.Now().UTC())
		return all
	})
}

// after returns what becomes of a pause, which may be zero, when a run meets the limit.
func (p Pause) after(limit Limit, now time.Time) Pause {
	// Runs that were under way together have met one limit.
	if limit.Began.Before(p.MetAt) && p.Until.After(now) {
		p.Until = later(p.Until, limit.Resets.UTC())
		return p
	}

	if now.Sub(p.Until) > forgetAfter {
		p = Pause{Kind: limit.Kind, Since: now}
	}
	p.Reason = limit.Reason
	p.MetAt = now
	p.Tries++

	switch {
	case !limit.Resets.After(limit.Began):
		p.Until = now.Add(backoff(p.Tries))
	case p.Tries > trustedResets:
		p.Until = later(limit.Resets.UTC(), now.Add(backoff(p.Tries-trustedResets)))
	default:
		p.Until = later(limit.Resets.UTC(), now)
	}
	return p
}

func backoff(tries int) time.Duration {
	doublings := min(max(tries-1, 0), 10)
	return min(firstBackoff<<doublings, maxBackoff)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// End forgets a kind's limit, if that was last met before a time.
func End(ctx context.Context, repo git.Repo, kind string, before time.Time) error {
	isOver := func(p Pause) bool { return p.Kind == kind && p.MetAt.Before(before) }
	if !slices.ContainsFunc(load(repo), isOver) {
		return nil
	}
	return edit(ctx, repo, func(all []Pause) []Pause { return slices.DeleteFunc(all, isOver) })
}

// load takes a file that cannot be read for none: the next run finds any limit again.
func load(repo git.Repo) []Pause {
	data, err := os.ReadFile(statedir.Of(repo).Pauses())
	if err != nil {
		return nil
	}

	var all []Pause
	if err := json.Unmarshal(data, &all); err != nil {
		return nil
	}
	return all
}

func edit(ctx context.Context, repo git.Repo, change func([]Pause) []Pause) error {
	unlock, err := fsx.Lock(ctx, statedir.Of(repo).PausesLock(), fsx.For(lockPatience))
	if err != nil {
		return err
	}
	defer unlock()

	data, err := json.Marshal(change(load(repo)))
	if err != nil {
		return err
	}
	return fsx.Save(statedir.Of(repo).Pauses(), data)
}
