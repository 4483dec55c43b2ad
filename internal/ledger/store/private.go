package store

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// HidePrivate makes the store read as if it had no private record, and refuse a new one.
func (s *Store) HidePrivate() { s.hidesPrivate = true }

const privateNums = "SELECT num FROM labels WHERE name = '" + LabelPrivate + "'"

// sharedOnly shadows the tables that tell of a record, so that no query need remember to leave the private ones out.
// It is in SQLite's dialect, since a server has no private record.
const sharedOnly = `WITH
	records AS NOT MATERIALIZED (SELECT * FROM main.records WHERE num NOT IN (` + privateNums + `)),
	links AS NOT MATERIALIZED (SELECT * FROM main.links
		WHERE src NOT IN (SELECT id FROM main.records WHERE num IN (` + privateNums + `))),
	tallies AS NOT MATERIALIZED (SELECT * FROM main.tallies
		UNION ALL SELECT kind, status, queue IS NOT NULL, -1 FROM main.records WHERE num IN (` + privateNums + `)),
	tag_tallies AS NOT MATERIALIZED (SELECT * FROM main.tag_tallies
		UNION ALL SELECT value, kind, status, priority, -1 FROM main.records r CROSS JOIN labels
		WHERE r.num IN (` + privateNums + `) AND name = '` + LabelTag + `' AND labels.num = r.num),
	ops AS NOT MATERIALIZED (SELECT * FROM main.ops WHERE sort <> '` + sortPrivate + `') `

func (tx *Tx) findHidden() error {
	if !tx.store.hidesPrivate || tx.store.isOnServer() {
		return nil
	}

	hidden, err := Column[int](tx, privateNums+" ORDER BY num")
	tx.hidden = hidden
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
func (tx *Tx) withoutHidden(list postings) postings {
	if len(tx.hidden) == 0 {
		return list
	}

	var shown postings
	for i := range list.count() {
		p := list.at(i)
		_, isHidden := slices.BinarySearch(tx.hidden, int(p.num))
		if !isHidden {
			shown = shown.with(p)
		}
	}
	return shown
}

// checkPrivacy keeps private records off a server, and out of shared records' links.
func (tx *Tx) checkPrivacy(d *record.Draft) error {
	switch {
	case d.IsPrivate() && tx.store.hidesPrivate:
		return fault.New(fault.Refused, "a private record is written only on its own machine").
			WithHint("Use the command line there.")
	case d.IsPrivate() && tx.store.isOnServer():
		return fault.New(fault.Refused, "a private record never leaves its machine, and this store is on a server")
	case d.IsPrivate():
		return nil
	case tx.store.isOnServer():
		return nil // it has none to link to
	default:
		return tx.checkLinksAreShared(d)
	}
}

func (tx *Tx) checkLinksAreShared(d *record.Draft) error {
	for _, f := range d.Base.Kind.Fields {
		if !f.Link {
			continue
		}
		for _, id := range d.Written(f) {
			isPrivate, err := tx.isPrivate(id)
			if err != nil {
				return err
			}
			if isPrivate {
				message := "names the private record " + record.Short(id) + ", which a shared one cannot"
				return fault.Issues{{Path: f.Name, Message: message}}.As(fault.Refused)
			}
		}
	}
	return nil
}

// isPrivate reports whether a record is private, or is about to be.
func (tx *Tx) isPrivate(id string) (bool, error) {
	d := tx.Drafted(id)
	if d != nil && d.IsPrivate() {
		return true, nil
	}

	// Most stores have none, which spares an import a look at each link's record and op.
	hasAny, err := One[bool](tx, "SELECT EXISTS ("+privateNums+")")
	if err != nil || !hasAny {
		return false, err
	}

	const query = "SELECT TRUE FROM records r JOIN ops ON ops.seq = r.seq WHERE r.id = ? AND sort = ?"
	return One[bool](tx, query, id, sortPrivate)
}
