package lease

import "github.com/belay-dev/belay/internal/action"

// Actions returns the actions on leases.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "lease.take",
			Summary: "Reserve files, folders or globs so that other agents cannot change them.",
			Help: "You get all the paths or none. " +
				"Once half its time is over, any call that you make renews a lease.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"paths"},
			Idempotent: true,
			OverHTTP:   true,
		}, action.Writing(take)),
		action.Define(action.Spec{
			Name:       "lease.release",
			Summary:    "Give up your leases on some paths, or on all.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"paths"},
			Idempotent: true,
			OverHTTP:   true,
		}, action.Writing(release)),
		action.Define(action.Spec{
			Name:     "lease.list",
			Summary:  "List who holds which paths.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:       "lease.break",
			Summary:    "End other agents' leases on some paths. For people only; it is recorded.",
			Category:   action.Files,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"paths"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(breakLeases)),
		action.Define(action.Spec{
			Name:       "lease.ask",
			Summary:    "Ask the holders of some paths for them, and get mail once they are free.",
			Help:       "An ask that would close a circle of agents who wait for each other is exit 4.",
			Category:   action.Files,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"paths"},
			Idempotent: true,
			OverHTTP:   true,
		}, action.Writing(ask)),
	}
}
