// Package report answers questions about the whole team: who is doing what, what waits for a person, and what has
// happened. It keeps no figures of its own, since all follows from the log and the timeline.
//
// One model, in the files model*.go, reads who is doing what. status, statusline, who, board and digest are views of
// it, each in the file of its name, and the dashboard shows the replies of those views. To show something new, give the
// model a method that reads it, and call that from the view.
package report

import "github.com/belay-dev/belay/internal/action"

// StatusActions returns status and statusline, which the catalogue lists with the actions of a session.
func StatusActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "status",
			Summary:  "Show what needs a person, what has landed, and who is at work, on what, and holding what.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Passive:  true,
			OverHTTP: true,
		}, showStatus),
		action.Define(action.Spec{
			Name:     "statusline",
			Summary:  "Print one line for a harness's status bar or a shell's prompt.",
			Help:     "It prints nothing where Belay is not set up. Claude Code's JSON on stdin says whose line it is.",
			Category: action.Session,
			Tier:     action.Admin,
			Effect:   action.Reads,
			Piped:    true,
			Anywhere: true,
			Passive:  true,
		}, showStatusLine),
	}
}

// Actions returns the reports on the team.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "who",
			Summary:  "List who is at work, in any clone, or who holds and last changed some paths.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			OverHTTP: true,
		}, action.Reading(showWho)),
		action.Define(action.Spec{
			Name:     "needs",
			Summary:  "List all that needs a person, in the order of status, a page at a time.",
			Category: action.Team,
			Tier:     action.Admin,
			Effect:   action.Reads,
			Args:     []string{"kind"},
			OverHTTP: true,
		}, action.Reading(listNeeds)),
		action.Define(action.Spec{
			Name:     "board",
			Summary:  "Show the tasks by status, the workers that run, and what needs a person.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(showBoard)),
		action.Define(action.Spec{
			Name:     "audit",
			Summary:  "List who did what, newest first.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(audit)),
		action.Define(action.Spec{
			Name:     "denials",
			Summary:  "List what agents in this clone were lately not let do, and why.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, listDenials),
		action.Define(action.Spec{
			Name:     "policy.check",
			Summary:  "Say what binds work on some paths: checks, rules, leases and claims.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			OverHTTP: true,
		}, action.Reading(checkPolicy)),
		action.Define(action.Spec{
			Name:     "lease.conflicts",
			Summary:  "List leases that overlap, who waits for whom, and writes that went against a lease.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listConflicts)),
		action.Define(action.Spec{
			Name:     "stats.estimates",
			Summary:  "Compare finished tasks' estimates with how long they were held.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(compareEstimates)),
		action.Define(action.Spec{
			Name:     "stats.agents",
			Summary:  "Show each agent's record of accepted and rejected work.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(showAgentStats)),
	}
}

// DigestActions returns digest, which the catalogue lists after the webhooks.
func DigestActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:        "digest",
			Summary:     "Say what has happened since a time, as Markdown or as speech.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Reads,
			Args:        []string{"since"},
			OverHTTP:    true,
			LocalFields: []string{"audio"},
		}, showDigest),
	}
}
