package mission

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func missionsNewestFirst() store.Query {
	q := store.Of(record.Mission)
	q.Order = "born DESC"
	return q
}

func phasesOf(missionID string) store.Query {
	return store.Linking(missionID, record.ForMission).And("kind = ?", record.Phase.Name)
}

func latestPhases() store.Query {
	q := store.Of(record.Phase)
	q.Order = "born DESC"
	return q
}

func withRef(ref string) store.Query {
	return store.Query{Where: "ref = ?", Args: []any{ref}}
}

// The statements that set the queue up on PostgreSQL.
const (
	lockSchema   = "SELECT pg_advisory_xact_lock(hashtext($1))"
	createSchema = "CREATE SCHEMA IF NOT EXISTS "
)
