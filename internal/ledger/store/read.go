package store

import (
	"cmp"
	"math"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Load returns the record with exactly this id, or nil.
func (tx *Tx) Load(id string) (*record.Record, error) {
	r, err := tx.row(id)
	return r.Record, err
}

// Loader returns Load for some ids. It fetches them together, and decodes only those that are asked for. If the fetch
// failed, each call says so.
func (tx *Tx) Loader(ids []string) func(id string) (*record.Record, error) {
	fetched, err := tx.rawRowsByID(ids)
	return func(id string) (*record.Record, error) {
		if err != nil {
			return nil, err
		}
		raw, found := fetched[id]
		if !found {
			return nil, nil
		}
		return raw.decode()
	}
}

func (tx *Tx) rawRowsByID(ids []string) (map[string]rawRow, error) {
	byID := make(map[string]rawRow, len(ids))
	for _, q := range Among("id", ids) {
		err := tx.eachRaw(q, func(raw rawRow) error {
			byID[raw.id] = raw
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return byID, nil
}

// Records returns the records that a query selects.
func (tx *Tx) Records(q Query) ([]*record.Record, error) {
	rows, err := tx.rows(q)
	if err != nil {
		return nil, err
	}

	records := make([]*record.Record, len(rows))
	for i, r := range rows {
		records[i] = r.Record
	}
	return records, nil
}

// RecordsWhere returns the first limit records that a query selects and that pass a test which SQL cannot make. It
// reads on, in growing pages, until it has that many or there are no more.
func (tx *Tx) RecordsWhere(q Query, limit int, passes func(*record.Record) bool) ([]*record.Record, error) {
	const largestPage = 4096

	var passed []*record.Record
	q.Limit = limit
	for len(passed) < limit {
		page, err := tx.Records(q)
		if err != nil {
			return nil, err
		}
		for _, r := range page {
			if len(passed) < limit && passes(r) {
				passed = append(passed, r)
			}
		}

		if len(page) < q.Limit {
			break
		}
		q.Offset += q.Limit
		q.Limit = min(2*q.Limit, largestPage)
	}
	return passed, nil
}

// First returns the first record that a query selects, or nil.
func (tx *Tx) First(q Query) (*record.Record, error) {
	q.Limit = 1
	rows, err := tx.rows(q)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0].Record, nil
}

// Numbered returns the record with a number, or nil.
func (tx *Tx) Numbered(num int) (*record.Record, error) {
	return tx.First(Query{Where: "num = ?", Args: []any{num}})
}

// IDs returns the ids of the records that a query selects.
func (tx *Tx) IDs(q Query) ([]string, error) { return Column[string](tx, q.sql("id"), q.Args...) }

// IDsWhere returns the first limit ids that a query selects and that pass a test. It reads no row beyond them.
func (tx *Tx) IDsWhere(q Query, limit int, passes func(id string) bool) ([]string, error) {
	var ids []string
	var id string
	err := tx.Until(q.sql("id"), q.Args, []any{&id}, func() bool {
		if passes(id) {
			ids = append(ids, id)
		}
		return len(ids) == limit
	})
	return ids, err
}

// Items returns what a query selects as list items, without decoding records.
func (tx *Tx) Items(q Query) ([]record.Item, error) {
	q, err := tx.paged(q)
	if err != nil {
		return nil, err
	}

	var item record.Item
	var heldUntil, expires int64
	query := q.sql("id, kind, title, status, COALESCE(ref, ''), COALESCE(held_until, 0), conflicted, expires")
	dest := []any{&item.ID, &item.Kind, &item.Title, &item.Status, &item.Ref, &heldUntil, &item.Conflicted, &expires}

	items := []record.Item{}
	err = tx.Each(query, q.Args, dest, func() error {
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
		found, err := tx.Items(withID(id))
		if err != nil {
			return nil, err
		}

		items[i] = record.Item{ID: id, Status: "missing"}
		if len(found) > 0 {
			items[i] = found[0]
		}
	}
	return items, nil
}

// CountCap is where counting stops.
const CountCap = 1000

// NoCap is the Cap of a query that is counted in full.
const NoCap = math.MaxInt32 - 1

// Count counts what a query selects, apart from its limit. It stops at the query's Cap or just past its page,
// whichever is further. Without a Cap it stops at CountCap, unless the tallies have the answer.
func (tx *Tx) Count(q Query) (total int, capped bool, err error) {
	if tx.hasTally(q) {
		most := max(cmp.Or(q.Cap, NoCap), q.Offset+q.Limit)
		total, err = q.tally.count(tx)
		return min(total, most), total > most, err
	}

	most := max(cmp.Or(q.Cap, CountCap), q.Offset+q.Limit)
	total, err = tx.countUpTo(q, most+1)
	return min(total, most), total > most, err
}

// HeldBy returns the records of a kind on which an agent has a live claim,
// the one that it took or renewed last coming first.
func (tx *Tx) HeldBy(kind *record.Kind, agent string, limit int) ([]*record.Record, error) {
	q := tx.Held(kind).And("holder = ?", agent)
	q.Order = "held_until DESC"
	q.Limit = limit
	return tx.Records(q)
}

// CurrentTask returns the id of the named task, or else of the one that the
// agent works on, or "".
func (tx *Tx) CurrentTask(name, agent string) (string, error) {
	if name != "" {
		task, err := tx.Get(name, record.Tasks)
		if err != nil {
			return "", err
		}
		return task.ID, nil
	}

	tasks, err := tx.HeldBy(record.Task, agent, 1)
	if err != nil || len(tasks) == 0 {
		return "", err
	}
	return tasks[0].ID, nil
}
