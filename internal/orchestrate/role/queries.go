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
