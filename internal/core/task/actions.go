// Package task keeps tasks: their dependencies, the ready queue, claims, sequences and the project's words for them.
package task

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on tasks, sequences and the vocabulary.
func Actions() []*action.Action {
	return slices.Concat(taskActions(), statusActions(), sequenceActions(), vocabularyActions())
}

func spec(name string, effect action.Effect, summary string, args ...string) action.Spec {
	return action.Spec{Name: name, Summary: summary, Category: action.Tasks, Tier: action.Standard, Effect: effect, Args: args}
}

func taskActions() []*action.Action {
	task := func(s action.Spec) action.Spec {
		s.Category = action.Tasks
		return s
	}
	id := []string{"id"}
	return []*action.Action{
		action.Define(task(action.Spec{
			Name: "task.add", Tier: action.Core, Effect: action.Adds, Args: []string{"title"},
			Summary: "File a task. The reply lists similar ones.",
		}), action.Writing(add)),
		action.Define(task(action.Spec{
			Name: "task.ready", Tier: action.Standard,
			Summary: "List the tasks that can be claimed now, best first.",
			Help:    "A task is ready when it is open, its prerequisites are finished and nobody holds it. The order is by priority, then age.",
		}), action.Reading(ready)),
		action.Define(task(action.Spec{
			Name: "task.next", Tier: action.Standard, Effect: action.Adds,
			Summary: "Claim the best ready task.",
		}), next),
		action.Define(task(action.Spec{
			Name: "task.claim", Tier: action.Standard, Effect: action.Adds, Args: id, Idempotent: true,
			Summary: "Claim a task, so that no other agent takes it.",
			Help:    "Once half its time is over, any call that you make renews a claim. A claim that lapses makes its task ready again.",
		}), claim),
		action.Define(task(action.Spec{
			Name: "task.heartbeat", Tier: action.Standard, Effect: action.Adds, Args: id, Idempotent: true,
			Summary: "Renew your claim on a task.",
		}), action.Writing(heartbeat)),
		action.Define(task(action.Spec{
			Name: "task.release", Tier: action.Standard, Effect: action.Replaces, Args: id, Idempotent: true,
			Summary: "Give up your claim on a task, and your leases for it.",
		}), action.Writing(release)),
		action.Define(task(action.Spec{
			Name: "task.break", Tier: action.Admin, Effect: action.Replaces, Args: id, PersonOnly: true,
			Summary: "End another agent's claim on a task. For people only; it is recorded.",
		}), action.Writing(breakClaim)),
		action.Define(task(action.Spec{
			Name: "task.comment", Tier: action.Standard, Effect: action.Adds, Args: []string{"id", "body"}, Queues: true,
			Summary: "Add a comment to a task.",
		}), action.Writing(comment)),
		action.Define(task(action.Spec{
			Name: "task.done", Tier: action.Standard, Effect: action.Replaces, Args: []string{"id", "summary"},
			Summary: "Mark a task done. The reply lists the tasks that this unblocks.",
		}), action.Writing(done)),
	}
}
