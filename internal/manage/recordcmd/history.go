package recordcmd

import (
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxHistoryBytes is where a page of history is cut, counting the values that were written.
const maxHistoryBytes = 1 << 20

type historyInput struct {
	idInput
	Was bool `json:"was" doc:"In JSON, also the title or body that each write replaced"`
	action.Paging
}

// event is what one op did to a record.
type event struct {
	Op      string    `json:"op"`
	At      time.Time `json:"at"`
	Action  string    `json:"action"`
	Author  string    `json:"author"`
	Person  bool      `json:"person"`
	Harness string    `json:"harness,omitempty"`
	Model   string    `json:"model,omitempty"`
	Writes  []write   `json:"writes"`
}

func (e event) Print(p *term.Page) {
	var writes []string
	for _, w := range e.Writes {
		writes = append(writes, w.Field+"="+w.shortValue())
	}
	p.Row(e.At.Local().Format(time.DateTime), e.Author, e.Action+": "+strings.Join(writes, ", "))
}

// write gives a field a value. An empty value cleared the field or removed members from it.
type write struct {
	Field string   `json:"field"`
	Value string   `json:"value"`
	Was   []string `json:"was,omitempty"` // several, if it settled a conflict

	source oplog.Write
}

// shortValue leaves out the JSON of a task's fields, such as its claim.
func (w write) shortValue() string {
	if w.Value == "" {
		return "(cleared)"
	}
	if field := record.Task.Field(w.Field); field != nil && field.JSON {
		return "…"
	}
	return text.Clip(w.Value, 40)
}

func history(c *action.Call, tx *store.Tx, in historyInput) (action.List[event], error) {
	r, err := tx.Get(in.ID, "")
	if err != nil {
		return action.List[event]{}, err
	}
	ops, total, err := tx.History(r.ID, in.Limit, in.Offset)
	if err != nil {
		return action.List[event]{}, err
	}

	events := []event{}
	size := 0
	for _, op := range ops {
		if size > maxHistoryBytes {
			c.Warn("this page was cut at %s; go on from offset %d", text.Size(maxHistoryBytes), in.Offset+len(events))
			break
		}

		e := eventOf(op, r.ID)
		if in.Was {
			if err := addReplaced(tx, r.ID, e.Writes); err != nil {
				return action.List[event]{}, err
			}
		}
		for _, w := range e.Writes {
			size += len(w.Value)
			for _, was := range w.Was {
				size += len(was)
			}
		}
		events = append(events, e)
	}
	return action.List[event]{Items: events, Total: total}, nil
}

// addReplaced gives each write to a record's title or body the text that it replaced.
func addReplaced(tx *store.Tx, id string, writes []write) error {
	for i, w := range writes {
		if w.Field != record.Title.Name && w.Field != record.Body.Name {
			continue
		}
		was, err := tx.Replaced(id, w.source)
		if err != nil {
			return err
		}
		writes[i].Was = was
	}
	return nil
}

// eventOf leaves out what the op wrote to other records.
func eventOf(op *oplog.Op, id string) event {
	stamp := op.Stamp()
	e := event{
		Op:      op.ID,
		Writes:  []write{},
		At:      stamp.Time,
		Action:  op.Header.Action,
		Author:  stamp.Actor.Name,
		Person:  stamp.Actor.Person,
		Harness: stamp.Actor.Harness,
		Model:   stamp.Actor.Model,
	}

	for _, change := range op.Header.Changes {
		if change.Record != id {
			continue
		}
		for _, w := range change.Writes {
			e.Writes = append(e.Writes, write{Field: w.Field, Value: op.Value(w), source: w})
		}
	}
	return e
}
