package exchange

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func countRecords(tx *store.Tx) (int, error) {
	return store.One[int](tx, "SELECT COUNT(*) FROM records")
}

// countOps counts the ops that a backup holds: those that are applied, and those that are only kept.
func countOps(tx *store.Tx) (int, error) {
	const query = "SELECT (SELECT COUNT(*) FROM ops) + (SELECT COUNT(*) FROM unapplied WHERE reason <> ?)"
	return store.One[int](tx, query, store.Quarantined)
}

// exportableIDs returns the ids of the tasks, notes and handoffs, oldest first.
func exportableIDs(tx *store.Tx) ([]string, error) {
	kinds, args := store.In(record.OpenKind("").Choices())
	return tx.IDs(store.Query{Where: "status <> 'removed' AND kind IN " + kinds, Args: args, Order: "born, id"})
}

// recordsNamed returns the records that have one of the ids, and then those that have one of the refs.
func recordsNamed(tx *store.Tx, ids, refs []string) ([]*record.Record, error) {
	hasRecords, err := store.One[bool](tx, "SELECT TRUE FROM records LIMIT 1") // a first import need not ask for each
	if err != nil || !hasRecords {
		return nil, err
	}

	var all []*record.Record
	for _, query := range slices.Concat(store.Among("id", ids), store.Among("ref", refs)) {
		found, err := tx.Records(query)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// isRefOfAnother reports whether a record with another id has the ref.
func isRefOfAnother(tx *store.Tx, ref, id string) (bool, error) {
	others, err := tx.IDs(store.Query{Where: "ref = ? AND id <> ?", Args: []any{ref, id}})
	return len(others) > 0, err
}
