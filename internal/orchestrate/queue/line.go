package queue

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	// minBatch is how many commits must wait for the guards before they are tested together. Fewer would save little,
	// and a landing would have to test them again.
	minBatch = 5

	maxReason = 400 // bytes
)

// line is a queue in the making.
type line struct {
	*Builder
	Queue
	base string
}

// Build puts some work on top of a commit, in the given order as far as it fits. The guards have passed on the tip of
// the queue that it returns. Work that cannot be had so is held, and so is the work that needs it.
func (b *Builder) Build(ctx context.Context, base string, waiting []Work) (Queue, error) {
	l := &line{Builder: b, Queue: Queue{Branch: b.ws.Repo.Branch()}, base: base}
	for len(waiting) > 0 {
		batch := l.stack(ctx, waiting)
		green, failure := l.greenPrefix(ctx, batch)
		if err := ctx.Err(); err != nil {
			return Queue{}, err
		}
		if err := failpoint.Hit("queue-tested"); err != nil {
			return Queue{}, err
		}

		l.Entries = append(l.Entries, batch[:green]...)
		if failure != nil {
			l.holdRed(ctx, batch[green], failure)
		}
		waiting = slices.DeleteFunc(slices.Clone(waiting), func(w Work) bool { return l.isDecided(w.Task) })
	}
	return l.Queue, ctx.Err()
}

func (l *line) isDecided(task string) bool {
	_, isIn := l.Entry(task)
	_, isHeld := l.Hold(task)
	return isIn || isHeld
}

func (l *line) tip() string {
	if len(l.Entries) == 0 {
		return l.base
	}
	return l.Tip()
}

// stack makes the commits of the next batch. It decides on the first of the work, or has it in the batch. Only that
// which does not fit on a tested tip is held: the rest may conflict with a commit that is about to be thrown out.
func (l *line) stack(ctx context.Context, waiting []Work) []Entry {
	var batch []Entry
	stacked := map[string]bool{}
	tip := l.tip()
	isMissing := func(task string) bool {
		_, isIn := l.Entry(task)
		return !isIn && !stacked[task]
	}

	for _, w := range waiting {
		isFirst := len(batch) == 0
		if i := slices.IndexFunc(w.Needs, isMissing); i >= 0 {
			if isFirst {
				reason := "it builds on task " + record.Short(w.Needs[i]) + ", which is not in the queue"
				l.Held = append(l.Held, Hold{Task: w.Task, Lane: w.Lane, Reason: reason})
			}
			continue
		}
		if w.IsApart && !isFirst {
			break
		}

		e, err := l.Place(ctx, tip, w)
		if err != nil {
			if isFirst {
				l.Held = append(l.Held, l.HoldFor(w.Task, w.Lane, err))
			}
			continue
		}

		batch = append(batch, e)
		stacked[e.Task] = true
		tip = e.Commit
		if w.IsApart {
			break
		}
	}
	return batch
}

// greenPrefix returns how many of a batch's commits can stay. If that is not all, the next one has the failure.
func (l *line) greenPrefix(ctx context.Context, batch []Entry) (int, error) {
	return search(len(batch), vouchedFor(batch), func(from, to int) error { return l.Test(ctx, batch[from:to]) })
}

// vouchedFor returns how many of a batch's first commits need no new test. A batch's pass counts only while the commit
// that was tested still follows.
func vouchedFor(batch []Entry) int {
	vouched := 0
	for i, e := range batch {
		if e.Tested == "" {
			break
		}
		if e.Tested == Alone || e.Tested == NoGuard && vouched == i {
			vouched = i + 1
		}
	}
	return vouched
}

// search finds a number of commits whose last passes, and which is all of them or is followed by one that fails. The
// first green are known to pass. test judges the commits from one place up to another, by the last of them.
func search(total, green int, test func(from, to int) error) (int, error) {
	if total-green < minBatch {
		for ; green < total; green++ {
			if err := test(green, green+1); err != nil {
				return green, err
			}
		}
		return total, nil
	}

	from := green // so that each step has the guard that failed, if it has the commit that called for it
	failure := test(from, total)
	if failure == nil {
		return total, nil
	}
	for red := total; red-green > 1; {
		middle := (green + red) / 2
		if err := test(from, middle); err != nil {
			red, failure = middle, err
		} else {
			green = middle
		}
	}
	return green, failure
}

// holdRed holds a commit that fails on top of the line. Its worker is not blamed for a branch that fails without it.
func (l *line) holdRed(ctx context.Context, e Entry, failure error) {
	h := l.HoldFor(e.Task, e.Lane, failure)
	h.Reason = "on top of " + l.target + ", " + h.Reason

	if h.IsMendable && e.Parent == l.base && e.Source.Start != l.base && len(e.guards) > 0 {
		if _, err := gate.RunGuards(ctx, l.ws, "", l.base, e.guards); err != nil {
			h = l.HoldFor(e.Task, e.Lane, err)
			h.Reason = l.Branch + " fails without it too: " + h.Reason
			h.IsMendable = false
		}
	}
	l.Held = append(l.Held, h)
}

// HoldFor words why a task's lane could not be placed, or did not pass.
func (b *Builder) HoldFor(task, lane string, cause error) Hold {
	failure := fault.From(cause)

	var evidence []string
	if c, isConflict := errors.AsType[conflictError](cause); isConflict {
		evidence = append(evidence, c.excerpts)
	}
	for _, f := range failure.Findings {
		evidence = append(evidence, f.Output)
	}

	return Hold{
		Task:       task,
		Lane:       lane,
		Reason:     text.Abridge(text.Line(failure.Message), maxReason),
		Evidence:   strings.TrimSpace(strings.Join(evidence, "\n")),
		IsMendable: b.isTheWorksFault(cause),
	}
}
