package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxRecordsPerOp = 10 // that an entry names

type auditInput struct {
	ID        string       `json:"id" is:"word" doc:"Only what touched this record"`
	By        string       `json:"by" is:"word" doc:"Only this agent's or person's"`
	Action    string       `json:"action" is:"word" doc:"Only this action, or those that start so, like task; also step or commit"`
	Since     action.Since `json:"since" is:"word" doc:"A date, or a time ago like 2h"`
	Overrides bool         `json:"overrides" doc:"Only waivers, broken claims and leases, and purges"`
	action.Paging
}

// Check implements action.Checker.
func (in *auditInput) Check(issues *fault.Issues) { in.Since.Check("since", issues) }

// auditEntry is one op of the log, or a step or a commit of agents'.
type auditEntry struct {
	Op       string        `json:"op"`
	At       time.Time     `json:"at"`
	Action   string        `json:"action"`
	Author   string        `json:"author"`
	Person   bool          `json:"person"`
	Harness  string        `json:"harness,omitempty"`
	Model    string        `json:"model,omitempty"`
	Override bool          `json:"override"`
	Reason   string        `json:"reason,omitempty"`
	Records  []record.Item `json:"records"`
	More     int           `json:"more_records,omitempty"`

	// Of a step or a commit, which has no Op.
	ID        string             `json:"id,omitempty"`
	Title     string             `json:"title,omitempty"`
	Certainty timeline.Certainty `json:"certainty,omitempty"`
	Committer string             `json:"committed_by,omitempty"` // if that is not its author
	Files     []string           `json:"files,omitempty"`
	FileCount int                `json:"file_count,omitempty"`

	seq       int64 // of an op that has not been read yet
	recordIDs []string
}

func (e auditEntry) Print(p *term.Page) {
	if e.Op == "" {
		p.Row(e.At.Local().Format(time.DateTime), e.Author, e.describeWork())
		return
	}

	var named []string
	for _, r := range firstFew(e.Records, 2) {
		named = append(named, r.Kind+" "+r.String())
	}
	line := e.Action + " " + strings.Join(named, ", ")

	unnamed := len(e.Records) + e.More - len(named)
	if unnamed > 0 {
		line += " and " + text.Count(unnamed, "other")
	}
	if e.Reason != "" {
		line += ", because: " + e.Reason
	}

	author := e.Author
	if e.Person {
		author += " (person)"
	}
	p.Row(e.At.Local().Format(time.DateTime), author, line)
}

func (e auditEntry) describeWork() string {
	line := fmt.Sprintf("%s %.10s %s", e.Action, e.ID, e.Title)
	if e.FileCount > 0 {
		line += " in " + e.Files[0]
	}
	if e.FileCount > 1 {
		line += " and " + text.Count(e.FileCount-1, "other")
	}
	return line + " (" + howSure(e.Certainty, e.Committer) + ")"
}

// auditEntryOf describes an op. It names its records only by their ids.
func auditEntryOf(op *oplog.Op) auditEntry {
	stamp := op.Stamp()

	var ids []string
	for _, change := range firstFew(op.Header.Changes, maxRecordsPerOp) {
		ids = append(ids, change.Record)
	}

	return auditEntry{
		Op:       op.ID,
		At:       stamp.Time,
		Action:   op.Header.Action,
		Author:   stamp.Actor.Name,
		Person:   stamp.Actor.Person,
		Harness:  stamp.Actor.Harness,
		Model:    stamp.Actor.Model,
		Override: store.IsOverride(op),
		Reason:   text.Clip(store.ReasonIn(op), 500),
		More:     len(op.Header.Changes) - len(ids),

		recordIDs: ids,
	}
}

// auditFilter picks the entries that an audit asks for.
type auditFilter struct {
	author        string // folded, or empty for anyone
	action        string // dotted, or empty for any
	since         time.Time
	onlyOverrides bool
}

func (in *auditInput) filter(now time.Time) auditFilter {
	return auditFilter{
		author:        fsx.Fold(in.By),
		action:        strings.NewReplacer(" ", ".", "_", ".").Replace(strings.ToLower(in.Action)),
		since:         in.Since.At(now),
		onlyOverrides: in.Overrides,
	}
}

func audit(c *action.Call, tx *store.Tx, in auditInput) (action.List[auditEntry], error) {
	recordID := ""
	if in.ID != "" {
		r, err := tx.Get(in.ID, "")
		if err != nil {
			return action.List[auditEntry]{}, err
		}
		recordID = r.ID
	}

	filter, keep := in.filter(tx.Now), in.Offset+in.Limit
	found, err := searchLog(tx, recordID, filter, keep)
	if err != nil {
		return action.List[auditEntry]{}, err
	}

	files := newFilesModel(c.Workspace)
	files.catchUp(c.Ctx, c.Console)
	for _, kind := range []string{stepAction, commitAction} {
		more, err := searchWork(c.Ctx, files, kind, recordID, filter, keep)
		if err != nil {
			return action.List[auditEntry]{}, err
		}
		found = found.merge(more)
	}

	entries := action.PageOf(found.first, in.Paging).Items
	for i, e := range entries {
		entries[i], err = e.complete(tx)
		if err != nil {
			return action.List[auditEntry]{}, err
		}
	}

	// The log is in the order of arrival, and a sync brings ops late.
	slices.SortStableFunc(entries, func(a, b auditEntry) int { return b.At.Compare(a.At) })
	return action.List[auditEntry]{Items: entries, Total: found.total, TotalCapped: found.isCapped}, nil
}

// complete reads an entry's op, and the records that it names. Only those on the page need that.
func (e auditEntry) complete(tx *store.Tx) (auditEntry, error) {
	if e.seq != 0 {
		op, err := tx.OpAt(e.seq)
		if err != nil {
			return auditEntry{}, err
		}
		e = auditEntryOf(op)
	}

	var err error
	e.Records, err = tx.ItemsOf(e.recordIDs)
	return e, err
}

// searchLog finds the ops that pass a filter, or only those on one record.
func searchLog(tx *store.Tx, recordID string, filter auditFilter, keep int) (found search, err error) {
	ops, err := tx.FindOps(store.OpFilter{
		Record:        recordID,
		Author:        filter.author,
		Action:        filter.action,
		Since:         filter.since,
		OnlyOverrides: filter.onlyOverrides,
	}, max(store.CountCap, keep))

	for _, op := range ops {
		found.add(auditEntry{seq: op.Seq, At: op.At}, keep)
	}
	return found, err
}
