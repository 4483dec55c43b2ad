package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// checkTallies holds each tallied count against the records that its query selects.
func checkTallies(tx *store.Tx) error {
	waiting, err := tx.WaitingTasks()
	if err != nil {
		return err
	}

	for name, q := range map[string]store.Query{
		"open":       tx.OpenTasks(),
		"ready":      tx.ReadyTasks(),
		"waiting":    waiting,
		"done":       store.ByUrgency(record.Done),
		"tasks":      store.Of(record.Task),
		"active":     store.Of(record.Trap, record.Active),
		"superseded": store.Of(record.Trap, record.Superseded),
		"narrowed":   store.Of(record.Task).And("title = ?", "First"),
	} {
		ids, err := tx.IDs(q)
		if err != nil {
			return err
		}
		total, isCapped, err := tx.Count(q)
		if err != nil {
			return err
		}
		if total != len(ids) || isCapped {
			return fmt.Errorf("%s: counted %d (capped: %t) of %d", name, total, isCapped, len(ids))
		}
	}
	return nil
}

func TestTalliesFollowEveryWrite(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		first := r.create(record.Task, "First")
		second := r.create(record.Task, "Second")
		third := r.create(record.Task, "Third")
		old := r.create(record.Trap, "Old")
		newer := r.create(record.Trap, "New")
		tomorrow := time.Now().Add(24 * time.Hour).Format(time.RFC3339)

		for _, step := range []struct {
			id    string
			field *record.Field
			value string
		}{
			{second, record.After, first},
			{third, record.NotBefore, tomorrow},
			{second, record.Title, "Still waits"},
			{first, record.Status, record.Done},
			{first, record.Status, record.Open},
			{first, record.Status, record.Dropped},
			{newer, record.Supersedes, old},
			{old, record.Title, "Still superseded"},
		} {
			r.edit(step.id, func(d *record.Draft) { d.Replace(step.field, step.value) })
			r.do(checkTallies)
		}

		r.do(func(tx *store.Tx) error {
			for range store.CountCap + 1 {
				tx.Create(record.Task).Set(record.Title, "Many")
			}
			return nil
		})
		r.do(checkTallies)
	})
}

func TestTalliesLeaveOutHiddenRecords(t *testing.T) {
	r := backend("").replica(t, "a")
	r.create(record.Trap, "Shared")
	r.do(func(tx *store.Tx) error {
		d := tx.Create(record.Trap)
		d.Set(record.Title, "Mine")
		d.Set(record.Private, "true")
		return nil
	})

	r.HidePrivate()
	check(t, r.View(t.Context(), checkTallies))
}

func TestMigrationFillsTheTallies(t *testing.T) {
	r := backend("").replica(t, "a")
	r.create(record.Task, "First")
	for _, statement := range []string{
		"DROP TABLE tallies", "DROP TABLE tagged", "DROP TABLE tag_tallies", "DROP TABLE summaries", "DROP TABLE backlog",
		"DROP INDEX tasks_waiting", "DROP INDEX records_expiring", "DROP INDEX records_by_holder", "PRAGMA user_version = 2",
	} {
		r.do(func(tx *store.Tx) error { return tx.Exec(statement) })
	}

	migrated, err := r.home.Open(t.Context())
	check(t, err)
	check(t, migrated.View(t.Context(), checkTallies))
	check(t, migrated.Close())
}
