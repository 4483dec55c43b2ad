package store

import (
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// A task with the field not_before waits until then, and so do its parts. No op marks that moment, so the column queue
// leaves it out, and it is asked at each read.

// labelNotBefore is that field of an unfinished task, in a form that sorts.
const labelNotBefore = "not_before"

const sortableTime = "2006-01-02T15:04:05.000000Z"

// notBeforeOf returns the value of labelNotBefore, or "".
func notBeforeOf(r *record.Record) string {
	given := r.Get(record.NotBefore)
	if given == "" || r.Kind.Finished(r.Standing()) || r.IsAbsent() {
		return ""
	}
	at, err := time.Parse(time.RFC3339Nano, given)
	if err != nil { // a foreign op's nonsense holds nothing back
		return ""
	}
	return at.UTC().Format(sortableTime)
}

// putOffNums selects the numbers of the tasks that wait for a time. It takes putOffArgs.
const putOffNums = `WITH RECURSIVE put_off (task) AS (
		SELECT r.id FROM labels CROSS JOIN records r WHERE name = ? AND value > ? AND r.num = labels.num
		UNION SELECT src FROM put_off CROSS JOIN links WHERE dst = task AND type = 'parent')
	SELECT r.num FROM put_off CROSS JOIN records r WHERE r.id = task`

func (tx *Tx) putOffArgs() []any { return []any{labelNotBefore, tx.Now.UTC().Format(sortableTime)} }

// mayHavePutOff reports whether some task may wait for a time. Mostly none does, and this costs a quarter of what it
// takes to prepare putOffNums.
func (tx *Tx) mayHavePutOff() bool {
	found, err := One[bool](tx, "SELECT TRUE FROM labels WHERE name = ? AND value > ? LIMIT 1", tx.putOffArgs()...)
	return found || err != nil // the full query then reports the fault
}

// Due selects the tasks that wait for nothing, not even for a time. They may be claimed.
func (tx *Tx) Due() Query {
	if !tx.mayHavePutOff() {
		return Query{Where: "queue IS NOT NULL"}
	}
	return Query{Where: "queue IS NOT NULL AND records.num NOT IN (" + putOffNums + ")", Args: tx.putOffArgs()}
}

// putOffUntil returns the latest time to come that a task or an epic above it waits for, or the zero time.
func (tx *Tx) putOffUntil(id string) (time.Time, error) {
	const query = `SELECT COALESCE(MAX(value), '') FROM labels WHERE name = ? AND value > ? AND num IN (
		WITH RECURSIVE above (task) AS (
			SELECT id FROM records WHERE id = ?
			UNION SELECT dst FROM above CROSS JOIN links WHERE src = task AND type = 'parent')
		SELECT r.num FROM above CROSS JOIN records r WHERE r.id = task)`

	latest, err := One[string](tx, query, labelNotBefore, tx.Now.UTC().Format(sortableTime), id)
	if err != nil || latest == "" {
		return time.Time{}, err
	}
	return time.Parse(sortableTime, latest)
}
