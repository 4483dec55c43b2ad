package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// The table tagged has the records of each tag by kind, status and priority, in the order of their birth, and
// tag_tallies counts them. So a page of a tag and its total cost the same however many records have it.

// tagBucket is a row of tag_tallies.
type tagBucket struct {
	tag, kind, status string
	priority          int
}

// tagRow is a record's row of tagged.
type tagRow struct {
	tagBucket
	born int64
}

// tagRowsOf takes the zero row too.
func tagRowsOf(r row) []tagRow {
	if !r.exists() {
		return nil
	}

	var rows []tagRow
	for _, tag := range r.List(record.Tags) {
		b := tagBucket{tag: tagKey(tag), kind: r.bucket.kind, status: r.bucket.status, priority: r.Int(record.Priority)}
		next := tagRow{tagBucket: b, born: bornOf(r.Record)}
		if !slices.Contains(rows, next) { // two may differ only in their letter case
			rows = append(rows, next)
		}
	}
	return rows
}

func tagKey(tag string) string { return indexable(fsx.Fold(tag)) }

// retag writes the difference between the rows that a record had and those that it has.
func (tx *Tx) retag(old, now row) error {
	const (
		columns = "(tag, of_kind, of_status, of_priority, of_born, num)"
		remove  = "DELETE FROM tagged WHERE " + columns + " = (?, ?, ?, ?, ?, ?)"
		insert  = "INSERT INTO tagged " + columns + " VALUES (?, ?, ?, ?, ?, ?)"
	)

	had, has := tagRowsOf(old), tagRowsOf(now)
	write := func(statement string, rows, but []tagRow, change int) error {
		for _, r := range rows {
			if slices.Contains(but, r) {
				continue
			}
			if err := tx.Exec(statement, r.tag, r.kind, r.status, r.priority, r.born, now.num); err != nil {
				return err
			}
			if tx.retagged == nil {
				tx.retagged = map[tagBucket]int{}
			}
			tx.retagged[r.tagBucket] += change
		}
		return nil
	}

	if err := write(remove, had, has, -1); err != nil {
		return err
	}
	return write(insert, has, had, +1)
}

// saveTagTallies is saveTallies for what retag has noted.
func (tx *Tx) saveTagTallies() error {
	const upsert = `INSERT INTO tag_tallies (tag, kind, status, priority, n) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (tag, kind, status, priority) DO UPDATE SET n = tag_tallies.n + excluded.n`

	changes := tx.retagged
	tx.retagged = nil
	for b, change := range changes {
		if change == 0 {
			continue
		}
		if err := tx.Exec(upsert, b.tag, b.kind, b.status, b.priority, change); err != nil {
			return err
		}
	}
	return nil
}

// WithTag narrows a query to the records with a tag, in any letter case. An empty tag narrows nothing.
//
// A query that knows its buckets is read from the tag's. Any other must itself select few, each of which is tested.
func (tx *Tx) WithTag(q Query, tag string) Query {
	if tag == "" {
		return q
	}
	if q.buckets == nil || q.From != "" || tx.store.isUnmigrated {
		return q.HavingLabel(LabelTag, tag)
	}

	tagged := q.And("records.num = tagged.num AND tag = ?", tagKey(tag))
	tagged.From = "tagged CROSS JOIN records"
	tagged.buckets = &buckets{Query: q.buckets.Query, tag: tagKey(tag)}
	if !tx.hasTally(q) || !q.tally.isByBucket {
		return tagged
	}
	return tagged.countedBy(func(tx *Tx) (int, error) { return tx.countTagged(q, tag) })
}

// countTagged counts the records with a tag in a query's buckets, apart from those that its tally excepts.
func (tx *Tx) countTagged(q Query, tag string) (int, error) {
	tallies := q.buckets.And("tag = ?", tagKey(tag))
	tallies.From = "tag_tallies"
	total, err := One[int](tx, tallies.sql("CAST(COALESCE(SUM(n), 0) AS BIGINT)"), tallies.Args...)
	if err != nil || q.tally.except == nil {
		return total, err
	}

	except := q.tally.except.HavingLabel(LabelTag, tag)
	excepted, err := One[int](tx, except.sql("COUNT(*)"), except.Args...)
	return total - excepted, err
}
