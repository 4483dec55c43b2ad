package webhook

import "github.com/belay-dev/belay/internal/action"

// Actions returns the actions on webhooks.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:       "webhook.add",
			Summary:    "Send this project's events, from now on, to an address or a linked project.",
			Help:       "`belay serve` delivers them.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"name", "to"},
			PersonOnly: true,
		}, add),
		action.Define(action.Spec{
			Name:     "webhook.list",
			Summary:  "List the webhooks, and how far behind each is.",
			Category: action.Setup,
			Tier:     action.Admin,
			Effect:   action.Reads,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "webhook.deliver",
			Summary:  "Deliver what is waiting, now.",
			Help:     "It serves where `belay serve` does not run.",
			Category: action.Setup,
			Tier:     action.Admin,
			Effect:   action.Adds,
		}, deliverNow),
		action.Define(action.Spec{
			Name:       "webhook.remove",
			Summary:    "Stop a webhook, and drop what it has not been sent.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"name"},
			PersonOnly: true,
		}, remove),
	}
}
