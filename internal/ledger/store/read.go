package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// CountCap is where counting stops.
const CountCap = 1000

// Query selects rows of the table records.
type Query struct {
	From   string // "records" unless the query joins
	Where  string
	Args   []any
	Order  string
	Limit  int // 0 for all
	Offset int
	Cap    int // where counting stops, unless at CountCap
}

// And narrows the query.
func (q Query) And(where string, args ...any) Query {
	if q.Where != "" {
		where = q.Where + " AND " + where
	}
	q.Where, q.Args = where, slices.Concat(q.Args, args)
	return q
}

// Among returns queries that together select the rows whose column has one of
// some values. Asking for many at once saves the round trips to a server.
func Among(column string, values []string) (queries []Query) {
	for some := range slices.Chunk(values, 500) {
		list, args := In(some)
		queries = append(queries, Query{Where: column + " IN " + list, Args: args})
	}
	return queries
}

// Labelled selects the records with a label of one of some values, latest arrival first.
func Labelled(name string, values ...string) Query {
	among, args := In(values)
	for i, value := range values {
		args[i] = key(value)
	}
	q := Labels(name).And("value IN "+among, args...)
	q.Order = "labels.num DESC"
	return q
}

// WithLabel narrows a query to the records with a label, in any letter case. An empty value narrows nothing.
func (q Query) WithLabel(name, value string) Query {
	switch value = fsx.Fold(value); {
	case value == "":
		return q
	case q.From != "":
		return q.And("EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = ? AND l.num = records.num)", name, key(value))
	case q.Where == "":
		return Labelled(name, value)
	}
	return Labelled(name, value).And(q.Where, q.Args...) // so that the cost follows the label's records
}

// Labels selects a record for each label of a name that it has, whose value the query can test.
func Labels(name string) Query {
	return Query{From: "labels CROSS JOIN records", Where: "records.num = labels.num AND name = ?", Args: []any{name}}
}

// Current narrows a query to what an agent is told unasked: the active notes and handoffs, but for the expired and the weak.
func (tx *Tx) Current(q Query) Query {
	return q.And("status = 'active' AND expires > ? AND provenance <> 'weak'", tx.Micros())
}

// Of selects the records of a kind that have one of some statuses, or any but removed, oldest first.
func Of(kind *record.Kind, statuses ...string) Query {
	q := Query{Where: "kind = ?", Args: []any{kind.Name}, Order: "born"}
	if len(statuses) == 0 {
		return q.And("status NOT IN (?, ?, ?)", record.Gone, record.Elsewhere, record.EndedElsewhere)
	}
	among, args := In(statuses)
	return q.And("status IN "+among, args...)
}

// Urgency orders tasks.
const Urgency = "priority, born"

// ByUrgency selects the tasks of some statuses, the most urgent first. SQLite uses their index only if the kind is spelt out.
func ByUrgency(statuses ...string) Query {
	among, args := In(statuses)
	return Query{Where: "kind = 'task' AND status IN " + among, Args: args, Order: Urgency}
}

// Belonging selects a task's records of a kind, newest first.
func Belonging(task string, kind *record.Kind) Query {
	return Linking(task, record.ForTask).And("kind = ?", kind.Name)
}

// WithStatus narrows a query to a status as readers see it, claims included.
func (tx *Tx) WithStatus(q Query, status string) Query {
	switch status {
	case "":
		return q.And("status NOT IN (?, ?, ?)", record.Gone, record.Elsewhere, record.EndedElsewhere)
	case record.Active:
		return q.And("status = ? AND expires > ?", status, tx.Micros())
	case record.Expired:
		return q.And("status = ? AND expires <= ?", record.Active, tx.Micros())
	}
	for _, kind := range record.Kinds() {
		for _, s := range kind.States {
			switch {
			case s.Claimed == status:
				return q.And("(status = ? OR kind = ? AND held_until > ? AND status = ?)", status, kind.Name, tx.Micros(), s.Name)
			case s.Name == status && s.Claimed != "":
				return q.And("status = ? AND COALESCE(held_until, 0) <= ?", status, tx.Micros())
			}
		}
	}
	return q.And("status = ?", status)
}

