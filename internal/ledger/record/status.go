package record

// State is a status and the statuses that may follow it.
type State struct {
	Name    string
	Next    []string
	Final   bool
	Claimed string // the status shown instead while a claim is live
}

// The statuses.
const (
	Open          = "open"
	InProgress    = "in_progress"
	Blocked       = "blocked"
	Deferred      = "deferred"
	InReview      = "in_review"
	InHumanReview = "in_human_review"
	Done          = "done"
	Dropped       = "dropped"

	Active   = "active"
	Proposed = "proposed"
	Pending  = "pending"
	Rejected = "rejected"
	Archived = "archived"

	Applied     = "applied"
	Interrupted = "interrupted"
	RolledBack  = "rolled_back"
	Failed      = "failed"

	Held     = "held"
	Lapsed   = "lapsed"
	Released = "released"
	Broken   = "broken"

	Unread       = "unread"
	Acknowledged = "acknowledged"

	// These follow from other facts, and are never written as a status.
	Expired        = "expired"
	Superseded     = "superseded"
	Gone           = "removed"
	Elsewhere      = "elsewhere"
	EndedElsewhere = "ended_elsewhere"
)

// The statuses of coordination.
const (
	Submitted        = "submitted"
	Passed           = "passed"
	ChangesRequested = "changes_requested"
	Accepted         = "accepted"
	Waived           = "waived"

	Waiting   = "waiting"
	Resolved  = "resolved"
	Withdrawn = "withdrawn"

	Landed    = "landed"
	Discarded = "discarded"

	Offered   = "offered"
	Running   = "running"
	Succeeded = "succeeded"
	TimedOut  = "timed_out"
	Cancelled = "cancelled"
)

// The statuses of missions.
const (
	Drafted   = "draft"
	Completed = "completed"
	Skipped   = "skipped"
)

// archivable is the state machine of a record that is kept until it is archived, and can be brought back.
var archivable = []State{
	{Name: Active, Next: []string{Archived}},
	{Name: Archived, Final: true, Next: []string{Active}},
}

// final returns states that lead nowhere.
func final(names ...string) []State {
	states := make([]State, len(names))
	for i, name := range names {
		states[i] = State{Name: name, Final: true}
	}
	return states
}

// until returns the machine of a record that has one live state, and leaves it once.
func until(live string, ends ...string) []State {
	return append([]State{{Name: live, Next: ends}}, final(ends...)...)
}
