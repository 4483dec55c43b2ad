// Package task keeps tasks: their statuses and dependencies, the queue of those that are ready, the claims that agents
// hold on them, the sequences that order them, and the project's own words for them.
package task

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on tasks, sequences and the vocabulary.
func Actions() []*action.Action {
	return slices.Concat(taskActions(), sequenceActions(), vocabularyActions())
}

func taskActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "task.add",
			Summary:  "File a task. The reply lists similar ones.",
			Category: action.Tasks,
			Tier:     action.Core,
			Effect:   action.Adds,
			Args:     []string{"title"},
			OverHTTP: true,
		}, action.Writing(add)),
		action.Define(action.Spec{
			Name:    "task.ready",
			Summary: "List the tasks that can be claimed now, best first.",
			Help: "A task is ready when it is open, its prerequisites are finished and nobody holds it. The " +
				"order is by priority, then age.",
			Category:   action.Tasks,
			Tier:       action.Standard,
			Effect:     action.Reads,
			OverHTTP:   true,
			PicksReady: true,
		}, action.Reading(ready)),
		action.Define(action.Spec{
			Name:        "task.next",
			Summary:     "Claim the best ready task.",
			Category:    action.Tasks,
			Tier:        action.Standard,
			Effect:      action.Adds,
			OverHTTP:    true,
			LocalFields: []string{"worktree"},
			PicksReady:  true,
		}, next),
		action.Define(action.Spec{
			Name:    "task.claim",
			Summary: "Claim a task, so that no other agent takes it.",
			Help: "Once half its time is over, any call that you make renews a claim. A claim that lapses makes " +
				"its task ready again.",
			Category:    action.Tasks,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"id"},
			Idempotent:  true,
			OverHTTP:    true,
			LocalFields: []string{"worktree"},
		}, claim),
		action.Define(action.Spec{
			Name:       "task.heartbeat",
			Summary:    "Renew your claim on a task.",
			Category:   action.Tasks,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"id"},
			Idempotent: true,
			OverHTTP:   true,
		}, action.Writing(heartbeat)),
		action.Define(action.Spec{
			Name:       "task.release",
			Summary:    "Give up your claim on a task, and your leases for it.",
			Category:   action.Tasks,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id"},
			Idempotent: true,
			OverHTTP:   true,
		}, action.Writing(release)),
		action.Define(action.Spec{
			Name:       "task.break",
			Summary:    "End another agent's claim on a task. For people only; it is recorded.",
			Category:   action.Tasks,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"id"},
			PersonOnly: true,
			OverHTTP:   true,
			Waives:     action.Claims,
		}, action.Writing(breakClaim)),
		action.Define(action.Spec{
			Name:     "task.comment",
			Summary:  "Add a comment to a task.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id", "body"},
			Queues:   true,
			OverHTTP: true,
		}, action.Writing(comment)),
		action.Define(action.Spec{
			Name:     "task.done",
			Summary:  "Mark a task done. The reply lists the tasks that this unblocks.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "summary"},
			OverHTTP: true,
		}, action.Writing(done)),
		action.Define(action.Spec{
			Name:     "task.block",
			Summary:  "Mark a task blocked, and say why. It is not ready until it is reopened.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "reason"},
			OverHTTP: true,
		}, action.Writing(block)),
		action.Define(action.Spec{
			Name:     "task.defer",
			Summary:  "Put a task off. It is not ready until it is reopened.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "reason"},
			OverHTTP: true,
		}, action.Writing(deferTask)),
		action.Define(action.Spec{
			Name:     "task.drop",
			Summary:  "Give a task up. Those that wait for it become ready.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "reason"},
			OverHTTP: true,
		}, action.Writing(drop)),
		action.Define(action.Spec{
			Name:     "task.reopen",
			Summary:  "Make a blocked, deferred, dropped or done task open again.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "reason"},
			OverHTTP: true,
		}, action.Writing(reopen)),
		action.Define(action.Spec{
			Name:     "task.step",
			Summary:  "Add steps to a task's checklist, tick them off, or show them.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "add"},
			OverHTTP: true,
		}, action.Writing(step)),
		action.Define(action.Spec{
			Name:     "task.list",
			Summary:  "List tasks, the most urgent first.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "task.graph",
			Summary:  "Draw what waits for what, as text or for Mermaid.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(graph)),
		action.Define(action.Spec{
			Name:     "task.reconcile",
			Summary:  "Find the unfinished tasks that commit messages say are fixed, and close them on request.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			OverHTTP: true,
		}, reconcile),
	}
}

func sequenceActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "sequence.add",
			Summary:  "Make a plan of ranked lanes, each a new or an existing task.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"title"},
			Document: true,
			OverHTTP: true,
		}, action.Writing(addSequence)),
		action.Define(action.Spec{
			Name:     "sequence.update",
			Summary:  "Add lanes to a sequence, change them, or take them out.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			Document: true,
			OverHTTP: true,
		}, action.Writing(updateSequence)),
		action.Define(action.Spec{
			Name:     "sequence.show",
			Summary:  "Show a sequence's lanes, by rank.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(showSequence)),
		action.Define(action.Spec{
			Name:     "sequence.list",
			Summary:  "List the sequences that are not archived.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listSequences)),
	}
}

func vocabularyActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "vocabulary.list",
			Summary:  "List the project's types, severities and status names.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"of"},
			OverHTTP: true,
		}, action.Reading(listWords)),
		action.Define(action.Spec{
			Name: "vocabulary.add",
			Summary: "Add a type, a severity or a name for a status. From then on, only that list's words are " +
				"taken.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"of", "name"},
			OverHTTP: true,
		}, action.Writing(addWord)),
		action.Define(action.Spec{
			Name:     "vocabulary.archive",
			Summary:  "Retire a word. Tasks that have it keep it.",
			Category: action.Tasks,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"of", "name"},
			OverHTTP: true,
		}, action.Writing(archiveWord)),
	}
}
