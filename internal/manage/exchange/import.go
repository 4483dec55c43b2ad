package exchange

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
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
	planFormat:   {expects: "a plan with items like `- [ ] Fix login`, or with a heading for each task"},
	githubFormat: {expects: "a repository's issues, without its pull requests"},
}

// The formats that need more than a reader.
const (
	backupFormat = "backup"
	planFormat   = "markdown"
	githubFormat = "github"
)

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
	Path    string       `json:"path" is:"required line" doc:"The file or folder; it may be outside the worktree. For github, OWNER/NAME"`
	Partial bool         `json:"partial" doc:"Restore the valid part of a backup that is damaged or cut short"`

	Unordered bool     `json:"unordered" doc:"For markdown: let the tasks run side by side, and not in turn"`
	BaseURL   string   `json:"base_url" is:"line" doc:"For github: the address of another host. Default: GITHUB_API_URL"`
	Labels    []string `json:"labels" is:"word" doc:"For github: only the issues that have all these labels"`
	Open      bool     `json:"open" doc:"For github: only the open issues"`
}

// Check implements action.Checker.
func (in *importInput) Check(issues *fault.Issues) {
	if in.Partial && in.Format != backupFormat {
		issues.Add("partial", "is only for a backup")
	}
	if in.Unordered && in.Format != planFormat {
		issues.Add("unordered", "is only for markdown")
	}
	if (in.BaseURL != "" || len(in.Labels) > 0 || in.Open) && in.Format != githubFormat {
		issues.Add("format", "must be github for base_url, labels and open")
	}
}

func runImport(c *action.Call, in importInput) (report, error) {
	if in.Format == backupFormat {
		return importBackup(c.Ctx, c.Workspace, in.Path, in.Partial)
	}
	if in.Format == planFormat {
		return importPlan(c.Ctx, c.Workspace, in)
	}

	records, err := readRecords(c.Ctx, c.Workspace, in)
	if err != nil {
		return report{}, err
	}

	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		return newLoader(c.Workspace, tx).load(records)
	})
	if err != nil {
		return report{}, err
	}
	return summarise(c.Console, in, records)
}

func readRecords(ctx context.Context, ws *workspace.Workspace, in importInput) ([]*incoming, error) {
	if in.Format != githubFormat {
		return importers[in.Format].read(ctx, reader{origin: ws.Origin, console: ws.Console}, in.Path)
	}
	if err := ws.Origin.MayNameHost(in.BaseURL != "" || strings.Contains(in.Path, "://")); err != nil {
		return nil, err
	}
	return readIssues(ctx, ws.Console, in)
}
