package recordcmd

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// recordsMatching selects the records that record.find was asked for, newest first.
func recordsMatching(tx *store.Tx, in findInput) store.Query {
	kinds := store.Query{Where: "kind = ?", Args: []any{string(in.Kind)}}
	if in.Kind == "" {
		unlisted, args := store.In(record.KindNames(func(k *record.Kind) bool { return k.Unlisted }))
		kinds = store.Query{Where: "kind NOT IN " + unlisted, Args: args}
	}
	q := kinds

	// An automatic record of low confidence has store.Weak in the column provenance.
	if in.Provenance == record.Automatic {
		q = q.And("provenance IN (?, ?)", record.Automatic, store.Weak)
	} else if in.Provenance != "" {
		q = q.And("provenance = ?", string(in.Provenance))
	}
	includesWeak := in.Weak || in.Status == record.Pending
	if !includesWeak {
		q = q.And("provenance <> ?", store.Weak)
	}

	if in.Conflicted {
		q = q.And("conflicted = 1")
	}
	q = tx.WithStatus(q, string(in.Status))

	// Without a tag, one index has the order already, unless the list spans the kinds of one status.
	statuses, isStored := store.StoredAs(string(in.Status))
	spansKinds := in.Kind == "" && in.Status != "" && in.Author == ""
	if isStored && !in.Conflicted && (in.Tag != "" || spansKinds) {
		q = q.Within(kinds.And(statuses.Where, statuses.Args...))
	}

	q.Order = store.NewestFirst
	return tx.WithTag(q, in.Tag).WithLabel(store.LabelAuthor, in.Author)
}

// bareEdges returns at most limit of a record's links, its own first, and leaves out those from leases. Of the record
// at the other end, an edge has only the id.
func bareEdges(tx *store.Tx, id string, limit int) ([]edge, error) {
	const query = `SELECT type, 'out', dst FROM links WHERE src = ?
		UNION ALL
		SELECT type, 'in', src FROM links CROSS JOIN records WHERE dst = ? AND id = src AND kind <> 'lease'
		LIMIT ?`

	edges := []edge{}
	var e edge
	err := tx.Each(query, []any{id, id, limit}, []any{&e.Type, &e.Direction, &e.ID}, func() error {
		edges = append(edges, e)
		return nil
	})
	return edges, err
}
