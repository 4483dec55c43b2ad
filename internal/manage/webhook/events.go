// Package webhook tells the outside what has happened. The log is its outbox: each receiver only has a place in it.
package webhook

import (
	"fmt"
	"slices"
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
	Type    string    `json:"type"` // like task.done
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Project string    `json:"project"`
	Record  string    `json:"record"`
	Title   string    `json:"title"`

	record *record.Record
}

// The events that someone may be waiting for.
const (
	requested = "request.created"
	blocked   = "task.blocked"
	done      = "task.done"
	dropped   = "task.dropped"
)

func (e Event) wakes() bool {
	return slices.Contains([]string{requested, blocked, done, dropped}, e.Type)
}

func (e Event) String() string {
	return text.Line(fmt.Sprintf("%s by %s: %s %s", e.Type, e.By, record.Short(e.Record), text.Clip(e.Title, 200)))
}

// eventsOf leaves out what is private, and the bookkeeping of leases.
func eventsOf(tx *store.Tx, project string, op *oplog.Op) (events []Event, err error) {
	if op.Header.Private || op.Header.Action == oplog.Renewal {
		return nil, nil
	}
	for _, change := range op.Header.Changes {
		r, err := tx.Load(change.Record)
		if err != nil {
			return nil, err
		} else if r == nil || r.Get(record.Private) != "" || r.Get(record.Home) != "" || slices.Contains([]*record.Kind{record.Lease, record.Ask, record.Lane}, r.Kind) {
			continue
		}
		if verb := verbOf(op, change); verb != "updated" || !r.Kind.Managed {
			by, sum := op.Stamp(), fsx.Sum([]byte(op.ID+r.ID))
			id := fmt.Sprintf("%s-%s-4%s-a%s-%s", sum[:8], sum[8:12], sum[12:15], sum[15:18], sum[18:30]) // shaped as a random UUID
			events = append(events, Event{id, r.Kind.Name + "." + verb, by.Time, by.Actor.Name, project, r.ID, r.Get(record.Title), r})
		}
	}
	return events, nil
}

func verbOf(op *oplog.Op, change oplog.Change) string {
	written := map[string]string{}
	for _, w := range change.Writes {
		written[w.Field] = op.Value(w)
	}
	switch _, released := written[record.ClaimField.Name]; {
	case written[record.KindField.Name] != "":
		return "created"
	case written[record.Removed.Name] != "":
		return record.Gone
	case written[record.ClaimField.Name] != "":
		return "claimed"
	case written[record.Status.Name] != "":
		return written[record.Status.Name]
	case released:
		return "released"
	case written[record.Comments.Name] != "":
		return "commented"
	}
	return "updated"
}

func eventTypes() (all []string) {
	for _, kind := range record.Kinds() {
		for _, verb := range []string{"created", record.Gone, "claimed", "released", "commented", "updated"} {
			all = append(all, kind.Name+"."+verb)
		}
		for _, s := range kind.States {
			all = append(all, kind.Name+"."+s.Name)
		}
	}
	return all
}
