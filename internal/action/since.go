package action

import (
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Since is input that names a moment in the past: a date, or a time ago.
type Since string

// Check reports one that is neither.
func (s Since) Check(field string, issues *fault.Issues) {
	if _, err := schema.Moment(string(s), time.Now(), -1); err != nil {
		issues.Add(field, "%v", err)
	}
}

// At returns the moment, or the zero time if none was given.
func (s Since) At(now time.Time) time.Time {
	if s == "" {
		return time.Time{}
	}
	at, _ := schema.Moment(string(s), now, -1) // Check has refused one that does not parse
	return at
}
