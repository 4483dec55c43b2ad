package brief

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// repeatWindow is how many of the latest handoffs are searched for one that a finish repeats.
const repeatWindow = 5

// handOver is the part of finish that writes records. It closes, submits or hands back the caller's tasks, releases its
// leases, and leaves its summary.
func handOver(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, in finishInput) (finished, error) {
	own, err := task.ClaimedBy(ws.Caller, tx)
	if err != nil {
		return finished{}, err
	}
	subjects, err := subjectsOf(ws.Caller, ws.Console, tx, in, own)
	if err != nil {
		return finished{}, err
	}

	var completed *record.Record
	if in.Done && len(subjects) > 0 {
		completed = subjects[0]
	}

	// Submitting comes first, while the caller's leases still say which files are its.
	if completed != nil && in.Submit {
		if err := tx.Seal(); err != nil { // the change that was just recorded is part of the work
			return finished{}, err
		}
		if _, err := review.Submit(ctx, ws, tx, completed, in.Summary, nil); err != nil {
			return finished{}, err
		}
	}

	paths, err := lease.ReleaseAll(ws.Caller, ws.Place(), tx)
	if err != nil {
		return finished{}, err
	}
	handedBack := handBack(tx, own, completed)

	handoff := mail.Handoff{Summary: in.Summary, Questions: in.Questions, Tests: in.Tests}
	handoffs, err := leaveHandoffs(ctx, ws, tx, subjects, handoff)
	if err != nil {
		return finished{}, err
	}

	out := finished{
		Done:      []record.Item{},
		Submitted: []record.Item{},
		Unblocked: []record.Item{},
		Released:  released{Tasks: handedBack, Paths: paths},
		Handoffs:  handoffs,
	}
	if completed == nil {
		return out, nil
	}

	item := completed.Item(tx.Now)
	if in.Submit {
		item.Status = record.InReview
		out.Submitted = append(out.Submitted, item)
		return out, nil
	}

	item.Status = record.Done
	out.Done = append(out.Done, item)
	out.Unblocked, err = task.Close(ws.Caller, ws.Console, tx, completed, in.Summary)
	return out, err
}

// subjectsOf returns the tasks that a finish is about: the one that it names, or else the caller's own. With done,
// there is at most one.
func subjectsOf(
	caller workspace.Caller,
	console *workspace.Console,
	tx *store.Tx,
	in finishInput,
	own []*record.Record,
) ([]*record.Record, error) {
	if in.Task != "" {
		named, err := tx.Get(in.Task, record.Tasks)
		if err != nil {
			return nil, err
		}
		return []*record.Record{named}, nil
	}
	if !in.Done || len(own) == 1 {
		return own, nil
	}

	if len(own) == 0 {
		console.Warn("no task was closed, because you hold none; `belay task done ID` closes one")
		return nil, task.CheckNotLost(caller, tx)
	}

	names := make([]string, len(own))
	for i, t := range own {
		names[i] = t.Item(tx.Now).String()
	}
	message := "is needed to say which is done, since you hold " + text.Some(names, 5)
	return nil, fault.Issues{{Path: "task", Message: message}}.Err()
}

// handBack ends the claims on the tasks, apart from the completed one, which may be nil.
func handBack(tx *store.Tx, tasks []*record.Record, completed *record.Record) []record.Item {
	items := []record.Item{}
	for _, t := range tasks {
		if completed != nil && t.ID == completed.ID {
			continue
		}
		tx.Edit(t).Set(record.ClaimField, "")

		item := t.Item(tx.Now)
		item.Status = t.Standing() // as it reads without the claim
		items = append(items, item)
	}
	return items
}

// leaveHandoffs leaves a handoff with each task, or by itself if there is none, and returns the handoffs' ids.
func leaveHandoffs(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, tasks []*record.Record, h mail.Handoff,
) ([]string, error) {
	if strings.TrimSpace(h.Summary) == "" {
		return []string{}, nil
	}
	if len(tasks) == 0 {
		id, err := leaveOnce(ws.Caller, tx, h.WithFiles(ctx, ws, tx))
		if err != nil {
			return nil, err
		}
		return []string{id}, nil
	}

	ids := make([]string, len(tasks))
	for i, t := range tasks {
		h.Task = t.ID
		ids[i] = h.WithFiles(ctx, ws, tx).Leave(tx).Base.ID
	}
	return ids, nil
}

// leaveOnce leaves a handoff unless the caller has lately left the same. A caller that holds no task may be repeating a
// finish whose reply was lost.
func leaveOnce(caller workspace.Caller, tx *store.Tx, h mail.Handoff) (string, error) {
	recent, err := tx.Records(latestHandoffsBy(caller.Name, repeatWindow))
	if err != nil {
		return "", err
	}

	for _, r := range recent {
		if r.First.Actor.ID == caller.ID && saysAllOf(r, h) {
			return r.ID, nil
		}
	}
	return h.Leave(tx).Base.ID, nil
}

// saysAllOf reports whether a stored handoff has another's summary, and all its questions and tests.
func saysAllOf(r *record.Record, h mail.Handoff) bool {
	title, body := text.Headline(h.Summary, record.TitleLength)
	if r.Get(record.Title) != title || r.Get(record.Body) != body {
		return false
	}
	return containsAll(r.List(record.Questions), h.Questions) && containsAll(r.List(record.Tests), h.Tests)
}

func containsAll(list, values []string) bool {
	for _, value := range values {
		if !slices.Contains(list, value) {
			return false
		}
	}
	return true
}
