package role

import (
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// versionsOf returns the project's versions of a skill, oldest first.
func versionsOf(tx *store.Tx, skill string) ([]*record.Record, error) {
	return tx.Records(store.Of(record.Skill).And("title = ?", strings.ToLower(skill)))
}

// latestSkills selects the last version of each skill, since the earlier ones may be large.
func latestSkills() store.Query {
	const hasLater = `EXISTS (SELECT 1 FROM records later WHERE later.kind = records.kind
		AND later.title = records.title AND later.born > records.born AND later.status NOT IN (?, ?, ?))`

	return store.Of(record.Skill).And("NOT "+hasLater, record.Gone, record.Elsewhere, record.EndedElsewhere)
}
