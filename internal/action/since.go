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
	if s != "" && s.At(time.Now()).IsZero() {
		issues.Add(field, "is neither a time ago like 2h or 7d, nor a date like 2026-03-01")
	}
}

// At returns the moment, or the zero time if none was given.
func (s Since) At(now time.Time) time.Time {
	if spelled, err := schema.Duration.Clean(string(s)); err == nil && spelled != "" {
		ago, _ := time.ParseDuration(spelled) // Clean has
		return now.Add(-ago)
	}
	spelled, _ := schema.Time.Clean(string(s))
	at, _ := time.Parse(time.RFC3339Nano, spelled)
	return at
}
