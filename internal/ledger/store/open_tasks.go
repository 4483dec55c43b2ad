package store

// An open task that nobody holds is ready, or waits. Claims and not_before depend on the time, so the tallies know of
// neither. The few tasks that they concern are counted at each read.

const (
	isOpenTask = "kind = 'task' AND status = 'open'"
	isUnheld   = "COALESCE(held_until, 0) <= ?"

	// The || keeps these from being looked for among all open tasks.
	isHeldOpenTask = "kind = 'task' AND held_until > ? AND status || '' = 'open'"
)

// OpenTasks selects the open tasks that nobody holds, the most urgent first.
func (tx *Tx) OpenTasks() Query {
	q := Query{Where: isOpenTask, Order: Urgency}.And(isUnheld, tx.Micros())
	q = q.countedBy(func(tx *Tx) (int, error) {
		ready, waiting, err := tx.countOpenTasks()
		return ready + waiting, err
	})

	q.buckets = &buckets{Query: Query{Where: isOpenTask}}
	q.tally.isByBucket = true
	q.tally.except = &Query{Where: isHeldOpenTask, Args: []any{tx.Micros()}}
	return q
}

// ReadyTasks selects the tasks that can be claimed now.
func (tx *Tx) ReadyTasks() Query {
	return tx.Due().And(isUnheld, tx.Micros()).countedBy(func(tx *Tx) (int, error) {
		ready, _, err := tx.countOpenTasks()
		return ready, err
	})
}

// WaitingTasks selects the open tasks that nobody holds, and that wait for something, oldest first.
func (tx *Tx) WaitingTasks() (Query, error) {
	putOff, err := tx.countPutOff()
	if err != nil {
		return Query{}, err
	}

	q := Query{Where: isOpenTask, Order: "born"}.And(isUnheld, tx.Micros())
	if putOff == 0 {
		q = q.And("queue IS NULL") // which has an index
	} else {
		due := tx.Due()
		q = q.And("NOT ("+due.Where+")", due.Args...)
	}
	return q.countedBy(func(tx *Tx) (int, error) {
		_, waiting, err := tx.countOpenTasks()
		return waiting, err
	}), nil
}

func (tx *Tx) countOpenTasks() (ready, waiting int, err error) {
	const query = `SELECT CAST(COALESCE(SUM(n * queued), 0) AS BIGINT), CAST(COALESCE(SUM(n), 0) AS BIGINT) FROM (
		SELECT queued, n FROM tallies WHERE ` + isOpenTask + `
		UNION ALL SELECT CASE WHEN queue IS NULL THEN 0 ELSE 1 END, -1 FROM records
			WHERE ` + isHeldOpenTask + `) AS unheld`

	var queued, open int
	if err := tx.Scan(query, []any{tx.Micros()}, &queued, &open); err != nil {
		return 0, 0, err
	}
	putOff, err := tx.countPutOff()
	if err != nil {
		return 0, 0, err
	}

	ready = queued - putOff
	return ready, open - ready, nil
}

// countPutOff counts the tasks that would be ready, but for a time that is still to come.
func (tx *Tx) countPutOff() (int, error) {
	if !tx.mayHavePutOff() {
		return 0, nil
	}

	// The + keeps them from being looked for in the whole queue.
	q := Query{Where: "queue + 0 IS NOT NULL"}.
		And("records.num IN ("+putOffNums+")", tx.putOffArgs()...).
		And(isUnheld, tx.Micros())
	return One[int](tx, q.sql("COUNT(*)"), q.Args...)
}