// InConflict selects the records whose writers disagree.
func InConflict() Query { return Query{Where: "conflicted = 1 AND kind <> 'lease'"} }

// Held selects the records of a kind whose claim is live.
func (tx *Tx) Held(kind *record.Kind) Query {
	return Query{Where: "kind = ? AND held_until > ?", Args: []any{kind.Name, tx.Micros()}, Order: "held_until"}
}

// HeldBy returns the records of a kind on which an agent has a live claim,
// the one that it took or renewed last coming first.
func (tx *Tx) HeldBy(kind *record.Kind, agent string, limit int) ([]*record.Record, error) {
	q := tx.Held(kind).And("holder = ?", agent)
	q.Order, q.Limit = "held_until DESC", limit
	return tx.Records(q)
}

// TaskInHand returns the id of the named task, or else of the one that the
// agent works on, or "".
func (tx *Tx) TaskInHand(name, agent string) (string, error) {
	if name != "" {
		task, err := tx.Get(name, record.Tasks)
		if err != nil {
			return "", err
		}
		return task.ID, nil
	}
	tasks, err := tx.HeldBy(record.Task, agent, 1)
	if len(tasks) == 0 {
		return "", err
	}
	return tasks[0].ID, nil
}

func (q Query) sql(columns string) string {
	s := "SELECT " + columns + " FROM records"
	if q.From != "" {
		s = "SELECT " + columns + " FROM " + q.From
	}
	if q.Where != "" {
		s += " WHERE " + q.Where
	}
	if q.Order != "" {
		s += " ORDER BY " + q.Order
	}
	if q.Limit > 0 {
		s += fmt.Sprintf(" LIMIT %d OFFSET %d", q.Limit, q.Offset)
	}
	return s
}

// row is a record with its local numbers. Record is nil if there is no such row.
type row struct {
	*record.Record
	num, seq int64
}

func (tx *Tx) rows(q Query) (rows []row, err error) {
	var (
		r          row
		id, status string
		data       []byte
		conflicted bool
	)
	err = tx.Each(q.sql("records.num, seq, id, status, state, conflicted"), q.Args, []any{&r.num, &r.seq, &id, &status, &data, &conflicted}, func() error {
		var state oplog.State
		if err := json.Unmarshal(data, &state); err != nil {
			return fault.New(fault.Damaged, "the row of record %s is damaged: %v", id, err).WithHint("`belay rebuild` restores it from the log.")
		}
		r.Record = record.New(id, state)
		r.Retired, r.Conflicted = status == record.Superseded, conflicted
		rows = append(rows, r)
		return nil
	})
	return rows, err
}

func (tx *Tx) row(id string) (row, error) {
	rows, err := tx.rows(Query{Where: "id = ?", Args: []any{id}})
	if len(rows) == 0 {
		return row{}, err
	}
	return rows[0], err
}

// Records returns the records that a query selects.
func (tx *Tx) Records(q Query) ([]*record.Record, error) {
	rows, err := tx.rows(q)
	records := make([]*record.Record, len(rows))
	for i, r := range rows {
		records[i] = r.Record
	}
	return records, err
}

// First returns the first record that a query selects, or nil.
func (tx *Tx) First(q Query) (*record.Record, error) {
	q.Limit = 1
	records, err := tx.Records(q)
	return append(records, nil)[0], err
}

// IDs returns the ids of the records that a query selects.
func (tx *Tx) IDs(q Query) ([]string, error) { return Column[string](tx, q.sql("id"), q.Args...) }

// Load returns the record with exactly this id, or nil.
func (tx *Tx) Load(id string) (*record.Record, error) {
	r, err := tx.row(id)
	return r.Record, err
}

// Items returns what a query selects as list items, without decoding records.
func (tx *Tx) Items(q Query) ([]record.Item, error) {
	items := []record.Item{}
	var (
		item               record.Item
		heldUntil, expires int64
	)
	err := tx.Each(q.sql("id, kind, title, status, COALESCE(ref, ''), COALESCE(held_until, 0), conflicted, expires"), q.Args,
		[]any{&item.ID, &item.Kind, &item.Title, &item.Status, &item.Ref, &heldUntil, &item.Conflicted, &expires}, func() error {
			item.Status = record.KindOf(item.Kind).Show(item.Status, heldUntil > tx.Micros())
			if item.Status == record.Active && expires <= tx.Micros() {
				item.Status = record.Expired
			}
			items = append(items, item)
			return nil
		})
	return items, err
}

