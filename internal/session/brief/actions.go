// Package brief opens and closes an agent's turn at work: start, context and finish. A brief combines tasks, leases and
// notes into what matters here and now, within a budget of bytes.
package brief

import "github.com/belay-dev/belay/internal/action"

// Actions returns start, context and finish.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "start",
			Summary: "Call this first. Get a brief, and claim a task and lease its paths.",
			Help: "With neither task nor next, it claims nothing. " +
				"With next, it resumes the task that you hold, or else claims the best ready one.",
			Category:      action.Session,
			Tier:          action.Core,
			Effect:        action.Adds,
			Args:          []string{"task"},
			Idempotent:    true,
			OverHTTP:      true,
			NeedsWorktree: true,
		}, start),
		action.Define(action.Spec{
			Name:     "context",
			Summary:  "Get the notes and leases on some paths, or what is new since a cursor.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			OverHTTP: true,
		}, showContext),
		action.Define(action.Spec{
			Name:          "finish",
			Summary:       "Call this last. Record your edits, close or hand over your task, and release all you hold.",
			Category:      action.Session,
			Tier:          action.Core,
			Effect:        action.Replaces,
			Args:          []string{"summary"},
			OverHTTP:      true,
			NeedsWorktree: true,
			EndsWork:      true,
		}, finish),
	}
}

// EmitActions returns emit, which the catalogue lists after status.
func EmitActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "emit",
			Summary:  "Print a bounded digest in Markdown, for a tool without MCP or hooks.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			Passive:  true,
		}, action.Reading(emit)),
	}
}
