// Package projects lets a project work with others on the same machine: it edits the links to them, switches a caller
// to one, and moves records between them.
//
// When a record links to one of another project, this project keeps a stand-in for that. A stand-in has the record's
// id, kind and title, names the project that has it (its home), and says whether it has ended there. So links need no
// second form, and a clone that cannot reach the other project still learns by sync when a task has ended.
package projects

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on links, project.switch and record.move.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:       "link.add",
			Summary:    "Let this project reach another one on this machine.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"path", "name"},
			Idempotent: true,
		}, addLink),
		action.Define(action.Spec{
			Name:       "link.list",
			Summary:    "List the projects that this one can reach.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Reads,
			Idempotent: true,
		}, listLinks),
		action.Define(action.Spec{
			Name:       "link.remove",
			Summary:    "Forget a link. Neither project's records change.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"name"},
			Idempotent: true,
		}, removeLink),
		action.Define(action.Spec{
			Name:       "project.switch",
			Summary:    "Send your next calls on tasks, notes and mail to a linked project, or come back.",
			Category:   action.Setup,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"name"},
			Anywhere:   true,
			Idempotent: true,
		}, switchTo),
		action.Define(action.Spec{
			Name:        "record.move",
			Summary:     "Move a record to a linked project. It keeps its id.",
			Category:    action.Memory,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"id", "to"},
			NotForRoles: true,
			Idempotent:  true,
			Waives:      action.Vocabulary,
		}, move),
	}
}
