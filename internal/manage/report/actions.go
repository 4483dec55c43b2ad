// Package report answers a person's questions about the whole team. It only reads, and keeps no figures of its own: all follows from the log.
package report

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the views for onlookers.
func Actions() []*action.Action {
	spec := func(name, summary string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Category: action.Team, Tier: action.Standard, Args: args}
	}
	return []*action.Action{
		action.Define(spec("who", "List who is at work, in any clone, or who holds and last changed some paths.", "paths"), action.Reading(who)),
		action.Define(spec("board", "Show the tasks by status, the workers that run, and what needs a person."), action.Reading(board)),
		action.Define(spec("audit", "List who did what, newest first.", "id"), action.Reading(audit)),
		action.Define(spec("denials", "List what agents in this clone were lately not let do, and why."), denials),
		action.Define(spec("policy.check", "Say what binds work on some paths: checks, rules, leases and claims.", "paths"), action.Reading(checkScope)),
		action.Define(spec("lease.conflicts", "List leases that overlap, who waits for whom, and writes that went against a lease."), action.Reading(conflicts)),
		action.Define(spec("stats.estimates", "Compare finished tasks' estimates with how long they were held."), action.Reading(estimates)),
		action.Define(spec("stats.agents", "Show each agent's record of accepted and rejected work."), action.Reading(records)),
	}
}
