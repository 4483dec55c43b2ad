package exchange

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// exportFormat is input that says what to write.
type exportFormat string

const (
	jsonlFormat    = "jsonl"
	markdownFormat = "markdown"
	traceFormat    = "agent-trace"
)

// Choices implements schema.Chooser.
func (exportFormat) Choices() []string {
	return []string{backupFormat, jsonlFormat, markdownFormat, traceFormat}
}

type exportInput struct {
	Format  exportFormat `json:"format" is:"required" doc:"What to write"`
	Path    string       `json:"path" is:"required line" doc:"A file, or for markdown a folder; it may be outside the worktree"`
	Private bool         `json:"private" doc:"Also private records. A backup always has them"`
	Range   string       `json:"range" is:"line" doc:"For agent-trace: FROM..TO or one commit. The default is the latest 1,000 of HEAD"`
}

// Check implements action.Checker.
func (in *exportInput) Check(issues *fault.Issues) {
	if in.Range != "" && in.Format != traceFormat {
		issues.Add("range", "is only for %s", traceFormat)
	}
}

type written struct {
	Path    string `json:"path"`
	Records int    `json:"records"`
	Ops     int    `json:"ops,omitempty"`
}

func (w written) Print(p *term.Page) {
	p.Line("Wrote %s to %s.", text.Count(w.Records, "record"), w.Path)
}

// destination is the file or folder that an export writes.
type destination struct {
	path        string
	withPrivate bool // it gets private records, so only its owner may read it
	dryRun      bool
}

func runExport(c *action.Call, in exportInput) (written, error) {
	path, err := c.Origin.Locate("path", in.Path)
	if err != nil {
		return written{}, err
	}
	if fsx.Inside(c.Repo.CommonDir, path) {
		return written{}, fault.Issues{{Path: "path", Message: "is inside .git"}}.Err()
	}
	to := destination{path: path, withPrivate: in.Private || in.Format == backupFormat, dryRun: c.DryRun}

	var out written
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		switch in.Format {
		case markdownFormat:
			out, err = exportMarkdown(c.Console, tx, to)
		case traceFormat:
			out, err = exportTrace(c.Ctx, c.Workspace, tx, in.Range, to)
		case jsonlFormat:
			out, err = exportJSONL(c.Console, tx, to)
		default:
			c.WarnOfNested(c.Ctx)
			out, err = exportBackup(c.Console, tx, c.Store.Project, to)
		}
		return err
	})
	return out, err
}

func exportJSONL(console *workspace.Console, tx *store.Tx, to destination) (written, error) {
	if err := to.checkReplaceable(checkIsJSONLExport); err != nil {
		return written{}, err
	}

	out := written{Path: to.path}
	err := to.save(func(w io.Writer) (err error) {
		out.Records, err = writeJSONL(console, tx, w, to.withPrivate)
		return err
	})
	return out, err
}

func exportBackup(console *workspace.Console, tx *store.Tx, project string, to destination) (written, error) {
	if err := to.checkReplaceable(func(old io.Reader) error { return checkIsOlderBackup(tx, old) }); err != nil {
		return written{}, err
	}
	records, err := countRecords(tx)
	if err != nil {
		return written{}, err
	}

	out := written{Path: to.path, Records: records}
	err = to.save(func(w io.Writer) (err error) {
		out.Ops, err = WriteBackup(console, tx, project, w)
		return err
	})
	return out, err
}

// checkReplaceable lets an export replace only an empty file, or one to which check has no objection.
func (d destination) checkReplaceable(check func(old io.Reader) error) error {
	info, err := os.Stat(d.path)
	if err != nil {
		return nil // there is no file, or else saving it reports the fault
	}
	if !info.Mode().IsRegular() {
		return fault.Issues{{Path: "path", Message: schema.Quote(d.path) + " is not a file"}}.Err()
	}
	if info.Size() == 0 {
		return nil
	}

	old, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer old.Close()

	if objection := check(old); objection != nil {
		return fault.New(fault.Conflict, "%s is there, and %v", d.path, objection).WithHint("Name another file.")
	}
	return nil
}

func (d destination) save(write func(io.Writer) error) error {
	if d.dryRun {
		return write(io.Discard)
	}

	mode := fs.FileMode(0o644)
	if d.withPrivate {
		mode = 0o600
	}
	return fsx.Replace(d.path, mode, write)
}

// eachExportable visits the tasks, notes and handoffs, oldest first.
func eachExportable(
	console *workspace.Console, tx *store.Tx, withPrivate bool, visit func(*record.Record) error,
) error {
	ids, err := exportableIDs(tx)
	if err != nil {
		return err
	}

	withheld := 0
	for i, id := range ids {
		console.Progress("writing", i, len(ids))
		r, err := tx.Load(id)
		if err != nil {
			return err
		}
		if !withPrivate && r.Get(record.Private) != "" {
			withheld++
			continue
		}
		if err := visit(r); err != nil {
			return err
		}
	}

	if withheld > 0 {
		console.Warn("left out %s; --private takes them too", text.Count(withheld, "private record"))
	}
	return nil
}

// exportableItems returns those of some records that an export holds.
func exportableItems(tx *store.Tx, ids []string) ([]record.Item, error) {
	items, err := tx.ItemsOf(ids)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(item record.Item) bool {
		return record.KindOf(item.Kind).Managed || item.Status == record.Gone
	}), nil
}
