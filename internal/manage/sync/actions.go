// Package sync takes a project's log beyond one clone: through a git remote,
// or onto a database server.
package sync

import "github.com/belay-dev/belay/internal/action"

// Actions returns sync, purge, migrate, project.adopt and changes.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "sync", Category: action.Setup, Tier: action.Standard, Effect: action.Adds, Args: []string{"remote"}, Idempotent: true,
			Summary: "Exchange records with other clones, through a git remote.",
			Help:    "The first sync publishes the log to everyone who can read that repository. It touches no branch, index or file.",
		}, syncAction),
		action.Define(action.Spec{
			Name: "purge", Category: action.Setup, Tier: action.Admin, Effect: action.Replaces, Args: []string{"id"}, PersonOnly: true, Idempotent: true,
			Summary: "Erase a leaked secret from the log, here and on the remotes. For people only.",
			Help:    "Rotate the secret first: others may have read it. This cannot be undone, so try --dry-run. With --input -, the text stays out of your shell's history.",
		}, purge),
		action.Define(action.Spec{
			Name: "migrate", Category: action.Setup, Tier: action.Admin, Effect: action.Replaces, Args: []string{"to"}, Idempotent: true,
			Summary: "Move this clone's store to PostgreSQL, or back to SQLite.",
			Help:    "BELAY_DATABASE_URL names the server. If it has the project already, the two logs are joined.",
		}, migrate),
		action.Define(action.Spec{
			Name: "project.adopt", Category: action.Setup, Tier: action.Admin, Effect: action.Adds, Args: []string{"other"}, Idempotent: true,
			Summary: "Join this store to one that was initialised apart. No op is rewritten.",
		}, adopt),
		action.Define(action.Spec{
			Name: "changes", Category: action.Session, Tier: action.Standard,
			Summary: "List the records that changed since a cursor, or wait for the next.",
			Help:    "With follow, a JSON reply comes as soon as there is a change. Text goes on until you stop it.",
		}, changes),
	}
}
