// Package timelinecmd holds the actions on the timeline: listing its steps, and taking one back.
// They need no store, so they work during an import or an outage.
package timelinecmd

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
)

// Actions returns timeline, its subcommands and restore.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "timeline",
			Summary: "List the steps that changed files in any worktree, newest first, and the work that they lost.",
			Help: "`timeline show` gives a step's diff, `restore` takes it back, " +
				"and `timeline dismiss` closes a loss without that.",
			Category: action.Files,
			Tier:     action.Standard,
			Args:     []string{"paths"},
			Anywhere: true,
			OverHTTP: true,
		}, list),
		action.Define(action.Spec{
			Name:     "timeline.show",
			Summary:  "Show one step with its diff.",
			Category: action.Files,
			Tier:     action.Standard,
			Args:     []string{"id"},
			Anywhere: true,
			OverHTTP: true,
		}, show),
		action.Define(action.Spec{
			Name:     "timeline.owners",
			Summary:  "Show a file's lines, with the owner, the step and the commit of each.",
			Category: action.Files,
			Tier:     action.Standard,
			Args:     []string{"path", "line"},
			Anywhere: true,
			OverHTTP: true,
		}, owners),
		action.Define(action.Spec{
			Name:    "timeline.dismiss",
			Summary: "Close a step's losses without restoring them.",
			Help: "An agent may dismiss the loss of its own work, and a person any. " +
				"The step can still be restored.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id"},
			Anywhere:   true,
			Idempotent: true,
			OverHTTP:   true,
		}, dismiss),
		action.Define(action.Spec{
			Name:    "restore",
			Summary: "Take one step back, and keep the edits that came after it.",
			Help: "Of a step that lost work it takes only those files, unless paths are given. " +
				"It makes a removed worktree again. A conflict is exit 4, with nothing written. " +
				"A restore is a step too, and so can be taken back.",
			Category:    action.Files,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id", "paths"},
			Anywhere:    true,
			Idempotent:  true,
			OverHTTP:    true,
			LocalFields: []string{"to"},
		}, restore),
	}
}

type stepInput struct {
	ID string `json:"id" is:"required word" doc:"The step, as belay timeline lists it"`
}

// open returns the caller's timeline, up to date as far as that can be done.
func open(c *action.Call) (timeline.Timeline, error) {
	if workspace.IsNotSetUp(c.Unready) && !c.HasLostStore(c.Unready) {
		return timeline.Timeline{}, c.Unready
	}

	t := timeline.Of(c.Repo, c.Config)
	if isOverHTTP(c.Workspace) && c.Spec.Effect == action.Reads { // an open dashboard must not make steps
		return t, nil
	}
	if err := t.Look(c.Ctx); err != nil {
		c.Warn("the latest changes may be missing, since the worktree could not be recorded: %v", err)
	}
	return t, nil
}

// lossesOf returns a step's open losses.
func lossesOf(ctx context.Context, t timeline.Timeline, step timeline.Step) ([]timeline.Loss, error) {
	losses, err := t.Losses(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(losses, func(l timeline.Loss) bool { return l.Step != step.Seq }), nil
}

// timelineOf returns the timeline as a step's worktree sees it, or as the caller's does if that is gone.
func timelineOf(step timeline.Step, t timeline.Timeline) (there timeline.Timeline, exists bool) {
	repo, exists := t.Repo().Sibling(step.Worktree)
	if !exists {
		return t, false
	}
	return t.In(repo), true
}
