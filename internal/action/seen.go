package action

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Seen is the input with which a caller makes sure that it decides on a record as it has read it.
type Seen struct {
	IfVersion *int `json:"if_version" is:"min=0" doc:"Write only if the record still has this version"`
}

// CheckUnchanged refuses a record that has been written to since the caller read it.
func (s Seen) CheckUnchanged(r *record.Record) error {
	if s.IfVersion == nil || *s.IfVersion == r.Version {
		return nil
	}

	id := record.Short(r.ID)
	tips := r.Tips()
	lastWriter := tips[len(tips)-1].Actor.Name
	return fault.New(fault.Stale,
		"%s %s has version %d, not %d; %s wrote to it last", r.Kind.Name, id, r.Version, *s.IfVersion, lastWriter).
		WithHint("Read it again with `belay record get %s`, and decide anew.", id)
}
