// Package codemap keeps a map of a worktree's definitions and imports, and makes reading lists from it.
package codemap

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on the code map.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "code." + name, Summary: summary, Category: action.Files, Tier: action.Standard, Effect: effect, Args: args, Phrase: name == "find", Idempotent: true}
	}
	return []*action.Action{
		action.Define(spec("refresh", action.Adds, "Bring the map of the code up to date. find and brief do so themselves."), refresh),
		action.Define(spec("status", action.Reads, "Say what the map of the code holds, and how fresh it is."), status),
		action.Define(spec("find", action.Reads, "Find where a function, type or other symbol is defined.", "query"), using(find)),
		action.Define(spec("brief", action.Reads, "Get a ranked reading list for a symbol or a path, with its notes and leases.", "target"), using(brief)),
	}
}
