// Package brief opens and closes an agent's turn at work: start, context and
// finish. It combines tasks, leases and notes into what matters here and now.
package brief

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns start, context, finish, which seals through the gate, and the views for onlookers.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "start", Category: action.Session, Tier: action.Core, Effect: action.Adds, Args: []string{"task"}, Idempotent: true,
			Summary: "Call this first. Get a brief, and claim a task and lease its paths.",
			Help:    "With neither task nor next, it claims nothing. With next, it resumes the task that you hold, or else claims the best ready one.",
		}, start),
		action.Define(action.Spec{
			Name: "context", Category: action.Session, Tier: action.Core, Args: []string{"paths"},
			Summary: "Get the notes and leases on some paths, or what is new since a cursor.",
		}, action.Reading(briefOnly)),
		action.Define(action.Spec{
			Name: "finish", Category: action.Session, Tier: action.Core, Effect: action.Replaces, Args: []string{"summary"},
			Summary: "Call this last. Seal your edits, close or hand over your task, and release all you hold.",
		}, finish),
		action.Define(action.Spec{
			Name: "status", Category: action.Session, Tier: action.Standard, Passive: true,
			Summary: "Show lost work, and who is at work, on what, and holding what.",
		}, status),
		action.Define(action.Spec{
			Name: "statusline", Category: action.Session, Tier: action.Admin, Passive: true, Piped: true, Anywhere: true,
			Summary: "Print one line for a harness's status bar or a shell's prompt.",
			Help:    "It prints nothing where Belay is not set up. Claude Code's JSON on stdin says whose line it is.",
		}, oneLine),
		action.Define(action.Spec{
			Name: "emit", Category: action.Session, Tier: action.Standard, Args: []string{"paths"}, Passive: true,
			Summary: "Print a bounded digest in Markdown, for a tool without MCP or hooks.",
		}, action.Reading(emit)),
	}
}
