package report

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/text"
)

// How much of the timeline the views show.
const (
	maxLossesShown    = 10
	maxLostPathsShown = 10
	maxStashesShown   = 5
	maxEditsShown     = 20
)

// filesModel is the part of the model that says what has happened to the worktrees' files. It reads the timeline, which
// needs no transaction and is there even while the store is down.
type filesModel struct {
	timeline timeline.Timeline
	origin   workspace.Origin
}

func newFilesModel(ws *workspace.Workspace) filesModel {
	return filesModel{timeline: timeline.Of(ws.Repo, ws.Config), origin: ws.Origin}
}

// lostWork is what one step has lost, and is not back.
type lostWork struct {
	ID       string    `json:"id"` // of the step
	At       time.Time `json:"at"`
	Worktree string    `json:"worktree"`
	Paths    []string  `json:"paths"`
	Said     string    `json:"said"`
}

// losses returns the latest open losses of all worktrees, and how many steps have any.
func (f filesModel) losses(ctx context.Context) ([]lostWork, int, error) {
	open, err := f.timeline.Losses(ctx)
	if err != nil {
		return nil, 0, err
	}
	steps := timeline.ByStep(open)

	latest := []lostWork{}
	for _, lost := range firstFew(steps, maxLossesShown) {
		first := lost[0]
		work := lostWork{
			ID:       first.Step.ID(),
			At:       first.Step.Time().UTC(),
			Worktree: first.Worktree,
			Said:     text.Line(timeline.Describe(lost)),
		}
		for _, loss := range firstFew(lost, maxLostPathsShown) {
			work.Paths = append(work.Paths, loss.Path)
		}
		latest = append(latest, work)
	}
	return latest, len(steps), nil
}

// stashedWork says, in a sentence each, where the work is that someone else's git stash has taken out of a worktree.
func (f filesModel) stashedWork(ctx context.Context) ([]string, error) {
	stashes, err := f.timeline.StashesOfOthersWork(ctx)
	if err != nil {
		return nil, err
	}

	sentences := []string{}
	for _, stash := range firstFew(stashes, maxStashesShown) {
		sentences = append(sentences, text.Line(stash.Describe()))
	}
	return sentences, nil
}

// editedBy returns the files that an agent's hooks have lately seen it write in the caller's worktree.
func (f filesModel) editedBy(ctx context.Context, agentID string) ([]string, error) {
	return f.timeline.EditedBy(ctx, []string{agentID}, maxEditsShown)
}

// breaches returns the writes since a time that went against a lease.
func (f filesModel) breaches(ctx context.Context, since time.Time) ([]timeline.Breach, error) {
	return f.timeline.Breaches(ctx, since)
}
