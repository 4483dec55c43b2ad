// Package role holds what a mission's agents are given: roles, the teams that bind them to workers, and skills.
package role

import "github.com/belay-dev/belay/internal/action"

// Actions returns the actions on skills and roles.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "skill.list",
			Summary:  "List the skills: the project's own, and the shipped ones.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listSkills)),
		action.Define(action.Spec{
			Name:     "skill.show",
			Summary:  "Show a skill and its versions.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"name"},
			OverHTTP: true,
		}, action.Reading(showSkill)),
		action.Define(action.Spec{
			Name:        "skill.add",
			Summary:     "Add a skill, or a new version of one, from a SKILL.md or its folder. For people only.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"path"},
			PersonOnly:  true,
			OverHTTP:    true,
			LocalFields: []string{"path"},
		}, action.Writing(addSkill)),
		action.Define(action.Spec{
			Name:       "skill.revert",
			Summary:    "Go back to an earlier version of a skill. For people only.",
			Category:   action.Team,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"name", "to"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(revertSkill)),
		action.Define(action.Spec{
			Name:        "skill.propose",
			Summary:     "Propose a skill, or a new version of one.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"path"},
			OverHTTP:    true,
			LocalFields: []string{"path"},
		}, action.Writing(proposeSkill)),
		action.Define(action.Spec{
			Name:     "role.list",
			Summary:  "List a team's roles, with their workers, skills and tools.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"team"},
			OverHTTP: true,
		}, action.Reading(listRoles)),
		action.Define(action.Spec{
			Name:     "role.propose",
			Summary:  "Propose a role, or a change to one. It waits for a person.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"name"},
			OverHTTP: true,
		}, action.Writing(proposeRole)),
		action.Define(action.Spec{
			Name:        "role.export",
			Summary:     "Write a role to one file, with its skills and its notes.",
			Category:    action.Team,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"name", "path"},
			NotForRoles: true,
		}, action.Reading(exportRole)),
		action.Define(action.Spec{
			Name:       "role.import",
			Summary:    "Take in a role from such a file. For people only.",
			Category:   action.Team,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"path"},
			PersonOnly: true,
		}, action.Writing(importRole)),
	}
}
