// Package mission takes a goal through judged phases. One engine serves missions, whose roles are played by dispatched
// workers, and loops, whose roles are played by hand.
//
// A recipe (recipe.go) names the steps. A launch (launch.go) checks that they can run, and starts an engine
// (engine.go), which opens a phase for each step that is due (advance.go). An attempt (attempt.go) has a phase done
// (work.go) and judged (judge.go). The engine merges the phases that pass (merge.go), and at the end hands the work in
// for review (complete.go).
package mission

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions of missions and loops.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:          "mission.run",
			Summary:       "Take a goal through a recipe's phases, in a worktree of its own.",
			Help:          "It stays in the foreground, fails unless the mission completes, and lands nothing.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Adds,
			Args:          []string{"recipe", "goal"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, run),
		action.Define(action.Spec{
			Name: "mission.resume",
			Summary: "Continue a mission that was killed, is blocked or has failed. " +
				"No finished phase is repeated.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Replaces,
			Args:          []string{"id"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, resume),
		action.Define(action.Spec{
			Name:        "mission.draft",
			Summary:     "Write a mission down without starting it, so that a plan or a roster can be proposed.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"recipe", "goal"},
			NotForRoles: true,
			OverHTTP:    true,
		}, action.Writing(draft)),
		action.Define(action.Spec{
			Name:     "mission.propose",
			Summary:  "Propose a plan or a roster for a draft. It waits for a person.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(propose)),
		action.Define(action.Spec{
			Name:          "mission.start",
			Summary:       "Run a draft.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Replaces,
			Args:          []string{"id"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, start),
		action.Define(action.Spec{
			Name:     "mission.list",
			Summary:  "List missions and loops, newest first.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "mission.show",
			Summary:  "Show a mission's phases, with their evidence.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, show),
		action.Define(action.Spec{
			Name:        "mission.cancel",
			Summary:     "Stop a mission or a loop for good. Its work stays in its worktree.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id", "reason"},
			NotForRoles: true,
			OverHTTP:    true,
		}, cancel),
		action.Define(action.Spec{
			Name:        "mission.preflight",
			Summary:     "Say what each runner lacks on this machine, and what that prevents.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Reads,
			Args:        []string{"runner"},
			NotForRoles: true,
		}, preflight),
		action.Define(action.Spec{
			Name:          "loop.open",
			Summary:       "Open a recipe to be stepped through by hand.",
			Help:          "A role that has a worker, by --cast or a team, is still dispatched.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Adds,
			Args:          []string{"recipe", "goal"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, openLoop),
		action.Define(action.Spec{
			Name:          "loop.step",
			Summary:       "Hand in the phase that you have done. It is judged, and you get the next.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Replaces,
			Args:          []string{"id"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, stepLoop),
		action.Define(action.Spec{
			Name:          "loop.judge",
			Summary:       "Give the verdict on a phase that someone else has done.",
			Category:      action.Team,
			Tier:          action.Standard,
			Effect:        action.Replaces,
			Args:          []string{"id", "verdict"},
			NotForRoles:   true,
			NotForWorkers: true,
			NotInLinked:   true,
		}, judgeLoop),
		action.Define(action.Spec{
			Name:     "recipe.list",
			Summary:  "List the recipes: the project's own, and the shipped ones.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, listRecipes),
		action.Define(action.Spec{
			Name:     "recipe.show",
			Summary:  "Check a recipe and all the names in it, and print it.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"recipe"},
			OverHTTP: true,
		}, action.Reading(showRecipe)),
		action.Define(action.Spec{
			Name:     "skill.usage",
			Summary:  "Report from the logs whether each run's skills were triggered, followed and kept in bounds.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"name"},
			OverHTTP: true,
		}, action.Reading(usage)),
	}
}

// Worker returns the command that serves remote missions. It is in no catalogue, since it does not end.
func Worker() *action.Action {
	return action.Define(action.Spec{
		Name:          "worker",
		Summary:       "Run the phases of remote missions on this machine.",
		Help:          "The store must be on PostgreSQL. Work comes and goes through the git remote.",
		Category:      action.Setup,
		Effect:        action.Adds,
		NotForWorkers: true,
		NotInLinked:   true,
	}, serve)
}
