// Package mail carries what agents and people say to each other: messages, handoffs, and requests for a decision.
package mail

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on handoffs and requests.
func Actions() []*action.Action {
	return slices.Concat(handoffActions(), requestActions())
}

func spec(name string, effect action.Effect, summary string, args ...string) action.Spec {
	return action.Spec{Name: name, Summary: summary, Category: action.Team, Tier: action.Standard, Effect: effect, Args: args}
}
