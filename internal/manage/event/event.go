// Package event tells what an op of the log did, in terms that the outside can follow: task.done, request.created.
// Webhooks deliver these events, and the digest sums them up.
package event

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Event is what one op did to one record.
type Event struct {
	ID      string    `json:"id"`   // the same at each delivery
	Type    string    `json:"type"` // the record's kind, a dot, and the verb
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Project string    `json:"project"`
	Record  string    `json:"record"`
	Title   string    `json:"title"`

	Verb    string         `json:"-"`
	Subject *record.Record `json:"-"` // the record as it is now, which may be long after the op
}

// The verbs that any kind of record has. Each of a kind's statuses is a verb too.
const (
	Created   = "created"
	Removed   = record.Gone
	Claimed   = "claimed"
	Released  = "released"
	Commented = "commented"
	Updated   = "updated"
)

// The types of the events that someone may be waiting for.
const (
	RequestCreated = "request.created"
	TaskBlocked    = "task.blocked"
	TaskDone       = "task.done"
	TaskDropped    = "task.dropped"
)

// IsAwaited reports whether someone may be waiting for the event, and should be woken by it.
func (e Event) IsAwaited() bool {
	return e.Type == RequestCreated || e.Type == TaskBlocked || e.Type == TaskDone || e.Type == TaskDropped
}

func (e Event) String() string {
	return text.Line(fmt.Sprintf("%s by %s: %s %s", e.Type, e.By, record.Short(e.Record), text.Clip(e.Title, 200)))
}

// Types returns every type that an event can have.
func Types() []string {
	var types []string
	for _, kind := range record.Kinds() {
		for _, verb := range []string{Created, Removed, Claimed, Released, Commented, Updated} {
			types = append(types, kind.Name+"."+verb)
		}
		for _, state := range kind.States {
			types = append(types, kind.Name+"."+state.Name)
		}
	}
	return types
}

// Of returns an op's events. It leaves out what is private, and Belay's own bookkeeping.
func Of(tx *store.Tx, project string, op *oplog.Op) ([]Event, error) {
	if op.Header.Private || op.Header.Action == oplog.Renewal {
		return nil, nil
	}

	var events []Event
	for _, change := range op.Header.Changes {
		r, err := tx.Load(change.Record)
		if err != nil {
			return nil, err
		}
		if r == nil || !hasEvents(r) {
			continue
		}

		verb := verbOf(op, change)
		if verb == Updated && r.Kind.Managed { // Belay updates such records all the time
			continue
		}

		stamp := op.Stamp()
		events = append(events, Event{
			ID:      idOf(op.ID, r.ID),
			Type:    r.Kind.Name + "." + verb,
			At:      stamp.Time,
			By:      stamp.Actor.Name,
			Project: project,
			Record:  r.ID,
			Title:   r.Get(record.Title),
			Verb:    verb,
			Subject: r,
		})
	}
	return events, nil
}

func hasEvents(r *record.Record) bool {
	isPrivate := r.Get(record.Private) != ""
	isOfOtherProject := r.Get(record.Home) != ""
	isBookkeeping := r.Kind == record.Lease || r.Kind == record.Ask || r.Kind == record.Lane
	return !isPrivate && !isOfOtherProject && !isBookkeeping
}

// idOf derives an event's id from its op and its record, in the shape of a random UUID.
func idOf(op, recordID string) string {
	sum := fsx.Sum([]byte(op + recordID))
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", sum[:8], sum[8:12], sum[12:15], sum[15:18], sum[18:30])
}

// verbOf names the most telling thing that an op did to one record.
func verbOf(op *oplog.Op, change oplog.Change) string {
	written := map[string]string{}
	for _, write := range change.Writes {
		written[write.Field] = op.Value(write)
	}
	claim, writesClaim := written[record.ClaimField.Name]

	switch {
	case written[record.KindField.Name] != "":
		return Created
	case written[record.Removed.Name] != "":
		return Removed
	case claim != "":
		return Claimed
	case written[record.Status.Name] != "":
		return written[record.Status.Name]
	case writesClaim:
		return Released
	case written[record.Comments.Name] != "":
		return Commented
	default:
		return Updated
	}
}
