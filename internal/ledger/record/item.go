package record

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Item is a record as lists show it.
type Item struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Status string `json:"status"`
	Ref    string `json:"ref,omitempty"`

	Conflicted bool `json:"conflicted,omitempty"`
}

// Item returns the record's list item at the given time.
func (r *Record) Item(now time.Time) Item {
	return Item{
		ID:         r.ID,
		Kind:       r.Kind.Name,
		Title:      r.Get(Title),
		Status:     r.StatusAt(now),
		Ref:        r.Get(Ref),
		Conflicted: r.Conflicted,
	}
}

// Label returns what people most need to know of the item: a task's status,
// and the kind of anything else.
func (i Item) Label() string {
	if i.Conflicted {
		return i.kindAndStatus() + ", CONFLICT"
	}
	return i.kindAndStatus()
}

// kindAndStatus leaves out what goes without saying: that it is a task, or that it is in its kind's first state.
func (i Item) kindAndStatus() string {
	switch {
	case i.Kind == Task.Name || i.Kind == "":
		return i.Status
	case i.Status == KindOf(i.Kind).firstStatus():
		return i.Kind
	default:
		return i.Kind + ", " + i.Status
	}
}

// Print implements term.Printer.
func (i Item) Print(p *term.Page) { p.Row(Short(i.ID), i.Label(), i.Title) }

// String names the item in a message.
func (i Item) String() string { return fmt.Sprintf("%s %q", Short(i.ID), text.Clip(i.Title, 80)) }
