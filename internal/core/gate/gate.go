// Package gate writes sets of files as transactions. A change is planned
// against the tree, judged as a whole, staged in a journal, committed as one
// op, and only then renamed into place. docs/architecture.md derives that order.
package gate

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on files and changes.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary, help string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Help: help, Category: action.Files, Tier: action.Standard, Effect: effect, Args: args}
	}
	applySpec := spec("change.apply", action.Replaces, "Write a set of files, all or nothing, without overwriting other agents' work.",
		"Give each file its content, edits, delete or mode, or give a patch. To replace or delete a file, name its base, unless you last read or wrote "+
			"it through Belay. If it has changed since, your version is merged in, or refused with the other side's diff. A dry run returns a diff and "+
			"a digest, and that digest alone applies exactly what was shown.", "id")
	addSpec := spec("change.add", action.Adds, "Add files or a patch to a begun change. The tree is not touched.", "A piece builds on the ones before it.", "id")
	readSpec := spec("file.read", action.Reads, "Read a file. That version becomes your base for replacing it.", "", "path")
	verifySpec := spec("verify", action.Reads, "For CI: check that manifests account for every change from a base to HEAD.",
		"It needs no store. It also runs the base's checks, apart from guards, on the branch as a whole.", "base")
	pruneSpec := spec("change.prune", action.Replaces, "Delete old steps and copies of files, which can then no longer be taken back.", "")
	applySpec.Tier, applySpec.Document, readSpec.Tier, verifySpec.Anywhere = action.Core, true, action.Core, true
	depsSpec := spec("deps.check", action.Reads, "Look up the known vulnerabilities of the packages in your lock files.",
		"It is exit 5 if there are any, and exit 1 if that cannot be told.", "paths")
	addSpec.Document, depsSpec.Anywhere = true, true
	pruneSpec.Tier = action.Admin

	return []*action.Action{
		action.Define(applySpec, apply),
		action.Define(spec("change.begin", action.Adds, "Begin a large change, to be sent in pieces.",
			"Send them with change.add, and end with change.apply or change.abort. The pieces are kept on disk."), begin),
		action.Define(addSpec, add),
		action.Define(spec("change.check", action.Adds, "Run a begun change's checks, and show its diff.", "", "id"), checkPieces),
		action.Define(spec("change.abort", action.Replaces, "Throw a begun change away.", "", "id"), abort),
		action.Define(spec("change.seal", action.Adds, "Check and record, as one change, edits that are already in the tree.",
			"Where others are at work, it takes only the files that you lease or name. With base, it takes what no manifest of the branch explains.", "paths"), seal),
		action.Define(spec("change.rollback", action.Replaces, "Restore the files of one change, unless one of them has changed since.",
			"A rollback is a change of its own, so it can be rolled back too.", "digest"), rollback),
		action.Define(spec("change.undo", action.Replaces, "Take one agent's or one task's work out of this worktree, line by line.",
			"It covers changes through the gate and the timeline's steps, and leaves everyone else's lines in the same files."), undo),
		action.Define(spec("change.status", action.Reads, "List recent changes, and the files that were changed outside the gate.", ""), status),
		action.Define(spec("change.list", action.Reads, "List the changes of all worktrees, newest first.", ""), action.Reading(list)),
		action.Define(spec("change.show", action.Reads, "Show one change: its manifest, its diff and its guards' output.", "", "digest"), action.Reading(show)),
		action.Define(pruneSpec, pruneNow),
		action.Define(readSpec, read),
		action.Define(spec("why", action.Reads, "List the changes and steps behind a file or one of its lines, with their agents, tasks and notes.", "", "path", "line"), action.Reading(why)),
		action.Define(verifySpec, verify),
		action.Define(depsSpec, checkDeps),
	}
}
