package task

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A lane is a task, and its order and scope are that task's own fields. So the ready
// queue obeys a sequence too, and two clones that edit one merge as they always do.

func sequenceActions() []*action.Action {
	add := spec("sequence.add", action.Adds, "Make a plan of ranked lanes, each a new or an existing task.", "title")
	update := spec("sequence.update", action.Replaces, "Add lanes to a sequence, change them, or take them out.", "id")
	add.Document, update.Document = true, true
	return []*action.Action{
		action.Define(add, action.Writing(addSequence)),
		action.Define(update, action.Writing(updateSequence)),
		action.Define(spec("sequence.show", action.Reads, "Show a sequence's lanes, by rank.", "id"), action.Reading(showSequence)),
		action.Define(spec("sequence.list", action.Reads, "List the sequences that are not archived."),
			action.Reading(func(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[record.Item], error) {
				return action.ListItems(tx, store.Of(record.Sequence, record.Active), in)
			})),
	}
}

type laneInput struct {
	Name      string        `json:"name" is:"word" doc:"What the other lanes call it"`
	Task      string        `json:"task" is:"word" doc:"An existing task. Default: the lane of this name, or a new task"`
	Title     string        `json:"title" is:"line" doc:"Of its task"`
	Body      string        `json:"body" doc:"Of its task"`
	Estimate  time.Duration `json:"estimate" doc:"How long it should take, like 2h"`
	Rank      int           `json:"rank" is:"min=1" doc:"Lower ranks start first. Default: the order given"`
	HardAfter []string      `json:"hard_after" is:"word" doc:"Lanes or tasks that must finish first"`
	SoftAfter []string      `json:"soft_after" is:"word" doc:"Lanes or tasks that had better finish first"`
	Scope     []string      `json:"scope" is:"pattern" doc:"The files, folders or globs that it will touch"`
}

type addSequenceInput struct {
	Title string      `json:"title" is:"required line" doc:"What the plan is for"`
	Body  string      `json:"body" doc:"What every worker on it should know"`
	Lanes []laneInput `json:"lanes" doc:"Its lanes"`
	Tasks []string    `json:"tasks" is:"word" doc:"Existing tasks, as further lanes in this order"`
}

func addSequence(c *action.Call, tx *store.Tx, in addSequenceInput) (sequence, error) {
	namesakes, err := tx.Items(store.Of(record.Sequence, record.Active).And("title = ?", in.Title))
	if err != nil {
		return sequence{}, err
	} else if len(namesakes) > 0 {
		c.Warn("sequence %s was there already, and this is a second one; `belay sequence update` changes a plan", namesakes[0])
	}
	d := tx.Create(record.Sequence)
	d.Set(record.Title, in.Title)
	d.Set(record.Body, in.Body)
	for _, task := range in.Tasks {
		in.Lanes = append(in.Lanes, laneInput{Task: task})
	}
	if err := tx.Seal(); err != nil {
		return sequence{}, err
	}
	return arrange(c.Ctx, c.Workspace, tx, d.Base.ID, in.Lanes, (*record.Draft).Add)
}

type updateSequenceInput struct {
	sequenceInput
	Lanes  []laneInput `json:"lanes" doc:"Lanes to add or change; a list that is given replaces the lane's own"`
	Remove []string    `json:"remove" is:"word" doc:"Lanes to take out. Their tasks stay"`
}

func updateSequence(c *action.Call, tx *store.Tx, in updateSequenceInput) (sequence, error) {
	s, err := tx.Get(in.ID, record.Sequences)
	if err != nil {
		return sequence{}, err
	}
	lanes, err := Lanes(tx, s.ID)
	if err != nil {
		return sequence{}, err
	}
	for _, name := range in.Remove {
		task, err := laneOrTask(tx, lanes, name)
		if err != nil {
			return sequence{}, err
		} else if task.Get(record.InSequence) != s.ID {
			return sequence{}, fault.New(fault.NotFound, "task %s is no lane of this sequence", task.Item(tx.Now))
		}
		for _, f := range []*record.Field{record.InSequence, record.Rank, record.LaneName} {
			tx.Edit(task).Set(f, "")
		}
	}
	if err := cmp.Or(s.CheckPresent(), tx.Seal()); err != nil {
		return sequence{}, err
	}
	return arrange(c.Ctx, c.Workspace, tx, s.ID, in.Lanes, (*record.Draft).Replace)
}

// arrange makes the lanes' tasks first, and then orders them, since a lane may name a later one.
func arrange(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, id string, given []laneInput, put func(*record.Draft, *record.Field, ...string)) (sequence, error) {
	lanes, err := Lanes(tx, id)
	if err != nil {
		return sequence{}, err
	}
	var (
		issues fault.Issues
		ids    = make([]string, len(given))
		rank   = 0
	)
	for _, l := range lanes {
		rank = max(rank, l.Int(record.Rank))
	}
	for i, in := range given {
		d, err := draftLane(tx, id, lanes, in)
		twice := slices.ContainsFunc(given[:i], func(other laneInput) bool { return in.Name != "" && fsx.Fold(other.Name) == fsx.Fold(in.Name) })
		if err == nil && (twice || slices.Contains(ids, d.Base.ID)) {
			err = fault.New(fault.Invalid, "is given twice")
		}
		if err != nil {
			issues.Add(fmt.Sprintf("lanes[%d]", i), "%v", err)
			continue
		}
		if ids[i] = d.Base.ID; in.Rank > 0 || d.Get(record.InSequence) != id {
			d.Set(record.Rank, strconv.Itoa(cmp.Or(in.Rank, rank+1)))
			rank = max(rank+1, in.Rank)
		}
		d.Set(record.InSequence, id)
		if in.Scope != nil {
			put(d, record.Paths, in.Scope...)
		}
	}
	if err = cmp.Or(issues.Err(), tx.Seal()); err == nil {
		lanes, err = Lanes(tx, id)
	}
	if err != nil {
		return sequence{}, err
	}
	for i, in := range given {
		d := tx.Edit(lanes[slices.IndexFunc(lanes, func(l *record.Record) bool { return l.ID == ids[i] })])
		order := func(f *record.Field, field string, names []string) {
			if names != nil {
				put(d, f, resolveLanes(tx, lanes, names, fmt.Sprintf("lanes[%d].%s", i, field), &issues)...)
			}
		}
		order(record.After, "hard_after", in.HardAfter)
		order(record.SoftAfter, "soft_after", in.SoftAfter)
	}
	if err := cmp.Or(issues.Err(), tx.Seal()); err != nil {
		return sequence{}, err
	}
	return showSequence(action.Shim(ctx, ws), tx, sequenceInput{id})
}

