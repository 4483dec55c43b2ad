// Package dispatch hands tasks to workers, each in a worktree of its own, has their work reviewed, and lands it.
//
// An assignment is one attempt by one worker. A dispatcher plans it (plan.go), offers it (offer.go), prepares its
// worktree (prepare.go), runs its worker (work.go), and settles it by what the worker has left (settle.go).
package dispatch

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions of dispatch.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "dispatch.analyze",
			Summary:  "Show what is ready, what is blocked, what is safe in parallel, and which lanes collide.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"ids"},
			OverHTTP: true,
		}, action.Reading(analyze)),
		action.Define(action.Spec{
			Name:    "dispatch.run",
			Summary: "Hand tasks, or a whole sequence, to workers, each in a worktree of its own.",
			Help: "It goes on until nothing more can start, and hands each result in for review. " +
				"Work that has passed joins the merge queue, and later tasks start from there. " +
				"Into a linked project, it only writes to the inbox.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"ids"},
			NotForRoles: true,
		}, run),
		action.Define(action.Spec{
			Name:     "dispatch.list",
			Summary:  "List assignments, newest first.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"task"},
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "dispatch.show",
			Summary:  "Show an assignment: its events, its tokens and the end of its log.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(show)),
		action.Define(action.Spec{
			Name:        "dispatch.cancel",
			Summary:     "Stop an assignment. Its work so far stays in its worktree.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id", "reason"},
			NotForRoles: true,
			OverHTTP:    true,
			NotInLinked: true,
		}, cancel),
		action.Define(action.Spec{
			Name:        "dispatch.retry",
			Summary:     "Try an assignment again, where the last attempt left off.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"id"},
			NotForRoles: true,
			NotInLinked: true,
		}, retry),
		action.Define(action.Spec{
			Name:        "dispatch.reroute",
			Summary:     "Give an assignment to another worker, and stop the one that has it.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id", "to"},
			NotForRoles: true,
			NotInLinked: true,
		}, reroute),
		action.Define(action.Spec{
			Name: "dispatch.harvest",
			Summary: "Read the result files of workers that no dispatcher watches, " +
				"and settle those that have died.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id"},
			NotForRoles: true,
			NotInLinked: true,
		}, harvest),
		action.Define(action.Spec{
			Name:        "dispatch.land",
			Summary:     "Put the work of finished tasks on your branch, each as one commit.",
			Help:        "The checks and guards pass on each commit. Your own edits are left as they are.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"ids"},
			NotForRoles: true,
			NotInLinked: true,
		}, land),
		action.Define(action.Spec{
			Name:        "dispatch.clean",
			Summary:     "Delete the worktrees and branches whose work is merged. Any other is kept.",
			Help:        "Their ignored files are moved aside, and the reply says where.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"ids"},
			NotForRoles: true,
			NotInLinked: true,
		}, clean),
		action.Define(action.Spec{
			Name:     "dispatch.workers",
			Summary:  "List the workers that can be dispatched to.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
		}, listWorkers),
	}
}