// ItemsOf returns the items of these ids, in their order. An id that is not
// here has the status "missing".
func (tx *Tx) ItemsOf(ids []string) ([]record.Item, error) {
	items := make([]record.Item, len(ids))
	for i, id := range ids {
		found, err := tx.Items(Query{Where: "id = ?", Args: []any{id}})
		if err != nil {
			return nil, err
		}
		items[i] = append(found, record.Item{ID: id, Status: "missing"})[0]
	}
	return items, nil
}

// Count counts what a query selects, apart from its limit. It stops at
// CountCap or just past the query's page, whichever is further.
func (tx *Tx) Count(q Query) (total int, capped bool, err error) {
	most := max(cmp.Or(q.Cap, CountCap), q.Offset+q.Limit)
	q.Order, q.Limit, q.Offset = "", most+1, 0
	total, err = One[int](tx, "SELECT COUNT(*) FROM ("+q.sql("1")+") AS page", q.Args...)
	return min(total, most), total > most, err
}

// Targets lists the records that id links to through a field.
func (tx *Tx) Targets(id string, f *record.Field) ([]string, error) {
	return Column[string](tx, "SELECT dst FROM links WHERE src = ? AND type = ? ORDER BY dst", id, f.Name)
}

// Sources lists the records that link to id through a field.
func (tx *Tx) Sources(id string, f *record.Field) ([]string, error) {
	return Column[string](tx, "SELECT src FROM links WHERE dst = ? AND type = ? ORDER BY src", id, f.Name)
}

// Linking selects the records that link to id through a field, newest first.
func Linking(id string, f *record.Field) Query {
	return Query{From: "links CROSS JOIN records", Where: "dst = ? AND type = ? AND id = src", Args: []any{id, f.Name}, Order: "born DESC"}
}

// History returns a page of the ops on a record, newest first, and their number.
func (tx *Tx) History(id string, limit, offset int) (ops []*oplog.Op, total int, err error) {
	const from = " FROM history h JOIN ops o ON o.seq = h.seq WHERE h.num = (SELECT num FROM records WHERE id = ?)"
	lines, err := Column[[]byte](tx, "SELECT o.line"+from+" ORDER BY h.seq DESC LIMIT ? OFFSET ?", id, limit, offset)
	if err != nil {
		return nil, 0, err
	}
	for _, line := range lines {
		op, err := oplog.Parse(line)
		if err != nil {
			return nil, 0, damagedOp("on record "+id, err)
		}
		ops = append(ops, op)
	}
	total, err = One[int](tx, "SELECT COUNT(*)"+from, id)
	return ops, total, err
}

// Spell is a stretch of time for which one agent held a record.
type Spell struct {
	Agent    string
	From, To time.Time
}

// Spells returns a record's claims as its history has them, oldest first. One that lapsed ends with its last renewal's term.
func (tx *Tx) Spells(id string) (spells []Spell, err error) {
	ops, _, err := tx.History(id, record.Ceiling, 0)
	for _, op := range slices.Backward(ops) {
		claim, written := record.ClaimIn(op, id)
		last := len(spells) - 1
		live := last >= 0 && spells[last].To.After(op.Header.Time)
		switch {
		case !written:
		case live && spells[last].Agent == claim.Agent:
			spells[last].To = claim.ExpiresAt
		default:
			if live {
				spells[last].To = op.Header.Time
			}
			if claim.Agent != "" {
				spells = append(spells, Spell{claim.Agent, op.Header.Time, claim.ExpiresAt})
			}
		}
	}
	return spells, err
}

func damagedOp(which string, cause error) error {
	return fault.New(fault.Damaged, "an op %s is damaged: %v", which, cause).WithHint("Restore the folder belay in .git from a backup.")
}

// Digested selects the changes whose digests start with a prefix.
func Digested(prefix string) Query {
	return Labels(LabelDigest).And("value >= ? AND value < ?", prefix, prefix+"~")
}
