package store

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// CountCap is where counting stops.
const CountCap = 1000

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

// row is a record with its local numbers. Record is nil if there is no such row.
type row struct {
	*record.Record
	num, seq int64
}

// rawRow is a row whose state is not decoded yet.
type rawRow struct {
	num, seq   int64
	id, status string
	state      []byte
	conflicted bool
}

func (tx *Tx) eachRaw(q Query, visit func(rawRow) error) error {
	var r rawRow
	return tx.Each(q.sql("records.num, seq, id, status, state, conflicted"), q.Args,
		[]any{&r.num, &r.seq, &r.id, &r.status, &r.state, &r.conflicted}, func() error { return visit(r) })
}

func (r rawRow) decode() (*record.Record, error) {
	var state oplog.State
	if err := json.Unmarshal(r.state, &state); err != nil {
		return nil, fault.New(fault.Damaged, "the row of record %s is damaged: %v", r.id, err).WithHint("`belay rebuild` restores it from the log.")
	}
	decoded := record.New(r.id, state)
	decoded.Retired, decoded.Conflicted = r.status == record.Superseded, r.conflicted
	return decoded, nil
}

func (tx *Tx) rows(q Query) (rows []row, err error) {
	err = tx.eachRaw(q, func(raw rawRow) error {
		r, err := raw.decode()
		if err == nil {
			rows = append(rows, row{r, raw.num, raw.seq})
		}
		return err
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

// Loader returns Load for some ids. It fetches them together, and decodes only those that are asked for.
func (tx *Tx) Loader(ids []string) func(id string) (*record.Record, error) {
	var err error
	fetched := make(map[string]rawRow, len(ids))
	for _, q := range Among("id", ids) {
		err = cmp.Or(err, tx.eachRaw(q, func(r rawRow) error {
			fetched[r.id] = r
			return nil
		}))
	}
	return func(id string) (*record.Record, error) {
		if r, ok := fetched[id]; ok && err == nil {
			return r.decode()
		}
		return nil, err
	}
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
