package report

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

func newestFirst(q store.Query) store.Query {
	q.Order = "born DESC"
	return q
}

func tasksHeldBy(tx *store.Tx, agentID string) store.Query {
	return tx.Held(record.Task).And("holder = ?", agentID)
}

func pendingNotesByAge() store.Query {
	return store.Query{Where: "status = ?", Args: []any{record.Pending}, Order: "born"}.Tallied()
}

func pendingNotesByKind() store.Query {
	q := pendingNotesByAge()
	q.Order = "kind, born"
	return q
}

// bornSince selects the records for each of the digest's sections of new ones.
func bornSince(since time.Time) map[heading]store.Query {
	noteKinds := record.KindNames(func(k *record.Kind) bool { return k.Family == record.Notes })
	return map[heading]store.Query{
		newTasks:    store.BornSince(since, record.Task.Name),
		newNotes:    store.BornSince(since, noteKinds...).And("status = ?", record.Active),
		newChanges:  store.BornSince(since, record.Change.Name),
		newHandoffs: store.BornSince(since, record.Handoff.Name),
	}
}

// latestChangesTo returns the ids of the latest applied changes that wrote a file which a pattern covers.
func latestChangesTo(tx *store.Tx, pattern string, limit int) ([]string, error) {
	query := "SELECT id, value FROM labels CROSS JOIN records WHERE records.num = labels.num AND name = ? AND status = ?"
	args := []any{store.LabelFile, record.Applied}
	stem := glob.Stem(pattern)
	if stem != "." {
		query += " AND value >= ? AND value < ?"
		args = append(args, stem, stem+"0") // 0 is the character after /
	}

	var ids []string
	var id, path string
	err := tx.Until(query+" ORDER BY labels.num DESC", args, []any{&id, &path}, func() bool {
		if glob.Covers(pattern, path) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return len(ids) == limit
	})
	return ids, err
}

// hasActiveLane selects the ids of the tasks whose lane has neither landed nor been discarded.
const hasActiveLane = `SELECT dst FROM records r CROSS JOIN links
	WHERE r.status = 'active' AND r.kind = 'lane' AND src = r.id AND type = 'task'`

// tasksAmong selects the tasks of some statuses whose ids a statement gives, and costs no more than that does.
func tasksAmong(ids string, args []any, statuses ...string) store.Query {
	among, statusArgs := store.In(statuses)
	return store.Query{
		From:  "(" + ids + ") AS chosen CROSS JOIN records",
		Where: "id = chosen.dst AND status || '' IN " + among, // the || keeps it off the index of all tasks
		Args:  slices.Concat(args, statusArgs),
		Order: store.Urgency,
	}
}

// openAndTried selects the open tasks that have a lane, or whose attempt has failed since a time.
func openAndTried(since time.Time) store.Query {
	const hasFailed = `SELECT dst FROM records r CROSS JOIN links
		WHERE r.status IN ('failed', 'timed_out') AND r.kind = 'assignment' AND r.born >= ?
		AND src = r.id AND type = 'task'`
	return tasksAmong(hasActiveLane+" UNION "+hasFailed, []any{since.UnixMicro()}, record.Open)
}

func doneAndNotLanded() store.Query {
	return tasksAmong("SELECT DISTINCT dst FROM ("+hasActiveLane+") AS lanes", nil, record.Done)
}

// conflictsButRequests leaves out the requests, which count as undecided.
func conflictsButRequests() store.Query { return store.InConflict().And("kind <> 'request'") }

func requestsFor(tx *store.Tx, taskID string) store.Query {
	return store.Belonging(taskID, record.Request).And("status = ? AND expires > ?", record.Waiting, tx.Micros())
}

// lanesLastLanded orders the 1000 newest of the landed lanes by their landing, the latest first.
func lanesLastLanded() store.Query {
	const newest = "SELECT num FROM records WHERE status = 'landed' AND kind = 'lane' ORDER BY born DESC LIMIT 1000"
	return store.Query{Where: "num IN (" + newest + ")", Order: "seq DESC, num DESC"}
}

func assignmentsSince(since time.Time) store.Query {
	return store.Of(record.Assignment).And("born >= ?", since.UnixMicro())
}
