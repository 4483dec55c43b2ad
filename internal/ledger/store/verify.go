package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Integrity returns what the database engine finds wrong with its file.
func (tx *Tx) Integrity() ([]string, error) { return tx.store.engine.integrity(tx) }

// MatchesLog verifies every op, replays them into a scratch store, and
// reports whether the query tables are what the ops call for.
func (tx *Tx) MatchesLog(ctx context.Context) (bool, error) {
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
	if tx.store.isUnmigrated {
		want.sinceFormat3 = ""
	}
	return have == want, nil
}

// tableSums sums up the query tables. The index and the history depend on the order in which the ops arrived.
type tableSums struct{ state, index, history, sinceFormat3 string }

func (tx *Tx) sumTables() (tableSums, error) {
	state, err := tx.Digest()
	if err != nil {
		return tableSums{}, err
	}
	index, err := tx.sumIndex()
	if err != nil {
		return tableSums{}, err
	}
	history, err := tx.sum(
		selection{columns: 2, query: "SELECT documents, words FROM project"},
		selection{columns: 2, query: "SELECT num, seq FROM history ORDER BY num, seq"},
	)
	if err != nil {
		return tableSums{}, err
	}

	sums := tableSums{state: state, index: index, history: history}
	if tx.store.isUnmigrated {
		return sums, nil
	}
	const tallies = `SELECT kind, status, queued, SUM(n) FROM tallies
		GROUP BY kind, status, queued HAVING SUM(n) <> 0 ORDER BY kind, status, queued`
	const tagTallies = `SELECT tag, kind, status, priority, SUM(n) FROM tag_tallies
		GROUP BY tag, kind, status, priority HAVING SUM(n) <> 0 ORDER BY tag, kind, status, priority`
	const labels = "SELECT name, value, num FROM labels WHERE name IN " + labelsSinceFormat3 + " ORDER BY 1, 2, 3"
	sums.sinceFormat3, err = tx.sum(
		selection{columns: 4, query: tallies},
		selection{columns: 5, query: tagTallies},
		selection{columns: 3, query: labels},
		selection{columns: 6, query: "SELECT * FROM tagged ORDER BY 1, 2, 3, 4, 5, 6"},
		selection{columns: 6, query: "SELECT * FROM summaries ORDER BY seq"},
	)
	return sums, err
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

// sumIndex hashes each list as a whole, since where it is cut into rows depends on how its writes were batched.
func (tx *Tx) sumIndex() (string, error) {
	const query = "SELECT term || ' ' || kind, list FROM postings ORDER BY term, kind, start"

	hash := sha256.New()
	var name, lastName string
	var row []byte
	err := tx.Each(query, nil, []any{&name, &row}, func() error {
		if name != lastName {
			fmt.Fprintf(hash, "%q", name)
			lastName = name
		}
		_, err := hash.Write(row)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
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
