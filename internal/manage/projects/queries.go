package projects

import "github.com/belay-dev/belay/internal/ledger/store"

// homesOfStandIns returns the ids of the projects for whose records there are stand-ins.
func homesOfStandIns(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT DISTINCT value FROM labels WHERE name = ?", store.LabelHome)
}

// standInsFrom selects the stand-ins for one project's records.
func standInsFrom(home string) store.Query { return store.Labelled(store.LabelHome, home) }

// awaitedByHome returns the ids of the stand-ins that unfinished tasks come after, by their home.
func awaitedByHome(tx *store.Tx) (map[string][]string, error) {
	const query = `SELECT value, r.id FROM labels CROSS JOIN records r
		WHERE name = ? AND r.num = labels.num AND EXISTS (
			SELECT 1 FROM links CROSS JOIN records w
			WHERE dst = r.id AND type = 'after' AND w.id = src AND w.status NOT IN ('done', 'dropped'))`

	byHome := map[string][]string{}
	var home, id string
	err := tx.Each(query, []any{store.LabelHome}, []any{&home, &id}, func() error {
		byHome[home] = append(byHome[home], id)
		return nil
	})
	return byHome, err
}

// unblockedAfter selects the open tasks that waited for a record, and wait for nothing any more.
func unblockedAfter(tx *store.Tx, id string) store.Query {
	due := tx.Due()
	return store.Awaiting(id).And(due.Where, due.Args...)
}
