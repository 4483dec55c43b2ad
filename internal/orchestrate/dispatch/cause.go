package dispatch

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Cause says why an assignment was cut short, if that was no fault of the work.
type Cause string

// The causes.
const (
	UsageLimit Cause = "usage_limit"
	Silence    Cause = "silence"
	OverBudget Cause = "budget"
)

// limited is the status of a result whose worker has met its usage limit.
const limited = "limited"

func causeOf(assignment *record.Record) Cause { return Cause(assignment.Get(record.Cause)) }

// takeReportedLimit makes a limit in the result file part of the outcome, as if a harness had told of it.
func (s *settlement) takeReportedLimit() {
	if s.result.Status != limited {
		return
	}

	s.outcome.AtLimit = true
	s.outcome.TimedOut = false
	s.outcome.Fault = worker.LimitFault(s.result.Summary)
	s.outcome.ResetsAt = harness.ParseReset(s.result.Resets, time.Now())
	if s.outcome.ResetsAt.IsZero() {
		s.outcome.ResetsAt = harness.ResetTime(s.result.Summary, time.Now())
	}
}

// cutShort returns the ending of an assignment that has a Cause.
func (s *settlement) cutShort() (end ending, wasCutShort bool) {
	switch {
	case s.outcome.AtLimit:
		end = endedByWorker(record.Failed, s.outcome.Fault)
		end.cause = UsageLimit
	case s.outcome.WasSilent:
		end = endedByWorker(record.TimedOut, s.outcome.Fault)
		end.cause = Silence
	case s.outcome.HadEnough:
		end = endedByWorker(record.Cancelled, "was stopped at the budget")
		end.cause = OverBudget
	}
	return end, end.cause != ""
}

// hadFinished reports whether a worker that was cut short had already handed in its result.
func (s *settlement) hadFinished(ctx context.Context, own *workspace.Workspace) bool {
	if s.hasResult {
		return s.result.Status == record.Done
	}
	if !s.assignment.Intent.isExclusive() {
		return false
	}

	round, err := s.assignment.loadOwnRound(ctx, own)
	return err == nil && round.Record != nil
}

// updatePause tells all dispatchers of a limit, or that it is over. It comes before the assignment's end is stored, so
// that none of them sees the task as free and the worker as ready.
func (s *settlement) updatePause(ctx context.Context, ws *workspace.Workspace) error {
	a := s.assignment
	switch {
	case a.order.Kind == "":
		return nil
	case s.outcome.AtLimit:
		return pause.Begin(ctx, ws.Repo, pause.Limit{
			Kind:   a.order.Kind,
			Reason: text.Abridge(worker.Clean("its worker "+s.outcome.Fault), shortSummary),
			Began:  a.At,
			Resets: s.outcome.ResetsAt,
		})
	case s.ending.status == record.Succeeded:
		return pause.End(ctx, ws.Repo, a.order.Kind, a.At)
	default:
		return nil
	}
}

// followOn numbers the attempt that comes after another, and notes if it takes over unfinished work.
func (j *job) followOn(previous *record.Record) (attempt int) {
	var before order
	_ = previous.Decode(record.Order, &before) // a purge may have erased it

	cause := causeOf(previous)
	hasWork := previous.Get(record.Worked) != "" || before.TakesOver
	j.order.TakesOver = cause != "" && hasWork && !j.startsAnew

	if cause == UsageLimit {
		return previous.Int(record.Attempt)
	}
	return previous.Int(record.Attempt) + 1
}
