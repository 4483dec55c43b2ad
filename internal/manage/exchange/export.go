package exchange

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"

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

type exportFormat string

func (exportFormat) Choices() []string { return []string{backupFormat, "jsonl", "markdown"} }

type exportInput struct {
	Format  exportFormat `json:"format" is:"required" doc:"What to write"`
	Path    string       `json:"path" is:"required line" doc:"A file, or for markdown a folder; it may be outside the worktree"`
	Private bool         `json:"private" doc:"Also private records. A backup always has them"`
}

type written struct {
	Path    string `json:"path"`
	Records int    `json:"records"`
	Ops     int    `json:"ops,omitempty"`
}

func (w written) Print(p *term.Page) {
	p.Line("Wrote %s to %s.", text.Count(w.Records, "record"), w.Path)
}

func runExport(c *action.Call, in exportInput) (out written, err error) {
	if out.Path, err = c.Origin.Locate("path", in.Path); err != nil {
		return out, err
	}
	if fsx.Inside(c.Repo.CommonDir, out.Path) {
		return out, fault.Issues{{Path: "path", Message: "is inside .git"}}.Err()
	}
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		switch in.Format {
		case "markdown":
			out.Records, err = writeVault(c.Ctx, c.Workspace, tx, out.Path, in.Private)
			return err
		case "jsonl":
			return saveExport(c.Workspace, out.Path, checkLines, in.Private, func(to io.Writer) (err error) {
				out.Records, err = writeJSONL(c.Console, tx, to, in.Private)
				return err
			})
		default:
			c.WarnOfNested(c.Ctx)
			return saveExport(c.Workspace, out.Path, func(old io.Reader) string { return checkOlder(tx, old) }, true, func(to io.Writer) (err error) {
				if out.Ops, err = WriteBackup(c.Workspace, tx, to); err == nil {
					out.Records, err = store.One[int](tx, "SELECT COUNT(*) FROM records")
				}
				return err
			})
		}
	})
	return out, err
}

// saveExport replaces only an earlier export, to which objects says nothing.
func saveExport(ws *workspace.Workspace, name string, objects func(old io.Reader) string, private bool, write func(io.Writer) error) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fault.Issues{{Path: "path", Message: schema.Quote(name) + " is not a file"}}.Err()
	} else if err == nil && info.Size() > 0 {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		if why := objects(f); why != "" {
			return fault.New(fault.Conflict, "%s is there, and %s", name, why).WithHint("Name another file.")
		}
	}
	if ws.DryRun {
		return write(io.Discard)
	}
	if private {
		return fsx.Replace(name, 0o600, write)
	}
	return fsx.Replace(name, 0o644, write)
}

func checkLines(file io.Reader) (why string) {
	head, _ := io.ReadAll(io.LimitReader(file, 1024)) // what cannot be read is no export
	rest, ok := bytes.CutPrefix(head, []byte(`{"id":"`))
	if id, _, _ := bytes.Cut(rest, []byte(`"`)); !ok || !store.IsID(string(id)) {
		return "is no such export"
	}
	return ""
}

// eachRecord visits the tasks, notes and handoffs, oldest first.
func eachRecord(console *workspace.Console, tx *store.Tx, private bool, visit func(*record.Record) error) error {
	kinds, args := store.In(record.OpenKind("").Choices())
	ids, err := tx.IDs(store.Query{Where: "status <> 'removed' AND kind IN " + kinds, Args: args, Order: "born, id"})
	left := 0
	for i := 0; i < len(ids) && err == nil; i++ {
		console.Progress("writing", i, len(ids))
		var r *record.Record
		if r, err = tx.Load(ids[i]); err == nil && (private || r.Get(record.Private) == "") {
			err = visit(r)
		} else if err == nil {
			left++
		}
	}
	if left > 0 {
		console.Warn("left out %s; --private takes them too", text.Count(left, "private record"))
	}
	return err
}

func writeJSONL(console *workspace.Console, tx *store.Tx, to io.Writer, private bool) (records int, err error) {
	w := bufio.NewWriter(to)
	err = eachRecord(console, tx, private, func(r *record.Record) error {
		line, err := lineOf(tx, r)
		if records++; err == nil {
			_, err = w.Write(append(line, '\n'))
		}
		return err
	})
	return records, cmp.Or(err, w.Flush())
}
