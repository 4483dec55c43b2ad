package store

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Integrity returns what the database engine finds wrong with its file.
func (tx *Tx) Integrity() ([]string, error) { return tx.store.engine.integrity(tx) }

// MatchesLog verifies every op, replays them into a scratch store, and
// reports whether the query tables are what the ops call for.
func (tx *Tx) MatchesLog(ctx context.Context) (bool, error) {
	if tx.store.isUnmigrated { // its release worked out other rows from the same ops
		const why = "the store has an earlier format and cannot be written, so it cannot be held against its log"
		return false, fault.New(fault.ReadOnly, why).WithHint("Once it takes writes, the next command migrates it.")
	}

	scratch, discard, err := Scratch(ctx, tx.store.Project)
	if err != nil {
		return false, err
	}
	defer discard()

	var want tableSums
	err = scratch.Update(ctx, Writer{DryRun: true}, func(fresh *Tx) (err error) {
		if err := fresh.replay(tx); err != nil {
			return err
		}
		if err := fresh.index.flush(fresh); err != nil {
			return err
		}
		want, err = fresh.sumTables()
		return err
	})
	if err != nil {
		return false, err
	}

	have, err := tx.sumTables()
	if err != nil {
		return false, err
	}
	return have == want, nil
}

// tableSums sums up the query tables. The index and the history depend on the order in which the ops arrived.
type tableSums struct {
	state, others string
	index         indexSum
}

func (tx *Tx) sumTables() (tableSums, error) {
	state, err := tx.Digest()
	if err != nil {
		return tableSums{}, err
	}
	index, err := tx.sumIndex()
	if err != nil {
		return tableSums{}, err
	}

	const tallies = `SELECT kind, status, queued, SUM(n) FROM tallies
		GROUP BY kind, status, queued HAVING SUM(n) <> 0 ORDER BY kind, status, queued`
	const tagTallies = `SELECT tag, kind, status, priority, SUM(n) FROM tag_tallies
		GROUP BY tag, kind, status, priority HAVING SUM(n) <> 0 ORDER BY tag, kind, status, priority`
	const labels = "SELECT name, value, num FROM labels WHERE name IN " + labelsSinceFormat3 + " ORDER BY 1, 2, 3"
	others, err := tx.sum(
		selection{columns: 2, query: "SELECT documents, words FROM project"},
		selection{columns: 2, query: "SELECT num, seq FROM history ORDER BY num, seq"},
		selection{columns: 4, query: tallies},
		selection{columns: 5, query: tagTallies},
		selection{columns: 3, query: labels},
		selection{columns: 6, query: "SELECT * FROM tagged ORDER BY 1, 2, 3, 4, 5, 6"},
		selection{columns: 6, query: "SELECT * FROM summaries ORDER BY seq"},
	)
	return tableSums{state: state, others: others, index: index}, err
}

const labelsSinceFormat3 = "('" + LabelType + "', '" + labelEstimated + "', '" + labelTurn + "', '" + labelThreaded + "')"

// Digest sums up the state. It is equal on stores that hold the same ops,
// in whatever order they came. It leaves out what format 3 added, so that it is equal across releases too.
func (tx *Tx) Digest() (string, error) {
	return tx.sum(
		selection{columns: 11, query: `SELECT id, kind, status, COALESCE(ref, ''), author, born, COALESCE(queue, -1),
			COALESCE(held_until, 0), conflicted, title, state FROM records ORDER BY id`},
		selection{columns: 3, query: "SELECT src, type, dst FROM links ORDER BY src, type, dst"},
		selection{
			columns: 3,
			query: `SELECT name, value, id FROM labels JOIN records USING (num)
				WHERE name NOT IN ` + labelsSinceFormat3 + ` ORDER BY name, value, id`,
		},
	)
}

// sumIndex hashes each list as a whole, with its updates. Where it is cut into rows, and how much of it is in the
// backlog, depends on how its writes were batched.
func (tx *Tx) sumIndex() (indexSum, error) {
	waiting, err := tx.readBacklog()
	if err != nil {
		return indexSum{}, err
	}
	updates := waiting.byList()

	var sum indexSum
	var current listName
	var list postings
	endList := func() {
		sum.add(current, list.merged(updates[current]))
		delete(updates, current)
		list = list[:0]
	}

	const query = "SELECT term, kind, list FROM postings ORDER BY term, kind, start"
	var name listName
	var row []byte
	err = tx.Each(query, nil, []any{&name.term, &name.kind, &row}, func() error {
		if name != current {
			endList()
			current = name
		}
		list = append(list, row...)
		return nil
	})
	endList()

	for name := range updates { // of lists that have no row yet
		sum.add(name, postings{}.merged(updates[name]))
	}
	return sum, err
}

// indexSum is the same for the same lists, in whatever order they are added.
type indexSum [sha256.Size]byte

func (sum *indexSum) add(name listName, list postings) {
	if len(list) == 0 {
		return
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", name.term, name.kind, list))
	subtle.XORBytes(sum[:], sum[:], hash[:])
}

// selection is a query, and the number of its columns.
type selection struct {
	columns int
	query   string
}

// sum hashes every value of some queries, as text.
func (tx *Tx) sum(selections ...selection) (string, error) {
	hash := sha256.New()
	for _, s := range selections {
		values := make([][]byte, s.columns)
		dest := make([]any, s.columns)
		for i := range dest {
			dest[i] = &values[i]
		}

		err := tx.Each(s.query, nil, dest, func() error {
			for _, value := range values {
				fmt.Fprintf(hash, "%d:%s", len(value), value)
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
