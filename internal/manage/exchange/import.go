package exchange

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// importer reads one format.
type importer struct {
	read    func(ctx context.Context, r reader, path string) ([]*incoming, error)
	expects string // what the path should name, for messages
}

// importers has every format but backup, which holds ops and not records.
var importers = map[importFormat]importer{
	"jsonl":       {read: readJSONL, expects: `one object on each line, like {"kind": "task", "title": "Fix login"}`},
	"beads":       {read: readBeads, expects: "Beads' issues.jsonl"},
	"brainclaw":   {read: readBrainclaw, expects: "the folder .brainclaw"},
	"agent-notes": {read: readAgentNotes, expects: "the JSON file that agent-notes exports"},
	"adr":         {read: readADRs, expects: "a folder of decision records in Markdown"},
	"commonwealth": {
		read:    readCommonwealth,
		expects: "a folder that holds memory, decisions, work-state, people or meetings",
	},
}

const backupFormat = "backup"

// importFormat is input that names what wrote a file or folder.
type importFormat string

// Choices implements schema.Chooser.
func (importFormat) Choices() []string {
	choices := []string{backupFormat}
	for format := range importers {
		choices = append(choices, string(format))
	}
	slices.Sort(choices)
	return choices
}

type importInput struct {
	Format  importFormat `json:"format" is:"required" doc:"What wrote it"`
	Path    string       `json:"path" is:"required line" doc:"The file or folder; it may be outside the worktree"`
	Partial bool         `json:"partial" doc:"Restore the valid part of a backup that is damaged or cut short"`
}

// Check implements action.Checker.
func (in *importInput) Check(issues *fault.Issues) {
	if in.Partial && in.Format != backupFormat {
		issues.Add("partial", "is only for a backup")
	}
}

func runImport(c *action.Call, in importInput) (report, error) {
	if in.Format == backupFormat {
		return importBackup(c.Ctx, c.Workspace, in.Path, in.Partial)
	}

	records, err := importers[in.Format].read(c.Ctx, reader{origin: c.Origin, console: c.Console}, in.Path)
	if err != nil {
		return report{}, err
	}

	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		l := loader{tx: tx, console: c.Console, project: c.ProjectID(), onServer: c.Store.Server != ""}
		return l.load(records)
	})
	if err != nil {
		return report{}, err
	}
	return summarise(c.Console, in, records)
}