func draftLane(tx *store.Tx, id string, lanes []*record.Record, in laneInput) (d *record.Draft, err error) {
	namesake := named(lanes, in.Name)
	task := namesake
	if in.Task != "" {
		if task, err = tx.Get(in.Task, record.Tasks); err != nil {
			return nil, err
		}
	}
	switch {
	case task == nil && in.Title == "":
		return nil, fault.New(fault.Invalid, "needs a task, or a title for a new one")
	case task == nil:
		d = tx.Create(record.Task)
	case namesake != nil && namesake.ID != task.ID:
		return nil, fault.New(fault.Invalid, "another lane is called %s", in.Name)
	default:
		d = tx.Edit(task)
	}
	if other := d.Get(record.InSequence); other != "" && other != id {
		if live, err := tx.IDs(store.Of(record.Sequence, record.Active).And("id = ?", other)); len(live) > 0 || err != nil {
			return nil, cmp.Or(err, error(fault.New(fault.Invalid, "task %s is a lane of sequence %s", task.Item(tx.Now), record.Short(other))))
		}
	}
	for _, v := range (record.Values{record.Title.Given(in.Title), record.Body.Given(in.Body), record.LaneName.Given(in.Name), record.Estimate.Given(spell(in.Estimate))}) {
		if len(v.Values) > 0 {
			d.Replace(v.Field, v.Values...)
		}
	}
	return d, d.Base.CheckPresent()
}

func named(lanes []*record.Record, name string) *record.Record {
	if i := slices.IndexFunc(lanes, func(l *record.Record) bool { return name != "" && fsx.Fold(l.Get(record.LaneName)) == fsx.Fold(name) }); i >= 0 {
		return lanes[i]
	}
	return nil
}

func laneOrTask(tx *store.Tx, lanes []*record.Record, name string) (*record.Record, error) {
	if l := named(lanes, name); l != nil {
		return l, nil
	}
	task, err := tx.Get(name, record.Tasks)
	// A misspelt name such as "db" must not pass for the start of an id.
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Invalid) || err == nil && len(name) < 4 && task.Get(record.Ref) != name {
		var names []string
		for _, l := range lanes {
			names = append(names, l.Get(record.LaneName))
		}
		return nil, fault.New(fault.NotFound, "%s names no lane and no task%s", schema.Quote(name), text.Suggest(name, names))
	}
	return task, err
}

func resolveLanes(tx *store.Tx, lanes []*record.Record, names []string, field string, issues *fault.Issues) (ids []string) {
	for _, name := range names {
		if task, err := laneOrTask(tx, lanes, name); err != nil {
			issues.Add(field, "%v", err)
		} else {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// Lanes returns a sequence's tasks, by rank.
func Lanes(tx *store.Tx, sequence string) ([]*record.Record, error) {
	q := store.Linking(sequence, record.InSequence)
	q.Order = "born"
	tasks, err := tx.Records(q)
	rank := func(task *record.Record) int { return cmp.Or(task.Int(record.Rank), math.MaxInt) } // unranked ones last
	slices.SortStableFunc(tasks, func(a, b *record.Record) int { return cmp.Compare(rank(a), rank(b)) })
	return tasks, err
}

type sequenceInput struct {
	ID string `json:"id" is:"required word" doc:"The sequence"`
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
	called := func(ids []string) string {
		names := make([]string, len(ids))
		for i, id := range ids {
			names[i] = record.Short(id)
			if at := slices.IndexFunc(s.Lanes, func(l lane) bool { return l.ID == id }); at >= 0 {
				names[i] = cmp.Or(s.Lanes[at].Name, names[i])
			}
		}
		return strings.Join(names, ", ")
	}
	for _, l := range s.Lanes {
		line := fmt.Sprintf("%d. %s", l.Rank, strings.TrimPrefix(l.Name+": "+l.Title, ": "))
		for _, part := range [][2]string{{"after", called(l.HardAfter)}, {"softly after", called(l.SoftAfter)}, {"in", text.Some(l.Scope, 5)}} {
			if part[1] != "" {
				line += "; " + part[0] + " " + part[1]
			}
		}
		p.Row(record.Short(l.ID), l.Label(), line)
	}
}

func showSequence(_ *action.Call, tx *store.Tx, in sequenceInput) (sequence, error) {
	s, err := tx.Get(in.ID, record.Sequences)
	if err != nil {
		return sequence{}, err
	}
	tasks, err := Lanes(tx, s.ID)
	out := sequence{s.Item(tx.Now), make([]lane, len(tasks))}
	for i, t := range tasks {
		out.Lanes[i] = lane{t.Item(tx.Now), t.Get(record.LaneName), t.Int(record.Rank), t.List(record.After), t.List(record.SoftAfter), t.List(record.Paths)}
	}
	return out, err
}
