// Package codemap keeps a map of a worktree's definitions and imports, and makes reading lists from it.
//
// The map is a cache in an SQLite file of its own, apart from the store. It is never synced and never migrated: another
// layout gets another file name. Each search first brings it up to date.
package codemap

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on the code map.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:       "code.refresh",
			Summary:    "Bring the map of the code up to date. find and brief do so themselves.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Idempotent: true,
		}, refresh),
		action.Define(action.Spec{
			Name:       "code.status",
			Summary:    "Say what the map of the code holds, and how fresh it is.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Reads,
			Idempotent: true,
			OverHTTP:   true,
		}, status),
		action.Define(action.Spec{
			Name:       "code.find",
			Summary:    "Find where a function, type or other symbol is defined.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Reads,
			Args:       []string{"query"},
			Phrase:     true,
			Idempotent: true,
			OverHTTP:   true,
		}, find),
		action.Define(action.Spec{
			Name:       "code.brief",
			Summary:    "Get a ranked reading list for a symbol or a path, with its notes and leases.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Reads,
			Args:       []string{"target"},
			Idempotent: true,
			OverHTTP:   true,
		}, brief),
	}
}
