package record

import (
	"fmt"
	"slices"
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
	return Item{ID: r.ID, Kind: r.Kind.Name, Title: r.Get(Title), Status: r.StatusAt(now), Ref: r.Get(Ref), Conflicted: r.Conflicted}
}

// Label returns what people most need to know of the item: a task's status,
// and the kind of anything else.
func (i Item) Label() string {
	switch {
	case i.Conflicted:
		i.Conflicted = false
		return i.Label() + ", CONFLICT"
	case i.Kind == Task.Name || i.Kind == "":
		return i.Status
	case i.Status == KindOf(i.Kind).States[0].Name:
		return i.Kind
	default:
		return i.Kind + ", " + i.Status
	}
}

// Print implements term.Printer.
func (i Item) Print(p *term.Page) { p.Row(Short(i.ID), i.Label(), i.Title) }

// String names the item in a message.
func (i Item) String() string { return fmt.Sprintf("%s %q", Short(i.ID), text.Clip(i.Title, 80)) }

// Step is one line of a task's checklist.
type Step struct {
	N    int    `json:"n"`
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Steps returns a task's checklist.
func (r *Record) Steps() []Step {
	steps, done := []Step{}, r.List(StepsDone)
	for i, step := range r.List(Steps) {
		steps = append(steps, Step{i + 1, step, slices.Contains(done, step)})
	}
	return steps
}

func (s Step) String() string {
	if s.Done {
		return fmt.Sprintf("%d. [x] %s", s.N, s.Text)
	}
	return fmt.Sprintf("%d. [ ] %s", s.N, s.Text)
}
