package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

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

// laneWriter adds lanes to a sequence, or changes those that it has.
type laneWriter struct {
	tx            *store.Tx
	sequence      string
	replacesLists bool // a list that is given replaces the task's own, instead of adding to it
}

// write makes the lanes' tasks first and orders them afterwards, since a lane may name a later one. Each of the two
// steps reports all its faults at once.
func (w laneWriter) write(given []laneInput) error {
	ids, err := w.draftTasks(given)
	if err != nil {
		return err
	}
	if err := w.tx.Seal(); err != nil {
		return err
	}

	if err := w.draftOrder(given, ids); err != nil {
		return err
	}
	return w.tx.Seal()
}

// draftTasks gives each lane a task with its rank and scope, and returns the tasks' ids in the order given.
func (w laneWriter) draftTasks(given []laneInput) ([]string, error) {
	lanes, err := Lanes(w.tx, w.sequence)
	if err != nil {
		return nil, err
	}
	lastRank := 0
	for _, task := range lanes {
		lastRank = max(lastRank, task.Int(record.Rank))
	}

	var ids []string
	var issues fault.Issues
	for i, in := range given {
		place := fmt.Sprintf("lanes[%d]", i)
		d, err := w.draftTask(lanes, in)
		if err != nil {
			issues.Add(place, "%v", err)
			continue
		}
		if hasName(given[:i], in.Name) || slices.Contains(ids, d.Base.ID) {
			issues.Add(place, "is given twice")
			continue
		}
		ids = append(ids, d.Base.ID)

		isNewLane := d.Get(record.InSequence) != w.sequence
		if isNewLane || in.Rank > 0 {
			d.Set(record.Rank, strconv.Itoa(cmp.Or(in.Rank, lastRank+1)))
			lastRank = max(lastRank+1, in.Rank)
		}
		d.Set(record.InSequence, w.sequence)
		if in.Scope != nil {
			w.putList(d, record.Paths, in.Scope)
		}
	}
	return ids, issues.Err()
}

func hasName(given []laneInput, name string) bool {
	return slices.ContainsFunc(given, func(in laneInput) bool { return isSameName(name, in.Name) })
}

// isSameName compares lanes' names in any letter case. Two lanes without a name do not share one.
func isSameName(a, b string) bool { return a != "" && fsx.Fold(a) == fsx.Fold(b) }

// draftTask edits or creates a lane's task, and writes the text that is given for it.
func (w laneWriter) draftTask(lanes []*record.Record, in laneInput) (*record.Draft, error) {
	task, err := w.existingTask(lanes, in)
	if err != nil {
		return nil, err
	}

	var d *record.Draft
	switch {
	case task != nil:
		d = w.tx.Edit(task)
	case in.Title != "":
		d = w.tx.Create(record.Task)
	default:
		return nil, fault.New(fault.Invalid, "needs a task, or a title for a new one")
	}

	if err := w.checkNotInOtherSequence(d); err != nil {
		return nil, err
	}
	if err := d.Base.CheckPresent(); err != nil {
		return nil, err
	}

	setIfGiven(d, record.Title, in.Title)
	setIfGiven(d, record.Body, in.Body)
	setIfGiven(d, record.LaneName, in.Name)
	setIfGiven(d, record.Estimate, formatEstimate(in.Estimate))
	return d, nil
}

func setIfGiven(d *record.Draft, field *record.Field, value string) {
	if value != "" {
		d.Set(field, value)
	}
}

// existingTask returns the task that a lane's input names, directly or by the lane's name, or nil.
func (w laneWriter) existingTask(lanes []*record.Record, in laneInput) (*record.Record, error) {
	byName := laneCalled(lanes, in.Name)
	if in.Task == "" {
		return byName, nil
	}

	task, err := w.tx.Get(in.Task, record.Tasks)
	if err != nil {
		return nil, err
	}
	if byName != nil && byName.ID != task.ID {
		return nil, fault.New(fault.Invalid, "another lane is called %s", in.Name)
	}
	return task, nil
}

// checkNotInOtherSequence refuses a lane of another sequence, unless that is archived or removed.
func (w laneWriter) checkNotInOtherSequence(d *record.Draft) error {
	other := d.Get(record.InSequence)
	if other == "" || other == w.sequence {
		return nil
	}

	isActive, err := isActiveSequence(w.tx, other)
	if err != nil {
		return err
	}
	if isActive {
		return fault.New(fault.Invalid, "task %s is a lane of sequence %s", d.Base.Item(w.tx.Now), record.Short(other))
	}
	return nil
}

// draftOrder gives the lanes' tasks, whose ids come in the same order, their prerequisites.
func (w laneWriter) draftOrder(given []laneInput, ids []string) error {
	lanes, err := Lanes(w.tx, w.sequence)
	if err != nil {
		return err
	}
	byID := map[string]*record.Record{}
	for _, task := range lanes {
		byID[task.ID] = task
	}

	var issues fault.Issues
	for i, in := range given {
		d := w.tx.Edit(byID[ids[i]])
		if in.HardAfter != nil {
			place := fmt.Sprintf("lanes[%d].hard_after", i)
			w.putList(d, record.After, w.resolve(lanes, in.HardAfter, place, &issues))
		}
		if in.SoftAfter != nil {
			place := fmt.Sprintf("lanes[%d].soft_after", i)
			w.putList(d, record.SoftAfter, w.resolve(lanes, in.SoftAfter, place, &issues))
		}
	}
	return issues.Err()
}

// resolve returns the ids of the named lanes or tasks, and adds an issue at the place for each that is not found.
func (w laneWriter) resolve(lanes []*record.Record, names []string, place string, issues *fault.Issues) []string {
	var ids []string
	for _, name := range names {
		task, err := laneOrTask(w.tx, lanes, name)
		if err != nil {
			issues.Add(place, "%v", err)
			continue
		}
		ids = append(ids, task.ID)
	}
	return ids
}

func (w laneWriter) putList(d *record.Draft, field *record.Field, values []string) {
	if w.replacesLists {
		d.Replace(field, values...)
	} else {
		d.Add(field, values...)
	}
}

// laneCalled returns the lane with a name, or nil.
func laneCalled(lanes []*record.Record, name string) *record.Record {
	for _, task := range lanes {
		if isSameName(name, task.Get(record.LaneName)) {
			return task
		}
	}
	return nil
}

// laneOrTask returns the lane with a name, or else the task with that id or ref.
func laneOrTask(tx *store.Tx, lanes []*record.Record, name string) (*record.Record, error) {
	// A misspelt name such as "db" must not pass for the start of an id.
	const minIDDigits = 4

	if task := laneCalled(lanes, name); task != nil {
		return task, nil
	}

	task, err := tx.Get(name, record.Tasks)
	if namesNoTask(err) {
		return nil, unknownLaneError(lanes, name)
	}
	if err != nil {
		return nil, err
	}
	if len(name) < minIDDigits && task.Get(record.Ref) != name {
		return nil, unknownLaneError(lanes, name)
	}
	return task, nil
}

func unknownLaneError(lanes []*record.Record, name string) error {
	var names []string
	for _, task := range lanes {
		names = append(names, task.Get(record.LaneName))
	}
	return fault.New(fault.NotFound, "%s names no lane and no task%s", schema.Quote(name), text.Suggest(name, names))
}
