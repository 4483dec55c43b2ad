package webhook

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	batchSize    = 100             // the most ops that are read, and events that are sent, at once
	pollInterval = time.Second / 2 // it is also what gathers events into batches
	sendTimeout  = 10 * time.Second
	outlastSend  = 2 * sendTimeout // long enough to wait for another process's send to end
	maxBackoff   = 5 * time.Minute
)

// trigger says what has set a delivery off.
type trigger int

const (
	// byServer gives way to another process that delivers, and keeps the pause after a failure.
	byServer trigger = iota
	// byHand waits for the other process, and tries at once unless the receiver has asked for the pause.
	byHand
)

// Serve delivers until ctx ends, or the store was moved. Each receiver has a goroutine of its own, so that a slow one
// holds up no other.
func Serve(ctx context.Context, ws *workspace.Workspace, failed func(error)) error {
	var deliveries sync.WaitGroup
	defer deliveries.Wait()

	var underWay sync.Map // the names of the webhooks that have a goroutine
	for ctx.Err() == nil {
		if err := ws.Store.CheckNotMoved(); err != nil {
			return err
		}

		for _, name := range names(ws.Repo) {
			if _, isUnderWay := underWay.LoadOrStore(name, true); isUnderWay {
				continue
			}

			deliveries.Go(func() {
				defer underWay.Delete(name)
				err := deliverAll(ctx, ws.Fork(), name, byServer)
				if err != nil && ctx.Err() == nil && !fault.Is(err, fault.Locked) {
					failed(err)
				}
			})
		}

		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// deliverNow tries every webhook, whether or not another has failed. It reports the first failure, with the list.
func deliverNow(c *action.Call, page action.Paging) (action.List[listing], error) {
	var firstFailure error
	if !c.DryRun {
		for _, name := range names(c.Repo) {
			err := deliverAll(c.Ctx, c.Workspace, name, byHand)
			if firstFailure == nil {
				firstFailure = err
			}
		}
	}

	out, err := action.Reading(list)(c, page)
	if err != nil {
		return out, err
	}
	if firstFailure != nil {
		return out, action.Partial{Done: out, Cause: firstFailure}
	}
	return out, nil
}

// deliverAll sends a webhook batch after batch, until it has had all events or one fails.
func deliverAll(ctx context.Context, ws *workspace.Workspace, name string, cause trigger) error {
	for {
		hasMoved, err := deliverBatch(ctx, ws, name, cause)
		if err != nil || !hasMoved {
			return err
		}
	}
}

// deliverBatch sends a webhook its next events, and reports whether it has moved on in the log. It moves on only once
// its receiver has said yes, so an event may come twice, but is never lost.
func deliverBatch(ctx context.Context, ws *workspace.Workspace, name string, cause trigger) (bool, error) {
	var patience time.Duration
	if cause == byHand {
		patience = outlastSend
	}
	unlock, err := lock(ctx, ws.Repo, name, patience)
	if err != nil {
		return false, err
	}
	defer unlock()

	w, err := read(ws.Repo, name)
	if err != nil {
		return false, err
	}
	isPaused := time.Now().Before(w.RetryAt)
	if cause == byServer && (isPaused || w.IsGone) {
		return false, nil
	}
	if w.IsGone || (isPaused && w.AskedToWait) {
		return false, w.undelivered()
	}

	var next batch
	err = ws.View(ctx, func(tx *store.Tx) error {
		next, err = w.nextBatch(tx, ws.ProjectID())
		return err
	})
	if err != nil || next.end == w.position {
		return false, err
	}

	if err := w.send(ctx, ws, next.events); err != nil {
		w.noteFailure(err, time.Now())
		if err := w.save(ws.Repo); err != nil {
			return false, err
		}
		return false, w.undelivered()
	}

	w.noteSuccess(next.end)
	return true, w.save(ws.Repo)
}

// undelivered reports the last failure.
func (w webhook) undelivered() error {
	err := fault.New(fault.Unreachable, "the webhook %s was not delivered: %s", w.Name, w.Fault)
	switch {
	case w.IsGone:
		return err.WithHint("A person can remove the webhook, and add one with an address that is in use.")
	case w.AskedToWait:
		return err.WithHint("Nothing is lost. It is tried again after %s.", w.RetryAt.UTC().Format(time.RFC3339))
	default:
		return err.WithHint("Nothing is lost. It is tried again.")
	}
}

// batch is the events of one request to a receiver. It has none if the webhook takes none of the next ops' events.
type batch struct {
	events []event.Event
	end    position // where the webhook is once they are sent
}

func (w webhook) nextBatch(tx *store.Tx, project string) (batch, error) {
	room := 1 // only the standard format has several events in a request
	if w.Format == formatStandard {
		room = batchSize
	}

	ops, err := tx.OpsAfter(w.After, batchSize)
	if err != nil {
		return batch{}, err
	}

	b := batch{end: w.position}
	for _, op := range ops {
		events, err := event.Of(tx, project, op)
		if err != nil {
			return batch{}, err
		}

		for b.end.Sent < len(events) {
			if len(b.events) == room {
				return b, nil
			}
			e := events[b.end.Sent]
			if w.takes(e.Type) {
				b.events = append(b.events, e)
			}
			b.end.Sent++
		}
		b.end = position{After: op.ID}
	}
	return b, nil
}

func (w *webhook) noteSuccess(reached position) {
	w.position = reached
	w.Failures = 0
	w.Fault = ""
	w.RetryAt = time.Time{}
	w.AskedToWait = false
}

func (w *webhook) noteFailure(cause error, now time.Time) {
	w.Failures++
	w.Fault = text.Clip(text.Line(cause.Error()), 300)

	answer, _ := errors.AsType[statusError](cause) // without an answer, nothing was asked
	w.IsGone = answer.status == http.StatusGone
	w.AskedToWait = answer.wait > 0
	w.RetryAt = now.Add(cmp.Or(answer.wait, backoff(w.Failures)))
}

// backoff is the pause after some failures in a row. It begins at a second, and doubles up to maxBackoff.
func backoff(failures int) time.Duration {
	doublings := min(failures-1, 20) // more could overflow
	return min(time.Second<<doublings, maxBackoff)
}
