package brief

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// NoCloseOverLoss returns the rule that nobody closes or hands in a task while work of their own is lost.
func NoCloseOverLoss(ctx context.Context, ws *workspace.Workspace) store.Rule {
	isChecked := false
	return func(_ *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task || d.IsNew() || !d.Touches(record.Status) || isChecked {
			return nil
		}
		status := d.Get(record.Status)
		isHandedIn := (status == record.Done || status == record.InReview) && status != d.Base.Get(record.Status)
		if !isHandedIn || d.Base.IsInReview() { // a verdict is on what was submitted
			return nil
		}
		isChecked = true
		return checkNoLoss(ctx, ws)
	}
}

func checkNoLoss(ctx context.Context, ws *workspace.Workspace) error {
	return timeline.Of(ws.Repo, ws.Config).CheckNoLoss(ctx, func(l timeline.Loss) bool {
		isPersons := ws.Caller.Person && ws.Origin.Surface != workspace.HTTP && l.Owner.MayBePerson() && l.Worktree == ws.Repo.Worktree
		return isPersons || l.IsOf(timeline.AgentOf(ws.Caller))
	})
}

// lostWork is what one step has lost, and is not back.
type lostWork struct {
	ID       string    `json:"id"` // of the step
	At       time.Time `json:"at"`
	Worktree string    `json:"worktree"`
	Paths    []string  `json:"paths"`
	Said     string    `json:"said"`
}

// Print implements term.Printer.
func (l lostWork) Print(p *term.Page) { p.Line("LOST: %s", l.Said) }

// openLosses returns the latest losses of all worktrees, and how many steps have any.
func openLosses(ctx context.Context, repo git.Repo, cfg config.Config) (latest []lostWork, total int, err error) {
	const most = 10
	open, err := timeline.Of(repo, cfg).Losses(ctx)
	groups := timeline.ByStep(open)
	latest = []lostWork{}
	for _, lost := range groups[:min(len(groups), most)] {
		work := lostWork{ID: lost[0].Step.ID(), At: lost[0].Step.Time().UTC(), Worktree: lost[0].Worktree, Said: text.Line(timeline.Describe(lost))}
		for _, l := range lost[:min(len(lost), most)] {
			work.Paths = append(work.Paths, l.Path)
		}
		latest = append(latest, work)
	}
	return latest, len(groups), err
}

// stashedWork says where the work is that someone else's git stash has taken out of a tree.
func stashedWork(ctx context.Context, repo git.Repo, cfg config.Config) ([]string, error) {
	entries, err := timeline.Of(repo, cfg).Taken(ctx)
	said := []string{}
	for _, entry := range entries[:min(len(entries), glance)] {
		said = append(said, text.Line(entry.Describe()))
	}
	return said, err
}
