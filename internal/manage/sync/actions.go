// Package sync takes a project's log beyond one clone: through a git remote, or onto a database server. It also joins
// two projects, erases a secret wherever the log went, and proves that the log can be restored from its copies.
package sync

import "github.com/belay-dev/belay/internal/action"

// Actions returns sync, purge, migrate, recover, project.adopt and changes.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "sync",
			Summary: "Exchange records with other clones, through a git remote.",
			Help: "The first sync publishes the log to everyone who can read that repository. " +
				"It touches no branch, index or file.",
			Category:   action.Setup,
			Tier:       action.Standard,
			Effect:     action.Adds,
			Args:       []string{"remote"},
			Idempotent: true,
		}, runSync),
		action.Define(action.Spec{
			Name:    "purge",
			Summary: "Erase a leaked secret from the log, here and on the remotes. For people only.",
			Help: "Rotate the secret first: others may have read it. This cannot be undone, so try --dry-run. " +
				"With --input -, the text stays out of your shell's history.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"id"},
			PersonOnly: true,
			Idempotent: true,
		}, purge),
		action.Define(action.Spec{
			Name:    "migrate",
			Summary: "Move this clone's store to PostgreSQL, or back to SQLite.",
			Help: "BELAY_DATABASE_URL names the server. " +
				"If it has the project already, the two logs are joined.",
			Category:       action.Setup,
			Tier:           action.Admin,
			Effect:         action.Replaces,
			Args:           []string{"to"},
			Idempotent:     true,
			ChoosesBackend: true,
		}, migrate),
		action.Define(action.Spec{
			Name:    "recover",
			Summary: "Replace a damaged or deleted database, and restore its records from the remote or a backup.",
			Help: "It deletes nothing, and refuses a database that is sound. " +
				"It takes all that the damaged one, the backup and the remote's log can give.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"backup"},
			MendsStore: true,
		}, recoverStore),
		action.Define(action.Spec{
			Name:       "project.adopt",
			Summary:    "Join this store to one that was initialised apart. No op is rewritten.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"other"},
			Idempotent: true,
		}, adopt),
		action.Define(action.Spec{
			Name:     "changes",
			Summary:  "List the records that changed since a cursor, or wait for the next.",
			Help:     "With follow, a JSON reply comes as soon as there is a change. Text goes on until you stop it.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Waits:    true,
			OverHTTP: true,
		}, changes),
	}
}
