package gate

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the actions on files and changes.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "change.apply",
			Summary: "Write a set of files, all or nothing, without overwriting other agents' work.",
			Help: "Give each file its content, edits, delete or mode, or give a patch, which may also rename files. " +
				"To replace or delete a file, name its base, unless you last read or wrote it through Belay. " +
				"If it has changed since, your version is merged in, or refused with the other side's diff. " +
				"A dry run returns a diff and a digest, and that digest alone applies exactly what was shown.",
			Category: action.Files,
			Tier:     action.Core,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			Document: true,
			OverHTTP: true,
		}, handleApply),

		action.Define(action.Spec{
			Name:    "change.begin",
			Summary: "Begin a large change, to be sent in pieces.",
			Help: "Send them with change.add, and end with change.apply or change.abort. " +
				"The pieces are kept on disk.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Adds,
			OverHTTP: true,
		}, handleBegin),

		action.Define(action.Spec{
			Name:     "change.add",
			Summary:  "Add files or a patch to a begun change. The tree is not touched.",
			Help:     "A piece builds on the ones before it.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			Document: true,
			OverHTTP: true,
		}, handleAdd),

		action.Define(action.Spec{
			Name:     "change.check",
			Summary:  "Run a begun change's checks, and show its diff.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			OverHTTP: true,
		}, handleCheck),

		action.Define(action.Spec{
			Name:     "change.abort",
			Summary:  "Throw a begun change away.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			OverHTTP: true,
		}, handleAbort),

		action.Define(action.Spec{
			Name:    "change.seal",
			Summary: "Check and record, as one change, edits that are already in the tree.",
			Help: "Where others are at work, it takes only the files that you lease or name. " +
				"With base, it takes what no manifest of the branch explains.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"paths"},
			OverHTTP: true,
		}, handleSeal),

		action.Define(action.Spec{
			Name:    "test",
			Summary: "Run the project's checks and tests on HEAD with your lines, and nobody else's.",
			Help: "Others' half-done work in the same tree cannot fail it. It runs in a copy, and is exit 5 with the " +
				"output if something fails, or exit 4 if your lines cannot be parted from another's.",
			Category: action.Files,
			Tier:     action.Core,
			Effect:   action.Adds,
		}, handleTest),

		action.Define(action.Spec{
			Name:     "change.rollback",
			Summary:  "Restore the files of one change, unless one of them has changed since.",
			Help:     "A rollback is a change of its own, so it can be rolled back too.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"digest"},
			OverHTTP: true,
		}, handleRollback),

		action.Define(action.Spec{
			Name:    "change.undo",
			Summary: "Take one agent's or one task's work out of this worktree, line by line.",
			Help: "It covers recorded changes and the timeline's steps, " +
				"and leaves everyone else's lines in the same files.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			OverHTTP: true,
		}, handleUndo),

		action.Define(action.Spec{
			Name:     "change.status",
			Summary:  "List recent changes, and the files whose edits are not recorded yet.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, handleStatus),

		action.Define(action.Spec{
			Name:     "change.list",
			Summary:  "List the changes of all worktrees, newest first.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(handleList)),

		action.Define(action.Spec{
			Name:     "change.show",
			Summary:  "Show one change: its manifest, its diff and its guards' output.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"digest"},
			OverHTTP: true,
		}, action.Reading(handleShow)),

		action.Define(action.Spec{
			Name:     "change.prune",
			Summary:  "Delete old steps and copies of files, which can then no longer be taken back.",
			Category: action.Files,
			Tier:     action.Admin,
			Effect:   action.Replaces,
		}, handlePrune),

		action.Define(action.Spec{
			Name:     "file.read",
			Summary:  "Read a file, or some lines. Once all is read, it is your base for replacing it.",
			Category: action.Files,
			Tier:     action.Core,
			Effect:   action.Reads,
			Args:     []string{"path"},
			OverHTTP: true,
		}, handleRead),

		action.Define(action.Spec{
			Name: "why",
			Summary: "List the changes and steps behind a file or one of its lines, with their agents, " +
				"tasks and notes.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"path", "line"},
			OverHTTP: true,
		}, action.Reading(handleWhy)),

		action.Define(action.Spec{
			Name:     "verify",
			Summary:  "For CI: check that manifests account for every change from a base to HEAD.",
			Help:     "It needs no store. It also runs the base's checks, apart from guards, on the branch as a whole.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"base"},
			Anywhere: true,
		}, handleVerify),

		action.Define(action.Spec{
			Name:     "deps.check",
			Summary:  "Look up the known vulnerabilities of the packages in your lock files.",
			Help:     "It is exit 5 if there are any, and exit 1 if that cannot be told.",
			Category: action.Files,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"paths"},
			Anywhere: true,
		}, handleDeps),
	}
}
