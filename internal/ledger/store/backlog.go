package store

import (
	"bytes"
	"iter"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// One record's postings lie on as many pages as it has terms. So a small write only adds a row to the backlog, and the
// write that fills the backlog merges all of it into the lists. Readers apply the backlog to the lists that they read,
// so no answer depends on where a posting is.

const (
	maxBacklog = 64 // rows

	// A transaction with more postings than this writes its lists at once.
	maxPutOff = 1000
)

// termEnd stands before and after each term of a row. No term has it.
const termEnd = "\n"

// backlogRow is a pendingDocument as it is stored.
type backlogRow struct {
	num     uint32
	kind    string
	length  byte
	terms   []byte
	weights []byte
}

// backlog is the updates that the lists lack, oldest first.
type backlog []backlogRow

func (tx *Tx) readBacklog() (backlog, error) {
	if tx.store.isUnmigrated {
		return nil, nil
	}

	const query = "SELECT num, kind, length, terms, weights FROM backlog ORDER BY place"
	var all backlog
	var row backlogRow
	var num, length int64
	err := tx.Each(query, nil, []any{&num, &row.kind, &length, &row.terms, &row.weights}, func() error {
		if bytes.Count(row.terms, []byte(termEnd)) != len(row.weights)+1 {
			return fault.New(fault.Damaged, "the index of search is damaged").
				WithHint("`belay rebuild` restores it from the log.")
		}
		row.num = uint32(num)
		row.length = byte(length)
		all = append(all, row)
		return nil
	})
	return all, err
}

// putOff adds rows to the backlog, and merges it if they fill it.
func (tx *Tx) putOff(rows backlog) error {
	const insert = `INSERT INTO backlog (place, num, kind, length, terms, weights)
		VALUES ((SELECT COALESCE(MAX(place), 0) + 1 FROM backlog), ?, ?, ?, ?, ?) RETURNING place`

	var count int
	for _, row := range rows {
		args := []any{int64(row.num), row.kind, int64(row.length), row.terms, row.weights}
		if err := tx.Scan(insert, args, &count); err != nil {
			return err
		}
	}

	if count < maxBacklog {
		return nil
	}
	return tx.mergeBacklog()
}

// mergeBacklog writes the backlog into the lists, and empties it.
func (tx *Tx) mergeBacklog() error {
	waiting, err := tx.readBacklog()
	if err != nil || len(waiting) == 0 {
		return err
	}

	var lists []pendingList
	for name, updates := range waiting.byList() {
		lists = append(lists, pendingList{listName: name, updates: updates})
	}
	if err := writeLists(tx, lists); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM backlog")
}

// byList returns all updates, sorted for merging.
func (b backlog) byList() map[listName][]posting {
	lists := map[listName][]posting{}
	for _, row := range b {
		for term, update := range row.updates() {
			name := listName{term: term, kind: row.kind}
			lists[name] = append(lists[name], update)
		}
	}

	for _, updates := range lists {
		sortUpdates(updates)
	}
	return lists
}

// byKind returns the updates to one term's lists, sorted for merging.
func (b backlog) byKind(term string) map[string][]posting {
	wanted := []byte(termEnd + term + termEnd)
	lists := map[string][]posting{}
	for _, row := range b {
		before, _, found := bytes.Cut(row.terms, wanted)
		if found {
			place := bytes.Count(before, []byte(termEnd))
			lists[row.kind] = append(lists[row.kind], row.posting(place))
		}
	}

	for _, updates := range lists {
		sortUpdates(updates)
	}
	return lists
}

// updates yields each term with its posting.
func (row backlogRow) updates() iter.Seq2[string, posting] {
	return func(yield func(string, posting) bool) {
		terms := bytes.Split(row.terms, []byte(termEnd))[1:]
		for place := range row.weights {
			if !yield(string(terms[place]), row.posting(place)) {
				return
			}
		}
	}
}

// posting returns that of the term at a place.
func (row backlogRow) posting(place int) posting {
	return posting{num: row.num, weight: row.weights[place], length: row.length}
}
