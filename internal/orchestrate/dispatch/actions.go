// Package dispatch hands tasks to workers, each in a worktree of its own, has their work reviewed, and lands it.
package dispatch

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// desk is dispatch with the gate that it seals and lands through.
type desk struct{}

// Actions returns the actions of dispatch.
func Actions() []*action.Action {
	d := desk{}
	spec := func(verb string, effect action.Effect, summary, help string, args ...string) action.Spec {
		return action.Spec{Name: "dispatch." + verb, Summary: summary, Help: help, Category: action.Team, Tier: action.Standard, Effect: effect, Args: args}
	}
	return []*action.Action{
		action.Define(spec("analyze", action.Reads, "Show what is ready, what is blocked, what is safe in parallel, and which lanes collide.", "", "ids"), action.Reading(analyze)),
		action.Define(spec("run", action.Adds, "Hand tasks, or a whole sequence, to workers, each in a worktree of its own.",
			"It goes on until nothing more can start, and hands each result in for review. With reviewers, a task starts once its prerequisites have passed. "+
				"Into a linked project, it only writes to the inbox.", "ids"), d.run),
		action.Define(spec("list", action.Reads, "List assignments, newest first.", "", "task"), action.Reading(list)),
		action.Define(spec("show", action.Reads, "Show an assignment: its events, its tokens and the end of its log.", "", "id"), action.Reading(show)),
		action.Define(spec("cancel", action.Replaces, "Stop an assignment. Its work so far stays in its worktree.", "", "id", "reason"), atHome(d.cancel)),
		action.Define(spec("retry", action.Adds, "Try an assignment again, where the last attempt left off.", "", "id"), atHome(d.retry)),
		action.Define(spec("reroute", action.Replaces, "Give an assignment to another worker, and stop the one that has it.", "", "id", "to"), atHome(d.reroute)),
		action.Define(spec("harvest", action.Replaces, "Read the result files of workers that no dispatcher watches, and settle those that have died.", "", "id"), atHome(d.harvest)),
		action.Define(spec("land", action.Replaces, "Merge the lanes of finished tasks into your branch, one at a time.",
			"The checks and guards run on each merged result. Your own edits are left as they are.", "ids"), atHome(d.land)),
		action.Define(spec("clean", action.Replaces, "Delete the worktrees and branches whose work is merged. Any other is kept.", ""), atHome(d.clean)),
		action.Define(spec("workers", action.Reads, "List the workers that can be dispatched to.", ""), workers),
	}
}

// atHome keeps an action that starts, stops or deletes something out of linked projects.
func atHome[In any, Out term.Printer](run func(*action.Call, In) (Out, error)) func(*action.Call, In) (Out, error) {
	return func(c *action.Call, in In) (out Out, err error) {
		if c.InLinked {
			return out, fault.New(fault.Refused, "into a linked project, dispatch only writes to the inbox").WithHint("Someone in that project runs %s there.", c.Terms.Action)
		}
		return run(c, in)
	}
}
