// Package review takes a task from its authors to a verdict. A verdict is on exact bytes, comes from someone who did
// not work on the task, and is the only way out of review.
package review

import "github.com/belay-dev/belay/internal/action"

// Actions returns the actions on reviews.
func Actions(readQueue QueueReader) []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "task.submit",
			Summary: "Hand a task in for review. From then on, only a verdict closes it.",
			Help: "Its files are those under its paths, those that its changes wrote, " +
				"and all that its own worktree has changed.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "summary"},
			OverHTTP: true,
		}, action.Writing(submit)),
		action.Define(action.Spec{
			Name:     "task.queue",
			Summary:  "List the tasks that wait for a verdict, and whether you may give it.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listQueue)),
		action.Define(action.Spec{
			Name:    "task.review",
			Summary: "Give a verdict on a task that you did not work on, or see what there is to judge.",
			Help: "pass sends it on to a person, whose accept closes it. " +
				"request_changes reopens it, and reject also sets its worktree aside. " +
				"Without a verdict, the reply has the diff of the task's lines, up to 256 KiB. " +
				"A verdict lapses when the task's files change, unless another only edits other lines.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "verdict", "note"},
			OverHTTP: true,
		}, showOrJudge),
		action.Define(action.Spec{
			Name:     "task.diff",
			Summary:  "Read the whole diff of a task in review, page by page, with its guards' results.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(readQueue.showSheet)),
		action.Define(action.Spec{
			Name:       "task.attest",
			Summary:    "Close a task without the review that it needs, and record why. For people only.",
			Category:   action.Tasks,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id", "reason"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(attest)),
	}
}
