package report

import (
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// maxHeldBack bounds the dependants that one need names.
const maxHeldBack = 100

const maxEvidence = 4000 // bytes

// The commands that land all that has passed. A view shows the needs that share one as one.
const (
	landAccepted = "dispatch land"
	landPassed   = "dispatch land --accept"
)

type describeTask = func(context.Context, *record.Record) (need, error)

// ofTask adds what all needs of tasks have in common: one that a worker or a mission has needs nobody, and any other
// names the tasks that it holds back.
func (m *model) ofTask(describe describeTask) describeTask {
	return func(ctx context.Context, t *record.Record) (need, error) {
		runs, err := m.runs(ctx)
		if err != nil || runs.hasTask[t.ID] || m.isHeld[t.ID] {
			return noNeed, err
		}

		n, err := describe(ctx, t)
		if err != nil || n.Kind == "" || n.Kind == needLanding { // others can build on what has passed
			return n, err
		}
		n.HoldsBack, err = m.dependants(t.ID)
		return n, err
	}
}

// tasksWithWorkers returns the ids of the tasks that have a lane, or that a run or the merge queue has to do with.
func (m *model) tasksWithWorkers(ctx context.Context) ([]string, error) {
	ids, err := store.Column[string](m.tx, hasActiveLane)
	if err != nil {
		return nil, err
	}
	runs, err := m.runs(ctx)
	if err != nil {
		return nil, err
	}

	for _, set := range []map[string]bool{runs.hasTask, runs.willReview, m.isHeld} {
		ids = slices.AppendSeq(ids, maps.Keys(set))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// dependants returns the open tasks that wait for one, the nearest first.
func (m *model) dependants(taskID string) ([]record.Item, error) {
	var found []record.Item
	isSeen := map[string]bool{taskID: true}

	for next := []string{taskID}; len(next) > 0 && len(found) < maxHeldBack; next = next[1:] {
		q := store.Awaiting(next[0]).And("status || '' = ?", record.Open)
		q.Limit = maxHeldBack
		waiting, err := m.tx.Items(q)
		if err != nil {
			return nil, err
		}

		for _, t := range waiting {
			if !isSeen[t.ID] {
				isSeen[t.ID] = true
				found = append(found, t)
				next = append(next, t.ID)
			}
		}
	}
	return found[:min(len(found), maxHeldBack)], nil
}

// addHeld adds the tasks that the merge queue could not take.
func (m *model) addHeld(ctx context.Context, to *needs) error {
	for _, hold := range m.mergeQueue().Held {
		t, err := m.tx.Load(hold.Task)
		if err != nil {
			return err
		}
		describe := func(context.Context, *record.Record) (need, error) { return m.heldTaskNeed(t, hold) }
		n, err := m.ofTask(describe)(ctx, t)
		if err != nil {
			return err
		}
		to.add(n)
		m.isHeld[t.ID] = n.Kind != ""
	}
	return nil
}

func (m *model) heldTaskNeed(t *record.Record, hold queue.Hold) (need, error) {
	last, found, err := dispatch.LastAttempt(m.ws, m.tx, t)
	if err != nil {
		return noNeed, err
	}
	if t.Standing() == record.Blocked || t.Standing() == record.Deferred { // that is the later reason
		return noNeed, nil
	}

	wasDispatched, err := dispatch.WasDispatched(m.tx, t.ID)
	if err != nil {
		return noNeed, err
	}
	rework := "dispatch retry ID"
	if !wasDispatched { // its lane was a mission's, or an agent's own
		rework = "dispatch run ID"
	}

	var commands []string
	switch {
	case t.Standing() == record.Open:
		commands = []string{rework, "record get ID"}
	case !hold.IsMendable:
		commands = []string{"dispatch land ID --accept", "record get ID"} // once the cause is put right
	case t.IsInReview():
		commands = []string{"task review ID request_changes", rework}
	default:
		commands = []string{"task reopen ID", rework}
	}

	why := hold.Reason
	if found && hasFailed(last) {
		why += "; then " + last.Summary
	}
	n := needOf(needMending, t, why, commands...)
	n.Evidence = text.Clip(secret.Redact(hold.Evidence), maxEvidence)
	return n, nil
}

// openTaskNeed is that of a task which was dispatched, and is open again.
func (m *model) openTaskNeed(ctx context.Context, t *record.Record) (need, error) {
	if _, isClaimed := t.LiveClaim(m.tx.Now); isClaimed {
		return noNeed, nil
	}
	last, found, err := dispatch.LastAttempt(m.ws, m.tx, t)
	if err != nil || !found {
		return noNeed, err
	}
	runs, err := m.runs(ctx)
	if err != nil {
		return noNeed, err
	}
	if last.Cause == dispatch.UsageLimit && runs.willWork[t.ID] { // it is tried again after the reset
		return noNeed, nil
	}
	if hasFailed(last) {
		return failureNeed(t, last), nil
	}

	round, err := review.Latest(m.tx, t)
	if err != nil {
		return noNeed, err
	}

	// A dispatcher that is at work takes up what was sent back, once it has room.
	isSentBack := last.Status == record.Succeeded && round.Is(record.ChangesRequested, record.Rejected)
	if !isSentBack || runs.willWork[t.ID] {
		return noNeed, nil
	}
	why := "by " + round.AuthorName()
	if note := round.Get(record.Body); note != "" {
		why += ": " + note
	}
	return needOf(needRework, t, why, "dispatch retry ID", "record get ID"), nil
}

func hasFailed(a dispatch.Assignment) bool {
	return a.Status == record.Failed || a.Status == record.TimedOut
}

func failureNeed(t *record.Record, a dispatch.Assignment) need {
	why := a.Summary
	if a.Intent == dispatch.Review {
		why = "in review, " + why
	}
	return needOf(needRetry, t, why, "dispatch retry ID", "dispatch show ID")
}

func (m *model) blockedTaskNeed(ctx context.Context, t *record.Record) (need, error) {
	own, err := mission.OfTask(m.tx, t.ID)
	if err != nil {
		return noNeed, err
	}
	if own != nil && slices.Contains([]string{record.Blocked, record.Failed}, own.Standing()) {
		return m.haltedMissionNeed(ctx, t, own)
	}

	last, found, err := dispatch.LastAttempt(m.ws, m.tx, t)
	if err != nil {
		return noNeed, err
	}
	if found && last.Status == record.Blocked {
		return needOf(needUnblock, t, last.Summary, "task comment ID ANSWER", "dispatch retry ID"), nil
	}

	why := ""
	if comments := t.Comments(); len(comments) > 0 {
		why = comments[len(comments)-1].Body
	}
	return needOf(needUnblock, t, why, "task reopen ID", "record get ID"), nil
}

func (m *model) haltedMissionNeed(ctx context.Context, t, halted *record.Record) (need, error) {
	requests, err := m.count(requestsFor(m.tx, t.ID))
	if err != nil || requests > 0 { // the request comes first, and is a need of its own
		return noNeed, err
	}

	kind := needUnblock
	if halted.Standing() == record.Failed {
		kind = needRetry
	}
	resume := "mission resume ID" + m.standingOf(ctx, halted).RaiseBudget
	return needOf(kind, t, halted.Get(record.Summary), resume, "mission show ID"), nil
}

func (m *model) submittedTaskNeed(ctx context.Context, t *record.Record) (need, error) {
	round, err := review.Latest(m.tx, t)
	if err != nil {
		return noNeed, err
	}
	last, found, err := dispatch.LastAttempt(m.ws, m.tx, t)
	if err != nil {
		return noNeed, err
	}

	runs, err := m.runs(ctx)
	if err != nil {
		return noNeed, err
	}

	isOfThisRound := found && round.Record != nil && !last.At.Before(round.CreatedAt())
	isYetToBeTried := !isOfThisRound || last.Cause == dispatch.UsageLimit
	if isYetToBeTried && runs.willReview[t.ID] {
		return noNeed, nil
	}
	if isOfThisRound && hasFailed(last) {
		return failureNeed(t, last), nil
	}

	hasPassed, err := dispatch.HasPassed(m.ws, m.tx, t)
	if err != nil {
		return noNeed, err
	}
	if hasPassed { // no reviewer was asked for
		return m.passedTaskNeed(ctx, t)
	}

	why := ""
	if authors := authorNames(round); len(authors) > 0 {
		why = "by " + text.Some(authors, 2)
	}
	return needOf(needReview, t, why, "task review ID", "task review ID accept"), nil
}

// passedTaskNeed is that of a task which has passed its review, or is done and has not landed.
func (m *model) passedTaskNeed(ctx context.Context, t *record.Record) (need, error) {
	lane, err := worktree.Of(m.ws, m.tx, t.ID)
	if err != nil {
		return noNeed, err
	}
	isDone := t.Standing() == record.Done
	if lane == nil && isDone { // it is another clone's
		return noNeed, nil
	}

	isShelved := lane != nil && !lane.Exists() // landing brings its files back, and judges them
	if !isShelved {
		hasLapsed, err := review.Stale(ctx, m.ws, m.tx, t)
		if err != nil {
			return noNeed, err
		}
		if hasLapsed {
			return needOf(needReview, t, "its files have changed since it passed", "task review ID"), nil
		}
	}

	switch {
	case lane == nil:
		return needOf(needLanding, t, "", "task review ID accept", "task review ID"), nil
	case lane.Onto != m.ws.Repo.Branch():
		return needOf(needLanding, t, "land it from the branch "+lane.Onto, "record get ID"), nil
	case isDone:
		return needOf(needLanding, t, "", landAccepted), nil
	default:
		return needOf(needLanding, t, "", landPassed, "task review ID"), nil
	}
}

// authorNames returns who wrote the work of a round, each once.
func authorNames(round review.Round) []string {
	var names []string
	for _, author := range round.Authors {
		if !slices.Contains(names, author.Name) {
			names = append(names, author.Name)
		}
	}
	return names
}
