// Package timelinecmd holds the actions on the timeline: listing its steps, and taking one back.
// They need no store, so they work during an import or an outage.
package timelinecmd

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Actions returns timeline, its subcommands and restore.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "timeline", Category: action.Files, Tier: action.Standard, Args: []string{"paths"}, Anywhere: true,
			Summary: "List the steps that changed files in any worktree, newest first, and the work that they lost.",
			Help:    "`timeline show` gives a step's diff, `restore` takes it back, and `timeline dismiss` closes a loss without that.",
		}, list),
		action.Define(action.Spec{
			Name: "timeline.show", Category: action.Files, Tier: action.Standard, Args: []string{"id"}, Anywhere: true,
			Summary: "Show one step with its diff.",
		}, show),
		action.Define(action.Spec{
			Name: "timeline.dismiss", Category: action.Files, Tier: action.Standard, Args: []string{"id"}, Anywhere: true,
			Effect: action.Replaces, Idempotent: true,
			Summary: "Close a step's losses without restoring them.",
			Help:    "An agent may dismiss the loss of its own work, and a person any. The step can still be restored.",
		}, dismiss),
		action.Define(action.Spec{
			Name: "restore", Category: action.Files, Tier: action.Standard, Args: []string{"id", "paths"}, Anywhere: true,
			Effect: action.Replaces, Idempotent: true,
			Summary: "Take one step back, and keep the edits that came after it.",
			Help: "Of a step that lost work it takes only those files, unless paths are given. It makes a removed worktree again. " +
				"A conflict is exit 4, with nothing written. A restore is a step too, and so can be taken back.",
		}, restore),
	}
}

type stepInput struct {
	ID string `json:"id" is:"required word" doc:"The step, as belay timeline lists it"`
}

// open returns the caller's timeline, up to date as far as that can be done.
func open(c *action.Call) (timeline.Timeline, error) {
	if fault.Is(c.Unready, fault.NoRepository) || fault.Is(c.Unready, fault.NotInitialised) {
		return timeline.Timeline{}, c.Unready
	}
	t := timeline.Of(c.Repo, c.Config)
	if err := t.Look(c.Ctx); err != nil {
		c.Warn("the latest changes may be missing, since the worktree could not be recorded: %v", err)
	}
	return t, nil
}

// lossesOf returns a step's open losses.
func lossesOf(ctx context.Context, t timeline.Timeline, step timeline.Step) ([]timeline.Loss, error) {
	open, err := t.Losses(ctx)
	return slices.DeleteFunc(open, func(l timeline.Loss) bool { return l.Step != step.Seq }), err
}

// in returns the timeline as a step's worktree sees it, or as the caller's does if that is gone.
func in(ws *workspace.Workspace, t timeline.Timeline, step timeline.Step) (there timeline.Timeline, exists bool) {
	repo, exists := ws.Repo.Sibling(step.Worktree)
	if !exists {
		return t, false
	}
	return t.In(repo), true
}
