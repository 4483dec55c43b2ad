package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
)

// ifChanged says what becomes of an unapplied change's file that has changed since the change was planned.
type ifChanged int

const (
	refuseIfChanged ifChanged = iota
	mergeIfChanged
)

// saveUnapplied keeps a change for later, under a name.
func saveUnapplied(folder unapplied.Folder, name string, author workspace.Caller, ch *change) error {
	saved, err := folder.New(name)
	if err != nil {
		return err
	}

	saved.Intent = ch.intent
	saved.Task = ch.task
	saved.Risk = string(ch.risk)
	saved.Checks = ch.checks
	saved.Author = author.ID
	saved.AuthorName = author.Name
	return saved.Put(unappliedSteps(ch.steps))
}

func unappliedSteps(steps []*step) []unapplied.Step {
	plain := make([]unapplied.Step, len(steps))
	for i, s := range steps {
		plain[i] = unapplied.Step{Step: s.Step, Knowledge: s.Knowledge}
	}
	return plain
}

// addUnapplied plans a saved change against the tree as it is now. What the caller says of ch comes before what was
// saved with it.
func (p *plan) addUnapplied(ctx context.Context, ch *change, saved *unapplied.Change, rule ifChanged) error {
	defer saved.Close()

	ch.intent = cmp.Or(ch.intent, saved.Intent)
	ch.task = cmp.Or(ch.task, saved.Task)
	ch.risk = higherRisk(ch.risk, risk(saved.Risk))
	ch.checks = slices.Concat(saved.Checks, ch.checks)

	for _, f := range saved.Files {
		planned, err := saved.Step(f)
		if err != nil {
			return err
		}
		if saved.Author != p.ws.Caller.ID { // what its author has seen, the caller has not
			planned.Knowledge = unapplied.Knowledge{Merged: planned.Merged, Unseen: true}
		}

		if err := p.replan(ctx, planned, rule); err != nil {
			return err
		}
	}
	return nil
}

// replan plans one saved step again.
func (p *plan) replan(ctx context.Context, planned unapplied.Step, rule ifChanged) error {
	s, ok, err := p.stepFor(planned.Path)
	if err != nil || !ok {
		return err
	}

	now := s.Before
	if now.Image == planned.Before.Image {
		s.After = planned.After
		s.Knowledge = planned.Knowledge
		return nil
	}

	isCreatedOtherwise := !planned.Before.Exists() && now.SHA256 != planned.After.SHA256
	if rule == refuseIfChanged || isCreatedOtherwise {
		who, err := p.history.WhoWrote(ctx, s.Path, now.Image)
		if err != nil {
			return err
		}
		p.conflicts.Add(s.Path, "was changed %s since this change was planned", who)
		p.stale = append(p.stale, tree.Step{Path: s.Path, Before: planned.Before, After: now})
		return nil
	}

	if err := p.replanBytes(ctx, s, planned); err != nil {
		return err
	}
	if s.After.Exists() && now.Exists() {
		s.After.Mode = replannedMode(planned.Step, now)
	}
	return nil
}

// replanBytes gives a step the bytes that a saved one means for a file that has changed since.
func (p *plan) replanBytes(ctx context.Context, s *step, planned unapplied.Step) error {
	now := s.Before
	if now.SHA256 == planned.Before.SHA256 || now.SHA256 == planned.After.SHA256 {
		s.After = planned.After
		s.Knowledge = planned.Knowledge
		return nil
	}

	setsOnlyMode := planned.Before.SHA256 == planned.After.SHA256
	if setsOnlyMode && now.Exists() {
		s.Unseen = true
		return nil
	}

	write := staleWrite{base: planned.Before, baseFound: true, wanted: planned.After, now: now}
	if err := p.merge(ctx, s, write); err != nil {
		return err
	}
	if planned.Unseen { // the planned version is not one that the caller sent
		s.Sent = planned.Sent
	}
	return nil
}

// replannedMode keeps a file's present mode, unless the saved step sets another.
func replannedMode(planned tree.Step, now tree.File) string {
	if planned.After.Mode == planned.Before.Mode {
		return now.Mode
	}
	return cmp.Or(planned.After.Mode, now.Mode)
}
