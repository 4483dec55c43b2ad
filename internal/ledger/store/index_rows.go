package store

import (
	"slices"
	"strings"
)

// A list of postings is cut into rows, each of which is named by the number of its first record.

const (
	postingsPerRow = 150 // which SQLite still keeps within one page
	listsPerQuery  = 250
)

// writeLists merges their updates into some lists.
func writeLists(tx *Tx, lists []pendingList) error {
	isEmpty, err := isIndexEmpty(tx, lists)
	if err != nil {
		return err
	}

	slices.SortFunc(lists, inTableOrder)
	added := &inserter{into: "postings (list, term, kind, start)"}
	for some := range slices.Chunk(lists, listsPerQuery) {
		for _, l := range some {
			sortUpdates(l.updates)
		}

		var last map[listName]postings
		if !isEmpty {
			last, err = lastRows(tx, some)
			if err != nil {
				return err
			}
		}
		for _, l := range some {
			if err := l.write(tx, last[l.listName], added); err != nil {
				return err
			}
		}
	}
	return added.flush(tx)
}

func inTableOrder(a, b pendingList) int {
	if a.term == b.term {
		return strings.Compare(a.kind, b.kind)
	}
	return strings.Compare(a.term, b.term)
}

// isIndexEmpty spares a first import and a replay the search for each list's end. For a few lists it does not ask.
func isIndexEmpty(tx *Tx, lists []pendingList) (bool, error) {
	if len(lists) <= listsPerQuery {
		return false, nil
	}
	hasRow, err := One[bool](tx, "SELECT TRUE FROM postings LIMIT 1")
	return !hasRow, err
}

// lastRows reads, in one round trip, the row of each list in which its last update falls. The updates of one record
// need no other.
func lastRows(tx *Tx, lists []pendingList) (map[listName]postings, error) {
	args := make([]any, 0, 3*len(lists))
	for _, l := range lists {
		args = append(args, l.term, l.kind, int64(l.updates[len(l.updates)-1].num))
	}
	query := "WITH wanted (term, kind, num) AS (VALUES (?, ?, CAST(? AS BIGINT))" +
		strings.Repeat(", (?, ?, ?)", len(lists)-1) + `)
		SELECT term, kind, (
			SELECT list FROM postings WHERE term = wanted.term AND kind = wanted.kind AND start <= wanted.num
			ORDER BY start DESC LIMIT 1)
		FROM wanted`

	last := make(map[listName]postings, len(lists))
	var name listName
	var row []byte
	err := tx.Each(query, args, []any{&name.term, &name.kind, &row}, func() error {
		last[name] = row
		return nil
	})
	return last, err
}

// write merges the sorted updates into the rows that they touch, and cuts those anew. last is the last of those rows.
func (l pendingList) write(tx *Tx, last postings, added *inserter) error {
	touched, err := l.touchedRows(tx, last)
	if err != nil {
		return err
	}

	stale := map[uint32]postings{} // by start
	for _, row := range touched {
		stale[row.start()] = row
	}
	merged := slices.Concat(touched...).merged(l.updates)
	for row := range slices.Chunk(merged, postingsPerRow*postingSize) {
		if err := l.saveRow(tx, stale[row.start()], row, added); err != nil {
			return err
		}
		delete(stale, row.start())
	}

	for start := range stale {
		err := tx.Exec("DELETE FROM postings WHERE term = ? AND kind = ? AND start = ?", l.term, l.kind, int64(start))
		if err != nil {
			return err
		}
	}
	return nil
}

// touchedRows returns the rows in which the sorted updates fall, in their order.
func (l pendingList) touchedRows(tx *Tx, last postings) ([]postings, error) {
	lowest := l.updates[0].num
	highest := l.updates[len(l.updates)-1].num
	if len(last) == 0 {
		return nil, nil
	}
	if last.start() <= lowest {
		return []postings{last}, nil
	}

	const query = "SELECT list FROM postings WHERE term = ? AND kind = ? AND start <= ? ORDER BY start DESC"
	var rows []postings
	var row []byte
	err := tx.Until(query, []any{l.term, l.kind, int64(highest)}, []any{&row}, func() bool {
		rows = append(rows, row)
		return postings(row).start() <= lowest
	})
	slices.Reverse(rows)
	return rows, err
}

// saveRow writes a row. old is the one with the same start, or nil.
func (l pendingList) saveRow(tx *Tx, old, row postings, added *inserter) error {
	if slices.Equal(old, row) {
		return nil
	}

	values := []any{[]byte(row), l.term, l.kind, int64(row.start())}
	if old == nil {
		return added.add(tx, values...)
	}
	return tx.Exec("UPDATE postings SET list = ? WHERE term = ? AND kind = ? AND start = ?", values...)
}
