package store

import "github.com/belay-dev/belay/internal/ledger/record"

// The table tallies counts the records of each kind and status, so that a list's total is exact and costs the same at
// any size. It leaves out the unlisted kinds, such as leases, which hooks write.

// bucket is the row of tallies in which a record is counted.
type bucket struct {
	kind, status string
	isQueued     bool
}

// bucketOf returns a record's bucket as its row is saved, before requeue has looked at what it waits for.
func bucketOf(r *record.Record) bucket {
	return bucket{kind: indexable(r.Kind.Name), status: indexable(r.Standing()), isQueued: queueOf(r) != nil}
}

// recount notes that a row, which may be the zero row, now belongs in a bucket.
func (tx *Tx) recount(old row, now bucket) {
	if tx.recounted == nil {
		tx.recounted = map[bucket]int{}
	}
	if old.exists() {
		tx.recounted[old.bucket]--
	}
	tx.recounted[now]++
}

// saveTallies writes what recount has noted. Doing so for each record would be slow on a server, which keeps every
// version of a row until the commit.
func (tx *Tx) saveTallies() error {
	const upsert = `INSERT INTO tallies (kind, status, queued, n) VALUES (?, ?, ?, ?)
		ON CONFLICT (kind, status, queued) DO UPDATE SET n = tallies.n + excluded.n`

	changes := tx.recounted
	tx.recounted = nil
	for b, change := range changes {
		if change == 0 || record.KindOf(b.kind).Unlisted {
			continue
		}
		if err := tx.Exec(upsert, b.kind, b.status, oneIf(b.isQueued), change); err != nil {
			return err
		}
	}
	return tx.saveTagTallies()
}

// tally counts a query's records without visiting them all.
type tally struct {
	where string // of that query; it says nothing of a narrower one
	count func(*Tx) (int, error)

	isByBucket bool   // the query selects all that is in its buckets
	except     *Query // apart from these few
}

// Tallied has Count use the tallies, unless the query is narrowed later. It must test only the columns kind and
// status, and select no unlisted kind.
func (q Query) Tallied() Query {
	tallied := q.countedBy(func(tx *Tx) (int, error) { return tx.sumTallies(q.Where, q.Args...) })
	tallied.tally.isByBucket = true
	tallied.buckets = &buckets{Query: Query{Where: q.Where, Args: q.Args}}
	return tallied
}

func (q Query) countedBy(count func(*Tx) (int, error)) Query {
	q.tally = &tally{where: q.Where, count: count}
	return q
}

func (tx *Tx) hasTally(q Query) bool {
	return q.tally != nil && q.tally.where == q.Where && !tx.store.isUnmigrated
}

func (tx *Tx) sumTallies(where string, args ...any) (int, error) {
	return One[int](tx, "SELECT CAST(COALESCE(SUM(n), 0) AS BIGINT) FROM tallies WHERE "+where, args...)
}
