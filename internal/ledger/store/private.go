package store

import (
	"slices"
	"strings"
)

// HidePrivate makes the store read as if it had no private record, and refuse a new one.
func (s *Store) HidePrivate() { s.hidesPrivate = true }

const privateNums = "SELECT num FROM labels WHERE name = '" + LabelPrivate + "'"

// sharedOnly shadows the tables that tell of a record, so that no query need remember to leave the private ones out.
// It is SQLite's dialect, since a server has none.
const sharedOnly = `WITH records AS NOT MATERIALIZED (SELECT * FROM main.records WHERE num NOT IN (` + privateNums + `)),
	links AS NOT MATERIALIZED (SELECT * FROM main.links WHERE src NOT IN (SELECT id FROM main.records WHERE num IN (` + privateNums + `))),
	ops AS NOT MATERIALIZED (SELECT * FROM main.ops WHERE sort <> '` + sortPrivate + `') `

func (tx *Tx) findHidden() (err error) {
	if tx.store.hidesPrivate && tx.store.Server == "" {
		tx.hidden, err = Column[int](tx, privateNums+" ORDER BY num")
	}
	return err
}

// hiding returns a query that sees no hidden record.
func (tx *Tx) hiding(query string) string {
	if len(tx.hidden) == 0 || !strings.HasPrefix(query, "SELECT") {
		return query
	}
	return sharedOnly + query
}

// reveal serves the write path, whose numbers and derived facts must take account of every record.
func (tx *Tx) reveal() (hide func()) {
	hidden := tx.hidden
	tx.hidden = nil
	return func() { tx.hidden = hidden }
}

// withoutHidden filters a list of postings, since a count of matches would tell which words a private record has.
func (tx *Tx) withoutHidden(list []byte) (shown []byte) {
	if len(tx.hidden) == 0 {
		return list
	}
	for ; len(list) >= postingSize; list = list[postingSize:] {
		if _, isHidden := slices.BinarySearch(tx.hidden, int(postingAt(list).num)); !isHidden {
			shown = append(shown, list[:postingSize]...)
		}
	}
	return shown
}
