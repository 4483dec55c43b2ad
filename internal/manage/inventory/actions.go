// Package inventory says what an agent has to work with: the project's tools and capabilities, and the machine's.
package inventory

import "github.com/belay-dev/belay/internal/action"

// Actions returns the registry's actions, and env.
func Actions(version func() string) []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "registry.list",
			Summary: "List the project's tools and capabilities, " +
				"with the MCP servers, skills and hooks in its settings.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"of"},
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "registry.add",
			Summary:  "Register a tool or a capability, or describe one anew.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"name", "about"},
		}, action.Writing(add)),
		action.Define(action.Spec{
			Name:     "registry.remove",
			Summary:  "Take a tool or a capability out of the registry.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"name"},
		}, action.Writing(remove)),
		action.Define(action.Spec{
			Name:     "registry.discover",
			Summary:  "Find the MCP servers, skills and hooks in the harnesses' settings. None is run.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
		}, discover),
		action.Define(action.Spec{
			Name: "env",
			Summary: "Say where you are running: " +
				"the machine, its toolchains, and Belay's version with its release notes.",
			Category: action.Setup,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Anywhere: true,
		}, func(c *action.Call, in envInput) (environment, error) {
			return describeEnvironment(c.Ctx, c.Workspace, in, version())
		}),
	}
}
