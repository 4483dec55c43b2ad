// Package team tracks who is at work, which paths they hold, and what they say to each other.
package team

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on leases, mail, handoffs and requests.
func Actions() []*action.Action {
	return slices.Concat(leaseActions(), mailActions(), handoffActions(), requestActions())
}

func spec(name string, effect action.Effect, summary string, args ...string) action.Spec {
	return action.Spec{Name: name, Summary: summary, Category: action.Team, Tier: action.Standard, Effect: effect, Args: args}
}
