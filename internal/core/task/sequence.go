package task

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A lane is a task, and its order and scope are that task's own fields. So the ready queue obeys a sequence too, and
// when two clones edit one, the edits merge as any others do.

// Lanes returns a sequence's tasks, by rank. Those without a rank come last.
func Lanes(tx *store.Tx, sequence string) ([]*record.Record, error) {
	tasks, err := tx.Records(tasksInSequence(sequence))
	if err != nil {
		return nil, err
	}

	rank := func(task *record.Record) int { return cmp.Or(task.Int(record.Rank), math.MaxInt) }
	slices.SortStableFunc(tasks, func(a, b *record.Record) int { return cmp.Compare(rank(a), rank(b)) })
	return tasks, nil
}

type lane struct {
	record.Item
	Name      string   `json:"name,omitempty"`
	Rank      int      `json:"rank"`
	HardAfter []string `json:"hard_after"`
	SoftAfter []string `json:"soft_after"`
	Scope     []string `json:"scope"`
}

type sequence struct {
	record.Item
	Lanes []lane `json:"lanes"`
}

func (s sequence) Print(p *term.Page) {
	p.Line("Sequence %s has %s.", s.Item, text.Count(len(s.Lanes), "lane"))
	for _, l := range s.Lanes {
		p.Row(record.Short(l.ID), l.Label(), s.describe(l))
	}
}

func (s sequence) describe(l lane) string {
	title := l.Title
	if l.Name != "" {
		title = l.Name + ": " + title
	}

	line := fmt.Sprintf("%d. %s", l.Rank, title)
	if len(l.HardAfter) > 0 {
		line += "; after " + s.namesOf(l.HardAfter)
	}
	if len(l.SoftAfter) > 0 {
		line += "; softly after " + s.namesOf(l.SoftAfter)
	}
	if len(l.Scope) > 0 {
		line += "; in " + text.Some(l.Scope, 5)
	}
	return line
}

// namesOf lists tasks by the names of their lanes, or else by their ids.
func (s sequence) namesOf(ids []string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = record.Short(id)
		for _, l := range s.Lanes {
			if l.ID == id && l.Name != "" {
				names[i] = l.Name
			}
		}
	}
	return strings.Join(names, ", ")
}

func readSequence(tx *store.Tx, name string) (sequence, error) {
	plan, err := tx.Get(name, record.Sequences)
	if err != nil {
		return sequence{}, err
	}
	tasks, err := Lanes(tx, plan.ID)
	if err != nil {
		return sequence{}, err
	}

	lanes := make([]lane, len(tasks))
	for i, task := range tasks {
		lanes[i] = lane{
			Item:      task.Item(tx.Now),
			Name:      task.Get(record.LaneName),
			Rank:      task.Int(record.Rank),
			HardAfter: task.List(record.After),
			SoftAfter: task.List(record.SoftAfter),
			Scope:     task.List(record.Paths),
		}
	}
	return sequence{Item: plan.Item(tx.Now), Lanes: lanes}, nil
}

type sequenceInput struct {
	ID string `json:"id" is:"required word" doc:"The sequence"`
}

func showSequence(_ *action.Call, tx *store.Tx, in sequenceInput) (sequence, error) {
	return readSequence(tx, in.ID)
}

func listSequences(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[record.Item], error) {
	return action.ListItems(tx, activeSequences(), in)
}

type addSequenceInput struct {
	Title string      `json:"title" is:"required line" doc:"What the plan is for"`
	Body  string      `json:"body" doc:"What every worker on it should know"`
	Lanes []laneInput `json:"lanes" doc:"Its lanes"`
	Tasks []string    `json:"tasks" is:"word" doc:"Existing tasks, as further lanes in this order"`
}

func addSequence(c *action.Call, tx *store.Tx, in addSequenceInput) (sequence, error) {
	sameTitle, err := tx.Items(activeSequencesCalled(in.Title))
	if err != nil {
		return sequence{}, err
	}
	if len(sameTitle) > 0 {
		c.Warn("sequence %s was there already, and this is a second one; `belay sequence update` changes a plan",
			sameTitle[0])
	}

	d := tx.Create(record.Sequence)
	d.Set(record.Title, in.Title)
	d.Set(record.Body, in.Body)
	if err := tx.Seal(); err != nil {
		return sequence{}, err
	}

	lanes := in.Lanes
	for _, task := range in.Tasks {
		lanes = append(lanes, laneInput{Task: task})
	}
	writer := laneWriter{tx: tx, sequence: d.Base.ID}
	if err := writer.write(lanes); err != nil {
		return sequence{}, err
	}
	return readSequence(tx, d.Base.ID)
}

type updateSequenceInput struct {
	sequenceInput
	Lanes  []laneInput `json:"lanes" doc:"Lanes to add or change; a list that is given replaces the lane's own"`
	Remove []string    `json:"remove" is:"word" doc:"Lanes to take out. Their tasks stay"`
}

func updateSequence(_ *action.Call, tx *store.Tx, in updateSequenceInput) (sequence, error) {
	plan, err := tx.Get(in.ID, record.Sequences)
	if err != nil {
		return sequence{}, err
	}

	if err := removeLanes(tx, plan.ID, in.Remove); err != nil {
		return sequence{}, err
	}
	if err := plan.CheckPresent(); err != nil {
		return sequence{}, err
	}
	if err := tx.Seal(); err != nil {
		return sequence{}, err
	}

	writer := laneWriter{tx: tx, sequence: plan.ID, replacesLists: true}
	if err := writer.write(in.Lanes); err != nil {
		return sequence{}, err
	}
	return readSequence(tx, plan.ID)
}

// removeLanes takes tasks out of a sequence. They keep their prerequisites and paths.
func removeLanes(tx *store.Tx, sequence string, names []string) error {
	lanes, err := Lanes(tx, sequence)
	if err != nil {
		return err
	}

	for _, name := range names {
		task, err := laneOrTask(tx, lanes, name)
		if err != nil {
			return err
		}
		if task.Get(record.InSequence) != sequence {
			return fault.New(fault.NotFound, "task %s is no lane of this sequence", task.Item(tx.Now))
		}

		d := tx.Edit(task)
		d.Set(record.InSequence, "")
		d.Set(record.Rank, "")
		d.Set(record.LaneName, "")
	}
	return nil
}
