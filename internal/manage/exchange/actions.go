// Package exchange moves records between Belay and other tools, and writes and restores backups.
//
// An import has three steps. A reader turns each record of a file or folder into an incoming one, with the help of a
// builder; each format has a file of its own here. Then load checks them, resolves their links and creates them, all in
// one transaction. Last, summarise tells the user what became of them.
package exchange

import "github.com/belay-dev/belay/internal/action"

// Actions returns import and export.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "import",
			Summary: "Bring in records from another tool, a file or a backup. Safe to repeat.",
			Help: "markdown makes a sequence of a checklist, and github a task of each issue; " +
				"repeated, they bring what has changed. " +
				`jsonl takes one object on each line: {"kind", "title", "body", "ref", …}, ` +
				"with any field of its kind. " +
				"Links may name the refs of other lines. What cannot be imported is skipped and reported.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"format", "path"},
			Idempotent: true,
			Waives:     action.Vocabulary,
		}, runImport),
		action.Define(action.Spec{
			Name:    "export",
			Summary: "Write the records as a backup, JSONL or Markdown notes, or commits' authorship as agent-trace.",
			Help: "To back the store up, use backup, which holds every op. " +
				"JSONL and Markdown hold the present state of tasks, notes and handoffs. " +
				"agent-trace says who wrote which lines of a range of commits.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"format", "path"},
			Idempotent: true,
		}, runExport),
	}
}
