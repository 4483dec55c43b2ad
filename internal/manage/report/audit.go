package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// lookBack bounds the ops that one audit reads.
const lookBack = 50_000

type auditInput struct {
	ID        string       `json:"id" is:"word" doc:"Only what touched this record"`
	By        string       `json:"by" is:"word" doc:"Only this agent's or person's"`
	Action    string       `json:"action" is:"word" doc:"Only this action, or those that start so, like task"`
	Since     action.Since `json:"since" is:"word" doc:"A date, or a time ago like 2h"`
	Overrides bool         `json:"overrides" doc:"Only waivers, broken claims and leases, and purges"`
	action.Paging
}

// Check implements action.Checker.
func (in *auditInput) Check(issues *fault.Issues) { in.Since.Check("since", issues) }

type deed struct {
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
}

func (d deed) Print(p *term.Page) {
	var about []string
	for _, r := range d.Records[:min(len(d.Records), 2)] {
		about = append(about, r.Kind+" "+r.String())
	}
	line := d.Action + " " + strings.Join(about, ", ")
	if more := len(d.Records) + d.More - len(about); more > 0 {
		line += " and " + text.Count(more, "other")
	}
	if d.Reason != "" {
		line += ", because: " + d.Reason
	}
	if d.Person {
		d.Author += " (person)"
	}
	p.Row(d.At.Local().Format(time.DateTime), d.Author, line)
}

func deedOf(op *oplog.Op) deed {
	by := op.Stamp()
	d := deed{Op: op.ID, At: by.Time, Action: op.Header.Action, Author: by.Actor.Name, Person: by.Actor.Person, Harness: by.Actor.Harness, Model: by.Actor.Model}
	for _, change := range op.Header.Changes {
		for _, w := range change.Writes {
			if w.Field == record.Reason.Name {
				d.Reason = text.Clip(op.Value(w), 500)
			}
		}
	}
	d.Override = d.Reason != "" || strings.HasSuffix(d.Action, ".break") || len(op.Header.Erases) > 0
	return d
}

func (in auditInput) takes(d deed, since time.Time) bool {
	name := strings.NewReplacer(" ", ".", "_", ".").Replace(strings.ToLower(in.Action))
	return (d.Action != oplog.Renewal || name == oplog.Renewal) && !d.At.Before(since) && (d.Override || !in.Overrides) &&
		(in.By == "" || fsx.Fold(in.By) == fsx.Fold(d.Author)) && (name == "" || strings.HasPrefix(d.Action+".", name+"."))
}

func audit(c *action.Call, tx *store.Tx, in auditInput) (list action.List[deed], err error) {
	about := ""
	if in.ID != "" {
		r, err := tx.Get(in.ID, "")
		if err != nil {
			return list, err
		}
		about = r.ID
	}
	var (
		shown []*oplog.Op
		read  int
		since = in.Since.At(tx.Now)
	)
	err = tx.Back(about, func(op *oplog.Op) (enough bool) {
		if in.takes(deedOf(op), since) {
			if list.Total++; list.Total > in.Offset && len(shown) < in.Limit {
				shown = append(shown, op)
			}
		}
		read++
		list.TotalCapped = read == lookBack || list.Total == max(store.CountCap, in.Offset+in.Limit)
		return list.TotalCapped
	})
	if read == lookBack {
		c.Warn("only the latest %d ops were read", lookBack)
	}
	list.Items = []deed{}
	for _, op := range shown {
		const most = 10
		d := deedOf(op)
		var ids []string
		for _, change := range op.Header.Changes[:min(len(op.Header.Changes), most)] {
			ids = append(ids, change.Record)
		}
		items, itemsErr := tx.ItemsOf(ids)
		d.Records, d.More, err = items, len(op.Header.Changes)-len(ids), cmp.Or(err, itemsErr)
		list.Items = append(list.Items, d)
	}
	slices.SortStableFunc(list.Items, func(a, b deed) int { return b.At.Compare(a.At) }) // a sync brings ops late
	return list, err
}
