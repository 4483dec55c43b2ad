package store

import (
	"math"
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

		for len(some) > 0 {
			some, err = writeLastRows(tx, some, isEmpty, added)
			if err != nil {
				return err
			}
		}
	}
	return added.flush(tx)
}

// writeLastRows writes those updates of each list that fall in the same row as its last, and returns what is left. So
// the rows between an old record's and a new one's are never read.
func writeLastRows(tx *Tx, lists []pendingList, isEmpty bool, added *inserter) (left []pendingList, err error) {
	var last map[listName]postings
	if !isEmpty {
		last, err = lastRows(tx, lists)
		if err != nil {
			return nil, err
		}
	}

	for _, l := range lists {
		row := last[l.listName]
		within := l.updates
		if len(row) > 0 && row.start() <= within[len(within)-1].num { // a damaged one must not stop the progress
			within = updatesWithin(l.updates, row.start(), math.MaxUint32)
		}
		if err := l.writeRow(tx, row, within, added); err != nil {
			return nil, err
		}

		l.updates = l.updates[:len(l.updates)-len(within)]
		if len(l.updates) > 0 {
			left = append(left, l)
		}
	}
	return left, nil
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

// lastRows reads, in one round trip, the row of each list in which its last update falls.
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

// writeRow merges some sorted updates into the row in which they all fall, which may be nil, and cuts it anew.
func (l listName) writeRow(tx *Tx, old postings, updates []posting, added *inserter) error {
	isStale := len(old) > 0
	for row := range slices.Chunk(old.merged(updates), postingsPerRow*postingSize) {
		var replaced postings
		if isStale && row.start() == old.start() {
			replaced, isStale = old, false
		}
		if err := l.saveRow(tx, replaced, row, added); err != nil {
			return err
		}
	}

	if !isStale {
		return nil
	}
	return tx.Exec("DELETE FROM postings WHERE term = ? AND kind = ? AND start = ?", l.term, l.kind, int64(old.start()))
}

// saveRow writes a row. old is the one with the same start, or nil.
func (l listName) saveRow(tx *Tx, old, row postings, added *inserter) error {
	if slices.Equal(old, row) {
		return nil
	}

	values := []any{[]byte(row), l.term, l.kind, int64(row.start())}
	if old == nil {
		return added.add(tx, values...)
	}
	return tx.Exec("UPDATE postings SET list = ? WHERE term = ? AND kind = ? AND start = ?", values...)
}
