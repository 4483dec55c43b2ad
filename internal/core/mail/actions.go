// Package mail carries what agents and people say to each other: messages, handoffs, and requests for a decision.
package mail

import "github.com/belay-dev/belay/internal/action"

// MessageActions returns the actions on messages.
func MessageActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "mail.send",
			Summary:  "Send a message to an agent or a person. Hooks deliver it after the next tool call.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"to", "body"},
			OverHTTP: true,
		}, action.Writing(send)),
		action.Define(action.Spec{
			Name:     "mail.reply",
			Summary:  "Answer a message in its thread, and take it out of your inbox.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id", "body"},
			OverHTTP: true,
		}, action.Writing(reply)),
		action.Define(action.Spec{
			Name:     "mail.broadcast",
			Summary:  "Send a message to everyone else who is at work.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"body"},
			OverHTTP: true,
		}, action.Writing(broadcast)),
		action.Define(action.Spec{
			Name:     "mail.inbox",
			Summary:  "List the mail that you have not acknowledged, oldest first.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(inbox)),
		action.Define(action.Spec{
			Name:     "mail.ack",
			Summary:  "Take a message out of your inbox.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(acknowledge)),
		action.Define(action.Spec{
			Name:     "mail.thread",
			Summary:  "Show the whole conversation that a message is part of.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(showThread)),
	}
}

// Actions returns the actions on handoffs and requests.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "handoff.add",
			Summary:  "Leave word for whoever goes on: files, open questions and tests to run.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"summary"},
			OverHTTP: true,
		}, action.Writing(addHandoff)),
		action.Define(action.Spec{
			Name:     "handoff.correct",
			Summary:  "Supersede a handoff with a corrected one. What you leave out is carried over.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id", "summary"},
			OverHTTP: true,
		}, action.Writing(correctHandoff)),
		action.Define(action.Spec{
			Name:     "handoff.list",
			Summary:  "List the handoffs that still stand, newest first.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"task"},
			OverHTTP: true,
		}, action.Reading(listHandoffs)),
		action.Define(action.Spec{
			Name:     "request.add",
			Summary:  "Ask a person to decide something. The answer comes as mail.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"title"},
			OverHTTP: true,
		}, action.Writing(addRequest)),
		action.Define(action.Spec{
			Name:     "request.list",
			Summary:  "List the requests that wait for a person, oldest first.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listRequests)),
		action.Define(action.Spec{
			Name:       "request.resolve",
			Summary:    "Decide a request, once. For people only.",
			Category:   action.Team,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id", "answer"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(resolveRequest)),
		action.Define(action.Spec{
			Name:     "request.withdraw",
			Summary:  "Take back a request of yours.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(withdrawRequest)),
	}
}
