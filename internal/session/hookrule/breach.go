package hookrule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// A program can write any file. A breach is a step that got past a lease in that way.
// Both parties hear of it at their next call, and again at finish.

// Notices returns what waits for the caller of an action, and as it finishes, all the breaches that concern it. It
// never fails the call.
func Notices(ctx context.Context, ws *workspace.Workspace, finishing bool) []string {
	t := timeline.Of(ws.Repo, ws.Config)
	if ws.Caller.Hooked {
		_ = glanceAtLeases(ctx, ws, t) // a later look finds the same
	}
	said, _ := takeNotices(ctx, ws, t, answerBudget/2) // it is told next time instead
	if !finishing {
		return said
	}

	again, err := breachesSinceFinish(ctx, t, timeline.AgentOf(ws.Caller), ws.Config.Gate.Keep)
	if err != nil {
		said = append(said, fmt.Sprintf("writes to leased files could not be looked up: %v", err))
	}
	return append(said, again...)
}

// takeNotices returns what waits for the caller, and then what has become of the definitions that it has read.
func takeNotices(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, room int) ([]string, error) {
	changed, staleErr := staleReads(ctx, ws, t, room/2)
	said, err := takeLeftNotices(ctx, ws, t, room)
	return append(said, changed...), errors.Join(err, staleErr)
}

// takeLeftNotices holds the new steps against the leases, and then returns the word that was left for the caller.
func takeLeftNotices(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, room int) ([]string, error) {
	agent := timeline.AgentOf(ws.Caller)
	news, err := t.News(ctx, agent)
	if err != nil {
		return nil, err
	}
	isBreached, err := checkBreaches(ctx, ws, t, news)
	if !news.HasNotices && !isBreached {
		return nil, err
	}
	said, takeErr := t.TakeNotices(ctx, agent, room)
	return said, errors.Join(err, takeErr)
}

// checkBreaches holds the steps that are not checked yet against the leases, and reports whether any got past one.
func checkBreaches(
	ctx context.Context,
	ws *workspace.Workspace,
	t timeline.Timeline,
	news timeline.News,
) (found bool, err error) {
	const batch = 20
	if news.Unchecked == 0 {
		return false, nil
	}
	// Without leases there is nothing to find, and to tick a step off costs a write.
	if news.Unchecked < batch && !hasLeases(ctx, ws) {
		return false, nil
	}

	due, err := t.Unchecked(ctx)
	if err != nil {
		return false, err
	}
	leases := enforcedLeases(ctx, ws, due)

	err = t.CheckLeases(ctx, due, func(by timeline.Author, f timeline.Change) (timeline.Agent, bool) {
		holder, isBreached := breached(leases, ws.Repo.Worktree, by, f)
		found = found || isBreached
		return holder, isBreached
	})
	return found, err
}

func hasLeases(ctx context.Context, ws *workspace.Workspace) (isAny bool) {
	if ws.Store == nil {
		return len(lease.LastKnownLeases(ws.Repo)) > 0
	}
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		isAny, err = lease.AnyLive(tx)
		return err
	})
	if err != nil {
		return len(lease.LastKnownLeases(ws.Repo)) > 0
	}
	return isAny
}

// enforcedLeases returns at least those that are on the files of some steps.
func enforcedLeases(ctx context.Context, ws *workspace.Workspace, steps []timeline.Step) (leases []lease.KnownLease) {
	isOnSteps := func(path, _ string) bool {
		isCovered := func(f timeline.Change) bool { return glob.Covers(path, f.Path) }
		return slices.ContainsFunc(steps, func(s timeline.Step) bool { return slices.ContainsFunc(s.Files, isCovered) })
	}

	if ws.Store == nil {
		return lease.LastKnownLeases(ws.Repo)
	}
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		leases, err = lease.Enforced(ws, tx, isOnSteps)
		return err
	})
	if err != nil {
		return lease.LastKnownLeases(ws.Repo)
	}
	return leases
}

// breached returns the holder of a lease that a change went against. A holder without hooks writes unseen, so a
// change that may be a person's may be its own.
func breached(
	leases []lease.KnownLease,
	worktree string,
	by timeline.Author,
	f timeline.Change,
) (timeline.Agent, bool) {
	for _, l := range leases {
		if !l.Binds(worktree, f.Path) || f.At.Add(fsx.ClockLag).Before(l.TakenAt) {
			continue
		}
		holder := timeline.Agent{ID: l.AgentID, Name: l.Agent}
		if !by.Concerns(holder) && (l.IsHooked || !by.MayBePerson()) {
			return holder, true
		}
	}
	return timeline.Agent{}, false
}

// glanceAtLeases finds out, at little cost, whether someone has changed a file that the caller leases.
func glanceAtLeases(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline) error {
	var held []lease.Lease
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		held, err = lease.Held(ws, tx)
		return err
	})
	if err != nil || len(held) == 0 {
		return err
	}
	return t.Glance(ctx, func(f timeline.File) bool {
		return slices.ContainsFunc(held, func(l lease.Lease) bool { return l.Covers(f.Path) })
	})
}

// breachesSinceFinish words the breaches that concern an agent, and that no earlier finish has told it of.
func breachesSinceFinish(
	ctx context.Context, t timeline.Timeline, agent timeline.Agent, keep time.Duration,
) (said []string, err error) {
	const most = 20
	breaches, err := t.Breaches(ctx, time.Now().Add(-keep))
	if err != nil {
		return nil, err
	}

	var subjects []string
	lines := map[string]string{}
	for _, b := range breaches {
		if slices.ContainsFunc(b.Parties(), func(party timeline.Agent) bool { return party.ID == agent.ID }) {
			subject := "drift " + b.Step.ID() + " " + b.Path // a stored key, which nobody is shown
			subjects = append(subjects, subject)
			lines[subject] = b.Said(agent)
		}
	}

	untold, err := t.Untold(ctx, agent, time.Time{}, subjects...)
	if err != nil {
		return nil, err
	}
	for _, subject := range untold[:min(len(untold), most)] {
		said = append(said, lines[subject])
	}
	return said, t.Tell(ctx, agent, untold...)
}
