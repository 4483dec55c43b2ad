package mail

import (
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Decision is where a request stands for whoever might answer it.
type Decision struct {
	Status     string `json:"status"` // unlike the record's, waiting again if clones disagree, and expired in time
	By         string `json:"by,omitempty"`
	IsApproval bool   `json:"approval"` // of a mission's phase
}

// DecisionOf returns nil for a record that is no request.
func DecisionOf(r *record.Record, now time.Time) *Decision {
	if r.Kind != record.Request {
		return nil
	}
	shown := requestOf(r, now)
	return &Decision{Status: shown.Status, By: shown.ResolvedBy, IsApproval: isForApproval(r)}
}
