package task

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

const readyOrder = "queue, born"

// Ready selects the tasks that can be claimed now, best first.
func Ready(tx *store.Tx) store.Query {
	q := tx.ReadyTasks()
	q.Order = readyOrder
	return q
}

// readyAfter selects the ready tasks that waited for one, best first.
func readyAfter(tx *store.Tx, id string) store.Query {
	isReady := Ready(tx)
	q := store.Awaiting(id).And(isReady.Where, isReady.Args...)
	q.Order = readyOrder
	return q
}

// notReady selects the unfinished tasks that cannot be claimed now, the most urgent first.
func notReady(tx *store.Tx) store.Query {
	isReady := Ready(tx)
	return Unfinished().And("NOT ("+isReady.Where+")", isReady.Args...)
}

// Unfinished selects the tasks that are neither done nor dropped, the most urgent first.
func Unfinished() store.Query { return store.ByUrgency(unfinishedStatuses()...) }

// allTasks selects the finished tasks too.
func allTasks() store.Query {
	return store.ByUrgency(append(unfinishedStatuses(), record.Done, record.Dropped)...)
}

func unfinishedStatuses() []string {
	return []string{
		record.Open, record.InProgress, record.Blocked, record.Deferred, record.InReview, record.InHumanReview,
	}
}

// InProgress selects the tasks that someone works on, oldest first.
func InProgress(tx *store.Tx) store.Query {
	// Each half has an index. The || keeps the second half from using the index of all open tasks instead.
	const where = `records.num IN (
		SELECT num FROM records WHERE kind = 'task' AND status = 'in_progress'
		UNION SELECT num FROM records WHERE kind = 'task' AND held_until > ? AND status || '' = 'open')`

	return store.Query{Where: where, Args: []any{tx.Micros()}, Order: "born", Cap: store.NoCap}
}

// inStatus selects the tasks that read as having a status.
func inStatus(tx *store.Tx, status string) store.Query {
	switch status {
	case record.InProgress:
		return InProgress(tx)
	case record.Open:
		return tx.OpenTasks()
	default:
		return store.ByUrgency(status)
	}
}

// heldByAny selects the tasks on which one of some agents has a live claim.
func heldByAny(tx *store.Tx, agents []string) store.Query {
	if len(agents) == 0 {
		return store.Query{Where: "1 = 0"}
	}
	among, args := store.In(agents)
	return tx.Held(record.Task).And("holder IN "+among, args...)
}

// partsAmong selects the parts of a task that a query on the table records alone selects.
func partsAmong(q store.Query, parent string) store.Query {
	return store.Linking(parent, record.Parent).And(q.Where, q.Args...)
}

// neighboursOf selects the tasks that are one arrow of the graph away from one, in either direction, oldest first.
func neighboursOf(id string) store.Query {
	const where = `id IN (
		SELECT dst FROM links WHERE src = ? AND type IN ('after', 'soft_after', 'parent')
		UNION SELECT src FROM links WHERE dst = ? AND type IN ('after', 'soft_after', 'parent'))`

	return store.Query{Where: where, Args: []any{id, id}, Order: "born"}
}

// claimedBy selects the tasks that carry an agent's claim, lapsed or not, the one that lasts longest first.
func claimedBy(agent string) store.Query {
	return store.Query{
		Where: "kind = 'task' AND held_until > 0 AND holder = ?",
		Args:  []any{agent},
		Order: "held_until DESC",
	}
}

// setLastClaim notes the task that an agent has claimed most recently.
func setLastClaim(tx *store.Tx, agent, task string) error {
	const upsert = `INSERT INTO last_claims (agent, task) VALUES (?, ?)
		ON CONFLICT (agent) DO UPDATE SET task = excluded.task`

	return tx.Exec(upsert, agent, task)
}

// lastClaim returns the id that setLastClaim has noted, or "".
func lastClaim(tx *store.Tx, agent string) (string, error) {
	return store.One[string](tx, "SELECT task FROM last_claims WHERE agent = ?", agent)
}

func activeSequences() store.Query { return store.Of(record.Sequence, record.Active) }

func activeSequencesCalled(title string) store.Query {
	return activeSequences().And("title = ?", title)
}

func isActiveSequence(tx *store.Tx, id string) (bool, error) {
	ids, err := tx.IDs(activeSequences().And("id = ?", id))
	return len(ids) > 0, err
}

// tasksInSequence selects a sequence's lanes, oldest first.
func tasksInSequence(id string) store.Query {
	q := store.Linking(id, record.InSequence)
	q.Order = "born"
	return q
}
